/* What each covariate does to the parameters and to exposure, while the others stay at their median
 * or reference level. */
#ifndef PKCOV_PK_FOREST_H
#define PKCOV_PK_FOREST_H

#include "pkcov/pk/exposure.h"
#include "pkcov/pk/fit.h"

/* The quantities are the parameters, then these. */
enum {
    QUANTITY_AUC = PK_PARAMETERS,
    QUANTITY_CMAX,
    QUANTITY_COUNT,
};

/* Where a covariate is moved to: a level, or else a percentile. */
typedef struct {
    const Effect *effect;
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

/* `covariance` may be NULL. AUC is that of any one dose; Cmax is under `regimen`. */
Forest forest_of(Pool *pool, const Model *model, const Covariance *covariance,
                 const PkDesign *design, const Regimen *regimen);

#endif
