/* One patient: the population's prediction narrows as their levels come in, and the dose follows.
 */
#include "pkcov/numeric/stats.h"
#include "pkcov/pk/exposure.h"
#include "pkcov/pk/posterior.h"
#include "study/fit/outputs.h"

#include <gsl/gsl_randist.h>
#include <math.h>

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
    Model prior, posterior;
    double target, interval;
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
    double amount;
    Regimen usual = regimen_of(analysis->design, &amount);
    Patient patient = {&analysis->design->subjects[fit_chosen_subject(state)], settings->levels,
                       analysis->fit->model};
    if (patient.levels > patient.subject->sample_count)
        patient.levels = patient.subject->sample_count;
    patient.posterior = subject_posterior(&patient.prior, patient.subject, patient.levels);
    patient.target =
        isnan(settings->target) ? median_level(pool, analysis->design) : settings->target;
    patient.interval = !isnan(settings->interval) ? settings->interval
                       : usual.doses              ? 24
                                                  : usual.interval;
    return patient;
}

/* At the patient's latest covariates. */
static void logs_of(const Patient *patient, const Model *model, double logs[PK_PARAMETERS])
{
    model_log_typical(model, patient->subject->first_row + patient->subject->row_count - 1, logs);
}

static double dose_for(const Patient *patient, const Model *model)
{
    double logs[PK_PARAMETERS];
    logs_of(patient, model, logs);
    return patient->target * patient->interval /
           exposure_of(model, logs, &(Regimen){patient->interval}, NULL, 0).metrics[METRIC_AUC];
}

static double variance_of(const Model *model, Parameter parameter)
{
    return model_eta(model, parameter) < 0 ? 0 : model->values[omega_slot(parameter, parameter)];
}

static const char *tell_dose(Pool *pool, const Analysis *analysis, const Patient *patient)
{
    Units units = analysis->units;
    const char *dose =
        pool_printf(pool, "%s every %s for a mean level of %s",
                    number_with_unit(pool, dose_for(patient, &patient->posterior), units.amount),
                    number_with_unit(pool, patient->interval, units.time),
                    number_with_unit(pool, patient->target, units.concentration));
    if (patient->levels == 0)
        return pool_printf(pool, "With no level yet, the population suggests %s.", dose);
    return pool_printf(pool, "After %zu level%s: %s; the population alone said %s.",
                       patient->levels, patient->levels > 1 ? "s" : "", dose,
                       number_text(pool, dose_for(patient, &patient->prior), 3));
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
    const Model *models[] = {&patient.prior, &patient.posterior};
    for (size_t k = 0; k <= (patient.levels > 0); k++) {
        CourseSpread spread = subject_spread(pool, models[k], subject, COURSE_POINTS, state->seed);
        TimeCourse course = spread.typical;
        figure_add_series(figure, (Series){SERIES_BAND, k ? INK_ACCENT : INK_MUTED,
                                           k ? "patient, 90%" : "population, 90%", course.count,
                                           course.time, spread.low[0], spread.high[0]});
        figure_add_series(figure, (Series){SERIES_LINE, k ? INK_PLAIN : INK_MUTED, NULL,
                                           course.count, course.time, course.population});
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
    double sd = sqrt(variance_of(&patient.prior, PK_CL)), centre[PK_PARAMETERS],
           logs[PK_PARAMETERS];
    if (!(sd > 0)) {
        figure_prose(figure, "What CL may be");
        figure_add_paragraph(figure,
                             "In this model clearance does not vary, so levels cannot tell of it.");
        return;
    }
    logs_of(&patient, &patient.prior, centre);
    const char *unit = units_of_parameter(pool, state->analysis.units, PK_CL);
    figure_plot(figure, "What CL may be");
    figure_add_plot_facet(figure, NULL,
                          (Axis){unit ? pool_printf(pool, "CL (%s)", unit) : "CL", .log = true},
                          (Axis){0});
    const Model *models[] = {&patient.prior, &patient.posterior};
    for (size_t k = 0; k <= (patient.levels > 0); k++) {
        double values[BELL_POINTS], density[BELL_POINTS];
        logs_of(&patient, models[k], logs);
        for (size_t i = 0; i < BELL_POINTS; i++) {
            double place = centre[PK_CL] + 3.5 * sd * (2 * (double)i / (BELL_POINTS - 1) - 1);
            values[i] = exp(place);
            density[i] =
                gsl_ran_gaussian_pdf(place - logs[PK_CL], sqrt(variance_of(models[k], PK_CL)));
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
    double before[PK_PARAMETERS], after[PK_PARAMETERS];
    logs_of(&patient, &patient.prior, before);
    logs_of(&patient, &patient.posterior, after);
    Grid *grid =
        figure_table(figure, "Population and patient",
                     "item=,population=typical,patient,low=5%,high=95%,shrinkage=shrunk %");
    for (size_t a = 0; a < patient.prior.eta_count; a++) {
        Parameter parameter = patient.prior.etas[a];
        double variance = variance_of(&patient.posterior, parameter);
        const char *name = parameter_names[parameter],
                   *unit = units_of_parameter(pool, state->analysis.units, parameter);
        grid_add(grid, cell_code(name, unit ? pool_printf(pool, "%s, %s", name, unit) : name));
        grid_add(grid, cell_inked(cell_number(exp(before[parameter]), 3), INK_MUTED));
        for (int i = 0; i < 3; i++)
            grid_add(grid, cell_number(exp(after[parameter] + (i == 0   ? 0
                                                               : i == 1 ? -1.645
                                                                        : 1.645) *
                                                                  sqrt(variance)),
                                       3));
        grid_add(grid, cell_rounded(100 * variance / variance_of(&patient.prior, parameter), 0));
        grid_tag(grid, name,
                 "Shrinkage is the share of the population's variance that is left: the weight "
                 "that the typical value still has.");
    }
    const Cell cells[] = {cell_text("dose"),
                          cell_inked(cell_number(dose_for(&patient, &patient.prior), 3), INK_MUTED),
                          cell_number(dose_for(&patient, &patient.posterior), 3),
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
