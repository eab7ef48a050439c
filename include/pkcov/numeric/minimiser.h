/* Two quasi-Newton minimisers of any smooth function, in units of a log likelihood. */
#ifndef PKCOV_NUMERIC_MINIMISER_H
#define PKCOV_NUMERIC_MINIMISER_H

#include "pkcov/base/pool.h"
#include "pkcov/base/team.h"

typedef struct {
    size_t size;
    void *context;
    double (*value)(void *context, const double *x); /* infinite where it is not defined */
    /* Moves to the x that was evaluated last. */
    void (*gradient)(void *context, const double *x, double *gradient);
    /* For L-BFGS: multiplies by a guess at the inverse Hessian. A variable that it zeroes stays. */
    void (*precondition)(void *context, double *direction);
    /* For a Minimiser: a positive definite guess at the Hessian there, and the bounds of x. */
    void (*hessian)(void *context, double *matrix);
    const double *low, *high;
    double noise; /* a fall that is lost in the value's own error; may be 0 */
} Function;

/* For a convex function of many variables. Stops when a step promises less than `tolerance`. */
void lbfgs_minimise(const Function *function, double *x, double tolerance, size_t most_steps,
                    const Team *team);

/* For a few variables of about unit scale within bounds, a step at a time. */
typedef struct {
    Function function;
    double *x, *gradient;
    double value;
    double promise; /* the fall in value that the last step was expected to bring */
    size_t iterations;
    bool ended;
    bool lost;     /* the gradient was not finite */
    bool cornered; /* the gradient promises a fall, but no move of one unknown brings it */

    /* The rest is private. */
    double *hessian, *factor, *step, *trial, *change, *spare;
    bool *held;           /* at a bound */
    bool fresh;           /* the Hessian is the function's own guess, without an update */
    double restart_value; /* the value when it was last made so to confirm the end */
    size_t scoring_steps;
} Minimiser;

Minimiser *minimiser_new(Pool *pool, Function function);
/* At `x`, which was evaluated last and has that value. If it is infinite the work has ended. */
void minimiser_begin(Minimiser *minimiser, double value);
/* One iteration of a minimiser that has not ended. */
void minimiser_step(Minimiser *minimiser);
bool minimiser_has_converged(const Minimiser *minimiser);

#endif
