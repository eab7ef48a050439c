#include "pkcov/numeric/stats.h"

#include "pkcov/numeric/vector.h"

#include <math.h>
#include <stdbool.h>

VECTORISED Moments stats_moments(const double *values, size_t count)
{
    double present = 0, sum = 0, min = INFINITY, max = -INFINITY;
#pragma omp simd reduction(+ : present, sum) reduction(min : min) reduction(max : max)
    for (size_t i = 0; i < count; i++) {
        double value = values[i];
        present += isnan(value) ? 0 : 1;
        sum += isnan(value) ? 0 : value;
        min = value < min ? value : min;
        max = value > max ? value : max;
    }
    Moments moments = {(size_t)present, .min = min, .max = max};
    if (moments.count == 0)
        return (Moments){.mean = NAN, .sd = NAN, .min = NAN, .max = NAN};

    /* Rounding must not give a constant column a spread. */
    moments.mean = moments.min == moments.max ? moments.min : sum / (double)moments.count;
    double squares = 0;
#pragma omp simd reduction(+ : squares)
    for (size_t i = 0; i < count; i++) {
        double deviation = values[i] - moments.mean;
        squares += isnan(deviation) ? 0 : deviation * deviation;
    }
    moments.sd = moments.count > 1 ? sqrt(squares / (double)(moments.count - 1)) : NAN;
    return moments;
}

double stats_correlation(const double *x, const double *y, size_t count)
{
    size_t first = 0;
    while (first < count && isnan(x[first] + y[first]))
        first++;
    /* Sums about the first pair lose no digits to a large mean, and are 0 for a constant. */
    double n = 0, sx = 0, sy = 0, sxx = 0, syy = 0, sxy = 0;
    for (size_t i = first; i < count; i++) {
        double dx = x[i] - x[first];
        double dy = y[i] - y[first];
        if (isnan(dx + dy))
            continue;
        n++;
        sx += dx;
        sy += dy;
        sxx += dx * dx;
        syy += dy * dy;
        sxy += dx * dy;
    }
    double spread = sqrt(n * sxx - sx * sx) * sqrt(n * syy - sy * sy);
    return spread > 0 ? fmax(-1, fmin(1, (n * sxy - sx * sy) / spread)) : NAN;
}

size_t stats_present(const double *values, size_t count, double *present)
{
    size_t kept = 0;
    for (size_t i = 0; i < count; i++) {
        if (!isnan(values[i]))
            present[kept++] = values[i];
    }
    return kept;
}

/* Moves the values below `pivot` (or equal too) to the front, without a branch to mispredict. */
static inline size_t partition(double *values, size_t count, double pivot, bool equal_too)
{
    size_t front = 0;
    for (size_t i = 0; i < count; i++) {
        double value = values[i];
        values[i] = values[front];
        values[front] = value;
        front += equal_too ? value <= pivot : value < pivot;
    }
    return front;
}

/* Quickselect. The pivot's place is scrambled, so that no natural order of the data is slow. */
static void select_in_place(double *values, size_t count, size_t rank)
{
    for (size_t round = 1; count > 1; round++) {
        double a = values[round * 2654435761U % count];
        double b = values[round * 2246822519U % count];
        double pivot = fmax(fmin(a, b), fmin(fmax(a, b), values[count / 2]));
        size_t settled = partition(values, count, pivot, false);
        if (rank < settled) {
            count = settled;
            continue;
        }
        if (settled == 0) {
            settled = partition(values, count, pivot, true);
            if (rank < settled || settled == 0)
                return;
        }
        values += settled;
        count -= settled;
        rank -= settled;
    }
}

double stats_quantile(double *values, size_t count, double probability)
{
    if (count == 0)
        return NAN;
    double position = probability * (double)(count - 1);
    size_t rank = (size_t)position;
    select_in_place(values, count, rank);
    if (position == (double)rank)
        return values[rank];
    double next = INFINITY;
    for (size_t i = rank + 1; i < count; i++)
        next = values[i] < next ? values[i] : next;
    return values[rank] + (position - (double)rank) * (next - values[rank]);
}

void stats_histogram(const double *values, const double *weights, size_t count, double min,
                     double max, double *heights, size_t bins)
{
    double scale = max > min ? (double)bins / (max - min) : 0;
    for (size_t i = 0; i < count; i++) {
        if (!(values[i] >= min && values[i] <= max))
            continue;
        double place = (values[i] - min) * scale;
        heights[place < (double)bins ? (size_t)place : bins - 1] += weights ? weights[i] : 1;
    }
}
