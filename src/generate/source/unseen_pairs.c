#include "generate/source/unseen_pairs.h"

#include "generate/columns.h"
#include "pkcov/numeric/vector.h"

#include <math.h>
#include <string.h>

enum {
    FEW_PAIRS = 12
};

static bool takes_part(const Column *column)
{
    return is_category(column) && !column->formula;
}

/* A pair of levels is impossible if it is unseen where chance would give `surprising` subjects. */
static void look_at_pair(Pool *pool, UnseenPairsList *list, const Table *table, size_t a, size_t b,
                         double *const *counts, double surprising)
{
    const Column *first = &table->columns[a], *second = &table->columns[b];
    size_t width = second->levels.count, cells = first->levels.count * width;
    unsigned char *kinds = POOL_NEW(pool, unsigned char, cells);
    memset(kinds, PAIR_UNSEEN, cells);
    size_t unseen = cells;
    for (size_t i = 0; i < table->rows && unseen > 0; i++) {
        size_t cell = (size_t)first->values[i] * width + (size_t)second->values[i];
        unseen -= kinds[cell] == PAIR_UNSEEN;
        kinds[cell] = PAIR_POSSIBLE;
    }
    bool any = false;
    for (size_t cell = 0; cell < cells; cell++) {
        double expected = counts[a][cell / width] * counts[b][cell % width] / (double)table->rows;
        if (kinds[cell] == PAIR_UNSEEN && expected >= surprising)
            kinds[cell] = PAIR_IMPOSSIBLE;
        else if (cells > FEW_PAIRS || expected == 0)
            kinds[cell] = PAIR_POSSIBLE;
        any |= kinds[cell] != PAIR_POSSIBLE;
    }
    if (any)
        PUSH(pool, list->items, list->count) = (UnseenPairs){a, b, width, kinds};
}

UnseenPairsList unseen_pairs_find(Pool *pool, const Table *table)
{
    double **counts = POOL_NEW(pool, double *, table->width);
    double levels = 0, pairs = 0;
    for (size_t c = 0; c < table->width; c++) {
        if (!takes_part(&table->columns[c]))
            continue;
        counts[c] = column_counts(pool, &table->columns[c], table->rows);
        pairs += levels * (double)table->columns[c].levels.count;
        levels += (double)table->columns[c].levels.count;
    }
    UnseenPairsList unseen = {0};
    for (size_t b = 0; b < table->width; b++) {
        for (size_t a = 0; counts[b] && a < b; a++) {
            /* A pair is empty by luck with probability exp(-expected), and there are many. */
            if (counts[a])
                look_at_pair(pool, &unseen, table, a, b, counts, 1.5 + log(pairs));
        }
    }
    return unseen;
}

VECTORISED static void mark_outside(const double *restrict values, size_t rows, double min,
                                    double max, unsigned char *restrict flags)
{
    for (size_t i = 0; i < rows; i++)
        flags[i] |= ((values[i] < min) | (values[i] > max)) * ODD_VALUE;
}

size_t source_mark_odd(const Source *source, const Table *virtual, const bool *ignored,
                       unsigned char *flags)
{
    size_t rows = virtual->rows;
    memset(flags, 0, rows);
    for (size_t c = 0; c < virtual->width; c++) {
        const Column *column = &virtual->columns[c];
        if (is_category(column) || !column->used || (ignored && ignored[c]))
            continue;
        /* What would be written as the source's own extreme is not beyond it. */
        double slack = 0.5 * pow(10, -column->decimals);
        mark_outside(column->values, rows, source->moments[c].min - slack,
                     source->moments[c].max + slack, flags);
    }
    for (size_t g = 0; g < source->unseen.count; g++) {
        for (size_t i = 0; i < rows; i++)
            flags[i] |=
                pair_kind_of_row(&source->unseen.items[g], virtual, i) ? ODD_COMBINATION : 0;
    }
    size_t odd = 0;
    for (size_t i = 0; i < rows; i++)
        odd += flags[i] != 0;
    return odd;
}
