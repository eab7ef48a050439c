#include "pk/estimate/objective.h"

#include "pkcov/numeric/cholesky.h"

#include <assert.h>
#include <math.h>
#include <string.h>

enum {
    EVENTS_PER_UNIT = 150,
    EVENTS_WORTH_THREADS = 1500,
};

/*
 * About the smallest concentration. It rests on the data alone, so that all models of them share
 * the bound of the additive SD. Sets whether any concentration is exactly zero.
 */
static double additive_scale(const PkDesign *design, bool *has_zero)
{
    double least = INFINITY, sum = 0, count = 0;
    for (size_t i = 0; i < design->count; i++) {
        const Subject *subject = &design->subjects[i];
        for (size_t j = 0; j < subject->sample_count; j++) {
            *has_zero |= subject->observed[j] == 0;
            if (subject->observed[j] > 0) {
                least = fmin(least, subject->observed[j]);
                sum += subject->observed[j];
                count++;
            }
        }
    }
    const double lowest = 1e-5, highest = 0.005; /* of the mean: the span of an assay's limit */
    return count > 0 ? fmax(lowest * sum / count, fmin(least, highest * sum / count)) : 1;
}

static Unknown unknown_for(ModelTerm term, const Model *model, const PkDesign *design)
{
    const double leeway = log(1e6); /* past which a typical value has plainly run away */
    const double widest_sd = 8;     /* and a random effect */
    /* Sizes below which an SD hardly matters, so that x is linear there and logarithmic above. */
    const double small_relative_error = 0.03, small_sd = 0.15;
    const double least_x = 1e-4; /* of a residual SD, which keeps every variance above zero */
    Unknown unknown = {term, 1, -INFINITY, INFINITY};
    if (term.kind == TERM_TYPICAL) {
        double centre = log(model->values[term.slot]) - model_drift(model, term.parameter);
        unknown.low = centre - leeway;
        unknown.high = centre + leeway;
    } else if (term.kind == TERM_COEFFICIENT) {
        CoefficientRange range = effect_range(model->effects[term.first], term.second);
        unknown = (Unknown){term, range.scale, range.low / range.scale, range.high / range.scale};
    } else if (term.kind == TERM_RESIDUAL) {
        bool relative = term.slot == SLOT_PROPORTIONAL || model->residual == RESIDUAL_LOG;
        bool has_zero = false;
        unknown.scale = relative ? small_relative_error : additive_scale(design, &has_zero);
        /* A zero means too little to measure. Taken as exact, it lowers the OFV without end. */
        unknown.low = has_zero ? asinh(1) : least_x;
    } else {
        unknown.scale = term.kind == TERM_VARIANCE ? small_sd : 2 * small_sd;
        unknown.high = term.kind == TERM_VARIANCE ? asinh(widest_sd / unknown.scale)
                                                  : widest_sd / unknown.scale;
        unknown.low = -unknown.high;
    }
    return unknown;
}

Objective *objective_new(Pool *pool, const Model *model, const PkDesign *design, Team *team)
{
    ModelTerm terms[MODEL_SLOTS];
    size_t term_count = model_terms(model, terms);
    assert(design->count > 0 && design->sample_count > 0);
    Objective *objective = POOL_NEW(pool, Objective, 1);
    *objective = (Objective){
        .design = design,
        .team = team,
        .unknowns = POOL_NEW(pool, Unknown, term_count),
        .terms = POOL_NEW(pool, ModelTerm, term_count),
        .point.model = *model,
        .accepted = POOL_NEW(pool, Individual, design->count),
        .evaluated = POOL_NEW(pool, Individual, design->count),
        .scores = POOL_NEW(pool, double, design->count *term_count),
        .predictors = POOL_NEW(pool, Predictor, team_size(team)),
        .subjects_per_unit = design->event_count < EVENTS_WORTH_THREADS
                                 ? design->count
                                 : 1 + EVENTS_PER_UNIT * design->count / design->event_count,
    };
    if (isnan(model->origin[PK_CL]))
        model_log_typical(model, 0, objective->point.model.origin);
    model_omega_root(model, objective->point.root);
    for (size_t i = 0; i < term_count; i++) {
        if (model->fixed[terms[i].slot])
            continue;
        objective->terms[objective->count] = terms[i];
        objective->unknowns[objective->count++] =
            unknown_for(terms[i], &objective->point.model, design);
    }
    for (size_t i = 0; i < team_size(team); i++)
        objective->predictors[i] = predictor_new(pool, design);
    return objective;
}

static bool is_sd(const Unknown *unknown)
{
    return unknown->term.kind == TERM_VARIANCE || unknown->term.kind == TERM_RESIDUAL;
}

static bool is_in_root(const Unknown *unknown)
{
    return unknown->term.kind == TERM_VARIANCE || unknown->term.kind == TERM_COVARIANCE;
}

void objective_encode(const Objective *objective, const Model *model, double *x)
{
    Square root;
    model_omega_root(model, root);
    for (size_t i = 0; i < objective->count; i++) {
        const Unknown *unknown = &objective->unknowns[i];
        ModelTerm term = unknown->term;
        double value =
            is_in_root(unknown) ? root[term.first][term.second] : model->values[term.slot];
        value /= unknown->scale;
        if (term.kind == TERM_TYPICAL)
            value = log(value);
        x[i] = fmax(unknown->low, fmin(is_sd(unknown) ? asinh(value) : value, unknown->high));
    }
}

void objective_decode(Objective *objective, const double *x)
{
    Point *point = &objective->point;
    for (size_t i = 0; i < objective->count; i++) {
        const Unknown *unknown = &objective->unknowns[i];
        ModelTerm term = unknown->term;
        double value = unknown->scale * (is_sd(unknown) ? sinh(x[i]) : x[i]);
        if (is_in_root(unknown))
            point->root[term.first][term.second] = value;
        else
            point->model.values[term.slot] = term.kind == TERM_TYPICAL ? exp(value) : value;
    }
    for (size_t i = 0; i < objective->count; i++) {
        ModelTerm term = objective->terms[i];
        if (is_in_root(&objective->unknowns[i]))
            point->model.values[term.slot] =
                dot(point->root[term.first], point->root[term.second], PK_PARAMETERS);
    }
}

/* Something to do for every subject, with the predictor set to it. */
typedef struct Sweep Sweep;
struct Sweep {
    Objective *objective;
    void (*visit)(const Sweep *sweep, Predictor *predictor, size_t subject);
    const double *etas;
};

static void sweep_unit(void *context, size_t unit, size_t worker)
{
    const Sweep *sweep = context;
    const Objective *objective = sweep->objective;
    Predictor predictor = objective->predictors[worker];
    size_t first = unit * objective->subjects_per_unit;
    for (size_t i = first; i < first + objective->subjects_per_unit && i < objective->design->count;
         i++) {
        predictor_set(&predictor, &objective->point.model, &objective->design->subjects[i]);
        sweep->visit(sweep, &predictor, i);
    }
}

static bool run_sweep(Sweep sweep)
{
    const Objective *objective = sweep.objective;
    size_t units = (objective->design->count - 1) / objective->subjects_per_unit + 1;
    return team_run(objective->team, &(Work){units, sweep_unit, .context = &sweep});
}

static double total(const Objective *objective)
{
    double sum = 0;
    for (size_t i = 0; i < objective->design->count; i++)
        sum += objective->evaluated[i].objective;
    return isfinite(sum) ? sum : INFINITY;
}

static void accept(Objective *objective)
{
    Individual *spare = objective->accepted;
    objective->accepted = objective->evaluated;
    objective->evaluated = spare;
}

static void visit_start(const Sweep *sweep, Predictor *predictor, size_t subject)
{
    const Point *point = &sweep->objective->point;
    size_t n = point->model.eta_count;
    const double vanished = 1e-6; /* an SD that leaves eta no say in u */
    Vector u = {0};
    for (size_t a = 0; sweep->etas && a < n; a++) {
        double rest = sweep->etas[subject * n + a] - dot(point->root[a], u, a);
        u[a] = fabs(point->root[a][a]) > vanished ? rest / point->root[a][a] : 0;
    }
    individual_solve(predictor, point, u, &sweep->objective->evaluated[subject]);
}

double objective_start(Objective *objective, const double *x, const double *etas)
{
    objective_decode(objective, x);
    return run_sweep((Sweep){objective, visit_start, etas}) ? total(objective) : INFINITY;
}

static void visit_value(const Sweep *sweep, Predictor *predictor, size_t subject)
{
    const Objective *objective = sweep->objective;
    individual_follow(predictor, &objective->point, &objective->accepted[subject],
                      &objective->evaluated[subject]);
}

double objective_value(void *objective, const double *x)
{
    objective_decode(objective, x);
    return run_sweep((Sweep){objective, visit_value}) ? total(objective) : INFINITY;
}

static void visit_gradient(const Sweep *sweep, Predictor *predictor, size_t subject)
{
    const Objective *objective = sweep->objective;
    individual_gradient(predictor, &objective->point, &objective->accepted[subject],
                        objective->terms, objective->count,
                        &objective->scores[subject * objective->count]);
}

void objective_gradient(void *context, const double *x, double *gradient)
{
    Objective *objective = context;
    accept(objective);
    run_sweep((Sweep){objective, visit_gradient});
    for (size_t j = 0; j < objective->count; j++) {
        const Unknown *unknown = &objective->unknowns[j];
        double stretch = unknown->scale * (is_sd(unknown) ? cosh(x[j]) : 1);
        gradient[j] = 0;
        for (size_t i = 0; i < objective->design->count; i++)
            gradient[j] += objective->scores[i * objective->count + j] *= stretch;
    }
}

static void visit_afresh(const Sweep *sweep, Predictor *predictor, size_t subject)
{
    const Objective *objective = sweep->objective;
    individual_explore(predictor, &objective->point, &objective->evaluated[subject]);
}

bool objective_improve_etas(Objective *objective, const double *x)
{
    const double gain = 1e-3; /* well above the noise of a search for u */
    objective_decode(objective, x);
    bool improved = false;
    if (!run_sweep((Sweep){objective, visit_afresh}))
        return false;
    for (size_t i = 0; i < objective->design->count; i++) {
        if (objective->evaluated[i].objective < objective->accepted[i].objective - gain) {
            objective->accepted[i] = objective->evaluated[i];
            improved = true;
        }
    }
    return improved;
}

void objective_outer_product(const Objective *objective, double *matrix)
{
    size_t n = objective->count;
    memset(matrix, 0, n * n * sizeof *matrix);
    for (size_t i = 0; i < objective->design->count; i++) {
        const double *score = &objective->scores[i * n];
        for (size_t a = 0; a < n; a++) {
            for (size_t b = 0; b < n; b++)
                matrix[a * n + b] += score[a] * score[b] / 2;
        }
    }
}

/* Berndt, Hall, Hall and Hausman (1974), with a ridge for few subjects and tiny variances. */
static void hessian_of(void *context, double *matrix)
{
    const double per_unknown = 0.3, most = 0.5, least = 0.05;
    const Objective *objective = context;
    size_t n = objective->count;
    objective_outer_product(objective, matrix);
    for (size_t i = 0; i < n; i++)
        matrix[i * n + i] += matrix[i * n + i] * fmin(most, per_unknown * (double)n /
                                                                (double)objective->design->count) +
                             least;
}

Minimiser *objective_minimiser(Pool *pool, Objective *objective, const Model *model,
                               const double *etas)
{
    const double least_residual =
        0.3; /* in x; at zero an SD is stationary, and could never leave */
    size_t n = objective->count;
    double *low = POOL_NEW(pool, double, n), *high = POOL_NEW(pool, double, n);
    Minimiser *minimiser =
        minimiser_new(pool, (Function){n, objective, objective_value, objective_gradient, NULL,
                                       hessian_of, low, high});
    objective_encode(objective, model, minimiser->x);
    for (size_t i = 0; i < n; i++) {
        low[i] = objective->unknowns[i].low;
        high[i] = objective->unknowns[i].high;
        if (objective->terms[i].kind == TERM_RESIDUAL)
            minimiser->x[i] = fmax(minimiser->x[i], least_residual);
    }
    minimiser_begin(minimiser, objective_start(objective, minimiser->x, etas));
    return minimiser;
}
