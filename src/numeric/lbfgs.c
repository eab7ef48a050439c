/*
 * Limited-memory BFGS (Nocedal and Wright 2006, algorithm 7.5), from the function's preconditioner.
 * A step costs 4 MEMORY n products beside the function, and no matrix is held.
 */
#include "pkcov/numeric/minimiser.h"

#include "pkcov/numeric/line_search.h"
#include "pkcov/numeric/vector.h"

#include <string.h>

enum {
    MEMORY = 12,
    MOST_TRIALS = 30,
};

/* A step taken, and the change of gradient that it brought. */
typedef struct {
    double *step, *change;
    double curvature, weight;
} Pair;

/* Nocedal's two loops, over the last of `count` pairs. Leaves an ascent direction. */
static void bend(const Function *function, Pair *pairs, size_t count, double *direction)
{
    size_t size = function->size;
    size_t oldest = count > MEMORY ? count - MEMORY : 0;
    for (size_t i = count; i-- > oldest;) {
        Pair *pair = &pairs[i % MEMORY];
        pair->weight = vector_dot(pair->step, direction, size, 0) / pair->curvature;
        vector_add(direction, pair->change, size, -pair->weight, 0);
    }
    function->precondition(function->context, direction);
    for (size_t i = oldest; i < count; i++) {
        const Pair *pair = &pairs[i % MEMORY];
        double back = vector_dot(pair->change, direction, size, 0) / pair->curvature;
        vector_add(direction, pair->step, size, pair->weight - back, 0);
    }
}

typedef struct {
    const Function *function;
    double *x, *direction, *trial;
} Ray;

static double value_along(void *context, double length)
{
    const Ray *ray = context;
    memcpy(ray->trial, ray->x, ray->function->size * sizeof(double));
    vector_add(ray->trial, ray->direction, ray->function->size, -length, 0);
    return ray->function->value(ray->function->context, ray->trial);
}

void lbfgs_minimise(const Function *function, double *x, double tolerance, size_t most_steps,
                    const Team *team)
{
    Pool *pool = pool_new();
    size_t size = function->size;
    double *gradient = POOL_NEW(pool, double, size);
    Ray ray = {function, x, POOL_NEW(pool, double, size), POOL_NEW(pool, double, size)};
    Pair pairs[MEMORY];
    for (size_t i = 0; i < MEMORY; i++)
        pairs[i] = (Pair){POOL_NEW(pool, double, size), POOL_NEW(pool, double, size)};

    double value = function->value(function->context, x);
    function->gradient(function->context, x, gradient);
    for (size_t count = 0; count < most_steps && !team_cancelled(team); count++) {
        memcpy(ray.direction, gradient, size * sizeof *x);
        bend(function, pairs, count, ray.direction);
        double promise = vector_dot(ray.direction, gradient, size, 0), length = 1;
        Line line = {
            value_along,   &ray, value, -promise, SUFFICIENT_FALL, .most_trials = MOST_TRIALS,
            .halves = true};
        if (!(promise > tolerance) || isnan(value = line_backtrack(&line, &length)))
            break;
        Pair *pair = &pairs[count % MEMORY];
        memcpy(pair->change, gradient, size * sizeof *x);
        function->gradient(function->context, ray.trial, gradient);
        for (size_t i = 0; i < size; i++) {
            pair->step[i] = ray.trial[i] - x[i];
            pair->change[i] = gradient[i] - pair->change[i];
        }
        memcpy(x, ray.trial, size * sizeof *x);
        pair->curvature = vector_dot(pair->step, pair->change, size, 0);
        if (!(pair->curvature > 0))
            break;
    }
    pool_free(pool);
}
