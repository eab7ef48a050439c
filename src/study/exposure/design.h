/* What the parts of the design study share. */
#ifndef PKCOV_STUDY_EXPOSURE_DESIGN_H
#define PKCOV_STUDY_EXPOSURE_DESIGN_H

#include "pkcov/pk/trial.h"
#include "study/exposure/state.h"

typedef struct {
    ExposureState exposure;
    Reals times;
    Cohort cohort;  /* a large one, that stands for the population */
    Texts testable; /* the relations that the model has */

    const char *test; /* as CL:WT; NULL unless an output needs the power */
    Hypothesis hypothesis;
    Outlook outlook;
    Reals sizes;
    size_t replicates, done; /* trials of each size; and of all, which take turns */
    TrialResult *results;

    Parameter parameter;
    double margin;          /* in % */
    GroupPrecision *groups; /* by row; NULL unless an output needs them */
} DesignState;

/* The usual mark for a power. */
#define ENOUGH_POWER 0.8

const char *design_sentence(Pool *pool, const DesignState *state);
void design_power_build(const void *data, Figure *figure);
void design_curve_build(const void *data, Figure *figure);
void design_sizes_build(const void *data, Figure *figure);
void design_sampling_build(const void *data, Figure *figure);
void design_precision_build(const void *data, Figure *figure);
void design_chances_build(const void *data, Figure *figure);

#endif
