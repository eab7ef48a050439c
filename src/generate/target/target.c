#include "generate/target/target.h"

#include "generate/columns.h"
#include "generate/reference/charts.h"
#include "generate/target/quota.h"
#include "pkcov/base/number.h"
#include "pkcov/expr/expression.h"
#include "pkcov/generate/correlation.h"

#include <math.h>
#include <string.h>

enum {
    MAX_DECIMALS = 6,
};

/* Towards zero, distance says little: 5 kg is nearer to the lightest adult than 250 kg to the
 * heaviest. */
static bool is_dwarfed(const Source *source, Range range)
{
    Moments seen = source->moments[range.column];
    bool shuns_zero = seen.min > 0 && 4 * seen.min > seen.mean;
    bool loose_limit = range.text && range_count_within(source, range) >= FEW_SUBJECTS;
    return shuns_zero && 2 * range.low < seen.min && !loose_limit;
}

bool target_check_reach(Pool *pool, const Source *source, const Recipe *recipe, Range range,
                        CheckedTarget *checked, Error *error)
{
    bool borrowed = target_borrows(checked, range.column), strict = !recipe->raw && !borrowed;
    if (borrowed && (checked->far || checked->borrowing->borrowed[range.column]))
        return true;
    const char *name = source->table->columns[range.column].name;
    Moments seen = source->moments[range.column];
    double below = seen.min - range.low, above = range.high - seen.max;
    double distance = fmax(below, above), width = seen.max - seen.min;
    bool is_age = (int)range.column == columns_find_age(source->table);
    if (strict && is_age && asks_adults_for_children(source, range))
        return FAIL(error,
                    "%s %g is a child's, and the source holds adults (%s %g to %g). Children are "
                    "not small adults, and %s. "
                    "Mend that, or use a source with children, such as the bundled 'children'",
                    name, range.low, name, seen.min, seen.max,
                    checked->obstacle ? checked->obstacle
                                      : "only {{range}} goes beyond the source");
    if (strict && is_age && 5 * below > seen.min &&
        isnan(age_in_years(&source->table->columns[range.column], source->table->rows)))
        return FAIL(error,
                    "%s reaches %g, so it is not in years, and %g may be a child's. State its "
                    "unit, as in {{unit %s=months}}",
                    name, seen.max, range.low, name);
    if (!(distance > 0))
        return true;
    double far_end = above > below ? range.high : range.low;
    if (strict && distance > width)
        return FAIL(error,
                    "%s %g lies %g outside the source (%g to %g), which is further than the "
                    "source's own width of %g%s%s; narrow the target, or use a source nearer to it",
                    name, far_end, distance, seen.min, seen.max, width,
                    is_age && checked->obstacle ? ", and " : "",
                    is_age && checked->obstacle ? checked->obstacle : "");
    if (strict && !is_age && is_dwarfed(source, range))
        return FAIL(error,
                    "%s %g is under half of the source's lowest (%g to %g); check its unit, "
                    "narrow the target, or use a source nearer to it",
                    name, range.low, seen.min, seen.max);
    if (!method_extrapolates(recipe->method) || source->published)
        return true;
    texts_printf(pool, &checked->notes,
                 "Extrapolating: %s %g lies %.3g outside the source's range (%g to %g)%s.", name,
                 far_end, distance, seen.min, seen.max,
                 width > 0 ? pool_printf(pool, ", %.0f%% of its width", 100 * distance / width)
                           : "");
    return true;
}

static void widen_decimals(Column *column, double value)
{
    double scaled = value * pow(10, column->decimals);
    while (column->decimals < MAX_DECIMALS && isfinite(scaled) &&
           fabs(scaled - rint(scaled)) > 1e-7) {
        column->decimals++;
        scaled *= 10;
    }
}

static bool read_range(Pool *pool, const Source *source, const Recipe *recipe, const char *text,
                       CheckedTarget *checked, Error *error)
{
    Range range;
    if (!range_parse(pool, text, source->table, &range, error))
        return false;
    Column *column = &checked->columns->columns[range.column];
    Moments seen = source->moments[range.column];
    for (size_t i = 0; i < checked->range_count; i++) {
        if (checked->ranges[i].column == range.column)
            return FAIL_USAGE(error, "%s has two ranges; give one", column->name);
    }
    if (checked->given && checked->given->columns[range.column].values)
        return FAIL_USAGE(error, "%s is both given and in a range; drop one", column->name);
    widen_decimals(column, range.low);
    widen_decimals(column, range.high);
    if (target_borrows(checked, range.column)) {
        if (range.column == checked->borrowing->matching->age)
            range = (Range){text, range.column, checked->borrowing->low, checked->borrowing->high};
        PUSH(pool, checked->ranges, checked->range_count) = range;
        return target_check_reach(pool, source, recipe, range, checked, error);
    }
    range.low = isinf(range.low) ? fmin(seen.min, range.high) : range.low;
    range.high = isinf(range.high) ? fmax(seen.max, range.low) : range.high;
    if (!column->formula && !target_check_reach(pool, source, recipe, range, checked, error))
        return false;
    if (seen.min > 0 && range.high <= 0)
        return FAIL(error, "range '%s': %s is above 0 throughout the source", text, column->name);
    if (seen.min >= 0 && range.low <= 0)
        range.low = fmin(seen.min, fmin(range.high, pow(10, -column->decimals)));
    PUSH(pool, checked->ranges, checked->range_count) = range;
    return true;
}

static bool read_given_value(const Column *from, size_t row, const Column *to, const double *counts,
                             double *value, Error *error)
{
    if (isnan(from->values[row]))
        return FAIL(error, "it has no %s; fill it in, or drop the column", to->name);
    *value = column_number(from, row);
    char number[NUMBER_SIZE];
    number_full(number, *value);
    const char *text = is_category(from) ? from->levels.items[(size_t)from->values[row]] : number;
    if (!is_category(to))
        return !isnan(*value) || number_parse(text, value) ||
               FAIL(error, "%s is '%s', which is not a number", to->name, text);
    size_t level;
    if (!level_find(to, text, &level, error))
        return false;
    *value = (double)level;
    return counts[level] > 0 || FAIL(error, "no source subject has %s = %s", to->name, text);
}

static bool read_given_column(Pool *pool, const Source *source, const Recipe *recipe,
                              const Column *from, CheckedTarget *checked, Error *error)
{
    Column *to = table_find(checked->columns, from->name, error);
    if (!to)
        return false;
    if (to->formula)
        return FAIL(error,
                    "%s is derived, so it cannot be given; give what it is computed from, or use "
                    "{{require}}",
                    to->name);
    size_t c = (size_t)(to - checked->columns->columns), rows = checked->given->rows;
    const double *counts = is_category(to) ? column_counts(pool, to, source->table->rows) : NULL;
    double *values = checked->given->columns[c].values = POOL_NEW(pool, double, rows);
    to->used = true;
    for (size_t i = 0; i < rows; i++) {
        if (!read_given_value(from, i, to, counts, &values[i], error))
            return FAIL_WITHIN(error, "subject %zu of the given file: ", i + 1);
    }
    if (is_category(to))
        return true;
    to->decimals = from->decimals > to->decimals ? from->decimals : to->decimals;
    Moments given = stats_moments(values, rows);
    if (!target_check_reach(pool, source, recipe, (Range){NULL, c, given.min, given.max}, checked,
                            error))
        return false;
    return source->moments[c].min <= 0 || given.min > 0 ||
           (checked->borrowing && c == checked->borrowing->matching->age) ||
           FAIL(error, "the given file has %s = %g, but it is above 0 throughout the source",
                to->name, given.min);
}

static bool read_given(Pool *pool, const Source *source, const Recipe *recipe,
                       CheckedTarget *checked, Error *error)
{
    const Table *file = recipe->target.given;
    checked->given = table_like(pool, source->table, 0);
    checked->given->rows = file->rows;
    for (size_t c = 0; c < checked->given->width; c++)
        checked->given->columns[c].values = NULL;
    size_t count = 0;
    for (size_t c = 0; c < file->width && file->rows > 0; c++) {
        if (!column_is_given(&file->columns[c]))
            continue;
        count++;
        if (!read_given_column(pool, source, recipe, &file->columns[c], checked, error))
            return false;
    }
    return count > 0 || FAIL(error, "the given file holds no covariate values");
}

/* False if the target does not set them. An open end is the source's, or birth if that is no
 * nearer. */
static bool find_ages(Pool *pool, const Source *source, const Target *target, Range *ages)
{
    int age = columns_find_age(source->table);
    if (age < 0 || source->table->columns[age].formula)
        return false;
    const Column *given =
        target->given ? table_find(target->given, source->table->columns[age].name, NULL) : NULL;
    if (given) {
        double *values = POOL_NEW(pool, double, target->given->rows);
        for (size_t i = 0; i < target->given->rows; i++)
            values[i] = column_number(given, i);
        Moments moments = stats_moments(values, target->given->rows);
        *ages = (Range){NULL, (size_t)age, moments.min, moments.max};
        return moments.count > 0;
    }
    Moments seen = source->moments[age];
    for (size_t i = 0; i < target->ranges.count; i++) {
        if (!range_parse(pool, target->ranges.items[i], source->table, ages, &(Error){0}) ||
            (int)ages->column != age)
            continue;
        ages->low = fmax(0, isinf(ages->low) && ages->high >= seen.min ? seen.min : ages->low);
        ages->high = isinf(ages->high) ? fmax(seen.max, ages->low) : ages->high;
        return ages->low <= ages->high;
    }
    return false;
}

bool target_read(Pool *pool, const Source *source, const Recipe *recipe, CheckedTarget *checked,
                 Error *error)
{
    *checked = (CheckedTarget){.columns = pool_copy(pool, source->table, 1, sizeof(Table))};
    checked->columns->columns =
        pool_copy(pool, source->table->columns, source->table->width, sizeof(Column));
    bool invents = recipe->method == METHOD_SEQ || recipe->method == METHOD_MVND;
    for (size_t k = 0; invents && !source->published && k < source->modelled_count; k++) {
        Column *column = &checked->columns->columns[source->modelled[k]];
        if (!is_category(column))
            column->decimals = column_usual_decimals(column, source->table->rows);
    }
    checked->left_out = POOL_NEW(pool, const char *, source->table->width);
    Range ages;
    if (find_ages(pool, source, &recipe->target, &ages))
        target_borrow(pool, source, recipe, ages, checked);
    if (recipe->target.given && !read_given(pool, source, recipe, checked, error))
        return false;
    for (size_t i = 0; i < recipe->target.ranges.count; i++) {
        if (!read_range(pool, source, recipe, recipe->target.ranges.items[i], checked, error))
            return false;
    }
    return target_leave_out(pool, source, recipe, checked, error);
}
