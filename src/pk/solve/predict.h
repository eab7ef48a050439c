/* One subject's concentrations, and their derivatives by the logs of the parameters. */
#ifndef PKCOV_PK_SOLVE_PREDICT_H
#define PKCOV_PK_SOLVE_PREDICT_H

#include "pkcov/pk/design.h"

#include <math.h>

typedef double Vector[PK_PARAMETERS];

/* Slopes come four at a time. */
typedef double Slopes[(PK_PARAMETERS + 3) / 4 * 4];

/* The logs of the lags between two sampling times, where predictions are smooth in the lag. */
typedef struct {
    double low, high;
} Basin;

#define NO_BASIN ((Basin){-INFINITY, INFINITY})

/* A subject under a model, with room for the predictions of any subject of a design. */
typedef struct {
    const Model *model;
    const Subject *subject;
    bool varies;     /* the typical values change from record to record */
    Vector *typical; /* their logs: for each row if they vary, else once */
    double *values;  /* for each sample */
    Slopes *slopes;  /* for each sample */
    Basin basin;
    double excess; /* of the log of the lag beyond that, in the last prediction */
} Predictor;

Predictor predictor_new(Pool *pool, const PkDesign *design);
/* Works out the subject's typical values. */
void predictor_set(Predictor *predictor, const Model *model, const Subject *subject);
/*
 * `shift` adds to the logs of the parameters, as random effects do. Fills the values, and the
 * slopes by the `count` listed parameters. They are NaN if a lag exceeds a steady-state interval.
 */
void predict(Predictor *predictor, const Vector shift, const Parameter *by, size_t count);

/* The variance of an observation about a prediction, and its derivative by that prediction. */
typedef struct {
    double value, slope;
} Variance;

static inline Variance residual_variance(Residual residual, double additive, double proportional,
                                         double prediction)
{
    if (residual == RESIDUAL_COMBINED_SD) {
        double sd = additive + proportional * prediction;
        return (Variance){sd * sd, 2 * sd * proportional};
    }
    double half_slope = proportional * proportional * prediction;
    return (Variance){additive * additive + half_slope * prediction, 2 * half_slope};
}

#endif
