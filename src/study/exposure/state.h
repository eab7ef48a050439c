/* What the studies of a virtual population under a treatment share. */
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
    const char *by;
    Reals cuts;
    bool extrapolate;

    size_t doses;
    int metric;
    double low, high;
    const char *match;
    double match_dose;
    Reals strengths;
    size_t bands;
    bool uncertainty;
} TreatmentSettings;

/* Of the first group of fields, and of the second, which only exposure has. */
extern const Setting treatment_settings[], window_settings[];
extern const char *const metric_names[];

typedef struct {
    TreatmentSettings regimen;
    StudySettings study;
    ModelSettings model;
    PopulationSettings population;
    size_t seed;
} ExposureSettings;

enum {
    MOST_CURVES = 4 * POPULATION_BLOCK, /* the bands are those of the first subjects */
    MOST_SUBJECTS = 5000000,
    NEEDS_CURVES = 1,
    NEEDS_METHODS = 2,
    NEEDS_DOSES = 4,
    NEEDS_COVARIATES = 8,
};

/* One virtual population under the treatment. */
typedef struct {
    Treated *subjects;
    size_t count;
    double (*curves)[CURVE_POINTS];
    const Population *population; /* NULL if they have no covariates */
    Ticket ticket;
} Outcome;

typedef struct BestDoses BestDoses;

typedef struct {
    Analysis analysis;
    const Analysis *fitted; /* the same, unless the model comes from another study */
    bool needs_covariance;  /* so a run cannot just stand at its values */
    Model model;
    Model studied; /* before typed values changed it */
    Origin origin;
    Regimen usual;       /* of the study, at steady state if it has one */
    double usual_amount; /* NaN if it is not known */
    Treatment treatment;
    const char *grouped; /* the covariate of the groups, or NULL */
    bool quartered;      /* they are its quarters */
    MethodKind method;
    bool stays_young; /* its subjects keep their first covariates, however long the regimen */
    bool quiet;       /* it is not shown while it grows */
    Outcome outcomes[METHOD_COUNT];
    const Source *source;
    size_t default_subjects;
    const Table *covariates; /* of the subjects, if they were asked for */
    const BestDoses *best;   /* likewise */
} ExposureState;

/* model.c */
bool exposure_find_model(Job *job, const ModelSettings *settings, ExposureState *state,
                         Error *error);

/* plan.c: `settings->doses` counts if `counted`. */
bool treatment_plan(Job *job, const TreatmentSettings *settings, bool counted, ExposureState *state,
                    Error *error);
/* With the study's median covariates. */
Recipient *study_recipient(Pool *pool, const ExposureState *state, Regimen regimen);

/* formulas.c */
void treatment_need(Pool *pool, Treatment *treatment, Texts columns);
/* A column's name or a formula, whose columns the treatment then needs. */
const Expression *treatment_parse(Pool *pool, const char *text, const Table *table,
                                  Treatment *treatment, Error *error);
double source_quantile(Pool *pool, const Expression *expression, const Table *subjects,
                       double probability);

/* groups.c */
bool groups_plan(Pool *pool, const TreatmentSettings *settings, ExposureState *state, Error *error);
void groups_quarter(Pool *pool, const Table *subjects, ExposureState *state);
/* At rising values, each of which belongs to the group above. */
void groups_cut_at(Pool *pool, ExposureState *state, const double *cuts, size_t count);

/* give.c: fills the outcome of that method. */
bool treatment_give(Job *job, const ExposureSettings *settings, ExposureState *state,
                    MethodKind method, Error *error);
/* checks.c */
bool exposure_check(Job *job, const ExposureState *state, bool extrapolate, Error *error);
/* match.c */
bool match_window(Job *job, const ExposureSettings *settings, ExposureState *state, Error *error);

/* hints.c */
void exposure_summarise(const ExposureState *state, Result *result);
/* With stops around `scale`. */
void add_number_hint(Result *result, const char *setting, double value, double scale,
                     const char *unit);

/* best.c */
bool best_check(const TreatmentSettings *settings, const Treatment *treatment, Error *error);
void best_find(Pool *pool, const TreatmentSettings *settings, ExposureState *state);
const char *best_sentence(Pool *pool, const ExposureState *state);
void best_table_build(const void *data, Figure *figure);
void attainment_build(const void *data, Figure *figure);

/* outputs.c */
void exposure_table_build(const void *data, Figure *figure);
void exposure_summary_build(const void *data, Figure *figure);
void exposure_subjects_build(const void *data, Figure *figure);
void exposure_methods_build(const void *data, Figure *figure);
void exposure_bands_build(const void *data, Figure *figure);
void exposure_groups_build(const void *data, Figure *figure);
void exposure_method_bars_build(const void *data, Figure *figure);
const char *exposure_sentence(Pool *pool, const ExposureState *state);

/* words.c */
extern const char *const metric_labels[];
/* Row 0 is everyone, and the subgroups follow. */
const char *exposure_group_name(const ExposureState *state, size_t row);
/* NULL if it is not known. */
const char *exposure_metric_unit(Pool *pool, const ExposureState *state);
/* As "AUC 20 to 40 h*mg/L". */
const char *exposure_window(Pool *pool, const ExposureState *state);
/* As "0.1 mg/kg"; without an amount, as " in mg/kg" or "". */
const char *exposure_dose_text(Pool *pool, const ExposureState *state, const char *amount);
/* Each rule with its unit, as "0.1 mg/kg; 5 mg/kg if WT >= 40". */
const char *exposure_doses(Pool *pool, const ExposureState *state);
/* As "every 12 h, infused over 1 h". */
const char *exposure_schedule(Pool *pool, const ExposureState *state);

#endif
