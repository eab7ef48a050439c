/* L-BFGS for smooth convex functions of many variables, started from a guess at the curvature. */
#ifndef PKCOV_NUMERIC_LBFGS_H
#define PKCOV_NUMERIC_LBFGS_H

#include "pkcov/base/team.h"

typedef struct {
    size_t size;
    double (*evaluate)(void *context, const double *x, double *gradient);
    /* Multiplies by an approximate inverse Hessian. A variable that it zeroes stays as it is. */
    void (*precondition)(void *context, double *direction);
    void *context;
    double tolerance; /* stops when a step promises less than this */
    size_t max_steps;
} Lbfgs;

void lbfgs_minimise(const Lbfgs *lbfgs, double *x, const Team *team);

#endif
