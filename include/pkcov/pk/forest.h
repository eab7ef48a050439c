/* What each covariate does to the parameters and to exposure, while the others stay at their median
 * or reference level. */
#ifndef PKCOV_PK_FOREST_H
#define PKCOV_PK_FOREST_H

#include "pkcov/pk/exposure.h"
#include "pkcov/pk/fit.h"

/* The quantities are the parameters, then these. */
enum {
    QUANTITY_AUC = MAX_PARAMETERS,
    QUANTITY_CMAX,
    QUANTITY_COUNT,
};

/* Where a covariate is moved to: a level, or else a number, which may be a percentile. */
typedef struct {
    const Column *column;
    const char *level;
    int percent;
    double number;
} ForestPlace;

typedef struct {
    int quantity;
    ForestPlace at, reference;
    double ratio;
    double low, high; /* its 90% interval; NaN without a covariance */
} ForestRow;

typedef struct {
    ForestRow *rows; /* by quantity, then by covariate */
    size_t count;
} Forest;

typedef struct {
    const Model *model;
    const Covariance *covariance; /* may be NULL */
    const PkDesign *design;
    const Column *const *coded; /* the covariates that a control stream's own code reads */
    size_t coded_count;
    const ForestPlace *chosen; /* for a covariate that has any, in place of its percentiles */
    size_t chosen_count;
    Regimen regimen; /* for Cmax. AUC is at steady state, which for linear kinetics is that of any
                        dose */
    double dose;
} ForestPlan;

Forest forest_of(Pool *pool, const ForestPlan *plan);

#endif
