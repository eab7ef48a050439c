/* One patient: the population's prediction narrows as their levels come in, and the dose follows.
 */
#include "pkcov/numeric/cholesky.h"
#include "pkcov/numeric/stats.h"
#include "pkcov/pk/course.h"
#include "pkcov/pk/diagnose.h"
#include "pkcov/pk/exposure.h"
#include "study/fit/outputs.h"

#include <gsl/gsl_randist.h>
#include <math.h>
#include <string.h>

#define FIELD(name) .offset = offsetof(PatientSettings, name)

enum {
    COURSE_POINTS = 100,
    BELL_POINTS = 81
};

const Setting patient_settings[] = {
    {"levels", "levels known", .type = SETTING_COUNT, FIELD(levels), .initial = "0", .max = 1e6,
     .step = 1,
     .help = "How many of the patient's measured concentrations the forecast has seen, from the "
             "first on."},
    {"target", .type = SETTING_REAL, FIELD(target), .unset = "the study's median level",
     .min = 1e-30, .max = 1e30,
     .help = "The mean concentration at steady state that the patient's dose should give."},
    {"every", .type = SETTING_REAL, FIELD(interval), .unset = "the study's interval, or 24",
     .min = 1e-6, .max = 1e9, .stops = "1|2|3|4|6|8|12|24|48|168",
     .help = "The time between the patient's doses."},
    {0},
};

typedef struct {
    const Subject *subject;
    size_t levels;
    const Model *model;
    Posterior prior, posterior;
    double target, interval, usual_dose;
} Patient;

static double median_level(Pool *pool, const PkDesign *design)
{
    double *levels = NULL;
    size_t count = 0;
    for (const Subject *subject = design->subjects; subject < design->subjects + design->count;
         subject++) {
        for (size_t j = 0; j < subject->sample_count; j++)
            PUSH(pool, levels, count) = subject->observed[j];
    }
    return number_rounded(stats_quantile(levels, count, 0.5), 2);
}

static Patient patient_of(Pool *pool, const FitState *state)
{
    const Analysis *analysis = &state->analysis;
    const PatientSettings *settings = &state->patient;

    const PkDesign *design = analysis_shown(pool, analysis).design;
    Patient patient = {&design->subjects[fit_chosen_subject(state, design)], settings->levels,
                       &analysis->fit->model};
    Regimen usual = regimen_of(analysis->design, &patient.usual_dose);
    if (patient.levels > patient.subject->sample_count)
        patient.levels = patient.subject->sample_count;
    patient.prior = subject_posterior(pool, patient.model, patient.subject, 0);
    patient.posterior = subject_posterior(pool, patient.model, patient.subject, patient.levels);
    patient.target = isnan(settings->target) ? median_level(pool, design) : settings->target;
    if (isnan(settings->target) && analysis->run &&
        program_facts(patient.model->program)->predicts_log)
        patient.target = number_rounded(exp(patient.target), 2);
    patient.interval = !isnan(settings->interval) ? settings->interval
                       : usual.doses              ? 24
                                                  : usual.interval;
    return patient;
}

/* At the patient's latest covariates, with its own eta that many SDs from the likeliest. */
static double value_of(const Patient *patient, Posterior belief, Parameter parameter, double sds)
{
    size_t n = patient->model->eta_count, a = (size_t)model_eta(patient->model, parameter);
    double etas[MAX_ETAS], parameters[MAX_PARAMETERS];
    memcpy(etas, belief.etas, n * sizeof *etas);
    etas[a] += sds * sqrt(dot(&belief.root[a * n], &belief.root[a * n], n));
    subject_parameters(patient->model, patient->subject, patient->subject->record_count - 1, etas,
                       parameters);
    return parameters[parameter];
}

/* By the secant method on the logs, which linear kinetics end at once. NaN if no dose will do. */
static double dose_for(Pool *pool, const Patient *patient, Posterior belief)
{
    Recipient *recipient = recipient_new(pool, patient->model, (Regimen){patient->interval});
    const Subject *subject = patient->subject;
    recipient_resemble(recipient, patient->model, subject,
                       subject->samples[subject->sample_count - 1].record);
    double dose = patient->usual_dose, power = 1, gap = NAN, step = NAN;
    for (int count = 0; count < 30; count++) {
        double area = recipient_expose(recipient, dose, belief.etas, NULL, 0).metrics[METRIC_AUC];
        double miss = log(patient->target * patient->interval / area);
        if (fabs(miss) < 1e-6)
            return dose;
        power = isfinite(gap - miss) ? fmax(0.1, (gap - miss) / step) : power;
        gap = miss;
        step = isfinite(miss) ? miss / power : -M_LN2; /* past VMAX there is no steady state */
        dose *= exp(step);
    }
    return NAN;
}

static double variance_of(const Patient *patient, Posterior belief, Parameter parameter)
{
    size_t n = patient->model->eta_count;
    int a = model_eta(patient->model, parameter);
    return a < 0 ? 0 : dot(&belief.root[a * n], &belief.root[a * n], n);
}

/* CL, or else the first that varies; -1 if none does. */
static int chief_parameter(const Patient *patient)
{
    int chief = -1;
    for (int p = MAX_PARAMETERS; p-- > 0;) {
        if (model_has(patient->model, p) && variance_of(patient, patient->prior, p) > 0 &&
            (chief < 0 || !text_same(model_parameter_name(patient->model, chief), "CL")))
            chief = p;
    }
    return chief;
}

static const char *tell_dose(Pool *pool, const Analysis *analysis, const Patient *patient)
{
    Units units = analysis->units;
    const char *dose = pool_printf(
        pool, "%s every %s for a mean level of %s",
        number_with_unit(pool, dose_for(pool, patient, patient->posterior), units.amount),
        number_with_unit(pool, patient->interval, units.time),
        number_with_unit(pool, patient->target, units.concentration));
    if (patient->levels == 0)
        return pool_printf(pool, "With no level yet, the population suggests %s.", dose);
    return pool_printf(pool, "After %zu level%s: %s; the population alone said %s.",
                       patient->levels, patient->levels > 1 ? "s" : "", dose,
                       number_text(pool, dose_for(pool, patient, patient->prior), 3));
}

void forecast_build(const void *data, Figure *figure)
{
    const FitState *state = data;
    const Analysis *analysis = &state->analysis;
    Pool *pool = figure->pool;
    Patient patient = patient_of(pool, state);
    const Subject *subject = patient.subject;
    figure_plot(figure, pool_printf(pool, "The forecast for ID %s",
                                    analysis_subject_name(pool, analysis, subject)));
    figure_add_plot_facet(figure, NULL, (Axis){time_label(pool, analysis, "time")},
                          concentration_axis(pool, analysis, false));
    for (size_t k = 0; k <= (patient.levels > 0); k++) {
        CourseSpread spread =
            subject_spread(pool, patient.model, subject, k ? patient.posterior : patient.prior,
                           COURSE_POINTS, state->seed);
        TimeCourse course = spread.middle;
        figure_add_series(figure, (Series){SERIES_BAND, k ? INK_ACCENT : INK_MUTED,
                                           k ? "patient, 90%" : "population, 90%", course.count,
                                           course.time, spread.low[0], spread.high[0]});
        figure_add_series(figure, (Series){SERIES_LINE, k ? INK_PLAIN : INK_MUTED, NULL,
                                           course.count, course.time, course.individual});
    }
    double *times = POOL_NEW(pool, double, subject->sample_count);
    for (size_t j = 0; j < subject->sample_count; j++)
        times[j] = subject->samples[j].time;
    if (patient.levels > 0)
        figure_add_series(figure, (Series){SERIES_POINTS, INK_POSITIVE, "measured", patient.levels,
                                           times, subject->observed});
    figure->finding = tell_dose(pool, analysis, &patient);
}

void belief_build(const void *data, Figure *figure)
{
    const FitState *state = data;
    Pool *pool = figure->pool;
    Patient patient = patient_of(pool, state);
    int chief = chief_parameter(&patient);
    if (chief < 0) {
        figure_prose(figure, "What the levels tell");
        figure_add_paragraph(
            figure, "In this model nothing varies between subjects, so levels cannot tell of it.");
        return;
    }
    const char *name = model_parameter_name(patient.model, chief),
               *unit = analysis_parameter_unit(pool, &state->analysis, chief);
    figure_plot(figure, pool_printf(pool, "What %s may be", name));
    figure_add_plot_facet(figure, NULL,
                          (Axis){unit ? pool_printf(pool, "%s (%s)", name, unit) : name,
                                 .log = value_of(&patient, patient.prior, chief, -4) > 0},
                          (Axis){0});
    for (size_t k = 0; k <= (patient.levels > 0); k++) {
        Posterior belief = k ? patient.posterior : patient.prior;
        double values[BELL_POINTS], density[BELL_POINTS];
        for (size_t i = 0; i < BELL_POINTS; i++) {
            double sds = 3.5 * (2 * (double)i / (BELL_POINTS - 1) - 1);
            values[i] = value_of(&patient, belief, chief, sds);
            density[i] = gsl_ran_ugaussian_pdf(sds) / sqrt(variance_of(&patient, belief, chief));
        }
        figure_add_series(figure,
                          (Series){SERIES_LINE, k ? INK_ACCENT : INK_MUTED,
                                   k ? "patient" : "population", BELL_POINTS, values, density});
    }
}

void patient_build(const void *data, Figure *figure)
{
    const FitState *state = data;
    Pool *pool = figure->pool;
    Patient patient = patient_of(pool, state);

    Grid *grid =
        figure_table(figure, "Population and patient",
                     "item=,population=typical,patient,low=5%,high=95%,shrinkage=shrunk %");
    for (size_t p = 0; p < MAX_PARAMETERS; p++) {
        if (!model_has(patient.model, p) || model_eta(patient.model, p) < 0)
            continue;
        const char *name = model_parameter_name(patient.model, p),
                   *unit = analysis_parameter_unit(pool, &state->analysis, p);
        grid_add(grid, cell_code(name, unit ? pool_printf(pool, "%s, %s", name, unit) : name));
        grid_add(grid,
                 cell_inked(cell_number(value_of(&patient, patient.prior, p, 0), 3), INK_MUTED));
        static const double sds[] = {0, -1.645, 1.645};
        for (size_t i = 0; i < COUNT_OF(sds); i++)
            grid_add(grid, cell_number(value_of(&patient, patient.posterior, p, sds[i]), 3));
        grid_add(grid, cell_rounded(100 * variance_of(&patient, patient.posterior, p) /
                                        variance_of(&patient, patient.prior, p),
                                    0));
        grid_tag(grid, name,
                 "Shrinkage is the share of the population's variance that is left: the weight "
                 "that the typical value still has.");
    }
    const Cell cells[] = {
        cell_text("dose"),
        cell_inked(cell_number(dose_for(pool, &patient, patient.prior), 3), INK_MUTED),
        cell_number(dose_for(pool, &patient, patient.posterior), 3),
        cell_blank(),
        cell_blank(),
        cell_blank()};
    for (size_t i = 0; i < COUNT_OF(cells); i++)
        grid_add(grid, cells[i]);
    figure->caption = "For teaching, and not for treating a patient.";
}

void patient_add_hints(const FitState *state, Result *result)
{
    Pool *pool = result->pool;
    Patient patient = patient_of(pool, state);
    Units units = state->analysis.units;
    Texts levels = {0};
    for (size_t i = 0; i <= patient.subject->sample_count; i++)
        texts_printf(pool, &levels, "%zu", i);
    result_add_hint(result, "levels", NULL, levels);
    double usual = median_level(pool, state->analysis.design);
    result_add_hint(result, "target", number_text(pool, usual, 3), numbers_around(pool, usual, 8))
        ->unit = units.concentration;
    result_add_hint(result, "every", number_text(pool, patient.interval, 4), (Texts){0})->unit =
        units.time;
}
