/* The columns that a recipe names, which a source must keep. */
#include "generate/target/target.h"

#include "generate/columns.h"
#include "generate/target/quota.h"
#include "pkcov/base/number.h"
#include "pkcov/expr/expression.h"
#include "pkcov/generate/correlation.h"

#include <math.h>
#include <string.h>

bool range_parse(Pool *pool, const char *text, const Table *table, Range *range, Error *error)
{
    const char *equals = strchr(text, '=');
    const char *colon = equals ? strchr(equals, ':') : NULL;
    if (!equals)
        return FAIL_USAGE(error, "range '%s' should read COL=LOW:HIGH, as in AGE=55:77", text);
    const char *low =
        text_trimmed(pool, equals + 1, colon ? (size_t)(colon - equals - 1) : strlen(equals + 1));
    const char *high = colon ? text_trimmed(pool, colon + 1, strlen(colon + 1)) : low;
    *range = (Range){text, .low = -INFINITY, .high = INFINITY};
    if ((!*low && !*high) || (*low && !number_parse(low, &range->low)) ||
        (*high && !number_parse(high, &range->high)))
        return FAIL_USAGE(error, "range '%s' should read COL=LOW:HIGH, as in AGE=55:77%s", text,
                          strchr(colon ? colon : "", '=') ? "; repeat {{range}} for another column"
                                                          : "");
    if (range->low > range->high)
        return FAIL_USAGE(error, "range '%s' runs backwards; put the lower number first", text);
    const Column *column =
        table_find(table, text_trimmed(pool, text, (size_t)(equals - text)), error);
    if (!column)
        return FAIL_WITHIN(error, "range '%s': ", text);
    if (is_category(column))
        return FAIL(error, "range '%s': %s is a category; use {{require}} or {{quota}}", text,
                    column->name);
    range->column = (size_t)(column - table->columns);
    return true;
}

bool column_is_given(const Column *column)
{
    return column->role != ROLE_IDENTIFIER && !text_same(column->name, "REP");
}

static void add_names(Pool *pool, Texts *names, Texts more)
{
    for (size_t i = 0; i < more.count; i++)
        texts_add(pool, names, more.items[i]);
}

bool recipe_needs(Pool *pool, const Recipe *recipe, const Table *subjects, SourceOptions *options,
                  Error *error)
{
    const Target *target = &recipe->target;
    options->drop_incomplete = recipe->tuning.drop_incomplete;
    if (recipe->tuning.strata && !table_find(subjects, recipe->tuning.strata, error))
        return FAIL_WITHIN(error, "strata: ");
    if (recipe->tuning.strata)
        texts_add(pool, &options->steered, recipe->tuning.strata);
    for (size_t i = 0; i < target->ranges.count; i++) {
        Range range;
        if (!range_parse(pool, target->ranges.items[i], subjects, &range, error))
            return false;
        texts_add(pool, &options->steered, subjects->columns[range.column].name);
    }
    for (size_t i = 0; i < recipe->tuning.correlations.count; i++) {
        Correlation pair;
        if (!correlation_parse(pool, recipe->tuning.correlations.items[i], subjects, &pair, error))
            return false;
        const Column *columns[] = {&subjects->columns[pair.first], &subjects->columns[pair.second]};
        for (size_t k = 0; k < COUNT_OF(columns); k++)
            texts_add(pool, columns[k]->formula ? &options->needed : &options->steered,
                      columns[k]->name);
    }
    for (size_t c = 0; target->given && c < target->given->width; c++) {
        const Column *column = &target->given->columns[c];
        if (column_is_given(column) && !table_find(subjects, column->name, error))
            return FAIL_WITHIN(error, "the given file does not match the source: ");
        if (column_is_given(column))
            texts_add(pool, &options->steered, column->name);
    }
    for (size_t i = 0; i < target->requirements.count; i++) {
        const Expression *condition =
            condition_parse(pool, target->requirements.items[i], subjects, error);
        if (!condition)
            return FAIL_WITHIN(error, "require: ");
        add_names(pool, &options->needed, expression_columns(condition));
    }
    Quotas quotas;
    if (!quotas_read(pool, target->quotas, subjects, &quotas, error))
        return false;
    add_names(pool, &options->needed, quotas.columns);
    return true;
}

size_t range_count_within(const Source *source, Range range)
{
    const double *values = source->table->columns[range.column].values;
    size_t count = 0;
    for (size_t i = 0; i < source->table->rows; i++)
        count += values[i] >= range.low && values[i] <= range.high;
    return count;
}
