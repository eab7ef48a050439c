/* A fit against its data. */
#include "pkcov/numeric/loess.h"
#include "pkcov/numeric/stats.h"
#include "pkcov/pk/diagnose.h"
#include "study/fit/outputs.h"

#include <math.h>

enum {
    TREND_POINTS = 40,
    COURSE_POINTS = 150,
};

static const char *with_unit(Pool *pool, const char *name, const char *unit)
{
    return unit ? pool_printf(pool, "%s (%s)", name, unit) : name;
}

Axis concentration_axis(Pool *pool, const Analysis *analysis, bool log)
{
    const ProgramFacts *facts = analysis->run ? program_facts(analysis->model->program) : NULL;
    const char *name = "concentration";
    if (facts &&
        (analysis->endpoints.names.count > 0 || facts->source.advan == 0 || facts->predicts_log))
        name =
            analysis->endpoints.names.count > 0
                ? pool_printf(pool, "DV, %s", analysis->endpoints.names.items[analysis->endpoint])
                : "DV";
    return (Axis){with_unit(pool, name, analysis->units.concentration),
                  .log = log && !(facts && facts->predicts_log)};
}

const char *time_label(Pool *pool, const Analysis *analysis, const char *name)
{
    return with_unit(pool, name, analysis->units.time);
}

void figure_add_trend(Figure *figure, const double *x, const double *y, size_t count)
{
    Moments moments = stats_moments(x, count);
    double at[TREND_POINTS], fitted[TREND_POINTS];
    for (size_t i = 0; i < TREND_POINTS; i++)
        at[i] = fmin(moments.max,
                     moments.min + (moments.max - moments.min) * (double)i / (TREND_POINTS - 1));
    loess(x, y, count, at, fitted, TREND_POINTS);
    figure_add_series(figure,
                      (Series){SERIES_LINE, ink_series(1), "trend", TREND_POINTS, at, fitted});
}

/* A log axis would stretch down to wherever a curve has decayed. */
static Axis axis_for(const FitState *state, Pool *pool, const Subject *subjects, size_t count)
{
    Axis axis = concentration_axis(pool, &state->analysis, state->view.log);
    double least = INFINITY, most = 0;
    for (const Subject *subject = subjects; subject < subjects + count; subject++) {
        for (size_t j = 0; j < subject->sample_count; j++) {
            least = subject->observed[j] > 0 ? fmin(least, subject->observed[j]) : least;
            most = fmax(most, subject->observed[j]);
        }
    }
    if (axis.log && most > 0) {
        axis.min = least / 2;
        axis.max = most * 2;
    }
    return axis;
}

static TimeCourse course_of(Pool *pool, const FitPart *shown, size_t index)
{
    const Model *model = &shown->fit.model;
    return subject_course(pool, model, &shown->design->subjects[index],
                          &shown->fit.etas[index * model->eta_count], COURSE_POINTS);
}

void figure_add_observed(Figure *figure, const Subject *subjects, size_t count, const char *label,
                         Ink ink)
{
    double *times = NULL, *values = NULL;
    size_t time_count = 0, value_count = 0;
    for (const Subject *subject = subjects; subject < subjects + count; subject++) {
        for (size_t j = 0; j < subject->sample_count; j++) {
            PUSH(figure->pool, times, time_count) = subject->samples[j].time;
            PUSH(figure->pool, values, value_count) = subject->observed[j];
        }
    }
    figure_add_series(figure, (Series){SERIES_POINTS, ink, label, time_count, times, values});
}

static void add_individual(Figure *figure, TimeCourse course, Ink ink)
{
    figure_add_series(figure, (Series){SERIES_LINE, ink, "individual", course.count, course.time,
                                       course.individual});
}

static void add_population(Figure *figure, TimeCourse course, const char *label)
{
    figure_add_series(figure, (Series){SERIES_LINE, ink_series(1), label, course.count, course.time,
                                       course.population});
}

size_t fit_chosen_subject(const FitState *state, const PkDesign *design)
{
    size_t count = design->count;
    return (state->view.subject < count ? state->view.subject : count) - 1;
}

void concentrations_build(const void *data, Figure *figure)
{
    const FitState *state = data;
    const Analysis *analysis = &state->analysis;
    Pool *pool = figure->pool;
    FitPart part = analysis_shown(pool, analysis);
    const PkDesign *design = part.design;
    figure_plot(figure, "Concentrations");
    figure_add_plot_facet(figure, NULL, (Axis){time_label(pool, analysis, "time")},
                          axis_for(state, pool, design->subjects, design->count));
    figure_add_observed(figure, design->subjects, design->count, "everyone", INK_MUTED);
    size_t index = fit_chosen_subject(state, design);
    const char *name =
        pool_printf(pool, "ID %s", analysis_subject_name(pool, analysis, &design->subjects[index]));
    TimeCourse course = course_of(pool, &part, index);
    add_population(figure, course, "population");
    add_individual(figure, course, ink_series(0));
    figure_add_observed(figure, &design->subjects[index], 1, name, INK_PLAIN);
    figure->title = pool_printf(pool, "Concentrations, with the curves of %s", name);
}

static void subjects_build(const FitState *state, size_t shown, Figure *figure)
{
    const Analysis *analysis = &state->analysis;
    Pool *pool = figure->pool;
    FitPart part = analysis_shown(pool, analysis);
    const PkDesign *design = part.design;
    shown = shown < design->count ? shown : design->count;
    size_t first = fit_chosen_subject(state, design);
    first = first + shown <= design->count ? first : design->count - shown;
    figure_plot(figure, pool_printf(pool, "Subjects %zu to %zu of %zu", first + 1, first + shown,
                                    design->count));
    for (size_t i = first; i < first + shown; i++) {
        const Subject *subject = &design->subjects[i];
        figure_add_plot_facet(
            figure, pool_printf(pool, "ID %s", analysis_subject_name(pool, analysis, subject)),
            (Axis){time_label(pool, analysis, "time")}, axis_for(state, pool, subject, 1));
        TimeCourse course = course_of(pool, &part, i);
        add_population(figure, course, "population");
        add_individual(figure, course, ink_series(0));
        figure_add_observed(figure, subject, 1, "observed", INK_PLAIN);
    }
}

void few_subjects_build(const void *state, Figure *figure)
{
    subjects_build(state, 2, figure);
}

void many_subjects_build(const void *state, Figure *figure)
{
    subjects_build(state, 9, figure);
}

void goodness_build(const void *data, Figure *figure)
{
    const FitState *state = data;
    const Analysis *analysis = &state->analysis;
    Pool *pool = figure->pool;
    FitPart part = analysis_shown(pool, analysis);
    const Diagnostics *diagnostics = diagnose(pool, &part.fit, part.design);
    size_t count = diagnostics->count;
    const double *predictions[] = {diagnostics->population, diagnostics->individual};
    const char *labels[] = {"population prediction", "individual prediction"};
    figure_plot(figure, "Observed against predicted");
    double shares[2];
    for (size_t i = 0; i < COUNT_OF(shares); i++)
        shares[i] = 100 * pow(stats_correlation(predictions[i], diagnostics->observed, count), 2);
    if (!isnan(shares[0] + shares[1]))
        figure->finding = pool_printf(pool,
                                      "The population predictions account for %.0f%% of the "
                                      "samples' variance, and the individual ones for %.0f%%.",
                                      shares[0], shares[1]);
    for (size_t i = 0; i < COUNT_OF(predictions); i++) {
        Axis y = axis_for(state, pool, part.design->subjects, part.design->count);
        if (!y.log) {
            Moments observed = stats_moments(diagnostics->observed, count);
            y.min = fmin(0, observed.min);
            y.max = 1.03 * fmax(observed.max, stats_moments(predictions[i], count).max);
        }
        Axis x = y;
        x.label = labels[i];
        y.label = with_unit(pool, "observed", analysis->units.concentration);
        figure_add_plot_facet(figure, NULL, x, y);
        const double ends[] = {y.min, y.max};
        figure_add_series(figure, (Series){SERIES_LINE, INK_MUTED, "identity", 2, ends, ends});
        figure_add_series(figure, (Series){SERIES_POINTS, ink_series(0), "sample", count,
                                           predictions[i], diagnostics->observed});
        if (!y.log && i == 0) /* the individual trend would only hide its points */
            figure_add_trend(figure, predictions[i], diagnostics->observed, count);
    }
}

void residuals_build(const void *state, Figure *figure)
{
    const Analysis *analysis = state;
    Pool *pool = figure->pool;
    const Diagnostics *diagnostics = diagnose(pool, analysis->fit, analysis->design);
    bool dosed = analysis->records->fates[FATE_DOSE].count > 0;
    double *against[] = {dosed ? diagnostics->since_dose : diagnostics->time,
                         diagnostics->population};
    const char *labels[] = {time_label(pool, analysis, dosed ? "time after dose" : "time"),
                            "population prediction"};
    const double levels[] = {-2, 0, 2};
    const double *all = diagnose_cwres(pool, analysis->fit, analysis->design);
    const bool *kept = analysis_shown(pool, analysis).kept;
    double *cwres = POOL_NEW(pool, double, diagnostics->count);
    figure_plot(figure, "Conditional weighted residuals");
    size_t inside = 0, count = 0;
    for (size_t j = 0; j < diagnostics->count; j++) {
        if (isnan(all[j]) || (kept && !kept[j]))
            continue;
        inside += fabs(all[j]) <= 2;
        for (size_t i = 0; i < COUNT_OF(against); i++)
            against[i][count] = against[i][j];
        cwres[count++] = all[j];
    }
    figure->finding = pool_printf(
        pool, "%zu of %zu residuals lie between -2 and 2; a right model would have about 95%%.",
        inside, count);
    for (size_t i = 0; i < COUNT_OF(against); i++) {
        figure_add_plot_facet(figure, NULL, (Axis){labels[i]}, (Axis){"CWRES"});
        figure_add_series(figure, (Series){SERIES_HORIZONTAL, INK_MUTED, NULL, 3, .y = levels});
        figure_add_series(
            figure, (Series){SERIES_POINTS, ink_series(0), "sample", count, against[i], cwres});
        figure_add_trend(figure, against[i], cwres, count);
    }
}
