/* Pairs of levels that the source never has together, such as male and pregnant. */
#ifndef PKCOV_GENERATE_GAPS_H
#define PKCOV_GENERATE_GAPS_H

#include "pkcov/generate/source.h"

#include <math.h>

typedef enum {
    PAIR_POSSIBLE,
    PAIR_UNSEEN,     /* though the two columns have few pairs to show */
    PAIR_IMPOSSIBLE, /* unseen, and too common by chance for that to be luck */
} PairKind;

struct Gap {
    size_t first, second; /* columns */
    size_t second_levels;
    unsigned char *kinds;
};

Gaps gaps_find(Pool *pool, const Table *table);

static inline PairKind gap_kind(const Gap *gap, size_t first_level, size_t second_level)
{
    return gap->kinds[first_level * gap->second_levels + second_level];
}

static inline PairKind gap_kind_of_row(const Gap *gap, const Table *table, size_t row)
{
    double first = table->columns[gap->first].values[row];
    double second = table->columns[gap->second].values[row];
    return isnan(first + second) ? PAIR_POSSIBLE : gap_kind(gap, (size_t)first, (size_t)second);
}

#endif
