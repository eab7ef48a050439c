/*
 * The Cholesky factor of a matrix of sums of products, grown a variable at a time. A variable that
 * the earlier ones determine is dropped, in any unit, so collinear data need no special care.
 */
#ifndef PKCOV_NUMERIC_FACTOR_H
#define PKCOV_NUMERIC_FACTOR_H

#include "pkcov/base/pool.h"

/* Lowering `size` takes back the last variables. */
typedef struct {
    double *rows; /* a packed triangle, in which a dropped variable has 0 on the diagonal */
    size_t size;
} Factor;

/* Where a row starts in a lower triangle that is stored row after row. */
static inline size_t packed_row(size_t row)
{
    return row * (row + 1) / 2;
}

static inline double *packed_entry(double *packed, size_t i, size_t j)
{
    return i > j ? &packed[packed_row(i) + j] : &packed[packed_row(j) + i];
}

Factor factor_new(Pool *pool, size_t capacity);
/* Of a whole packed triangle. */
Factor factor_of(Pool *pool, const double *packed, size_t size);
/* `products` are the new variable's with each earlier one, then with itself; 0 there drops it. */
void factor_append(Factor *factor, const double *products);
size_t factor_rank(const Factor *factor);

/* These replace `x` by the solutions of L y = x and L' y = x, with 0 for a dropped variable. */
void factor_forward(const Factor *factor, double *x);
void factor_backward(const Factor *factor, double *x);
/* Carries on a forward solution of which the entries before `first` are known. */
void factor_forward_from(const Factor *factor, size_t first, double *x);
/*
 * Least squares: replaces a response's products with the variables by its coefficients, and
 * returns the sum of squares that they explain.
 */
double factor_regress(const Factor *factor, double *products);
/* That element of the inverse's diagonal, which a variance needs. NaN for a dropped variable. */
double factor_inverse_diagonal(Pool *pool, const Factor *factor, size_t index);

#endif
