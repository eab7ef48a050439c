#include "pkcov/numeric/vector.h"

#include <math.h>

HAS_VECTOR_FORM double exp(double);
HAS_VECTOR_FORM double log(double);
HAS_VECTOR_FORM double sin(double);

/* Separate running sums let the compiler vectorise without reordering any addition. */
enum {
    LANES = 16
};

static double sum_lanes(const double lanes[LANES])
{
    double sum = 0;
    for (size_t lane = 0; lane < LANES; lane++)
        sum += lanes[lane];
    return sum;
}

VECTORISED void vector_fill(double *x, size_t count, double value)
{
    for (size_t i = 0; i < count; i++)
        x[i] = value;
}

VECTORISED void vector_add(double *restrict sum, const double *restrict x, size_t count,
                           double factor, double centre)
{
    for (size_t i = 0; i < count; i++)
        sum[i] += factor * (x[i] - centre);
}

VECTORISED double vector_dot(const double *weights, const double *x, size_t count, double centre)
{
    double lanes[LANES] = {0};
    size_t i = 0;
    for (; i + LANES <= count; i += LANES) {
        for (size_t lane = 0; lane < LANES; lane++)
            lanes[lane] += weights[i + lane] * (x[i + lane] - centre);
    }
    double sum = sum_lanes(lanes);
    for (; i < count; i++)
        sum += weights[i] * (x[i] - centre);
    return sum;
}

VECTORISED double vector_sum(const double *x, size_t count)
{
    double lanes[LANES] = {0};
    size_t i = 0;
    for (; i + LANES <= count; i += LANES) {
        for (size_t lane = 0; lane < LANES; lane++)
            lanes[lane] += x[i + lane];
    }
    double sum = sum_lanes(lanes);
    for (; i < count; i++)
        sum += x[i];
    return sum;
}

VECTORISED void vector_exp(double *x, size_t count)
{
    for (size_t i = 0; i < count; i++)
        x[i] = exp(x[i]);
}

VECTORISED void vector_log(double *x, size_t count)
{
    for (size_t i = 0; i < count; i++)
        x[i] = log(x[i]);
}

/* Box and Muller's method. A cosine beside the sine would become sincos, which is scalar. */
VECTORISED void vector_normals(double *x, size_t count, Random *random)
{
    size_t pairs = count / 2;
    for (size_t i = 0; i < 2 * pairs; i++)
        x[i] = random_uniform(random);
    double *restrict radii = x, *restrict turns = x + pairs;
    for (size_t i = 0; i < pairs; i++) {
        double radius = sqrt(-2 * log(radii[i]));
        double angle = 2 * M_PI * turns[i];
        radii[i] = radius * sin(angle);
        turns[i] = radius * sin(angle + M_PI / 2);
    }
    if (count % 2)
        x[count - 1] = random_normal(random);
}
