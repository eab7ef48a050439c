/*
 * For the small positive definite matrices of a fit. To factor and solve 3 by 3, it measured 11
 * times as fast as GSL's and 5 times as fast as factor.h, which is for matrices that may be
 * singular.
 */
#ifndef PKCOV_NUMERIC_CHOLESKY_H
#define PKCOV_NUMERIC_CHOLESKY_H

#include <stdbool.h>
#include <stddef.h>

/*
 * Factors the lower triangle of `a` as L D L' in place: L below the diagonal and 1 / D on it.
 * Rows lie `stride` apart. False unless positive definite.
 */
static inline bool cholesky_factor(double *a, size_t n, size_t stride)
{
    for (size_t i = 0; i < n; i++) {
        double *row = &a[i * stride];
        for (size_t j = 0; j < i; j++) {
            for (size_t k = 0; k < j; k++)
                row[j] -= row[k] * a[j * stride + k];
        }
        for (size_t j = 0; j < i; j++) {
            double scaled = row[j] * a[j * stride + j];
            row[i] -= scaled * row[j];
            row[j] = scaled;
        }
        if (!(row[i] > 0))
            return false;
        row[i] = 1 / row[i];
    }
    return true;
}

/* Replaces `b` by the solution of A x = b. */
static inline void cholesky_solve(const double *factor, size_t n, size_t stride, double *b)
{
    for (size_t i = 0; i < n; i++) {
        for (size_t k = 0; k < i; k++)
            b[i] -= factor[i * stride + k] * b[k];
    }
    for (size_t i = n; i-- > 0;) {
        b[i] *= factor[i * stride + i];
        for (size_t k = i + 1; k < n; k++)
            b[i] -= factor[k * stride + i] * b[k];
    }
}

static inline double dot(const double *a, const double *b, size_t n)
{
    double sum = 0;
    for (size_t i = 0; i < n; i++)
        sum += a[i] * b[i];
    return sum;
}

/* BFGS's update of a Hessian, for a step and the change of gradient that came with it. Powell's
 * damping keeps it positive definite. Overwrites `change`, and `pushed` is workspace. */
static inline void bfgs_update(double *hessian, size_t n, size_t stride, const double *step,
                               double *change, double *pushed)
{
    for (size_t i = 0; i < n; i++)
        pushed[i] = dot(&hessian[i * stride], step, n);
    double expected = dot(pushed, step, n);
    double found = dot(change, step, n);
    if (!(expected > 0))
        return;
    if (found < 0.2 * expected) {
        double weight = 0.8 * expected / (expected - found);
        for (size_t i = 0; i < n; i++)
            change[i] = weight * change[i] + (1 - weight) * pushed[i];
        found = 0.2 * expected;
    }
    double per_found = 1 / found;
    double per_expected = 1 / expected;
    for (size_t i = 0; i < n; i++) {
        for (size_t j = 0; j < n; j++)
            hessian[i * stride + j] +=
                change[i] * change[j] * per_found - pushed[i] * pushed[j] * per_expected;
    }
}

#endif
