/* What a planned trial can show: its power to detect a covariate, and its precision. */
#ifndef PKCOV_PK_TRIAL_H
#define PKCOV_PK_TRIAL_H

#include "pkcov/base/team.h"
#include "pkcov/pk/treatment.h"

/* Virtual subjects with their doses and sampling times, and the model on their covariates. */
typedef struct {
    Model model;
    const PkDesign *design; /* whose samples have no values yet */
    size_t *groups;         /* each subject's, as in Treated */
} Cohort;

/* `times` rise, from the first dose. A subject whom the rules give no dose is left out. */
bool cohort_enrol(Pool *pool, const Treatment *treatment, const Model *model, const Table *subjects,
                  const double *times, size_t count, Cohort *cohort, Error *error);

/* That some neighbouring values are all at `null`, where the covariate has no effect. */
typedef struct {
    size_t slot, count;
    double null;
} Hypothesis;

/* For a covariate that a run's own code reads: the THETA that takes it off the parameter. */
bool hypothesis_in_code(const Model *model, Parameter parameter, const Column *covariate,
                        size_t rows, Hypothesis *hypothesis);

/* What one subject tells, on average, by Fisher's information. */
typedef struct {
    double noncentrality; /* of the test; 0 if the trial cannot tell the effect from the rest */
    double variance;      /* of the first value tested */
} Outlook;

/* Frees what is tested, and holds what the cohort cannot tell of. The next three need that. */
Model trial_model(Pool *pool, const Cohort *cohort, Hypothesis hypothesis, size_t seed);
Outlook trial_outlook(const Cohort *cohort, Hypothesis hypothesis, size_t seed);
/* Of the likelihood-ratio test at p = 0.05. */
double trial_power(Outlook outlook, size_t df, double subjects);
/* The fewest subjects that give a power; infinite if no practical number does. */
double trial_size(Outlook outlook, size_t df, double power);

/* How many trials of one size were simulated, and how many showed the effect. */
typedef struct {
    double subjects, trials, shown;
} TrialCount;

/* The outlook whose curve runs through those, as far as they know better. */
Outlook trial_refined(Outlook outlook, size_t df, const TrialCount *counts, size_t count);

/* One simulated trial, with the effect and without. What could not be fitted is NaN. */
typedef struct {
    double gain, null_gain; /* the effect's drop in OFV */
    double estimate;        /* of the first value tested */
} TrialResult;

TrialResult trial_simulate(const Cohort *cohort, Hypothesis hypothesis, Random *random, Team *team);
bool trial_is_significant(double gain, size_t df);

/* How well one group's samples alone tell a parameter. */
typedef struct {
    size_t count; /* of virtual subjects */
    double mean;  /* the geometric one of their typical values */
    double sd;    /* of its logarithm, from one subject; infinite if they cannot tell it */
} GroupPrecision;

GroupPrecision trial_precision(const Cohort *cohort, size_t group, Parameter parameter,
                               size_t seed);
/* The chance that the 95% interval of the mean lies within a factor of it, and the size for 80%. */
double precision_power(double sd, double factor, double subjects);
double precision_size(double sd, double factor);

#endif
