#include "pkcov/table/table.h"

#include <math.h>
#include <string.h>

const char *role_name(Role role)
{
    static const char *const names[] = {"continuous", "categorical", "identifier",
                                        "event",      "text",        "survey"};
    return names[role];
}

double column_number(const Column *column, size_t row)
{
    double value = column->values[row];
    if (column->levels.count == 0 || isnan(value))
        return value;
    return column->codes ? column->codes[(size_t)value] : NAN;
}

const char *column_text(const Column *column, size_t row, char buffer[NUMBER_SIZE])
{
    double value = column->values[row];
    if (column->levels.count && !isnan(value))
        return column->levels.items[(size_t)value];
    number_full(buffer, value);
    return buffer;
}

const char *column_label(Pool *pool, const Column *column)
{
    return column->unit ? pool_printf(pool, "%s (%s)", column->name, column->unit) : column->name;
}

/* In backticks, or with its unit as the heading had it. */
static bool is_spelling_of(const Column *column, const char *name)
{
    size_t quoted = *name == '`', length = strlen(column->name);
    if (strncasecmp(name + quoted, column->name, length) != 0)
        return false;
    const char *rest = name + quoted + length;
    rest += strspn(rest, " ");
    return quoted ? strcmp(rest, "`") == 0
                  : column->unit && (*rest == '(' || *rest == '[') &&
                        strncasecmp(rest + 1, column->unit, strlen(column->unit)) == 0;
}

const char *column_name_in_list(Pool *pool, const Column *column)
{
    return strpbrk(column->name, ",:") ? pool_printf(pool, "`%s`", column->name) : column->name;
}

Column *table_find(const Table *table, const char *name, Error *error)
{
    for (size_t i = 0; i < table->width; i++) {
        if (text_same(table->columns[i].name, name))
            return &table->columns[i];
    }
    for (size_t i = 0; strpbrk(name, "`([") && i < table->width; i++) {
        if (is_spelling_of(&table->columns[i], name))
            return &table->columns[i];
    }
    if (!error)
        return NULL;
    Pool *pool = pool_new();
    Texts names = {0};
    for (size_t i = 0; i < table->width; i++)
        texts_add(pool, &names, table->columns[i].name);
    error_set(error, false, "there is no column '%s'; the nearest is '%s'", name,
              texts_nearest(names, name));
    pool_free(pool);
    return NULL;
}

Column *table_meant(const Table *table, Meaning meaning)
{
    for (size_t i = 0; i < table->width; i++) {
        if (table->columns[i].meaning == meaning)
            return &table->columns[i];
    }
    return NULL;
}

Table *table_like(Pool *pool, const Table *table, size_t rows)
{
    Table *like = POOL_NEW(pool, Table, 1);
    like->columns = pool_copy(pool, table->columns, table->width, sizeof(Column));
    like->width = table->width;
    like->rows = rows;
    for (size_t i = 0; i < like->width; i++)
        like->columns[i].values = POOL_NEW(pool, double, rows);
    return like;
}

Table *table_take(Pool *pool, const Table *table, const size_t *rows, size_t count)
{
    Table *taken = table_like(pool, table, count);
    for (size_t i = 0; i < table->width; i++) {
        for (size_t row = 0; row < count; row++)
            taken->columns[i].values[row] = table->columns[i].values[rows[row]];
    }
    double *weights = table->weights ? POOL_NEW(pool, double, count) : NULL;
    for (size_t row = 0; weights && row < count; row++)
        weights[row] = table->weights[rows[row]];
    taken->weights = weights;
    return taken;
}
