#include "pkcov/pk/fit.h"

#include "pk/cholesky.h"
#include "pk/minimise.h"
#include "pk/start.h"

#include <math.h>
#include <string.h>

enum {
    MOST_ETA_ROUNDS = 5
};

static const double negligible_sd = 0.005; /* of a random effect */

typedef struct {
    Pool *pool; /* for the duration of the fit */
    const PkDesign *design;
    FitOptions options;
    Fit best;
    size_t iterations;
} Attempts;

bool fit_succeeded(const Fit *fit)
{
    return fit->status == FIT_CONVERGED || fit->status == FIT_BOUNDARY;
}

bool fit_is_flipped(const Fit *fit, const PkDesign *design)
{
    double logs[PK_PARAMETERS];
    model_log_typical(&fit->model, design->subjects[0].first_row, logs);
    return fit->model.absorbed && logs[PK_KA] < logs[PK_CL] - logs[PK_V];
}

static Fit snapshot(const Minimiser *minimiser, double *etas)
{
    Objective *objective = minimiser->objective;
    objective_decode(objective, minimiser->x);
    const Point *point = &objective->point;
    size_t n = point->model.eta_count;
    for (size_t i = 0; i < objective->design->count; i++) {
        for (size_t a = 0; a < n; a++)
            etas[i * n + a] = dot(point->root[a], objective->accepted[i].u, n);
    }
    return (Fit){point->model, FIT_RUNNING, minimiser->value, .etas = etas, .rival_ofv = NAN};
}

static bool is_at_boundary(const Minimiser *minimiser, size_t index)
{
    const Point *point = &minimiser->objective->point;
    const Unknown *unknown = &minimiser->objective->unknowns[index];
    Term term = unknown->term;
    double x = minimiser->x[index];
    if (term.kind == TERM_RESIDUAL)
        return x < 0.05;
    if (fmin(x - unknown->low, unknown->high - x) < 1e-4)
        return true;
    if (term.kind == TERM_TYPICAL)
        return fabs(model_drift(&point->model, term.parameter)) > log(1000);
    return term.kind == TERM_VARIANCE && fabs(point->root[term.first][term.first]) < negligible_sd;
}

static void judge(const Minimiser *minimiser, Fit *fit)
{
    fit->rough = minimiser->cornered;
    fit->status = minimiser_has_converged(minimiser) ? FIT_CONVERGED : FIT_STALLED;
    for (size_t i = 0; i < minimiser->objective->count; i++) {
        bool at_boundary = is_at_boundary(minimiser, i);
        fit->at_boundary[minimiser->objective->terms[i].slot] = at_boundary;
        if (at_boundary && fit->status == FIT_CONVERGED)
            fit->status = FIT_BOUNDARY;
    }
}

static bool is_unbounded(const Minimiser *minimiser)
{
    for (size_t i = 0; i < minimiser->objective->count; i++) {
        if (minimiser->objective->terms[i].kind == TERM_RESIDUAL && is_at_boundary(minimiser, i) &&
            minimiser->gradient[i] * minimiser->x[i] > 1)
            return true;
    }
    return false;
}

/* Under the proportional error, a zero draws the lag up to its time, where its variance vanishes.
 */
static bool lag_chases_a_zero(const Model *model, const PkDesign *design)
{
    for (size_t i = 0;
         i < design->count && model->lagged && model->residual == RESIDUAL_PROPORTIONAL; i++) {
        const Subject *subject = &design->subjects[i];
        Vector logs;
        model_log_typical(model, subject->first_row, logs);
        bool within_reach =
            model_eta(model, PK_LAG) >= 0 || subject->samples[0].since_dose < 2 * exp(logs[PK_LAG]);
        if (subject->observed[0] == 0 && within_reach)
            return true;
    }
    return false;
}

/*
 * What a fit must gain on another to replace it. Flip-flop solutions can tie, and then the usual
 * one stands, with absorption the faster process. The swap can also win by passing the variability
 * of absorption off as that of V. No volume varies as much as that, so it must then win by far.
 */
static double ranked_ofv(const Attempts *attempts, const Fit *fit)
{
    const Model *model = &fit->model;
    const double *values = model->values;
    bool flipped = fit_is_flipped(fit, attempts->design);
    bool absurd = flipped && model_eta(model, PK_V) >= 0 && values[omega_slot(PK_V, PK_V)] > 1;
    return fit->ofv + (flipped ? 0.005 : 0) + (fit->status == FIT_STALLED ? 0.005 : 0) +
           (absurd ? (double)attempts->design->count : 0);
}

static void keep_better(Attempts *attempts, Fit fit)
{
    Fit *best = &attempts->best;
    bool better = ranked_ofv(attempts, &fit) < ranked_ofv(attempts, best);
    bool comparable = fit.unbounded == best->unbounded;
    if (!comparable && best->status != FIT_FAILED)
        better = !fit.unbounded;
    Fit earlier = *best;
    const Fit *loser = better ? &earlier : &fit;
    if (better)
        *best = fit;
    bool differs = fabs(log(fit.model.values[PK_V] / earlier.model.values[PK_V])) > 0.1;
    bool is_rival =
        differs && fit_succeeded(loser) && comparable && !(earlier.rival_ofv < loser->ofv);
    best->rival_ofv = is_rival ? loser->ofv : earlier.rival_ofv;
    best->rival_ka = is_rival ? loser->model.values[PK_KA] : earlier.rival_ka;
}

/* Whether a start is all but finished, and far behind the ceiling or an earlier, sound one. */
static bool is_hopeless(const Attempts *attempts, const Minimiser *minimiser, double last_fall)
{
    bool doubtful = attempts->best.unbounded || fit_is_flipped(&attempts->best, attempts->design);
    double goal = fmin(doubtful ? INFINITY : ranked_ofv(attempts, &attempts->best),
                       attempts->options.ceiling ? *attempts->options.ceiling : INFINITY);
    return minimiser->iterations >= 5 &&
           minimiser->value - goal > 4 + 50 * fmax(minimiser->promise, last_fall);
}

static void attempt(Attempts *attempts, const Model *start, const double *guesses)
{
    const FitOptions *options = &attempts->options;
    double *etas = POOL_NEW(attempts->pool, double, attempts->design->count * start->eta_count);
    Pool *pool = pool_new();
    Objective *objective = objective_new(pool, start, attempts->design, options->team);
    Minimiser *minimiser = minimiser_new(pool, objective, start, guesses);
    bool hopeless = false;
    for (int round = 1; isfinite(minimiser->value); round++) {
        while (!minimiser->ended && !hopeless) {
            double before = minimiser->value;
            minimiser_step(minimiser);
            hopeless = is_hopeless(attempts, minimiser, before - minimiser->value);
            if (options->watch) {
                Fit fit = attempts->best.ofv < minimiser->value ? attempts->best
                                                                : snapshot(minimiser, etas);
                fit.status = FIT_RUNNING;
                fit.iterations = attempts->iterations + minimiser->iterations;
                options->watch(options->context, &fit);
            }
        }
        if (hopeless || round == MOST_ETA_ROUNDS ||
            !objective_improve_etas(objective, minimiser->x))
            break;
        minimiser_resume(minimiser);
    }
    attempts->iterations += minimiser->iterations;
    if (isfinite(minimiser->value) && !hopeless) {
        Fit fit = snapshot(minimiser, etas);
        judge(minimiser, &fit);
        bool chasing = !options->evaluate && lag_chases_a_zero(&fit.model, attempts->design);
        fit.status = chasing ? FIT_STALLED : fit.status;
        fit.unbounded = chasing || is_unbounded(minimiser);
        keep_better(attempts, fit);
    }
    pool_free(pool);
}

/* A variance of zero is a stationary point, which a search could never leave. */
static Model loosened(const Model *model, double least_sd)
{
    Model loose = *model;
    Square root;
    model_omega_root(model, root);
    for (size_t a = 0; a < model->eta_count; a++) {
        size_t slot = omega_slot(model->etas[a], model->etas[a]);
        if (!model->fixed[slot])
            loose.values[slot] += fmax(0, least_sd * least_sd - root[a][a] * root[a][a]);
    }
    return loose;
}

static void attempt_from_data(Attempts *attempts, const Model *model)
{
    Model *starts = POOL_NEW(attempts->pool, Model, MAX_STARTS);
    size_t count = start_models(model, attempts->design, attempts->options.team, starts);
    for (size_t i = 0; i < count; i++)
        attempt(attempts, &starts[i], NULL);
}

static void evaluate(Attempts *attempts, const Model *model)
{
    Model fixed = *model;
    memset(fixed.fixed, true, sizeof fixed.fixed);
    attempt(attempts, &fixed, NULL);
    attempts->best.model = *model;
    if (attempts->best.status != FIT_FAILED)
        attempts->best.status = FIT_EVALUATED;
}

Fit *fit_copy(Pool *pool, const Fit *fit, const PkDesign *design)
{
    Fit *copy = pool_copy(pool, fit, 1, sizeof *fit);
    size_t count = design->count * fit->model.eta_count;
    copy->etas = fit->etas ? pool_copy(pool, fit->etas, count, sizeof(double))
                           : POOL_NEW(pool, double, count);
    return copy;
}

Fit *fit_model(Pool *pool, const Model *model, const PkDesign *design, FitOptions options)
{
    Attempts attempts = {pool_new(), design, options,
                         .best = {*model, FIT_FAILED, INFINITY, .rival_ofv = NAN}};
    if (options.incumbent) {
        attempts.best = *options.incumbent;
        attempts.iterations = options.incumbent->iterations;
    }
    if (options.evaluate) {
        evaluate(&attempts, model);
    } else if (model_is_complete(model)) {
        Model start = loosened(model, 0.05);
        attempt(&attempts, &start, options.etas);
    } else {
        attempt_from_data(&attempts, model);
    }
    if (attempts.best.status == FIT_STALLED && !attempts.best.unbounded) {
        Model start = loosened(&attempts.best.model, 0.3);
        attempt(&attempts, &start, NULL);
    }
    bool sound = fit_succeeded(&attempts.best) && !attempts.best.unbounded;
    if (!options.evaluate && !options.incumbent && model_is_complete(model) && !sound) {
        Model blank = model_without_values(model);
        attempt_from_data(&attempts, &blank);
    }
    Fit *fit = fit_copy(pool, &attempts.best, design);
    fit->iterations = attempts.iterations;
    pool_free(attempts.pool);
    return fit;
}
