#include "pkcov/numeric/lbfgs.h"

#include "pkcov/base/pool.h"
#include "pkcov/numeric/vector.h"

#include <string.h>

enum {
    MEMORY = 12,
    MAX_HALVINGS = 30,
};

/* A step taken, and the change of gradient that it brought. */
typedef struct {
    double *step, *change;
    double curvature, weight;
} Pair;

/* Nocedal's two loops, over the last of `count` pairs. Leaves an ascent direction. */
static void bend(const Lbfgs *lbfgs, Pair *pairs, size_t count, double *direction)
{
    size_t size = lbfgs->size;
    size_t oldest = count > MEMORY ? count - MEMORY : 0;
    for (size_t i = count; i-- > oldest;) {
        Pair *pair = &pairs[i % MEMORY];
        pair->weight = vector_dot(pair->step, direction, size, 0) / pair->curvature;
        vector_add(direction, pair->change, size, -pair->weight, 0);
    }
    lbfgs->precondition(lbfgs->context, direction);
    for (size_t i = oldest; i < count; i++) {
        const Pair *pair = &pairs[i % MEMORY];
        double back = vector_dot(pair->change, direction, size, 0) / pair->curvature;
        vector_add(direction, pair->step, size, pair->weight - back, 0);
    }
}

void lbfgs_minimise(const Lbfgs *lbfgs, double *x, const Team *team)
{
    Pool *pool = pool_new();
    size_t size = lbfgs->size;
    double *gradient = POOL_NEW(pool, double, size);
    double *direction = POOL_NEW(pool, double, size);
    double *trial = POOL_NEW(pool, double, size);
    double *trial_gradient = POOL_NEW(pool, double, size);
    Pair pairs[MEMORY];
    for (size_t i = 0; i < MEMORY; i++)
        pairs[i] = (Pair){POOL_NEW(pool, double, size), POOL_NEW(pool, double, size)};

    double value = lbfgs->evaluate(lbfgs->context, x, gradient);
    for (size_t count = 0; count < lbfgs->max_steps && !team_cancelled(team); count++) {
        memcpy(direction, gradient, size * sizeof *x);
        bend(lbfgs, pairs, count, direction);
        double promise = vector_dot(direction, gradient, size, 0);
        if (!(promise > lbfgs->tolerance))
            break;
        double length = 2, reached = value;
        for (int i = 0; i < MAX_HALVINGS && !(reached < value - 1e-4 * length * promise); i++) {
            length /= 2;
            memcpy(trial, x, size * sizeof *x);
            vector_add(trial, direction, size, -length, 0);
            reached = lbfgs->evaluate(lbfgs->context, trial, trial_gradient);
        }
        if (!(reached < value))
            break;
        Pair *pair = &pairs[count % MEMORY];
        for (size_t i = 0; i < size; i++) {
            pair->step[i] = trial[i] - x[i];
            pair->change[i] = trial_gradient[i] - gradient[i];
        }
        memcpy(x, trial, size * sizeof *x);
        memcpy(gradient, trial_gradient, size * sizeof *x);
        value = reached;
        pair->curvature = vector_dot(pair->step, pair->change, size, 0);
        if (!(pair->curvature > 0))
            break;
    }
    pool_free(pool);
}
