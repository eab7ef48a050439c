/* The table of rows. It looks its cells up, so that ten million cost no more than a screenful. */
#include "pkcov/numeric/order.h"
#include "study/data/description.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum {
    MOST_DECIMALS = 6
};

static const Table *listed_table(const Description *description)
{
    const Dataset *dataset = description->dataset;
    return description->settings->baselines ? dataset->subjects : dataset->records;
}

Cell data_cell(const Column *column, size_t row)
{
    double value = column->values[row];
    if (isnan(value))
        return cell_inked(cell_number(NAN, 1), INK_MUTED);
    if (column->levels.count)
        return cell_text(column->levels.items[(size_t)value]);
    if (column->formula && column->decimals > 2)
        return cell_number(value, 4);
    return column->decimals <= MOST_DECIMALS ? cell_rounded(value, column->decimals)
                                             : cell_number(value, MOST_DECIMALS);
}

static void mark_matches(const Column *column, size_t rows, const char *text, bool *matches)
{
    char buffer[NUMBER_SIZE];
    if (column->levels.count == 0 && text[strspn(text, "0123456789.-")] != '\0')
        return;
    bool *levels = must_have(calloc(column->levels.count + 1, sizeof *levels));
    for (size_t i = 0; i < column->levels.count; i++)
        levels[i] = text_find(column->levels.items[i], text) != NULL;
    for (size_t row = 0; row < rows; row++) {
        if (matches[row] || isnan(column->values[row]))
            continue;
        matches[row] = column->levels.count
                           ? levels[(size_t)column->values[row]]
                           : strstr(cell_format(data_cell(column, row), buffer), text) != NULL;
    }
    free(levels);
}

static void sort_rows(Pool *scratch, const Column *column, size_t rows, bool descending,
                      uint32_t *order)
{
    const double *ranks = column->codes ? column->codes : level_ranks(scratch, column->levels);
    double *keys = POOL_NEW(scratch, double, rows);
    for (size_t row = 0; row < rows; row++) {
        double value = column->values[row];
        if (column->levels.count && !isnan(value))
            value = ranks[(size_t)value];
        keys[row] = isnan(value) ? INFINITY : descending ? 0 - value : value;
    }
    order_rising(keys, rows, order);
}

void *order_rows(Pool *pool, Team *team, const Description *description)
{
    const DescribeSettings *settings = description->settings;
    const Table *table = listed_table(description);
    RowOrder *order = pool_copy(pool, &(RowOrder){.count = table->rows}, 1, sizeof *order);
    if (!settings->sort && !settings->find && !settings->descending)
        return order;
    Pool *scratch = pool_new();
    uint32_t *rows = POOL_NEW(pool, uint32_t, table->rows);
    for (size_t i = 0; i < table->rows; i++)
        rows[i] = (uint32_t)(settings->descending ? table->rows - 1 - i : i);
    if (settings->sort)
        sort_rows(scratch, table_find(table, settings->sort, NULL), table->rows,
                  settings->descending, rows);
    if (settings->find) {
        bool *matches = POOL_NEW(scratch, bool, table->rows);
        for (size_t i = 0; i < table->width && !team_cancelled(team); i++)
            mark_matches(&table->columns[i], table->rows, settings->find, matches);
        order->count = 0;
        for (size_t i = 0; i < table->rows; i++) {
            if (matches[rows[i]])
                rows[order->count++] = rows[i];
        }
    }
    order->rows = rows;
    pool_free(scratch);
    return team_cancelled(team) ? NULL : order;
}

static Cell look_up(const void *source, size_t row, size_t column)
{
    const Description *description = source;
    const Dataset *dataset = description->dataset;
    row = description->order->rows ? description->order->rows[row] : row;
    if (column > 0)
        return data_cell(&listed_table(description)->columns[column - 1], row);
    size_t record = description->settings->baselines ? dataset->first_records[row] : row;
    return cell_inked(cell_count(dataset_line(dataset, record)), INK_MUTED);
}

void describe_rows(const void *state, Figure *figure)
{
    const Description *description = state;
    const DescribeSettings *settings = description->settings;
    const Table *table = listed_table(description);
    Pool *pool = figure->pool;
    const char *title =
        pool_printf(pool, "%zu %s", table->rows, settings->baselines ? "baselines" : "rows");
    if (settings->find)
        title = pool_printf(pool, "%zu of %s show '%s'", description->order->count, title,
                            settings->find);
    if (settings->sort)
        title = pool_printf(pool, "%s, by %s %s", title,
                            settings->descending ? "falling" : "rising", settings->sort);
    Grid *grid = figure_table(figure, title, description->dataset->line_word);
    for (size_t i = 0; i < table->width; i++)
        grid_add_heading(grid, table->columns[i].name, NULL);
    grid->rows = description->order->count;
    grid->frozen = 1;
    grid->look_up = look_up;
    grid->source = description;
}
