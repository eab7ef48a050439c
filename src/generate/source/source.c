#include "pkcov/generate/source.h"

#include "generate/columns.h"
#include "generate/source/absence.h"
#include "generate/source/dependent_columns.h"
#include "generate/source/impute.h"
#include "generate/source/inequalities.h"
#include "generate/source/unseen_pairs.h"
#include "pkcov/expr/expression.h"
#include "pkcov/numeric/order.h"

#include <math.h>

enum {
    MIN_SUBJECTS = 2,
    MAX_COLUMNS = 500,
    MAX_LEVELS = 500,
    MAX_COEFFICIENTS = 2000, /* numbers and levels together */
};

static bool mark(const Table *table, Texts names, bool *marks, Error *error)
{
    for (size_t i = 0; i < names.count; i++) {
        const Column *column = table_find(table, names.items[i], error);
        if (!column)
            return false;
        marks[column - table->columns] = true;
    }
    return true;
}

/* The columns asked for, and those that the derived ones among them are computed from. */
static Table *choose_columns(Pool *pool, const Table *subjects, const SourceOptions *options,
                             Error *error)
{
    bool *chosen = POOL_NEW(pool, bool, subjects->width);
    if (!mark(subjects, options->shown, chosen, error) ||
        !mark(subjects, options->needed, chosen, error) ||
        !mark(subjects, options->steered, chosen, error))
        return NULL;
    for (size_t c = subjects->width; c-- > 0;) {
        const Column *column = &subjects->columns[c];
        chosen[c] |= column->used;
        if (chosen[c] && column->formula &&
            !mark(subjects, expression_columns(column->formula), chosen, error))
            return NULL;
    }
    size_t *columns = NULL, count = 0;
    for (size_t c = 0; c < subjects->width; c++) {
        if (chosen[c])
            PUSH(pool, columns, count) = c;
    }
    Table *table = columns_view(pool, subjects, columns, count);
    for (size_t c = 0; c < count; c++) {
        Column *column = &table->columns[c];
        column->used |= texts_find(options->shown, column->name) >= 0;
        if (column->fault) {
            error_set(error, false, "%s", column->fault);
            return NULL;
        }
    }
    return table;
}

static bool check_size(const Table *table, Error *error)
{
    if (table->width == 0)
        return FAIL(error, "there is no covariate to generate; name some with {{columns}}");
    if (table->rows < MIN_SUBJECTS)
        return FAIL(error, "generating needs at least %d source subjects, and there %s",
                    MIN_SUBJECTS, table->rows ? "is only one" : "are none");
    size_t coefficients = 0;
    for (size_t c = 0; c < table->width; c++) {
        const Column *column = &table->columns[c];
        coefficients += is_category(column) ? column->levels.count : 1;
        if (column->levels.count > MAX_LEVELS)
            return FAIL(error,
                        "%s has %zu levels, and the limit is %d; leave it out with {{exclude}}",
                        column->name, column->levels.count, MAX_LEVELS);
    }
    if (table->width > MAX_COLUMNS || coefficients > MAX_COEFFICIENTS)
        return FAIL(error,
                    "%zu covariates with %zu numbers and levels are too many (the limits are %d "
                    "and %d); choose some with {{columns}}",
                    table->width, coefficients, MAX_COLUMNS, MAX_COEFFICIENTS);
    return true;
}

static Table *complete_rows(Pool *pool, Table *table, Absences absences, Texts *notes)
{
    size_t *rows = POOL_NEW(pool, size_t, table->rows);
    size_t count = 0;
    for (size_t i = 0; i < table->rows; i++) {
        bool complete = true;
        for (size_t c = 0; c < table->width; c++)
            complete &= table->columns[c].formula || !isnan(table->columns[c].values[i]) ||
                        absences_cover(absences, table, c, i);
        if (complete)
            rows[count++] = i;
    }
    if (count == table->rows)
        return table;
    texts_printf(pool, notes, "Dropped %zu of %zu subjects for missing values.",
                 table->rows - count, table->rows);
    return table_take(pool, table, rows, count);
}

static Table *weighted_rows(Pool *pool, Table *table)
{
    size_t *rows = NULL, count = 0;
    for (size_t i = 0; table->weights && i < table->rows; i++) {
        if (table->weights[i] > 0)
            PUSH(pool, rows, count) = i;
    }
    return table->weights && count < table->rows ? table_take(pool, table, rows, count) : table;
}

/* What a reference may lend must be modelled too, once age has a target. */
static void steer_with_age(const Table *table, bool *steered)
{
    int age = columns_find_age(table);
    const Column *sex = table_meant(table, MEANING_SEX);
    if (age >= 0 && steered[age] && sex && sex->formula)
        mark(table, expression_columns(sex->formula), steered, NULL);
    for (size_t c = 0; age >= 0 && steered[age] && c < table->width; c++)
        steered[c] |= table->columns[c].meaning > MEANING_AGE &&
                      table->columns[c].meaning < MEANING_SURVEY_WEIGHT;
}

/* The methods need whole rows, so what cannot exist is filled too, and blanked after each draw. */
static bool draw_missing(Pool *pool, Table *table, Source *source, Team *team, Error *error)
{
    const size_t most_named = 10;
    size_t *plain = NULL, plain_count = 0, total = 0;
    Texts counts = {0};
    for (size_t c = 0; c < table->width; c++) {
        Column *column = &table->columns[c];
        if (column->formula)
            continue;
        PUSH(pool, plain, plain_count) = c;
        size_t missing = table->rows - stats_moments(column->values, table->rows).count;
        if (missing == table->rows)
            return FAIL(error, "%s has no values; leave it out with {{exclude}}", column->name);
        if (missing == 0)
            continue;
        for (size_t i = 0; i < table->rows; i++)
            missing -= absences_cover(source->absences, table, c, i);
        total += missing;
        if (missing > 0 && counts.count <= most_named)
            texts_add(pool, &counts,
                      counts.count < most_named ? pool_printf(pool, "%s %zu", column->name, missing)
                                                : "and more");
        column->values = pool_copy(pool, column->values, table->rows, sizeof(double));
    }
    if (total + source->absences.count == 0)
        return true;
    if (!impute_missing(columns_view(pool, table, plain, plain_count), team))
        return FAIL(error, "stopped");
    for (size_t c = 0; c < table->width; c++) {
        if (table->columns[c].formula)
            table->columns[c].values = POOL_NEW(pool, double, table->rows);
    }
    table_derive(table);
    if (total > 0)
        texts_printf(pool, &source->notes, "Filled %zu missing value%s by chained equations (%s).",
                     total, total == 1 ? "" : "s", texts_join(pool, counts, ", "));
    return true;
}

const Source *source_new(Pool *pool, const Table *subjects, const SourceOptions *options,
                         Team *team, Error *error)
{
    Source *source = POOL_NEW(pool, Source, 1);
    Table *table = choose_columns(pool, subjects, options, error);
    if (!table || !check_size(table = weighted_rows(pool, table), error))
        return NULL;
    source->inequalities = inequalities_find(pool, table);
    source->absences = absences_find(pool, table, &source->notes);
    if (options->drop_incomplete)
        table = complete_rows(pool, table, source->absences, &source->notes);
    if (!check_size(table, error) || !draw_missing(pool, table, source, team, error))
        return NULL;
    source->real = absences_taken_out(pool, source->absences, table);
    source->origin = pool_copy(pool, subjects, 1, sizeof *subjects);
    source->table = table;
    source->moments = columns_moments(pool, table);
    bool *steered = POOL_NEW(pool, bool, table->width);
    mark(table, options->steered, steered, error);
    steer_with_age(table, steered);
    dependent_columns_find(pool, source, steered);
    source->unseen = unseen_pairs_find(pool, table);
    return source;
}
