/* Philox streams. Starting one costs only a few draws, so each replicate has its own. */
#ifndef PKCOV_NUMERIC_RANDOM_H
#define PKCOV_NUMERIC_RANDOM_H

#include <gsl/gsl_rng.h>
#include <stdint.h>

enum {
    RANDOM_BUFFER = 16
};

/* Points into itself: never copy a started stream. */
typedef struct {
    gsl_rng gsl; /* pass &random.gsl to GSL's distributions */
    uint32_t key[2];
    uint64_t replicate;
    uint64_t block;
    uint32_t buffer[RANDOM_BUFFER];
    unsigned used;
} Random;

/* Streams that differ in seed (below 2^32), purpose or replicate are independent. */
void random_start(Random *random, size_t seed, const char *purpose, uint64_t replicate);
void random_refill(Random *random);
/* As that many calls of random_bits, but several at a time. */
void random_fill(Random *random, uint32_t *bits, size_t count);
double random_normal(Random *random);
double random_chi_square(Random *random, double df);

static inline uint32_t random_bits(Random *random)
{
    if (random->used == RANDOM_BUFFER)
        random_refill(random);
    return random->buffer[random->used++];
}

/* Strictly between 0 and 1. */
static inline double random_unit(uint32_t bits)
{
    return (bits + 0.5) * 0x1p-32;
}

static inline double random_uniform(Random *random)
{
    return random_unit(random_bits(random));
}

/* From 0 to count - 1, for count < 2^32. Redraws the few values that would bias it. */
static inline size_t random_below(Random *random, size_t count)
{
    uint32_t bound = (uint32_t)count;
    uint64_t product = (uint64_t)random_bits(random) * bound;
    while ((uint32_t)product < bound && (uint32_t)product < -bound % bound)
        product = (uint64_t)random_bits(random) * bound;
    return product >> 32;
}

#endif
