/* Divides a target between the method, which is steered, and the sieve, which redraws. */
#include "generate/draw.h"

#include "generate/columns.h"

#include <math.h>

/* A further range is left to the sieve if at least this share of the source lies in it. */
static const double COMMON = 0.05;

const char *const method_names[] = {"bs", "mvnd", "cd", "seq", "copula", NULL};
static const Method *const methods[METHOD_COUNT] = {&bs_method, &mvnd_method, &cd_method,
                                                    &seq_method, &copula_method};

const char *method_label(MethodKind kind)
{
    return methods[kind]->label;
}

/* Where a source column stands in the frame, or -1. */
static int framed_place(const Population *population, size_t column)
{
    for (size_t k = 0; k < population->framed_count; k++) {
        if (population->framed[k] == column)
            return (int)k;
    }
    return -1;
}

static void add_bounds(Pool *pool, Sieve *sieve, Range range)
{
    PUSH(pool, sieve->criteria, sieve->count) = (Criterion){
        CRITERION_BOUNDS, range.text, .column = range.column, .low = range.low, .high = range.high};
}

static bool place_given(Pool *pool, Population *population, Steer *steers, Error *error)
{
    const Table *given = population->checked.given;
    for (size_t c = 0; given && c < given->width; c++) {
        const Column *column = &given->columns[c];
        if (!column->values)
            continue;
        population->steered[c] = true;
        if (population->method->steers) {
            steers[framed_place(population, c)].kind = STEER_GIVEN;
            continue;
        }
        if (!is_category(column))
            return FAIL(error,
                        "%s cannot fit subjects to a given %s, only to given categories; use "
                        "seq, cd or mvnd on subject data",
                        population->method->label, column->name);
        const char *text = pool_printf(pool, "%s is as given", column->name);
        PUSH(pool, population->sieve.criteria, population->sieve.count) =
            (Criterion){CRITERION_AS_GIVEN, text, .column = c};
    }
    return true;
}

/*
 * Steered columns hardly depend on each other, while sifting keeps every dependence. So after the
 * first one, a range is steered only if sifting could not fill it.
 */
static bool place_ranges(Pool *pool, Population *population, Steer *steers, Error *error)
{
    const Source *source = population->source;
    const CheckedTarget *checked = &population->checked;
    bool first = !checked->given;
    for (size_t i = 0; i < 2 * checked->range_count; i++) {
        Range range = checked->ranges[i < checked->range_count ? i : i - checked->range_count];
        const Column *column = &source->table->columns[range.column];
        Moments seen = source->moments[range.column];
        double share = (double)range_count_within(source, range) / (double)source->table->rows;
        bool beyond = range.low < seen.min || range.high > seen.max;
        bool rare = share < COMMON || (beyond && share < 0.5);
        if (rare != (i < checked->range_count))
            continue;
        population->steered[range.column] = true;
        bool goes_beyond = !source->published && method_extrapolates(population->recipe.method);
        bool steered =
            target_borrows(checked, range.column) ? column->meaning == MEANING_AGE : first || rare;
        if (goes_beyond && !column->formula && steered) {
            steers[framed_place(population, range.column)] =
                (Steer){STEER_RANGED, range.low, range.high};
            first = false;
            continue;
        }
        bool resamples = !goes_beyond && !column->formula && beyond;
        double covered = fmin(range.high, seen.max) - fmax(range.low, seen.min);
        if (resamples && !source->published && 2 * covered < range.high - range.low) {
            return FAIL(
                error,
                "%s cannot extrapolate: it only takes values of real subjects, whose %s runs from "
                "%g to %g. Keep the range within that, or use seq, cd or mvnd",
                population->method->label, column->name, seen.min, seen.max);
        }
        if (resamples)
            texts_printf(pool, &population->checked.notes,
                         "%s cannot extrapolate, so %s stays within %g to %g.",
                         population->method->label, column->name, seen.min, seen.max);
        add_bounds(pool, &population->sieve, range);
    }
    return true;
}

static bool place_criteria(Pool *pool, Population *population, Error *error)
{
    const Source *source = population->source;
    const Recipe *recipe = &population->recipe;
    for (size_t i = 0; i < recipe->target.requirements.count; i++) {
        if (!sieve_require(pool, &population->sieve, recipe->target.requirements.items[i],
                           source->table, error))
            return false;
    }
    for (size_t k = 0;
         recipe->tuning.truncate && recipe->method == METHOD_MVND && k < source->modelled_count;
         k++) {
        size_t c = source->modelled[k];
        const char *text =
            pool_printf(pool, "%s is within the source's range", source->table->columns[c].name);
        if (!population->steered[c] && !is_category(&source->table->columns[c]))
            add_bounds(pool, &population->sieve,
                       (Range){text, c, source->moments[c].min, source->moments[c].max});
    }
    return quotas_read(pool, recipe->target.quotas, source->table, &population->quotas, error);
}

static void choose_frame(Pool *pool, Population *population)
{
    const Source *source = population->source;
    population->method = source->published ? &published_method : methods[population->recipe.method];
    population->framed = source->modelled;
    population->framed_count = source->modelled_count;
    if (!population->method->whole_rows)
        return;
    population->framed_count = source->table->width;
    population->framed = POOL_NEW(pool, size_t, source->table->width);
    for (size_t c = 0; c < source->table->width; c++)
        population->framed[c] = c;
}

static bool fit_method(Pool *pool, Population *population, const Steer *steers, Team *team,
                       Error *error)
{
    const CheckedTarget *checked = &population->checked;
    const Recipe *recipe = &population->recipe;
    Frame *frame = POOL_NEW(pool, Frame, 1);
    *frame =
        (Frame){columns_view(pool, checked->columns, population->framed, population->framed_count),
                steers, .subjects = recipe->subjects, .donors = recipe->tuning.donors,
                .published = population->source->published};
    frame->borrowing = checked->borrowing;
    frame->far = checked->far;
    if (population->method->resample)
        frame->table = table_unweighted(pool, frame->table, population->method->resample);
    if (checked->given && population->method->steers)
        frame->given =
            columns_view(pool, checked->given, population->framed, population->framed_count);

    error_set(error, false, "stopped");
    if (!recipe->tuning.strata || frame->published) {
        population->draw = population->method->draw;
        population->model = population->method->fit(pool, frame, team, error);
        return population->model != NULL;
    }
    Column *strata = table_find(checked->columns, recipe->tuning.strata, error);
    if (!strata)
        return false;
    int place = framed_place(population, (size_t)(strata - checked->columns->columns));
    if (!is_category(strata) || place < 0)
        return FAIL(error, "strata need a category of the source, and %s is %s", strata->name,
                    is_category(strata) ? "derived, which only BS can stratify by"
                                        : "a number (see {{categorical}})");
    strata->used = true;
    population->draw = strata_draw;
    population->model = strata_fit(pool, population->method, frame, (size_t)place, team, error);
    return population->model != NULL;
}

const Population *population_new(Pool *pool, const Source *source, const Recipe *recipe, Team *team,
                                 Error *error)
{
    Population *population = POOL_NEW(pool, Population, 1);
    *population = (Population){source, *recipe, .acceptance = 1, .team = team};
    population->steered = POOL_NEW(pool, bool, source->table->width);
    choose_frame(pool, population);
    Steer *steers = POOL_NEW(pool, Steer, population->framed_count);
    if (!target_read(pool, source, recipe, &population->checked, error) ||
        !place_given(pool, population, steers, error) ||
        !place_ranges(pool, population, steers, error) ||
        !place_criteria(pool, population, error) ||
        !fit_method(pool, population, steers, team, error))
        return NULL;
    bool asked = population->sieve.count > 0 || population->quotas.count > 0;
    CheckedTarget *checked = &population->checked;
    for (size_t c = 0; c < source->table->width; c++)
        population->steered[c] |=
            target_borrows(checked, c) || (checked->far && source->table->columns[c].formula);
    if (!recipe->raw)
        sieve_require_sense(pool, &population->sieve, source, checked);
    return !asked || population_try(pool, population, error) ? population : NULL;
}

const Source *population_source(const Population *population)
{
    return population->source;
}

const Recipe *population_recipe(const Population *population)
{
    return &population->recipe;
}

const Table *population_columns(const Population *population)
{
    return population->checked.columns;
}

const bool *population_steered(const Population *population)
{
    return population->steered;
}

/* NaN where the target does not set the column. */
static double least_targeted(const CheckedTarget *checked, size_t column)
{
    if (checked->given && checked->given->columns[column].values)
        return stats_moments(checked->given->columns[column].values, checked->given->rows).min;
    for (size_t i = 0; i < checked->range_count; i++) {
        if (checked->ranges[i].column == column)
            return checked->ranges[i].low;
    }
    return NAN;
}

double population_least(const Population *population, size_t column)
{
    double least = least_targeted(&population->checked, column);
    return isnan(least) ? population->source->moments[column].min : least;
}

bool population_borrows(const Population *population)
{
    return population->checked.borrowing;
}

bool population_has(const Population *population, Texts columns, Error *error)
{
    return target_has(&population->checked, columns, error);
}

Provenance population_provenance(const Population *population, size_t column)
{
    const CheckedTarget *checked = &population->checked;
    if (checked->left_out[column])
        return (Provenance){FROM_NOWHERE, NAN, checked->left_out[column]};
    if (checked->columns->columns[column].formula)
        return (Provenance){FROM_FORMULA, NAN};
    bool given = checked->given && checked->given->columns[column].values;
    if (checked->borrowing && checked->borrowing->borrowed[column] && !given)
        return (Provenance){FROM_REFERENCE, borrowing_offset(checked->borrowing, column)};
    return (Provenance){isnan(least_targeted(checked, column)) ? FROM_SOURCE : FROM_TARGET, NAN};
}

Texts population_notes(const Population *population)
{
    return population->checked.notes;
}
