#include "pk/estimate/objective.h"

#include "pk/estimate/prior.h"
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

/* One that cannot be negative mostly acts as a factor. Any other is taken to be of its start's
 * size. */
static Unknown unknown_for_theta(ModelTerm term, const Model *model)
{
    const double vanishing = 1e-3, least_scale = 0.1;
    Theta theta = model->declared->thetas[term.slot];
    double value = model->values[term.slot];
    if (theta.low >= 0 && value > 0) {
        double scale = vanishing * theta.size;
        return (Unknown){term, SCALE_ASINH, scale, asinh(fmax(theta.low / scale, vanishing)),
                         asinh(theta.high / scale)};
    }
    double scale = fmin(fmax(theta.size, least_scale), theta.high - theta.low);
    return (Unknown){term, SCALE_LINEAR, scale, theta.low / scale, theta.high / scale};
}

static Unknown unknown_for(ModelTerm term, const Model *model, const PkDesign *design)
{
    const double leeway = log(1e6); /* past which a typical value has plainly run away */
    const double widest_sd = 8;     /* and a random effect */
    /* Sizes below which an SD hardly matters, so that x is linear there and logarithmic above. */
    const double small_relative_error = 0.03, small_sd = 0.15;
    const double least_x = 1e-4; /* of a residual SD, which keeps every variance above zero */
    Unknown unknown = {term, SCALE_ASINH, 1, -INFINITY, INFINITY};
    if (term.kind == TERM_THETA)
        return unknown_for_theta(term, model);
    if (term.kind == TERM_SIGMA)
        return (Unknown){term, SCALE_SQUARED, 1e-3 * sqrt(model->declared->sigma_sizes[term.first]),
                         least_x, INFINITY};
    if (term.kind == TERM_SIGMA_COVARIANCE)
        return (Unknown){term, SCALE_LINEAR,
                         sqrt(model->declared->sigma_sizes[term.first] *
                              model->declared->sigma_sizes[term.second]),
                         -INFINITY, INFINITY};
    if (term.kind == TERM_TYPICAL) {
        unknown.scaling = SCALE_LOG;
        double centre = log(model->values[term.slot]) - model_drift(model, term.parameter);
        unknown.low = centre - leeway;
        unknown.high = centre + leeway;
    } else if (term.kind == TERM_COEFFICIENT) {
        CoefficientRange range = effect_range(model->effects[term.first], term.second);
        unknown = (Unknown){term, SCALE_LINEAR, range.scale, range.low / range.scale,
                            range.high / range.scale};
    } else if (term.kind == TERM_RESIDUAL) {
        bool relative = term.slot == SLOT_PROPORTIONAL || model->residual == RESIDUAL_LOG;
        bool has_zero = false;
        unknown.scale = relative ? small_relative_error : additive_scale(design, &has_zero);
        /* A zero means too little to measure. Taken as exact, it lowers the OFV without end. */
        unknown.low = has_zero ? asinh(1) : least_x;
    } else {
        /* A control stream's eta may be on any scale. */
        double size =
            model->declared ? fmax(1, sqrt(model->declared->omega_sizes[term.parameter])) : 1;
        double widest = model->declared ? INFINITY : widest_sd;
        unknown.scaling = term.kind == TERM_VARIANCE ? SCALE_ASINH : SCALE_LINEAR;
        unknown.scale = size * (term.kind == TERM_VARIANCE ? small_sd : 2 * small_sd);
        unknown.high =
            term.kind == TERM_VARIANCE ? asinh(widest / unknown.scale) : widest / unknown.scale;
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
        .point = point_new(pool, model),
        .steps = POOL_NEW(pool, double, term_count),
        .accepted = individuals_new(pool, design->count, model->eta_count),
        .evaluated = individuals_new(pool, design->count, model->eta_count),
        .scores = POOL_NEW(pool, double, design->count *term_count),
        .evaluators = POOL_NEW(pool, Evaluator *, team_size(team)),
        .values = POOL_NEW(pool, double, team_size(team) * MODEL_SLOTS),
    };
    /* About what an event costs, beside one in closed form. */
    const Program *program = objective->point->model.program;
    size_t events = design->event_count *
                    (program->star.modes > 0 || program->compartments == 0 ? 1 : 20) *
                    (model->eta_count > 4 ? model->eta_count : 1);
    objective->subjects_per_unit = events < EVENTS_WORTH_THREADS
                                       ? design->count
                                       : 1 + EVENTS_PER_UNIT * design->count / events;
    if (!model->declared && isnan(model->origin[PK_CL]))
        model_log_typical(model, 0, objective->point->model.origin);
    for (size_t i = 0; i < term_count; i++) {
        if (model->fixed[terms[i].slot])
            continue;
        objective->terms[objective->count] = terms[i];
        objective->unknowns[objective->count++] =
            unknown_for(terms[i], &objective->point->model, design);
    }
    for (size_t i = 0; i < team_size(team); i++) {
        objective->evaluators[i] = evaluator_new(pool, &objective->point->model, design);
        objective->evaluators[i]->predictor->team = team;
        objective->evaluators[i]->estimates = objective->count > 0;
    }
    return objective;
}

static double value_at(const Unknown *unknown, double x)
{
    double value = unknown->scale * (unknown->scaling == SCALE_LINEAR ? x
                                     : unknown->scaling == SCALE_LOG  ? exp(x)
                                                                      : sinh(x));
    return unknown->scaling == SCALE_SQUARED ? value * value : value;
}

/* The value's derivative by x. */
static double stretch_at(const Unknown *unknown, double x)
{
    double slope = unknown->scale * (unknown->scaling == SCALE_LINEAR ? 1
                                     : unknown->scaling == SCALE_LOG  ? exp(x)
                                                                      : cosh(x));
    return unknown->scaling == SCALE_SQUARED ? 2 * unknown->scale * sinh(x) * slope : slope;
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
        double value = is_in_root(unknown) ? root[term.first * model->eta_count + term.second]
                                           : model->values[term.slot];
        value = (unknown->scaling == SCALE_SQUARED ? sqrt(value) : value) / unknown->scale;
        value = unknown->scaling == SCALE_LINEAR ? value
                : unknown->scaling == SCALE_LOG  ? log(value)
                                                 : asinh(value);
        x[i] = fmax(unknown->low, fmin(value, unknown->high));
    }
}

void objective_decode(Objective *objective, const double *x)
{
    Point *point = objective->point;
    size_t n = point->model.eta_count;
    for (size_t i = 0; i < objective->count; i++) {
        const Unknown *unknown = &objective->unknowns[i];
        ModelTerm term = unknown->term;
        double value = value_at(unknown, x[i]);
        if (!is_in_root(unknown))
            point->model.values[term.slot] = value;
        for (size_t a = term.first; is_in_root(unknown) && a < n; a++) {
            if (point->model.etas[a] == term.parameter)
                point->root[a * n + a - term.first + term.second] = value;
        }
    }
    for (size_t i = 0; i < objective->count; i++) {
        ModelTerm term = objective->terms[i];
        if (is_in_root(&objective->unknowns[i]))
            point->model.values[term.slot] =
                dot(&point->root[term.first * n], &point->root[term.second * n], n);
    }
}

/* Something to do for every subject, with the predictor set to it. */
typedef struct Sweep Sweep;
struct Sweep {
    Objective *objective;
    void (*visit)(const Sweep *sweep, size_t worker, size_t subject);
    const double *etas;
};

static void sweep_unit(void *context, size_t unit, size_t worker)
{
    const Sweep *sweep = context;
    const Objective *objective = sweep->objective;
    const Model *model = &objective->point->model;
    double *values = &objective->values[worker * MODEL_SLOTS];
    memcpy(values, model->values, sizeof model->values);
    evaluator_use(objective->evaluators[worker], model, values);
    size_t first = unit * objective->subjects_per_unit;
    for (size_t i = first; i < first + objective->subjects_per_unit && i < objective->design->count;
         i++) {
        evaluator_set(objective->evaluators[worker], &objective->design->subjects[i]);
        sweep->visit(sweep, worker, i);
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
    double sum = prior_penalty(&objective->point->model);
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

static void visit_start(const Sweep *sweep, size_t worker, size_t subject)
{
    const Point *point = sweep->objective->point;
    size_t n = point->model.eta_count;
    const double vanished = 1e-6; /* an SD that leaves eta no say in u */
    Vector u = {0};
    for (size_t a = 0; sweep->etas && a < n; a++) {
        const double *row = &point->root[a * n];
        u[a] =
            fabs(row[a]) > vanished ? (sweep->etas[subject * n + a] - dot(row, u, a)) / row[a] : 0;
    }
    Individual *individual = &sweep->objective->evaluated[subject];
    individual_solve(sweep->objective->evaluators[worker], point, u, individual);
    if (!isfinite(individual->objective))
        individual_explore(sweep->objective->evaluators[worker], point, individual);
}

double objective_start(Objective *objective, const double *x, const double *etas)
{
    objective_decode(objective, x);
    return run_sweep((Sweep){objective, visit_start, etas}) ? total(objective) : INFINITY;
}

static void visit_value(const Sweep *sweep, size_t worker, size_t subject)
{
    const Objective *objective = sweep->objective;
    individual_follow(objective->evaluators[worker], objective->point,
                      &objective->accepted[subject], &objective->evaluated[subject]);
}

double objective_value(void *objective, const double *x)
{
    objective_decode(objective, x);
    return run_sweep((Sweep){objective, visit_value}) ? total(objective) : INFINITY;
}

static void visit_gradient(const Sweep *sweep, size_t worker, size_t subject)
{
    const Objective *objective = sweep->objective;
    individual_gradient(objective->evaluators[worker], objective->point,
                        &objective->values[worker * MODEL_SLOTS], &objective->accepted[subject],
                        objective->terms, objective->steps, objective->count,
                        &objective->scores[subject * objective->count]);
}

static void add_prior_slopes(Objective *objective, const double *x, double *gradient)
{
    const double step = 1e-5;
    double moved[MODEL_SLOTS];
    memcpy(moved, x, objective->count * sizeof *x);
    for (size_t j = 0; j < objective->count; moved[j] = x[j], j++) {
        for (int side = -1; side <= 1; side += 2) {
            moved[j] = x[j] + side * step;
            objective_decode(objective, moved);
            gradient[j] += side * prior_penalty(&objective->point->model) / (2 * step);
        }
    }
    objective_decode(objective, x);
}

void objective_gradient(void *context, const double *x, double *gradient)
{
    Objective *objective = context;
    const Model *model = &objective->point->model;
    accept(objective);
    for (size_t j = 0; j < objective->count; j++) {
        const Unknown *unknown = &objective->unknowns[j];
        /* Away from the nearer bound. */
        double step = gradient_nudge(model) * (unknown->high - x[j] < x[j] - unknown->low ? -1 : 1);
        objective->steps[j] = value_at(unknown, x[j] + step) - value_at(unknown, x[j]);
    }
    run_sweep((Sweep){objective, visit_gradient});
    for (size_t j = 0; j < objective->count; j++) {
        double stretch = stretch_at(&objective->unknowns[j], x[j]);
        gradient[j] = 0;
        for (size_t i = 0; i < objective->design->count; i++)
            gradient[j] += objective->scores[i * objective->count + j] *= stretch;
    }
    if (model->declared && model->declared->prior)
        add_prior_slopes(objective, x, gradient);
}

static void visit_afresh(const Sweep *sweep, size_t worker, size_t subject)
{
    const Objective *objective = sweep->objective;
    individual_explore(objective->evaluators[worker], objective->point,
                       &objective->evaluated[subject]);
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
            individual_copy(&objective->accepted[i], &objective->evaluated[i],
                            objective->point->model.eta_count);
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
    const double solver_noise = 5e-4;
    size_t n = objective->count;
    double *low = POOL_NEW(pool, double, n), *high = POOL_NEW(pool, double, n);
    Minimiser *minimiser = minimiser_new(
        pool,
        (Function){n, objective, objective_value, objective_gradient, NULL, hessian_of, low, high,
                   .noise = objective->point->model.program->facts.linear ? 0 : solver_noise});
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
