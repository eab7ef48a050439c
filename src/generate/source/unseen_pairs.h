/* Pairs of levels that the source never has together, such as male and pregnant. */
#ifndef PKCOV_GENERATE_SOURCE_UNSEEN_PAIRS_H
#define PKCOV_GENERATE_SOURCE_UNSEEN_PAIRS_H

#include "pkcov/generate/source.h"

#include <math.h>

typedef enum {
    PAIR_POSSIBLE,
    PAIR_UNSEEN,     /* though the two columns have few pairs to show */
    PAIR_IMPOSSIBLE, /* unseen, and too common by chance for that to be luck */
} PairKind;

struct UnseenPairs {
    size_t first, second; /* columns */
    size_t second_levels;
    unsigned char *kinds;
};

UnseenPairsList unseen_pairs_find(Pool *pool, const Table *table);

static inline PairKind pair_kind(const UnseenPairs *pairs, size_t first_level, size_t second_level)
{
    return pairs->kinds[first_level * pairs->second_levels + second_level];
}

static inline PairKind pair_kind_of_row(const UnseenPairs *pairs, const Table *table, size_t row)
{
    double first = table->columns[pairs->first].values[row];
    double second = table->columns[pairs->second].values[row];
    return isnan(first + second) ? PAIR_POSSIBLE : pair_kind(pairs, (size_t)first, (size_t)second);
}

#endif
