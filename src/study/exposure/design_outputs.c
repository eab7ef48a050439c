/* The tables and figures of the design study. */
#include "pkcov/numeric/stats.h"
#include "pkcov/pk/course.h"
#include "study/exposure/design.h"
#include "study/fit/outputs.h"

#include <math.h>
#include <string.h>

enum {
    POINTS = 60
};

/* Of the simulated trials of one size. NaN before there are any. */
typedef struct {
    double trials, power, se, false_positive, effect_se;
} Tally;

static Tally tally_of(Pool *pool, const DesignState *state, size_t size)
{
    double *estimates = POOL_NEW(pool, double, state->replicates);
    Tally tally = {0};
    for (size_t i = size; i < state->done; i += state->sizes.count) {
        TrialResult trial = state->results[i];
        if (isnan(trial.gain + trial.null_gain))
            continue;
        estimates[(size_t)tally.trials++] = trial.estimate;
        tally.power += trial_is_significant(trial.gain, state->hypothesis.count);
        tally.false_positive += trial_is_significant(trial.null_gain, state->hypothesis.count);
    }
    if (tally.trials == 0)
        return (Tally){0, NAN, NAN, NAN, NAN};
    tally.power /= tally.trials;
    tally.false_positive /= tally.trials;
    tally.se = sqrt(tally.power * (1 - tally.power) / tally.trials);
    tally.effect_se = stats_moments(estimates, (size_t)tally.trials).sd;
    return tally;
}

static Outlook refined(Pool *pool, const DesignState *state)
{
    TrialCount *counts = POOL_NEW(pool, TrialCount, state->sizes.count);
    size_t count = 0;
    for (size_t k = 0; k < state->sizes.count; k++) {
        Tally tally = tally_of(pool, state, k);
        counts[count] =
            (TrialCount){state->sizes.items[k], tally.trials, tally.trials * tally.power};
        count += tally.trials > 0;
    }
    return trial_refined(state->outlook, state->hypothesis.count, counts, count);
}

static double approximate_power(const DesignState *state, double subjects)
{
    return trial_power(state->outlook, state->hypothesis.count, subjects);
}

static double approximate_se(const DesignState *state, double subjects)
{
    return sqrt(state->outlook.variance / (subjects - 1));
}

static const char *effect_in_words(Pool *pool, const DesignState *state)
{
    Texts values = {0};
    for (size_t k = 0; k < state->hypothesis.count; k++)
        texts_add(pool, &values,
                  number_text(pool, state->exposure.model.values[state->hypothesis.slot + k], 3));
    return pool_printf(
        pool, "%.*s of %s%s", (int)strcspn(state->test, "="), state->test,
        texts_join(pool, values, "/"),
        state->hypothesis.null != 0 ? pool_printf(pool, " (not %g)", state->hypothesis.null) : "");
}

static const char *plan_in_words(Pool *pool, const DesignState *state)
{
    const ExposureState *exposure = &state->exposure;
    size_t doses = exposure->treatment.regimen.doses;
    Texts times = {0};
    for (size_t j = 0; j < state->times.count; j++)
        texts_add(pool, &times, number_text(pool, state->times.items[j], 4));
    const char *schedule = exposure_schedule(pool, exposure);
    return pool_printf(
        pool, "%s %s; sampled at %s.", exposure_doses(pool, exposure),
        doses == 1 ? pool_printf(pool, "once%s", strchr(schedule, ',') ? strchr(schedule, ',') : "")
        : doses == 0 ? pool_printf(pool, "%s at steady state", schedule)
                     : pool_printf(pool, "%s, %zu times", schedule, doses),
        times.count > 12 ? pool_printf(pool, "%zu times", times.count)
                         : texts_join(pool, times, ", "));
}

static double factor_of_margin(const DesignState *state)
{
    return 1 + state->margin / 100;
}

static const char *precision_sentence(Pool *pool, const DesignState *state)
{
    size_t groups = state->exposure.treatment.groups.count, filled = 0;
    double total = 0;
    for (size_t row = groups > 0; row <= groups; row++) {
        filled += state->groups[row].count > 0;
        total += state->groups[row].count > 0
                     ? precision_size(state->groups[row].sd, factor_of_margin(state))
                     : 0;
    }
    const char *name = model_parameter_name(&state->exposure.model, state->parameter);
    if (isinf(total))
        return pool_printf(pool, "These samples cannot tell %s within %g%%; add one.", name,
                           state->margin);
    return pool_printf(pool, "Knowing %s within %g%%%s takes %.0f subjects.", name, state->margin,
                       filled > 1 ? pool_printf(pool, " in each of %zu groups", filled) : "",
                       total);
}

const char *design_sentence(Pool *pool, const DesignState *state)
{
    if (!state->test)
        return state->groups ? precision_sentence(pool, state) : NULL;
    Tally tally = tally_of(pool, state, 0);
    double subjects = state->sizes.items[0],
           needed = trial_size(refined(pool, state), state->hypothesis.count, ENOUGH_POWER);
    /* Beyond chance, at twice the level. */
    if (tally.false_positive > 0.1 + 2 * sqrt(0.1 * 0.9 / tally.trials))
        return pool_printf(
            pool, "%.0f subjects show %s in %.0f%% of trials, but in %.0f%% if it is absent.",
            subjects, effect_in_words(pool, state), 100 * tally.power, 100 * tally.false_positive);
    return pool_printf(pool, "%.0f subjects show %s in %s%.0f%% of trials; 80%% takes %s.",
                       subjects, effect_in_words(pool, state), tally.trials > 0 ? "" : "about ",
                       100 * (tally.trials > 0 ? tally.power : approximate_power(state, subjects)),
                       isinf(needed) ? "too many" : pool_printf(pool, "about %.0f", needed));
}

void design_power_build(const void *data, Figure *figure)
{
    const DesignState *state = data;
    Grid *grid = figure_table(
        figure,
        state->replicates ? "Simulated trials, tested at p = 0.05"
                          : "By Fisher's information, at p = 0.05",
        "subjects,power,se=±,false_positive=false +,effect_se=its SE,approximate=approx.,trials");
    figure->caption = plan_in_words(figure->pool, state);
    for (size_t k = 0; k < state->sizes.count; k++) {
        Tally tally = tally_of(figure->pool, state, k);
        double subjects = state->sizes.items[k];
        bool alone = state->replicates == 0;
        grid_add(grid, cell_count((size_t)subjects));
        grid_add(grid, cell_rounded(alone ? approximate_power(state, subjects) : tally.power, 3));
        grid_add(grid, cell_rounded(tally.se, 3));
        grid_add(grid, cell_rounded(tally.false_positive, 3));
        grid_add(grid, cell_number(alone ? approximate_se(state, subjects) : tally.effect_se, 2));
        grid_add(grid, cell_rounded(approximate_power(state, subjects), 3));
        grid_add(grid, cell_count((size_t)tally.trials));
    }
}

void design_sizes_build(const void *data, Figure *figure)
{
    static const double powers[] = {0.5, 0.8, 0.9, 0.95};
    const DesignState *state = data;
    Grid *grid = figure_table(figure, "Size needed, roughly", "power,subjects,effect_se=SE");
    Outlook outlook = refined(figure->pool, state);
    for (size_t k = 0; k < COUNT_OF(powers); k++) {
        double subjects = trial_size(outlook, state->hypothesis.count, powers[k]);
        grid_add(grid, cell_rounded(powers[k], 2));
        grid_add(grid, cell_fixed(isinf(subjects) ? NAN : subjects, 0));
        grid_add(grid, cell_number(isinf(subjects) ? NAN : approximate_se(state, subjects), 2));
    }
}

static void add_mark(Figure *figure, double percent)
{
    figure_add_series(figure, (Series){SERIES_HORIZONTAL, INK_MUTED, NULL, 1, .y = &percent});
}

void design_curve_build(const void *data, Figure *figure)
{
    const DesignState *state = data;
    Pool *pool = figure->pool;
    double largest = stats_moments(state->sizes.items, state->sizes.count).max;
    double end =
        fmax(fmax(1.25 * largest, 20),
             fmin(trial_size(state->outlook, state->hypothesis.count, 0.97), 20 * largest));
    double x[POINTS], y[POINTS], better[POINTS];
    Outlook outlook = refined(pool, state);
    for (size_t i = 0; i < POINTS; i++) {
        x[i] = 2 + (end - 2) * (double)i / (POINTS - 1);
        y[i] = 100 * approximate_power(state, x[i]);
        better[i] = 100 * trial_power(outlook, state->hypothesis.count, x[i]);
    }
    figure_plot(figure, pool_printf(pool, "Power to show %s", effect_in_words(pool, state)));
    figure_add_plot_facet(figure, NULL, (Axis){"subjects", 0, end}, (Axis){"% of trials", 0, 100});
    add_mark(figure, 100 * ENOUGH_POWER);
    figure_add_series(figure, (Series){SERIES_LINE, INK_ACCENT, "Fisher", POINTS, x, y});
    if (state->done > 0)
        figure_add_series(figure,
                          (Series){SERIES_LINE, ink_series(1), "simulated", POINTS, x, better});
    for (size_t k = 0; k < state->sizes.count; k++) {
        Tally tally = tally_of(pool, state, k);
        const double at[] = {state->sizes.items[k], state->sizes.items[k]},
                     ends[] = {fmax(0, 100 * (tally.power - 2 * tally.se)),
                               fmin(100, 100 * (tally.power + 2 * tally.se))},
                     shares[] = {100 * tally.power, 100 * tally.false_positive};
        if (tally.trials == 0)
            continue;
        figure_add_series(figure, (Series){SERIES_LINE, ink_series(1), NULL, 2, at, ends});
        figure_add_series(figure,
                          (Series){SERIES_POINTS, ink_series(1), "simulated", 1, at, shares});
        figure_add_series(figure, (Series){SERIES_POINTS, INK_BAD, "no effect", 1, at, &shares[1]});
    }
}

void design_sampling_build(const void *data, Figure *figure)
{
    const DesignState *state = data;
    const Analysis *analysis = &state->exposure.analysis;
    Pool *pool = figure->pool;
    const Model *model = &state->cohort.model;
    const Subject *subject = state->cohort.design->subjects;

    TimeCourse course = subject_course(pool, model, subject, NULL, 200);
    double *levels = POOL_NEW(pool, double, state->times.count);
    for (size_t j = 0, at = 0; j < state->times.count; j++) {
        while (at + 1 < course.count && course.time[at] < state->times.items[j])
            at++;
        levels[j] = course.population[at];
    }
    figure_plot(figure, "One subject's samples");
    figure_add_plot_facet(figure, NULL, (Axis){time_label(pool, analysis, "time")},
                          concentration_axis(pool, analysis, false));
    figure_add_series(figure, (Series){SERIES_LINE, INK_ACCENT, NULL, course.count, course.time,
                                       course.population});
    figure_add_series(figure, (Series){SERIES_POINTS, ink_series(1), NULL, state->times.count,
                                       state->times.items, levels});
}

void design_precision_build(const void *data, Figure *figure)
{
    const DesignState *state = data;
    Pool *pool = figure->pool;
    const char *name = model_parameter_name(&state->exposure.model, state->parameter);
    Grid *grid =
        figure_table(figure,
                     pool_printf(pool, "Subjects for an 80%% chance of knowing %s within %g%%",
                                 name, state->margin),
                     "group,subjects,mean,sd=SD of one,share");
    figure->caption = pool_printf(pool, "%s Each group stands alone.", plan_in_words(pool, state));
    for (size_t row = 0; row <= state->exposure.treatment.groups.count; row++) {
        GroupPrecision own = state->groups[row];
        double subjects = own.count ? precision_size(own.sd, factor_of_margin(state)) : NAN;
        grid_add(grid, cell_inked(cell_text(exposure_group_name(&state->exposure, row)),
                                  row ? ink_series(row) : INK_PLAIN));
        grid_add(grid, cell_fixed(isinf(subjects) ? NAN : subjects, 0));
        grid_add(grid, cell_number(own.mean, 3));
        grid_add(grid, cell_number(isinf(subjects) ? NAN : own.sd, 2));
        grid_add(grid, cell_rounded((double)own.count / (double)state->groups[0].count, 2));
    }
}

void design_chances_build(const void *data, Figure *figure)
{
    const DesignState *state = data;
    Pool *pool = figure->pool;
    size_t groups = state->exposure.treatment.groups.count;
    double end = 12, x[POINTS], y[POINTS];
    for (size_t row = 0; row <= groups; row++) {
        double needed = state->groups[row].count
                            ? precision_size(state->groups[row].sd, factor_of_margin(state))
                            : 0;
        end = isinf(needed) ? end : fmax(end, 1.6 * needed);
    }
    figure_plot(figure, pool_printf(pool, "The chance of knowing %s within %g%%",
                                    model_parameter_name(&state->exposure.model, state->parameter),
                                    state->margin));
    figure_add_plot_facet(figure, NULL, (Axis){"subjects in the group", 0, end},
                          (Axis){"% of trials", 0, 100});
    add_mark(figure, 100 * ENOUGH_POWER);
    for (size_t row = groups > 0; row <= groups; row++) {
        for (size_t i = 0; i < POINTS; i++) {
            x[i] = 2 + (end - 2) * (double)i / (POINTS - 1);
            y[i] = 100 * precision_power(state->groups[row].sd, factor_of_margin(state), x[i]);
        }
        if (state->groups[row].count > 0)
            figure_add_series(figure,
                              (Series){SERIES_LINE, ink_series(row),
                                       exposure_group_name(&state->exposure, row), POINTS, x, y});
    }
}
