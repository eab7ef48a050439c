/* The tables and figures of a fit. Each takes a state that begins with an Analysis. */
#ifndef PKCOV_STUDY_FIT_OUTPUTS_H
#define PKCOV_STUDY_FIT_OUTPUTS_H

#include "pkcov/pk/course.h"
#include "pkcov/pk/vpc.h"
#include "study/model/analysis.h"

void estimates_build(const void *state, Figure *figure);
void covariance_build(const void *state, Figure *figure);
void account_build(const void *state, Figure *figure);
void overview_build(const void *state, Figure *figure);
void individuals_build(const void *state, Figure *figure);
void predictions_build(const void *state, Figure *figure);
void residuals_build(const void *state, Figure *figure);
void forest_build(const void *state, Figure *figure);
void forest_table_build(const void *state, Figure *figure);

/* These take a FitState. */

typedef struct {
    size_t subject;
    bool log;
    const char *against;
    Texts truths; /* as NAME=VALUE */
} ViewSettings;

typedef struct {
    size_t simulations;
    bool corrected;
    const char *stratify;
} VpcSettings;

typedef struct {
    double values[2]; /* CL and V */
    size_t iteration;
} HandSettings;

typedef struct {
    size_t levels;
    double target, interval;
} PatientSettings;

extern const Setting hand_settings[], patient_settings[], vpc_settings[];
typedef struct Hand Hand;
typedef struct Strata Strata;

typedef struct {
    Analysis analysis;
    ViewSettings view;
    HandSettings guess;
    PatientSettings patient;
    size_t seed;
    VpcSettings check;
    const Strata *strata;
    const Hand *hand;
} FitState;

void concentrations_build(const void *data, Figure *figure);
void few_subjects_build(const void *state, Figure *figure);
void many_subjects_build(const void *state, Figure *figure);
void goodness_build(const void *data, Figure *figure);
void etas_build(const void *state, Figure *figure);
void eta_correlations_build(const void *state, Figure *figure);

bool vpc_run(Job *job, FitState *state, Error *error);
void vpc_build(const void *data, Figure *figure);
void vpc_table_build(const void *data, Figure *figure);

bool hand_run(Job *job, FitState *state, Error *error);
void hand_curves_build(const void *data, Figure *figure);
void hand_surface_build(const void *data, Figure *figure);
void hand_walk_build(const void *data, Figure *figure);
void hand_add_hints(const FitState *state, Result *result);

void forecast_build(const void *data, Figure *figure);
void belief_build(const void *data, Figure *figure);
void patient_build(const void *data, Figure *figure);
void patient_add_hints(const FitState *state, Result *result);

/* An index into the design. */
size_t fit_chosen_subject(const FitState *state, const PkDesign *design);
/* The covariate that the random effects are plotted against, or NULL if there is none. */
const Column *etas_covariate(const FitState *state);

/* What the plots share. */
Axis concentration_axis(Pool *pool, const Analysis *analysis, bool log);
const char *time_label(Pool *pool, const Analysis *analysis, const char *name);
void figure_add_observed(Figure *figure, const Subject *subjects, size_t count, const char *label,
                         Ink ink);
/* Adds a loess curve through the points, to the last facet. */
void figure_add_trend(Figure *figure, const double *x, const double *y, size_t count);

#endif
