/* The statistics of stats.c for a survey, as R's package survey estimates them. */
#include "pkcov/numeric/order.h"
#include "pkcov/numeric/stats.h"

#include <math.h>

double stats_weighted_covariance(const double *x, const double *y, const double *weights,
                                 size_t count)
{
    double n = 0, total = 0, mean_x = 0, mean_y = 0, products = 0;
    for (size_t i = 0; i < count; i++) {
        if (isnan(x[i] + y[i]) || !(weights[i] > 0))
            continue;
        n++;
        total += weights[i];
        double away = x[i] - mean_x;
        mean_x += away * weights[i] / total;
        mean_y += (y[i] - mean_y) * weights[i] / total;
        products += weights[i] * away * (y[i] - mean_y);
    }
    return n > 1 ? products / total * n / (n - 1) : NAN;
}

Moments stats_weighted_moments(const double *values, const double *weights, size_t count)
{
    Moments moments = stats_moments(values, count);
    if (!weights || !(moments.min < moments.max))
        return moments;
    double sum = 0, total = 0;
    for (size_t i = 0; i < count; i++) {
        sum += isnan(values[i]) ? 0 : weights[i] * values[i];
        total += isnan(values[i]) ? 0 : weights[i];
    }
    moments.mean = sum / total;
    moments.sd = sqrt(stats_weighted_covariance(values, values, weights, count));
    return moments;
}

double stats_weighted_correlation(const double *x, const double *y, const double *weights,
                                  size_t count)
{
    if (!weights)
        return stats_correlation(x, y, count);
    Pool *pool = pool_new();
    double *paired = POOL_NEW(pool, double, count);
    for (size_t i = 0; i < count; i++)
        paired[i] = isnan(x[i] + y[i]) ? 0 : weights[i];
    double r = stats_weighted_covariance(x, y, paired, count) /
               sqrt(stats_weighted_covariance(x, x, paired, count) *
                    stats_weighted_covariance(y, y, paired, count));
    pool_free(pool);
    return isfinite(r) ? r : NAN;
}

double stats_weighted_median(const double *values, const double *weights, size_t count)
{
    Pool *pool = pool_new();
    double *keys = POOL_NEW(pool, double, count), left = 0, median = NAN;
    for (size_t i = 0; i < count; i++) {
        keys[i] = isnan(values[i]) ? INFINITY : values[i];
        left += isnan(values[i]) ? 0 : weights[i] / 2;
    }
    uint32_t *order = POOL_NEW(pool, uint32_t, count);
    order_rising(keys, count, order);
    for (size_t i = 0; i < count && left > 0; i++) {
        median = values[order[i]];
        left -= weights[order[i]];
    }
    pool_free(pool);
    return median;
}
