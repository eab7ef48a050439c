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
    if (term.kind == TERM_TYPICAL) /* a thousand times from a start that fitted the data */
        return fmin(x - unknown->low, unknown->high - x) < log(1000);
    if (fmin(x - unknown->low, unknown->high - x) < 1e-4)
        return true;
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

/* Whether a later start is all but finished, and far behind an earlier one that is sound. */
static bool is_hopeless(const Attempts *attempts, const Minimiser *minimiser, double last_fall)
{
    double behind = minimiser->value - ranked_ofv(attempts, &attempts->best);
    bool doubtful = attempts->best.unbounded || fit_is_flipped(&attempts->best, attempts->design);
    return !doubtful && minimiser->iterations >= 5 &&
           behind > 4 + 50 * fmax(minimiser->promise, last_fall);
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
        fit.unbounded = is_unbounded(minimiser);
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

Fit *fit_model(Pool *pool, const Model *model, const PkDesign *design, FitOptions options)
{
    Attempts attempts = {pool_new(), design, options,
                         .best = {*model, FIT_FAILED, INFINITY, .rival_ofv = NAN}};
    if (options.evaluate) {
        evaluate(&attempts, model);
    } else if (model_is_complete(model)) {
        Model start = loosened(model, 0.05);
        attempt(&attempts, &start, options.etas);
    } else {
        attempt_from_data(&attempts, model);
    }
    if (!options.evaluate && attempts.best.status == FIT_STALLED) {
        Model start = loosened(&attempts.best.model, 0.3);
        attempt(&attempts, &start, NULL);
    }
    bool sound = fit_succeeded(&attempts.best) && !attempts.best.unbounded;
    if (!options.evaluate && model_is_complete(model) && !sound) {
        Model blank = model_without_values(model);
        attempt_from_data(&attempts, &blank);
    }
    Fit *fit = pool_copy(pool, &attempts.best, 1, sizeof *fit);
    size_t eta_count = design->count * model->eta_count;
    fit->etas = fit->etas ? pool_copy(pool, fit->etas, eta_count, sizeof(double))
                          : POOL_NEW(pool, double, eta_count);
    fit->iterations = attempts.iterations;
    pool_free(attempts.pool);
    return fit;
}

Fit *fit_from_given(Pool *pool, const Model *model, const PkDesign *design, FitOptions options)
{
    Model blank = model_without_values(model);
    Term terms[MODEL_SLOTS];
    size_t count = model_terms(model, terms);
    bool any_given = false;
    for (size_t i = 0; i < count; i++) {
        double value = model->values[terms[i].slot];
        any_given |= !isnan(value) && value != blank.values[terms[i].slot];
    }
    Fit *own = fit_model(pool, model, design, options);
    if (!any_given || options.evaluate)
        return own;
    options.watch = NULL;
    Fit *other = fit_model(pool, &blank, design, options);
    if (own->unbounded != other->unbounded && fit_succeeded(own->unbounded ? other : own))
        return own->unbounded ? other : own;
    bool chosen = !isnan(model->values[PK_KA]) &&
                  fit_is_flipped(own, design) != fit_is_flipped(other, design);
    if (!chosen || !fit_succeeded(own) || !fit_succeeded(other))
        return other->ofv < own->ofv - 0.01 ? other : own;
    own->rival_ofv = other->ofv;
    own->rival_ka = other->model.values[PK_KA];
    return own;
}
