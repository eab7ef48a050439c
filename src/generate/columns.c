#include "generate/columns.h"

#include "pkcov/numeric/order.h"
#include "pkcov/numeric/vector.h"

#include <math.h>
#include <string.h>
#include <strings.h>

Table *columns_view(Pool *pool, const Table *table, const size_t *columns, size_t count)
{
    Table *view = POOL_NEW(pool, Table, 1);
    *view = (Table){POOL_NEW(pool, Column, count), count, table->rows, table->weights};
    for (size_t i = 0; i < count; i++)
        view->columns[i] = table->columns[columns[i]];
    return view;
}

const Table *columns_thinned(Pool *pool, const Table *table, size_t most)
{
    if (table->rows <= most)
        return table;
    return table_take(pool, table, order_sample(pool, table->rows, most), most);
}

void columns_copy_row(Table *to, size_t to_row, const Table *from, size_t from_row)
{
    for (size_t c = 0; c < to->width; c++)
        to->columns[c].values[to_row] = from->columns[c].values[from_row];
}

Moments *columns_moments(Pool *pool, const Table *table)
{
    Moments *moments = POOL_NEW(pool, Moments, table->width);
    for (size_t c = 0; c < table->width; c++)
        moments[c] = stats_moments(table->columns[c].values, table->rows);
    return moments;
}

ModelMatrix columns_design(Pool *pool, const Table *table)
{
    ModelMatrix design = {POOL_NEW(pool, Regressor, table->width), table->width, table->rows};
    for (size_t c = 0; c < table->width; c++) {
        const Column *column = &table->columns[c];
        design.terms[c] = (Regressor){column->values, column->levels.count};
        if (!is_category(column))
            design.terms[c].centre = stats_moments(column->values, table->rows).mean;
    }
    return design;
}

int columns_find_age(const Table *table)
{
    const Column *age = table_meant(table, MEANING_AGE);
    return age && !is_category(age) ? (int)(age - table->columns) : -1;
}

double *column_counts(Pool *pool, const Column *column, size_t rows)
{
    double *counts = POOL_NEW(pool, double, column->levels.count);
    for (size_t i = 0; i < rows; i++) {
        if (!isnan(column->values[i]))
            counts[(size_t)column->values[i]]++;
    }
    return counts;
}

int column_usual_decimals(const Column *column, size_t rows)
{
    for (int decimals = 0; decimals < column->decimals; decimals++) {
        double scale = pow(10, decimals);
        size_t longer = 0;
        for (size_t i = 0; i < rows && 100 * longer <= rows; i++)
            longer += rint(column->values[i] * scale) / scale != column->values[i];
        if (100 * longer <= rows)
            return decimals;
    }
    return column->decimals;
}

VECTORISED void column_round(Column *column, size_t rows, bool positive)
{
    double scale = pow(10, column->decimals);
    double least = positive ? 1 : -INFINITY;
    double *values = column->values;
    for (size_t i = 0; i < rows; i++) {
        double units = rint(values[i] * scale);
        values[i] = (units < least && values[i] > 0 ? least : units) / scale;
    }
}

bool level_find(const Column *column, const char *text, size_t *level, Error *error)
{
    int found = texts_find(column->levels, text);
    double number = NAN;
    bool is_number = column->codes && number_parse(text, &number);
    for (size_t k = 0; k < column->levels.count; k++) {
        if (strcmp(column->levels.items[k], text) == 0 || (is_number && column->codes[k] == number))
            found = (int)k;
    }
    *level = (size_t)found;
    return found >= 0 || FAIL(error, "%s has no level '%s' in the source; the nearest is '%s'",
                              column->name, text, texts_nearest(column->levels, text));
}
