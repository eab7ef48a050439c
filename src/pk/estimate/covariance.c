/*
 * Standard errors by the sandwich estimator (White 1982), which is NONMEM's R^-1 S R^-1, or by the
 * Hessian alone. The Hessian comes from central differences of the gradient, at two evaluations for
 * each unknown, or in a large and well-determined study from one-sided ones. The delta method
 * carries the result from the unknowns to the terms.
 */
#include "pk/estimate/objective.h"
#include "pkcov/numeric/cholesky.h"
#include "pkcov/numeric/vector.h"
#include "pkcov/pk/fit.h"

#include <math.h>

/* In the unknowns' scale: large beside the gradient's noise, small beside a standard error. */
static const double reach = 2e-3, one_sided_reach = 5e-5;

/* With the gradient at x as `centre`, the differences are one-sided. */
static bool find_hessian(Pool *pool, Objective *objective, double *x, const double *centre,
                         double *hessian)
{
    size_t n = objective->count;
    double *gradient = POOL_NEW(pool, double, n);
    vector_fill(hessian, n * n, 0);
    for (size_t i = 0; i < n; i++) {
        const Unknown *unknown = &objective->unknowns[i];
        double before = x[i];
        double step = fmin(centre ? one_sided_reach : reach,
                           fmin(before - unknown->low, unknown->high - before) / 10);
        for (int side = centre ? 1 : -1; side <= 1; side += 2) {
            x[i] = before + side * step;
            if (!isfinite(objective_value(objective, x)))
                return false;
            objective_gradient(objective, x, gradient);
            for (size_t j = 0; j < n; j++) {
                double half =
                    (centre ? gradient[j] - centre[j] : side * gradient[j] / 2) / (2 * step);
                hessian[i * n + j] += half;
                hessian[j * n + i] += half;
            }
        }
        x[i] = before;
    }
    return true;
}

/* A row for each term, of its derivatives by x. */
static double *find_jacobian(Pool *pool, Objective *objective, double *x,
                             const Covariance *covariance)
{
    const double step = 1e-6;
    size_t n = objective->count;
    double *jacobian = POOL_NEW(pool, double, covariance->count *n);
    for (size_t i = 0; i < n; i++) {
        double centre = x[i];
        for (int side = -1; side <= 1; side += 2) {
            x[i] = centre + side * step;
            objective_decode(objective, x);
            for (size_t t = 0; t < covariance->count; t++)
                jacobian[t * n + i] +=
                    side * objective->point->model.values[covariance->terms[t].slot];
        }
        for (size_t t = 0; t < covariance->count; t++)
            jacobian[t * n + i] /= 2 * step;
        x[i] = centre;
    }
    return jacobian;
}

/* Factors the Hessian, if each unknown keeps some curvature once the earlier ones have followed it:
 * more than the `noise` of the differences, as a share of its own. */
static bool factor_determined(const double *hessian, size_t n, double noise, double *factor)
{
    const double flat = 1e-4; /* a standard error of over a hundred times the unknown's scale */
    memcpy(factor, hessian, n * n * sizeof *factor);
    if (!cholesky_factor(factor, n, n))
        return false;
    for (size_t i = 0; i < n; i++) {
        if (1 / factor[i * n + i] < flat + noise * hessian[i * n + i])
            return false;
    }
    return true;
}

/* Where an exact gradient's rounding averages out over many subjects. */
static bool is_smooth(const Objective *objective)
{
    const size_t many = 300;
    const Model *model = &objective->point->model;
    return objective->design->count >= many && model->program->facts.linear &&
           model->method.kind != METHOD_LAPLACE && objective->evaluators[0]->lag_eta < 0;
}

static const double *estimate(Pool *pool, Pool *scratch, Objective *objective, const Fit *fit,
                              CovarianceMethod method, const Covariance *covariance)
{
    size_t n = objective->count;
    double *x = POOL_NEW(scratch, double, n);
    double *row = POOL_NEW(scratch, double, n);
    double *middle = POOL_NEW(scratch, double, n *n);
    double *hessian = POOL_NEW(scratch, double, n *n);
    objective_encode(objective, &fit->model, x);
    if (!isfinite(objective_start(objective, x, fit->etas)))
        return NULL;
    objective_gradient(objective, x, row);
    objective_outer_product(objective, middle);
    const double ample = 0.02,
                 least = 1e-6; /* shares that one-sided and central differences need */
    double *factor = POOL_NEW(scratch, double, n *n);
    bool found = is_smooth(objective) && find_hessian(scratch, objective, x, row, hessian) &&
                 factor_determined(hessian, n, ample, factor);
    if (!found && !(find_hessian(scratch, objective, x, NULL, hessian) &&
                    factor_determined(hessian, n, least, factor)))
        return NULL;

    /* The OFV is -2 ln L, so the covariance of x is 2 H^-1 M H^-1, with M the scores' or H. */
    const double *inner = method == COVARIANCE_HESSIAN ? hessian : middle;
    size_t count = covariance->count;
    double *solved = find_jacobian(scratch, objective, x, covariance);
    double *matrix = POOL_NEW(pool, double, count *count);
    for (size_t s = 0; s < count; s++) {
        cholesky_solve(factor, n, n, &solved[s * n]);
        for (size_t i = 0; i < n; i++)
            row[i] = 2 * dot(&inner[i * n], &solved[s * n], n);
        for (size_t t = 0; t <= s; t++)
            matrix[s * count + t] = matrix[t * count + s] = dot(row, &solved[t * n], n);
    }
    return matrix;
}

const Covariance *fit_covariance(Pool *pool, const Fit *fit, const PkDesign *design,
                                 CovarianceMethod method, Team *team)
{
    Covariance *covariance = POOL_NEW(pool, Covariance, 1);
    covariance->count = model_terms(&fit->model, covariance->terms);
    if (fit->status == FIT_FAILED || fit->rough)
        return covariance;
    Model held = fit->model;
    for (size_t slot = 0; slot < MODEL_SLOTS; slot++)
        held.fixed[slot] |= fit->at_boundary[slot];
    Pool *scratch = pool_new();
    Objective *objective = objective_new(scratch, &held, design, team);
    /* The subjects' scores sum to zero, so too few of them would give errors of zero. */
    covariance->too_few_subjects =
        method == COVARIANCE_SANDWICH && design->count <= objective->count;
    method = covariance->too_few_subjects ? COVARIANCE_HESSIAN : method;
    covariance->matrix = estimate(pool, scratch, objective, fit, method, covariance);
    pool_free(scratch);
    return covariance;
}

bool term_is_positive(const Model *model, ModelTerm term)
{
    return term.kind == TERM_TYPICAL || term.kind == TERM_VARIANCE || term.kind == TERM_RESIDUAL ||
           term.kind == TERM_SIGMA ||
           (term.kind == TERM_COEFFICIENT && form_saturates(model->effects[term.first]->form));
}

double term_limit(const Model *model, ModelTerm term, double se, int side)
{
    const double normal_975 = 1.959963984540054;
    double value = model->values[term.slot], margin = side * normal_975 * se;
    double limit = term_is_positive(model, term) ? value * exp(margin / value) : value + margin;
    return isfinite(limit) ? limit : NAN;
}
