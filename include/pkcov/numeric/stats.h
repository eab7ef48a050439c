/* Descriptive statistics. NaN is a missing value, and what cannot be computed is NaN. */
#ifndef PKCOV_NUMERIC_STATS_H
#define PKCOV_NUMERIC_STATS_H

#include <stddef.h>

typedef struct {
    size_t count;
    double mean, sd, min, max;
} Moments;

Moments stats_moments(const double *values, size_t count);
/* Pearson's, over complete pairs. */
double stats_correlation(const double *x, const double *y, size_t count);
/* Copies the values that are not missing and returns their number. */
size_t stats_present(const double *values, size_t count, double *present);
/* R's default quantile, in linear time. Reorders `values`, which must have none missing. */
double stats_quantile(double *values, size_t count, double probability);
/* Adds to `bins` equal bins from `min` to `max`; values outside are not counted. */
void stats_histogram(const double *values, const double *weights, size_t count, double min,
                     double max, double *heights, size_t bins);

/* Where `weights` are NULL, these two and the histogram count every value once. */
Moments stats_weighted_moments(const double *values, const double *weights, size_t count);
double stats_weighted_correlation(const double *x, const double *y, const double *weights,
                                  size_t count);
double stats_weighted_covariance(const double *x, const double *y, const double *weights,
                                 size_t count);
/* The least value that half of the weight does not exceed. */
double stats_weighted_median(const double *values, const double *weights, size_t count);

#endif
