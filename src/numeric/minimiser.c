/*
 * A projected quasi-Newton method (Nocedal and Wright 2006, sections 6.1 and 18.3). Far from the
 * minimum each step uses the function's own guess at the Hessian; near it, BFGS updates that guess.
 * Unknowns that a step would carry past a bound are held. A step costs n^3 / 6 and about one value
 * and one gradient. The thresholds assume -2 ln L, in which a standard error is a change of 1.
 */
#include "pkcov/numeric/minimiser.h"

#include "pkcov/numeric/cholesky.h"
#include "pkcov/numeric/line_search.h"

#include <assert.h>
#include <math.h>
#include <string.h>

enum {
    MOST_ITERATIONS = 400,
    MOST_TRIALS = 10, /* along one line */
    MOST_SCORING_STEPS = 12,
};

static const double enough = 2e-6;     /* a promised fall that is not worth a step */
static const double converged = 0.005; /* one of a fourteenth of a standard error */
static const double far_fall = 2;      /* a step that gains this much was not near the minimum */
static const double idle = 1e-4;       /* the gain of a restart that only confirms the end */

static void make_hessian(Minimiser *minimiser)
{
    minimiser->function.hessian(minimiser->function.context, minimiser->hessian);
    minimiser->fresh = true;
}

/* A gradient that is not finite points nowhere, so the work ends without having converged. */
static void take_gradient(Minimiser *minimiser)
{
    minimiser->function.gradient(minimiser->function.context, minimiser->x, minimiser->gradient);
    if (isfinite(dot(minimiser->gradient, minimiser->gradient, minimiser->function.size)))
        return;
    minimiser->ended = minimiser->lost = true;
    minimiser->promise = INFINITY;
}

void minimiser_begin(Minimiser *minimiser, double value)
{
    minimiser->value = value;
    minimiser->promise = minimiser->restart_value = INFINITY;
    minimiser->cornered = minimiser->lost = false;
    minimiser->ended = !isfinite(value);
    if (minimiser->ended)
        return;
    take_gradient(minimiser);
    make_hessian(minimiser);
}

Minimiser *minimiser_new(Pool *pool, Function function)
{
    size_t n = function.size;
    Minimiser *minimiser = POOL_NEW(pool, Minimiser, 1);
    *minimiser =
        (Minimiser){function, .hessian = POOL_NEW(pool, double, (n * n)),
                    .factor = POOL_NEW(pool, double, (n * n)), .held = POOL_NEW(pool, bool, n)};
    double **vectors[] = {&minimiser->x,     &minimiser->gradient, &minimiser->step,
                          &minimiser->trial, &minimiser->change,   &minimiser->spare};
    for (size_t i = 0; i < COUNT_OF(vectors); i++)
        *vectors[i] = POOL_NEW(pool, double, n);
    return minimiser;
}

/* Holds the unknowns at a bound that `direction` would carry beyond it. Whether there were any. */
static bool hold(Minimiser *minimiser, const double *direction, double sign)
{
    bool any = false;
    for (size_t i = 0; i < minimiser->function.size; i++) {
        double move = sign * direction[i];
        if ((minimiser->x[i] <= minimiser->function.low[i] && move < 0) ||
            (minimiser->x[i] >= minimiser->function.high[i] && move > 0))
            any = minimiser->held[i] = true;
    }
    return any;
}

/* Newton's step in the unknowns that are free to move. */
static bool find_step(Minimiser *minimiser)
{
    size_t n = minimiser->function.size;
    const bool *held = minimiser->held;
    memset(minimiser->held, 0, n * sizeof *held);
    hold(minimiser, minimiser->gradient, -1);
    do {
        for (size_t i = 0; i < n; i++) {
            minimiser->step[i] = held[i] ? 0 : -minimiser->gradient[i];
            for (size_t j = 0; j <= i; j++)
                minimiser->factor[i * n + j] =
                    held[i] || held[j] ? i == j : minimiser->hessian[i * n + j];
        }
        if (!cholesky_factor(minimiser->factor, n, n))
            return false;
        cholesky_solve(minimiser->factor, n, n, minimiser->step);
    } while (hold(minimiser, minimiser->step, 1));
    minimiser->promise = -dot(minimiser->gradient, minimiser->step, n) / 2;
    return true;
}

static double try_length(void *context, double length)
{
    Minimiser *minimiser = context;
    const Function *function = &minimiser->function;
    for (size_t i = 0; i < function->size; i++) {
        double x = minimiser->x[i] + length * minimiser->step[i];
        minimiser->trial[i] = fmax(function->low[i], fmin(x, function->high[i]));
    }
    return function->value(function->context, minimiser->trial);
}

/* Leaves a lower point in `trial`, as the one evaluated last, and returns its value; else NaN. */
static double search_line(Minimiser *minimiser)
{
    const double short_of = 2.5,
                 furthest = 8; /* multiples of a step that fell more than it promised */
    double largest = 0;
    for (size_t i = 0; i < minimiser->function.size; i++)
        largest = fmax(largest, fabs(minimiser->step[i]));
    double longest = 1 / largest; /* moves no unknown by more than its scale */
    double first = fmin(1, longest), length = first;
    Line line = {try_length,       minimiser,
                 minimiser->value, -2 * minimiser->promise,
                 SUFFICIENT_FALL,  .most_trials = MOST_TRIALS};
    double value = line_backtrack(&line, &length);
    double best = line_best_multiple(&line, length, value);
    if (isnan(value) || length < first || best < short_of || 2 * length > longest)
        return value;
    double further = try_length(minimiser, fmin(length * fmin(best, furthest), longest));
    return further < value ? further : try_length(minimiser, length);
}

static void move(Minimiser *minimiser, double value)
{
    size_t n = minimiser->function.size;
    for (size_t i = 0; i < n; i++) {
        minimiser->step[i] = minimiser->trial[i] - minimiser->x[i];
        minimiser->x[i] = minimiser->trial[i];
        minimiser->change[i] = minimiser->gradient[i];
    }
    take_gradient(minimiser);
    for (size_t i = 0; i < n; i++)
        minimiser->change[i] = minimiser->gradient[i] - minimiser->change[i];
    bool far = minimiser->value - value > far_fall;
    minimiser->value = value;
    if (far && minimiser->scoring_steps++ < MOST_SCORING_STEPS)
        make_hessian(minimiser);
    bfgs_update(minimiser->hessian, n, n, minimiser->step, minimiser->change, minimiser->spare);
    minimiser->fresh = false;
}

bool minimiser_has_converged(const Minimiser *minimiser)
{
    return minimiser->cornered || minimiser->promise < converged;
}

/*
 * At a corner of the function, as where a sample meets a lag, the gradient leads into it.
 * This moves one unknown at a time instead, by shares of its standard error. Whether that helped.
 */
static bool poll(Minimiser *minimiser)
{
    static const double reaches[] = {1, 0.3, 0.08};
    const double worth_a_move = 1e-3,
                 worth_a_round = 0.02; /* falls, well above the function's noise */
    size_t n = minimiser->function.size;
    double before = minimiser->value;
    make_hessian(minimiser);
    for (size_t i = 0; i < n; i++) {
        memset(minimiser->step, 0, n * sizeof(double));
        minimiser->step[i] =
            -copysign(fmin(1, sqrt(2 / minimiser->hessian[i * n + i])), minimiser->gradient[i]);
        for (size_t k = 0; k < 2 * COUNT_OF(reaches); k++) {
            double value = try_length(minimiser, k % 2 ? -reaches[k / 2] : reaches[k / 2]);
            if (value < minimiser->value - worth_a_move) {
                move(minimiser, value);
                make_hessian(minimiser);
                break;
            }
        }
    }
    return minimiser->value < before - worth_a_round;
}

/* BFGS can come to overrate the curvature, so an end counts once a fresh Hessian confirms it. */
static void end_or_restart(Minimiser *minimiser)
{
    minimiser->ended = minimiser->fresh || minimiser->restart_value - minimiser->value < idle;
    minimiser->restart_value = minimiser->value;
    if (!minimiser->ended)
        make_hessian(minimiser);
}

void minimiser_step(Minimiser *minimiser)
{
    assert(!minimiser->ended && isfinite(minimiser->value));
    while (!minimiser->ended) {
        double before = minimiser->promise;
        bool confirming = minimiser->fresh && isfinite(minimiser->restart_value);
        bool worthwhile =
            find_step(minimiser) &&
            minimiser->promise > fmax(enough * (confirming ? 10 : 1), minimiser->function.noise);
        double value = worthwhile ? search_line(minimiser) : NAN;
        if (isfinite(
                value)) { /* a function that is cancelled turns infinite, even where it was not */
            move(minimiser, value);
            minimiser->ended |= ++minimiser->iterations >= MOST_ITERATIONS;
            return;
        }
        if (confirming)
            minimiser->promise = fmin(minimiser->promise, before);
        end_or_restart(minimiser);
    }
    if (minimiser_has_converged(minimiser) || minimiser->iterations >= MOST_ITERATIONS)
        return;
    minimiser->cornered = !poll(minimiser) && !minimiser->lost;
    minimiser->ended = minimiser->cornered || minimiser->lost;
    minimiser->restart_value = INFINITY;
    minimiser->iterations++;
}
