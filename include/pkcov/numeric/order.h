/* Sorting, sampling and searching numbers, in time that grows linearly with their count. */
#ifndef PKCOV_NUMERIC_ORDER_H
#define PKCOV_NUMERIC_ORDER_H

#include "pkcov/base/pool.h"
#include "pkcov/numeric/random.h"

/* The indices of `values` from the lowest to the highest. Ties keep their order. */
void order_rising(const double *values, size_t count, uint32_t *order);
double *order_sorted(Pool *pool, const double *values, size_t count);
double *order_take(Pool *pool, const double *values, const size_t *indices, size_t count);

/* `wanted` of the indices below `count`, rising: a random sample, but the same at every call. */
size_t *order_sample(Pool *pool, size_t count, size_t wanted);
/* The indices below `count`, in random order. */
size_t *order_shuffled(Pool *pool, size_t count, Random *random);

/* Rising numbers with an index of equal bins, for many searches. */
typedef struct {
    const double *rungs;
    size_t count;
    double origin, scale, last_bin;
    const uint32_t *firsts; /* the first rung in each bin or after it */
} Ladder;

Ladder ladder_new(Pool *pool, const double *rising, size_t count);

static inline size_t ladder_bin(const Ladder *ladder, double value)
{
    double place = (value - ladder->origin) * ladder->scale;
    place = place > 0 ? place : 0;
    return (size_t)(int32_t)(place < ladder->last_bin ? place : ladder->last_bin);
}

static inline size_t ladder_rank_in(const Ladder *ladder, size_t bin, double value)
{
    size_t rank = ladder->firsts[bin];
    for (size_t left = ladder->firsts[bin + 1] - rank; left > 2; left -= left / 2)
        rank += ladder->rungs[rank + left / 2 - 1] < value ? left / 2 : 0;
    /* Most bins hold two rungs at most, which need no branch. Infinities follow the last rung. */
    return rank + (ladder->rungs[rank] < value) + (ladder->rungs[rank + 1] < value);
}

/* How many rungs lie below `value`. */
static inline size_t ladder_rank(const Ladder *ladder, double value)
{
    return ladder_rank_in(ladder, ladder_bin(ladder, value), value);
}

enum {
    LADDER_BATCH = 128
};

/* The same for up to a batch of values, each on its own ladder. Their waits for memory overlap. */
void ladder_ranks(const Ladder *const *ladders, const double *values, size_t count, size_t *ranks);

#endif
