/*
 * The joint scores need real subjects that a method has not seen. Without a test set, each fold
 * hides a random half. In an extrapolation every method is given the hidden subjects' own values of
 * that column, so that it is scored on the other covariates alone.
 */
#ifndef PKCOV_SCORE_FOLDS_H
#define PKCOV_SCORE_FOLDS_H

#include "pkcov/generate/population.h"

typedef struct {
    const Source *whole;
    const Source *train; /* NULL to learn from the half that is not hidden */
    const Table *real;   /* the subjects to hide some of */
    const SourceOptions *options;
    Tuning tuning;
    int extrapolated;    /* a column, or -1 */
    const bool *steered; /* by column */
    unsigned methods;    /* a bit for each */
    size_t seed;
} FoldPlan;

/* By method. The shares are in percent. */
typedef struct {
    double floor, energy[METHOD_COUNT], copied[METHOD_COUNT], implausible[METHOD_COUNT];
} FoldScores;

bool fold_score(const FoldPlan *plan, size_t fold, Team *team, FoldScores *scores, Error *error);

#endif
