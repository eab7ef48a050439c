/* What the parts of the exposure study share. */
#ifndef PKCOV_STUDY_EXPOSURE_STATE_H
#define PKCOV_STUDY_EXPOSURE_STATE_H

#include "pkcov/pk/treatment.h"
#include "pkcov/study/population.h"
#include "study/model/analysis.h"

typedef struct {
    const char *dose;
    const char *per;
    Texts rules;
    double interval, duration;
    size_t doses;
    const char *by;
    int metric;
    double low, high;
    bool extrapolate;
} TreatmentSettings;

extern const Setting treatment_settings[];
extern const char *const metric_names[];

enum {
    MOST_CURVES = 4 * POPULATION_BLOCK, /* the bands are those of the first subjects */
    MOST_SUBJECTS = 5000000,
    NEEDS_CURVES = 1,
    NEEDS_METHODS = 2,
};

/* One virtual population under the treatment. */
typedef struct {
    Treated *subjects;
    size_t count;
    double (*curves)[CURVE_POINTS];
} Outcome;

typedef struct {
    Analysis analysis;
    const Analysis *fitted; /* the same, unless the model comes from another study */
    Model model;
    Model studied; /* before typed values changed it */
    Origin origin;
    Treatment treatment;
    MethodKind method;
    Outcome outcomes[METHOD_COUNT];
    const Source *source;
    size_t default_subjects;
} ExposureState;

bool treatment_plan(Job *job, const TreatmentSettings *settings, ExposureState *state,
                    Error *error);
/* Fills the outcome of the population's method. It is shown as it grows. Without a population,
 * subjects have no covariates. */
bool treatment_give(Job *job, ExposureState *state, MethodKind method, const Population *population,
                    Ticket ticket, Error *error);

void exposure_table_build(const void *data, Figure *figure);
void exposure_summary_build(const void *data, Figure *figure);
void exposure_subjects_build(const void *data, Figure *figure);
void exposure_methods_build(const void *data, Figure *figure);
void exposure_bands_build(const void *data, Figure *figure);
void exposure_groups_build(const void *data, Figure *figure);
void exposure_method_bars_build(const void *data, Figure *figure);
/* Each rule with its unit, as "0.1 mg/kg; 5 mg/kg if WT >= 40". */
const char *exposure_doses(Pool *pool, const ExposureState *state);
const char *exposure_sentence(Pool *pool, const ExposureState *state);

#endif
