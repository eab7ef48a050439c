/* What the parts of the exposure study share. */
#ifndef PKCOV_STUDY_EXPOSURE_STATE_H
#define PKCOV_STUDY_EXPOSURE_STATE_H

#include "pkcov/expr/expression.h"
#include "pkcov/pk/exposure.h"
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
    MAX_GROUPS = MAX_EFFECT_LEVELS,
    CURVE_POINTS = 49,
    MOST_CURVES = 4096, /* the bands are those of the first subjects */
    NO_GROUP = MAX_GROUPS,
};

typedef struct {
    const Expression *condition; /* NULL for everyone whom no other rule takes */
    const Expression *dose;
} DoseRule;

/* How subjects are dosed, grouped and judged. */
typedef struct {
    Regimen regimen;
    double usual_dose;
    const Expression *per; /* multiplies the dose, or NULL */
    DoseRule *rules;       /* the first that holds applies, and the last always holds */
    size_t rule_count;
    const char *category; /* whose levels are the groups, or NULL */
    const Expression *by; /* else a condition or a number to cut, or NULL */
    Texts groups;
    const double *codes; /* of the groups, if `by` gives a few whole numbers */
    double cuts[3];      /* the upper ends of the groups, if `by` is continuous */
    size_t cut_count;
    Metric metric;
    bool judged;                  /* there is a window */
    double low, high, typical;    /* the window, and the metric of the study's typical subject */
    double reach[MAX_EFFECTS][2]; /* beyond which each effect would be guesswork */
    Texts needed;                 /* the columns that all this and the model read */
} Treatment;

typedef struct {
    Exposure exposure; /* NaN where the model does not hold */
    double dose;
    size_t group;
    int beyond; /* an effect whose reach the subject lies outside, or -1 */
} Treated;

/* One virtual population under the treatment. */
typedef struct {
    Treated *subjects;
    size_t count;
    double (*curves)[CURVE_POINTS];
} Outcome;

typedef struct {
    Analysis analysis;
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
/* Fills the outcome of the population's method. It is shown as it grows. */
bool treatment_give(Job *job, ExposureState *state, const Population *population, Ticket ticket,
                    Error *error);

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
