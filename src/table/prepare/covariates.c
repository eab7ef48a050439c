/* Settles which columns are the covariates to use, and says what is special about them. */
#include "pkcov/expr/expression.h"
#include "table/core/intern.h"
#include "table/prepare/refine.h"

#include <math.h>

static bool check_names(Refiner *refiner, const char *option, Texts names)
{
    for (size_t i = 0; i < names.count; i++) {
        if (!table_find(refiner->subjects, names.items[i], refiner->error))
            return FAIL_WITHIN(refiner->error, "{{%s}}: ", option);
    }
    return true;
}

static bool check_request(Refiner *refiner)
{
    const ReadOptions *options = refiner->options;
    for (size_t i = 0; i < options->categorical.count; i++) {
        if (texts_find(options->continuous, options->categorical.items[i]) >= 0)
            return FAIL_USAGE(refiner->error,
                              "%s cannot be both {{categorical}} and {{continuous}}",
                              options->categorical.items[i]);
    }
    return check_names(refiner, "categorical", options->categorical) &&
           check_names(refiner, "continuous", options->continuous) &&
           check_names(refiner, "columns", refiner->refinement->columns) &&
           check_names(refiner, "exclude", refiner->refinement->exclude);
}

static bool is_mostly_missing(const Column *column, size_t rows)
{
    size_t missing = 0;
    for (size_t row = 0; row < rows; row++)
        missing += isnan(column->values[row]) != 0;
    return 2 * missing > rows;
}

/* A bundled set's own derived column goes when one of its inputs does. */
static bool has_lost_input(const Refiner *refiner, const Column *column)
{
    if (!column->formula || texts_find(refiner->dataset->derived, column->name) >= 0)
        return false;
    Texts inputs = expression_columns(column->formula);
    for (size_t i = 0; i < inputs.count; i++) {
        if (!table_find(refiner->subjects, inputs.items[i], NULL)->used)
            return true;
    }
    return false;
}

/* Naming a column such as DOSE makes it a covariate. */
static bool use_named(Refiner *refiner, Column *column)
{
    if (column == refiner->dataset->id && column->role > ROLE_CATEGORICAL)
        return true;
    if (column->levels.count > MAX_LEVELS)
        return FAIL(refiner->error,
                    "{{columns}}: %s has more than %d different values, the limit for a category",
                    column->name, MAX_LEVELS);
    if (column->role > ROLE_CATEGORICAL)
        column->role = column->levels.count ? ROLE_CATEGORICAL : ROLE_CONTINUOUS;
    column->used = true;
    return true;
}

static void note_names(Refiner *refiner, const char *finding, Texts names)
{
    if (names.count > 0)
        refiner_note(refiner, "%s: %s.", finding, names_brief(refiner->pool, names));
}

/* They average 1, so that they can stand in for counts. */
static bool take_weights(Refiner *refiner, const char *name)
{
    Table *subjects = refiner->subjects;
    Column *column = table_find(subjects, name, refiner->error);
    if (!column || column->fault)
        return column ? FAIL(refiner->error, "%s", column->fault) : false;
    if (column->meaning == MEANING_WEIGHT && column->unit)
        return FAIL(refiner->error, "%s is a body weight, not how many people a subject stands for",
                    column->name);
    double *weights = POOL_NEW(refiner->pool, double, subjects->rows), total = 0;
    size_t without = 0;
    for (size_t i = 0; i < subjects->rows; i++) {
        double weight = column_number(column, i);
        if (weight < 0 || isinf(weight))
            return FAIL(refiner->error, "%s %zu: %s is %g, but a weight is 0 or more",
                        refiner->dataset->line_word,
                        dataset_line(refiner->dataset, refiner->dataset->first_records[i]),
                        column->name, weight);
        total += weights[i] = isnan(weight) ? 0 : weight;
        without += weights[i] == 0;
    }
    if (!(total > 0 && isfinite(total)))
        return FAIL(refiner->error, "%s must hold numbers above 0", column->name);
    for (size_t i = 0; i < subjects->rows; i++)
        weights[i] *= (double)subjects->rows / total;
    refiner->dataset->subjects = refiner->subjects =
        pool_copy(refiner->pool, subjects, 1, sizeof *subjects);
    refiner->subjects->weights = weights;
    column->role = ROLE_SURVEY;
    column->used = false;
    refiner_note(refiner, "Subjects are weighted by %s%s.", column->name,
                 without
                     ? pool_printf(refiner->pool, "; %zu have no weight, and do not count", without)
                     : "");
    return true;
}

bool refiner_choose_covariates(Refiner *refiner)
{
    const char *weights = refiner->refinement->weights;
    if (weights && !text_same(weights, "none") && !take_weights(refiner, weights))
        return FAIL_WITHIN(refiner->error, "{{weights}}: ");
    Pool *pool = refiner->pool;
    Table *subjects = refiner->subjects;
    Texts named = refiner->refinement->columns;
    Texts sparse = {0};
    Texts varying = {0};
    Texts late = {0};
    Texts census = {0};
    if (!check_request(refiner))
        return false;
    for (size_t i = 0; i < subjects->width; i++) {
        Column *column = &subjects->columns[i];
        column->used &= named.count == 0 && !has_lost_input(refiner, column);
        if (texts_find(refiner->refinement->exclude, column->name) >= 0) {
            column->used = false;
        } else if (texts_find(named, column->name) >= 0) {
            if (!use_named(refiner, column))
                return false;
        } else if (column->used && !column->fault && is_mostly_missing(column, subjects->rows)) {
            column->used = false;
            texts_add(pool, &sparse, column->name);
        }
        refiner->records->columns[i].used = column->used;
        refiner->records->columns[i].role = column->role;
        if (column->role == ROLE_SURVEY)
            texts_add(pool, &census, column->name);
        if (column->used && column->varies)
            texts_add(pool, &varying, column->name);
        if (column->used && refiner->late[i])
            texts_printf(pool, &late, "%s (%zu)", column->name, refiner->late[i]);
        if (column->fault && !column->formula && (column->used || column->role == ROLE_EVENT))
            refiner_note(refiner, "%s.", column->fault);
    }
    note_names(refiner,
               subjects->weights ? "A survey's design is no covariate"
                                 : "Results describe the sample, unweighted, until {{weights}} is "
                                   "set. A survey's design is no covariate",
               census);
    note_names(refiner, "Left out as over half missing, unless {{columns}} names them", sparse);
    note_names(refiner, "Varies within subjects (a baseline is the first value; a fit uses all)",
               varying);
    note_names(refiner, "Baselines taken from a later row, as the first has none", late);
    return true;
}

void refiner_note(Refiner *refiner, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    texts_add(refiner->pool, &refiner->dataset->notes,
              pool_vprintf(refiner->pool, format, arguments));
    va_end(arguments);
}
