/*
 * Systematic sampling in proportion to the weights (Madow 1949). The rows are first sorted by their
 * categories and a number, so that the shares come out right to within a row or two.
 */
#include "pkcov/numeric/order.h"
#include "pkcov/numeric/stats.h"
#include "pkcov/numeric/vector.h"
#include "pkcov/table/table.h"

#include <math.h>

static double *sort_keys(Pool *pool, const Table *table)
{
    double *keys = POOL_NEW(pool, double, table->rows), unit = 1;
    for (int numbers = 0; numbers < 2; numbers++) {
        for (const Column *column = table->columns;
             column < table->columns + table->width && unit > 1e-9; column++) {
            if (!column->used || numbers != (column->levels.count == 0))
                continue;
            Moments range = stats_moments(column->values, table->rows);
            unit /=
                numbers ? 1.001 * (range.max - range.min) + 1e-300 : (double)column->levels.count;
            for (size_t i = 0; i < table->rows; i++)
                keys[i] += isnan(column->values[i]) ? 0 : unit * (column->values[i] - range.min);
            if (numbers)
                break;
        }
    }
    return keys;
}

size_t *table_weighted_rows(Pool *pool, const Table *table, size_t count)
{
    Pool *scratch = pool_new();
    uint32_t *order = POOL_NEW(scratch, uint32_t, table->rows);
    order_rising(sort_keys(scratch, table), table->rows, order);
    size_t *copies = POOL_NEW(scratch, size_t, table->rows), *rows = POOL_NEW(pool, size_t, count),
           taken = 0;
    double step = vector_sum(table->weights, table->rows) / (double)count, covered = 0;
    for (size_t i = 0; i < table->rows; i++) {
        covered += table->weights[order[i]];
        for (; taken < count && ((double)taken + 0.5) * step <= covered; taken++)
            copies[order[i]]++;
    }
    taken = 0;
    for (size_t i = 0; i < table->rows; i++) {
        while (copies[i]-- > 0)
            rows[taken++] = i;
    }
    pool_free(scratch);
    return rows;
}

double *level_percentages(Pool *pool, const Table *table, size_t column)
{
    const Column *own = &table->columns[column];
    double *percentages = POOL_NEW(pool, double, own->levels.count);
    for (size_t i = 0; i < table->rows; i++) {
        if (!isnan(own->values[i]))
            percentages[(size_t)own->values[i]] += table_weight(table, i);
    }
    double total = vector_sum(percentages, own->levels.count);
    for (size_t k = 0; k < own->levels.count && total > 0; k++)
        percentages[k] = 100 * percentages[k] / total;
    return percentages;
}

const Table *table_unweighted(Pool *pool, const Table *table, size_t least)
{
    if (!table->weights)
        return table;
    size_t count = table->rows > least ? table->rows : least;
    Table *even = table_take(pool, table, table_weighted_rows(pool, table, count), count);
    even->weights = NULL;
    return even;
}
