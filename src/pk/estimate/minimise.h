/* Minimises an objective within its bounds: BHHH from afar, then BFGS. */
#ifndef PKCOV_PK_ESTIMATE_MINIMISE_H
#define PKCOV_PK_ESTIMATE_MINIMISE_H

#include "pk/estimate/objective.h"

typedef struct Minimiser Minimiser;
struct Minimiser {
    Objective *objective;
    double *x, *gradient;
    double value;
    double promise; /* the fall in value that the last step was expected to bring */
    size_t iterations;
    bool ended;
    bool cornered; /* the gradient promises a fall, but no move of one unknown brings it */

    /* The rest is private. */
    double *hessian, *factor, *step, *trial, *change, *spare;
    bool *held;           /* at a bound */
    bool fresh;           /* the Hessian has not been updated since it was made from the scores */
    double restart_value; /* the value when it was last made so to confirm the end */
    size_t scoring_steps;
};

/* Starts at the model's values. The value is infinite, and the work ended, if they are useless. */
Minimiser *minimiser_new(Pool *pool, Objective *objective, const Model *model, const double *etas);
/* One iteration of a minimiser that has not ended. */
void minimiser_step(Minimiser *minimiser);
bool minimiser_has_converged(const Minimiser *minimiser);
/* Carries on after the accepted random effects have changed. */
void minimiser_resume(Minimiser *minimiser);

#endif
