/* R's loess(y ~ x) with its defaults: local quadratics over 75% of the points, interpolated. */
#ifndef PKCOV_NUMERIC_LOESS_H
#define PKCOV_NUMERIC_LOESS_H

#include <stddef.h>

/*
 * Fills `fitted` at each of the `at_count` places in `at`. It is NaN outside the range of x, as in
 * R, and everywhere if there are under four points or x is constant. Pairs with a NaN are skipped.
 * Of more than 20,000 points it fits a fixed sample of that size. Safe from any thread.
 */
void loess(const double *x, const double *y, size_t count, const double *at, double *fitted,
           size_t at_count);

#endif
