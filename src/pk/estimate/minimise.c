#include "pk/estimate/minimise.h"

#include "pk/estimate/cholesky.h"

#include <math.h>
#include <string.h>

enum {
    MOST_ITERATIONS = 400,
    MOST_TRIALS = 10, /* along one line */
    MOST_SCORING_STEPS = 12,
};

static const double enough = 2e-6; /* a promised fall in OFV that is not worth a step */

/* The ridge keeps it regular with few subjects, and where a variance nears zero. */
static void make_hessian(Minimiser *minimiser)
{
    size_t n = minimiser->objective->count;
    double subjects = (double)minimiser->objective->design->count;
    objective_outer_product(minimiser->objective, minimiser->hessian);
    for (size_t i = 0; i < n; i++) {
        double *diagonal = &minimiser->hessian[i * n + i];
        *diagonal += *diagonal * fmin(0.5, 0.3 * (double)n / subjects) + 0.05;
    }
    minimiser->fresh = true;
}

static void begin(Minimiser *minimiser, double value)
{
    minimiser->value = value;
    minimiser->promise = INFINITY;
    minimiser->restart_value = INFINITY;
    minimiser->cornered = false;
    minimiser->ended = !isfinite(value);
    if (minimiser->ended)
        return;
    objective_gradient(minimiser->objective, minimiser->x, minimiser->gradient);
    make_hessian(minimiser);
}

Minimiser *minimiser_new(Pool *pool, Objective *objective, const Model *model, const double *etas)
{
    size_t n = objective->count;
    Minimiser *minimiser = POOL_NEW(pool, Minimiser, 1);
    *minimiser = (Minimiser){
        .objective = objective,
        .x = POOL_NEW(pool, double, n),
        .gradient = POOL_NEW(pool, double, n),
        .hessian = POOL_NEW(pool, double, n *n),
        .factor = POOL_NEW(pool, double, n *n),
        .step = POOL_NEW(pool, double, n),
        .trial = POOL_NEW(pool, double, n),
        .change = POOL_NEW(pool, double, n),
        .spare = POOL_NEW(pool, double, n),
        .held = POOL_NEW(pool, bool, n),
    };
    objective_encode(objective, model, minimiser->x);
    /* A residual SD of zero is a stationary point, which a search could never leave. */
    for (size_t i = 0; i < n; i++) {
        if (objective->terms[i].kind == TERM_RESIDUAL)
            minimiser->x[i] = fmax(minimiser->x[i], 0.3);
    }
    begin(minimiser, objective_start(objective, minimiser->x, etas));
    return minimiser;
}

void minimiser_resume(Minimiser *minimiser)
{
    begin(minimiser, objective_value(minimiser->objective, minimiser->x));
}

/* Holds the unknowns at a bound that `direction` would carry beyond it. Whether there were any. */
static bool hold(Minimiser *minimiser, const double *direction, double sign)
{
    bool any = false;
    for (size_t i = 0; i < minimiser->objective->count; i++) {
        const Unknown *unknown = &minimiser->objective->unknowns[i];
        double move = sign * direction[i];
        if ((minimiser->x[i] <= unknown->low && move < 0) ||
            (minimiser->x[i] >= unknown->high && move > 0))
            any = minimiser->held[i] = true;
    }
    return any;
}

/* Newton's step in the unknowns that are free to move. */
static bool find_step(Minimiser *minimiser)
{
    size_t n = minimiser->objective->count;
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

static double try_length(Minimiser *minimiser, double length)
{
    for (size_t i = 0; i < minimiser->objective->count; i++) {
        const Unknown *unknown = &minimiser->objective->unknowns[i];
        double x = minimiser->x[i] + length * minimiser->step[i];
        minimiser->trial[i] = fmax(unknown->low, fmin(x, unknown->high));
    }
    return objective_value(minimiser->objective, minimiser->trial);
}

/* Leaves a lower point in `trial`, as the one evaluated last, and returns its value; else NaN. */
static double search_line(Minimiser *minimiser)
{
    double largest = 0;
    for (size_t i = 0; i < minimiser->objective->count; i++)
        largest = fmax(largest, fabs(minimiser->step[i]));
    double longest = 1 / largest;
    double length = fmin(1, longest);
    double slope = -2 * minimiser->promise;
    for (int trial = 0; trial < MOST_TRIALS; trial++) {
        double value = try_length(minimiser, length);
        double rise = value - minimiser->value;
        /* Where the parabola through both points has its minimum, as a multiple of the length. */
        double bend = 2 * (rise - slope * length);
        double best = bend > 0 ? -slope * length / bend : INFINITY;
        if (!(rise < 1e-4 * slope * length)) {
            length *= fmax(0.1, fmin(best, 0.5));
            continue;
        }
        if (trial > 0 || best < 2.5 || 2 * length > longest)
            return value;
        double further = try_length(minimiser, fmin(length * fmin(best, 8), longest));
        return further < value ? further : try_length(minimiser, length);
    }
    return NAN;
}

static void move(Minimiser *minimiser, double value)
{
    size_t n = minimiser->objective->count;
    for (size_t i = 0; i < n; i++) {
        minimiser->step[i] = minimiser->trial[i] - minimiser->x[i];
        minimiser->x[i] = minimiser->trial[i];
        minimiser->change[i] = minimiser->gradient[i];
    }
    objective_gradient(minimiser->objective, minimiser->x, minimiser->gradient);
    for (size_t i = 0; i < n; i++)
        minimiser->change[i] = minimiser->gradient[i] - minimiser->change[i];
    bool far = minimiser->value - value > 2;
    minimiser->value = value;
    if (far && minimiser->scoring_steps++ < MOST_SCORING_STEPS)
        make_hessian(minimiser);
    bfgs_update(minimiser->hessian, n, n, minimiser->step, minimiser->change, minimiser->spare);
    minimiser->fresh = false;
}

bool minimiser_has_converged(const Minimiser *minimiser)
{
    return minimiser->cornered || minimiser->promise < 0.005;
}

/*
 * Where a sample meets a fixed lag the objective has a corner, and the gradient leads into it.
 * This moves one unknown at a time instead, by shares of its standard error. Whether that helped.
 */
static bool poll(Minimiser *minimiser)
{
    static const double reaches[] = {1, 0.3, 0.08};
    size_t n = minimiser->objective->count;
    double before = minimiser->value;
    make_hessian(minimiser);
    for (size_t i = 0; i < n; i++) {
        memset(minimiser->step, 0, n * sizeof(double));
        minimiser->step[i] =
            -copysign(fmin(1, sqrt(2 / minimiser->hessian[i * n + i])), minimiser->gradient[i]);
        for (size_t k = 0; k < 2 * COUNT_OF(reaches); k++) {
            double value = try_length(minimiser, k % 2 ? -reaches[k / 2] : reaches[k / 2]);
            if (value < minimiser->value - 1e-3) {
                move(minimiser, value);
                make_hessian(minimiser);
                break;
            }
        }
    }
    return minimiser->value < before - 0.02;
}

/* BFGS can come to overrate the curvature, so an end counts once a fresh Hessian confirms it. */
static void end_or_restart(Minimiser *minimiser)
{
    minimiser->ended = minimiser->fresh || minimiser->restart_value - minimiser->value < 1e-4;
    minimiser->restart_value = minimiser->value;
    if (!minimiser->ended)
        make_hessian(minimiser);
}

void minimiser_step(Minimiser *minimiser)
{
    while (!minimiser->ended) {
        double before = minimiser->promise;
        bool confirming = minimiser->fresh && isfinite(minimiser->restart_value);
        bool worthwhile =
            find_step(minimiser) && minimiser->promise > enough * (confirming ? 10 : 1);
        double value = worthwhile ? search_line(minimiser) : NAN;
        if (!isnan(value)) {
            move(minimiser, value);
            minimiser->ended = ++minimiser->iterations >= MOST_ITERATIONS;
            return;
        }
        if (confirming)
            minimiser->promise = fmin(minimiser->promise, before);
        end_or_restart(minimiser);
    }
    if (minimiser_has_converged(minimiser) || minimiser->iterations >= MOST_ITERATIONS)
        return;
    minimiser->ended = minimiser->cornered = !poll(minimiser);
    minimiser->restart_value = INFINITY;
    minimiser->iterations++;
}
