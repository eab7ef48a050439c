/* Least squares on a few columns, plain or under the lasso's penalty. */
#ifndef PKCOV_NUMERIC_REGRESSION_H
#define PKCOV_NUMERIC_REGRESSION_H

#include "pkcov/numeric/factor.h"
#include "pkcov/numeric/matrix.h"

typedef struct {
    double *slopes;         /* 0 for a column that the earlier ones determine */
    double total, residual; /* sums of squares */
    Factor factor;
} Regression;

/* The last of `count` + 1 columns on the others, each about its mean. */
Regression regression_of(Pool *pool, const Centred *columns, size_t count, size_t rows);

/*
 * Minimises 2 s'b + b'Hb + 2 lambda sum w |b| by coordinate descent (Friedman, Hastie and
 * Tibshirani 2010), from the b that is given. H is packed, and lambda may be infinite. `slopes`
 * takes s + Hb.
 */
void lasso_descend(const double *matrix, const double *score, const double *weights, double lambda,
                   size_t count, double *b, double *slopes);

#endif
