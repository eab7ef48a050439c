/*
 * Centile charts from subjects. At each knot a straight line in the root of age goes through the
 * logarithms of the nearest subjects, and the centiles are those of its residuals. It assumes no
 * shape. For n subjects it costs a sort, and KNOTS n^0.6 operations.
 */
#include "generate/reference/charts.h"

#include "pkcov/numeric/order.h"
#include "pkcov/numeric/stats.h"

#include <math.h>

enum {
    KNOTS = 60,
    FEWEST = 50, /* subjects, of whom a 5th centile means something */
};

/* Returns the line's value at `at`. A missing value has a missing residual. */
static double detrend(const double *x, const double *y, size_t count, double at, double *residuals)
{
    Moments along = stats_moments(x, count), own = stats_moments(y, count);
    double slope = stats_correlation(x, y, count) * own.sd / along.sd;
    slope = isfinite(slope) ? slope : 0;
    for (size_t i = 0; i < count; i++)
        residuals[i] = y[i] - own.mean - slope * (x[i] - along.mean);
    return own.mean + slope * (at - along.mean);
}

Knots knots_fit(Pool *pool, const double *years, const double *values, const double *partner,
                size_t count)
{
    Knots knots = {0};
    if (count < FEWEST)
        return knots;
    uint32_t *order = POOL_NEW(pool, uint32_t, count);
    order_rising(years, count, order);
    double *x = POOL_NEW(pool, double, 5 * count), *y = x + count, *other = y + count,
           *residuals = other + count, *partners = residuals + count;
    for (size_t i = 0; i < count; i++) {
        x[i] = sqrt(years[order[i]]);
        y[i] = log(values[order[i]]);
        other[i] = partner && partner[order[i]] > 0 ? log(partner[order[i]]) : NAN;
    }
    size_t near = (size_t)fmax(FEWEST, 1.5 * pow((double)count, 0.6)), start = 0;
    for (size_t k = 0; k < (x[count - 1] > x[0] ? KNOTS : 1); k++) {
        double at = x[0] + (x[count - 1] - x[0]) * (double)k / (KNOTS - 1);
        while (start + near < count && x[start + near] - at < at - x[start])
            start++;
        /* Those of one age stay together. */
        size_t first = start, end = start + near;
        while (first > 0 && x[first - 1] == x[first])
            first--;
        while (end < count && x[end] == x[end - 1])
            end++;
        size_t size = end - first;
        double centre = detrend(x + first, y + first, size, at, residuals);
        detrend(x + first, other + first, size, at, partners);
        Knot knot = {at * at, .r = stats_correlation(residuals, partners, size)};
        knot.p5 = exp(centre + stats_quantile(residuals, size, 0.05));
        knot.p50 = exp(centre + stats_quantile(residuals, size, 0.5));
        knot.p95 = exp(centre + stats_quantile(residuals, size, 0.95));
        PUSH(pool, knots.items, knots.count) = knot;
    }
    return knots;
}
