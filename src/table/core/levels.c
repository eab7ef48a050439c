#include "table/core/levels.h"

#include "pkcov/numeric/vector.h"
#include "pkcov/table/reader.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

/* Alphabetical, with letter case as the tie-break. */
static int level_compare(const char *a, const char *b)
{
    int order = strcasecmp(a, b);
    return order ? order : strcmp(a, b);
}

/* The number of codes below a value. Without branches, as categories come in random order. */
static size_t rank_of(const double *codes, size_t count, double value)
{
    size_t low = 0;
    for (; count > 1; count -= count / 2)
        low += codes[low + count / 2 - 1] < value ? count / 2 : 0;
    return low + (count == 1 && codes[low] < value);
}

size_t distinct_numbers(const double *values, size_t rows, double *distinct, size_t most)
{
    size_t count = 0;
    double met[16]; /* by the last bits of a whole number, which spares most of the searches */
    vector_fill(met, COUNT_OF(met), NAN);
    for (size_t row = 0; row < rows; row++) {
        double *recent =
            &met[fabs(values[row]) < 1e9 ? (size_t)(int)values[row] % COUNT_OF(met) : 0];
        if (*recent == values[row])
            continue;
        *recent = values[row];
        size_t at = rank_of(distinct, count, values[row]);
        if (isnan(values[row]) || (at < count && distinct[at] == values[row]))
            continue;
        if (count == most)
            return most + 1;
        memmove(distinct + at + 1, distinct + at, (count++ - at) * sizeof *distinct);
        distinct[at] = values[row];
    }
    return count;
}

void values_recode(double *values, size_t rows, const double *map)
{
    for (size_t row = 0; row < rows; row++) {
        if (!isnan(values[row]))
            values[row] = map[(int)values[row]];
    }
}

void values_encode(double *values, size_t rows, const double *codes, size_t count)
{
    for (size_t row = 0; row < rows; row++) {
        size_t at = rank_of(codes, count, values[row]);
        values[row] = at < count && codes[at] == values[row] ? (double)(int)at : NAN;
    }
}

void column_set_codes(Pool *pool, Column *column, const double *codes, size_t count)
{
    column->role = ROLE_CATEGORICAL;
    column->codes = count ? pool_copy(pool, codes, count, sizeof *codes) : NULL;
    column->levels = (Texts){0};
    for (size_t i = 0; i < count; i++)
        texts_printf(pool, &column->levels, "%.15g", codes[i] + 0.0);
}

bool column_categorise(Pool *pool, Column *column, size_t rows, Error *error)
{
    double codes[MAX_LEVELS];
    size_t count = column->levels.count;
    if (count == 0)
        count = distinct_numbers(column->values, rows, codes, MAX_LEVELS);
    if (count > MAX_LEVELS)
        return FAIL(error, "%s has more than %d different values, the limit for a category",
                    column->name, MAX_LEVELS);
    column->role = ROLE_CATEGORICAL;
    if (column->levels.count == 0) {
        column_set_codes(pool, column, codes, count);
        values_encode(column->values, rows, codes, count);
    }
    return true;
}

/* Keeps the listed levels, in that order. */
static void keep_levels(Pool *pool, Column *column, size_t rows, const size_t *kept, size_t count)
{
    double *map = must_have(calloc(column->levels.count + 1, sizeof *map));
    const char **levels = POOL_NEW(pool, const char *, count);
    double *codes = column->codes && count ? POOL_NEW(pool, double, count) : NULL;
    bool changed = false;
    for (size_t i = 0; i < count; i++) {
        map[kept[i]] = (double)i;
        changed |= kept[i] != i;
        levels[i] = column->levels.items[kept[i]];
        if (codes)
            codes[i] = column->codes[kept[i]];
    }
    if (changed)
        values_recode(column->values, rows, map);
    column->levels = (Texts){levels, count};
    column->codes = codes;
    free(map);
}

void column_drop_unused_levels(Pool *pool, Column *column, size_t rows)
{
    if (column->levels.count == 0)
        return;
    size_t *kept = must_have(calloc(column->levels.count, sizeof *kept));
    for (size_t row = 0; row < rows; row++) {
        if (!isnan(column->values[row]))
            kept[(int)column->values[row]] = 1;
    }
    size_t count = 0;
    for (size_t i = 0; i < column->levels.count; i++) {
        if (kept[i])
            kept[count++] = i;
    }
    if (count < column->levels.count)
        keep_levels(pool, column, rows, kept, count);
    free(kept);
}

/* Each is the place of a level among the levels. */
static int compare_levels(const void *a, const void *b)
{
    return level_compare(**(const char **const *)a, **(const char **const *)b);
}

static size_t *sorted_order(Texts levels)
{
    const char ***places = must_have(calloc(levels.count + 1, sizeof *places));
    size_t *order = must_have(calloc(levels.count + 1, sizeof *order));
    for (size_t i = 0; i < levels.count; i++)
        places[i] = &levels.items[i];
    qsort(places, levels.count, sizeof *places, compare_levels);
    for (size_t i = 0; i < levels.count; i++)
        order[i] = (size_t)(places[i] - levels.items);
    free(places);
    return order;
}

void column_sort_levels(Pool *pool, Column *column, size_t rows)
{
    size_t *order = sorted_order(column->levels);
    keep_levels(pool, column, rows, order, column->levels.count);
    free(order);
}

const double *level_ranks(Pool *pool, Texts levels)
{
    size_t *order = sorted_order(levels);
    double *ranks = POOL_NEW(pool, double, levels.count);
    for (size_t i = 0; i < levels.count; i++)
        ranks[order[i]] = (double)i;
    free(order);
    return ranks;
}
