/*
 * How far a subject's samples lie from their predictions, as a function of the etas:
 *     D = sum [ln R + (y - f)^2 / R],    J = sum [g g' / R + r r' / (2 R^2)],
 * with g and r the slopes of f and R. A sample whose Y is a likelihood adds -2 ln Y to D. The
 * methods differ only here. Without interaction R is that at eta = 0. FO also makes f a straight
 * line from there. Laplace has half D's own Hessian for J.
 *
 * With a random effect on the lag, D has a corner wherever the lag meets a sampling time, and J
 * jumps there. So D is taken within a basin between two such times, and stiff walls hold it in.
 */
#ifndef PKCOV_PK_ESTIMATE_MISFIT_H
#define PKCOV_PK_ESTIMATE_MISFIT_H

#include "pk/solve/predict.h"

/* Times the square of a log lag beyond a wall. It lets the lag past by about a thousandth. */
#define WALL_STIFFNESS 1e4

/* These have room for any model. A matrix has its rows as far apart as there are etas. */
typedef double Vector[MAX_ETAS], Square[MAX_ETAS * MAX_ETAS];

typedef struct {
    double value;
    double *gradient, *information; /* D's, and J */
    bool walled; /* the lag presses on a wall, which counts in D and its gradient but not in J */
} Misfit;

/* The logs of the lags between two sampling times, where predictions are smooth in the lag. */
typedef struct {
    double low, high;
} Basin;

#define NO_BASIN ((Basin){-INFINITY, INFINITY})

typedef struct {
    Predictor *predictor;
    Approximation method;
    size_t n;       /* etas */
    int lag_eta;    /* that has basins, or -1 */
    double noise;   /* of D, as a share of it */
    Frame centring; /* its first roots are the etas' centres */
    Basin basin;
    bool estimates; /* some value is being estimated */

    const double *observed; /* on the scale of Y */

    /* The rest is private. */
    double excess; /* of the log of the lag beyond the basin, in the last prediction */
    double *logs;
    double *first_means, *first_variances, *first_slopes; /* at eta = 0 */
} Evaluator;

Evaluator *evaluator_new(Pool *pool, const Model *model, const PkDesign *design);
/* As the predictor's. */
void evaluator_use(Evaluator *evaluator, const Model *model, const double *values);
void evaluator_set(Evaluator *evaluator, const Subject *subject);
/* On the first record; 0 if it is not finite. */
double evaluator_centre(const Evaluator *evaluator, size_t eta);
/* Whether a change of a centre is the same as that change of its eta. */
bool evaluator_is_centred(const Evaluator *evaluator);

/* Those that the method takes, for the last prediction. */
const double *evaluator_variances(const Evaluator *evaluator);
/* Whether the last prediction misses the samples by more than their variances can explain. */
bool evaluator_fits_poorly(const Evaluator *evaluator);
void misfit_copy(Misfit *to, const Misfit *from, size_t n);
/* With the expected J, also for Laplace. */
void misfit_at(Evaluator *evaluator, const double *etas, Misfit *misfit);
/* The same from the last amounts, after a change of values that do not act on those. */
void misfit_again(Evaluator *evaluator, const double *etas, Misfit *misfit);
/* Gives a misfit at those etas Laplace's J. */
void misfit_complete(Evaluator *evaluator, const double *etas, Misfit *misfit);

#endif
