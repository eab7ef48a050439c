/*
 * The lasso (Tibshirani 1996; Ribbing et al. 2007 for these models) estimates all standardised
 * coefficients under a bound on the sum of their sizes. A tight bound sets most to zero, and
 * cross-validation picks the bound that best predicts the subjects left out.
 *
 * Path and folds are those of the OFV's quadratic approximation. The model is then fitted with the
 * chosen coefficients held, and approximated again from there, until they stay. So it costs a few
 * fits of the base model's size, and never needs the full model, which the data may not determine.
 */
#include "pk/covariate/inquiry.h"
#include "pkcov/numeric/vector.h"

#include <math.h>

enum {
    FOLDS = 5, /* as in PsN */
    BOUNDS = 50,
    MOST_ROUNDS = 6,
};

static const double lightest = 1e-3; /* penalty, as a share of the one that leaves no relation */

/* In the unknowns b: the changes of the base model's values, then the coefficients themselves. */
typedef struct {
    Pool *pool;
    const Information *information;
    size_t count, first; /* of the unknowns, and where the coefficients begin */
    double *weights;
    double *slopes;
} Problem;

static void add_product(const double *matrix, const double *b, size_t count, double times,
                        double *sum)
{
    for (size_t s = 0; s < count; s++) {
        for (size_t t = 0; t < count; t++)
            sum[s] += times * *packed_entry((double *)matrix, s, t) * b[t];
    }
}

static double value_of(const Problem *problem, Quadratic quadratic, const double *b)
{
    vector_fill(problem->slopes, problem->count, 0);
    vector_add(problem->slopes, quadratic.score, problem->count, 2, 0);
    add_product(quadratic.matrix, b, problem->count, 1, problem->slopes);
    return vector_dot(problem->slopes, b, problem->count, 0);
}

static void solve(const Problem *problem, Quadratic quadratic, double lambda, double *b)
{
    lasso_descend(quadratic.matrix, quadratic.score, problem->weights, lambda, problem->count, b,
                  problem->slopes);
}

static void add_fold(const Problem *problem, Quadratic fold, const double *lambdas, PathPoint *path)
{
    Quadratic total = problem->information->total;
    size_t count = problem->count, size = packed_row(count);
    Quadratic rest = {pool_copy(problem->pool, total.score, count, sizeof(double)),
                      pool_copy(problem->pool, total.matrix, size, sizeof(double))};
    vector_add(rest.score, fold.score, count, -1, 0);
    vector_add(rest.matrix, fold.matrix, size, -1, 0);
    double *b = POOL_NEW(problem->pool, double, count);
    for (size_t k = 0; k < BOUNDS; k++) {
        /* The tightest bound is zero in every fold. */
        solve(problem, rest, k ? lambdas[k] * (FOLDS - 1) / FOLDS : INFINITY, b);
        path[k].error += value_of(problem, fold, b);
    }
}

static void trace_path(const Problem *problem, Findings *findings)
{
    size_t count = problem->count, first = problem->first;
    double *b = POOL_NEW(problem->pool, double, count), lambdas[BOUNDS] = {0};
    solve(problem, problem->information->total, INFINITY, b);
    for (size_t s = first; s < count; s++)
        lambdas[0] = fmax(lambdas[0], fabs(problem->slopes[s]) / problem->weights[s]);
    for (size_t k = 0; k < BOUNDS; k++) {
        PathPoint *point = &findings->path[k];
        lambdas[k] = lambdas[0] * pow(lightest, (double)k / (BOUNDS - 1));
        solve(problem, problem->information->total, k ? lambdas[k] : INFINITY, b);
        point->bound = point->error = 0;
        for (size_t s = first; s < count; s++) {
            point->coefficients[s - first] = b[s];
            point->bound += b[s] != 0 ? fabs(b[s]) * problem->weights[s] : 0;
        }
    }
    for (size_t fold = 0; fold < FOLDS; fold++)
        add_fold(problem, problem->information->folds[fold], lambdas, findings->path);
    findings->path_choice = 0;
    for (size_t k = 1; k < BOUNDS; k++) {
        if (findings->path[k].error < findings->path[findings->path_choice].error)
            findings->path_choice = k;
    }
    double least = findings->path[findings->path_choice].error;
    for (size_t k = 0; k < BOUNDS; k++)
        findings->path[k].error -= least;
}

/* Moves the model's coefficients to the lasso's, and returns the largest standardised change. */
static double take_round(const Inquiry *inquiry, const double *etas, const double *spreads,
                         size_t coefficients, Model *model)
{
    const double most_of_the_way = 0.8; /* to where a linear factor would reach zero */
    Pool *pool = pool_new();
    Information *information = information_of(pool, model, inquiry->design, etas, FOLDS);
    size_t count = information->count, first = count - coefficients;
    Problem problem = {pool,
                       information,
                       count,
                       first,
                       POOL_NEW(pool, double, count),
                       POOL_NEW(pool, double, count)};
    double *present = POOL_NEW(pool, double, count), largest = 0;
    for (size_t s = first; s < count; s++) {
        problem.weights[s] = spreads[s - first] > 0 ? spreads[s - first] : INFINITY;
        present[s] = model->values[information->terms[s].slot];
    }
    for (size_t k = 0; k <= FOLDS; k++) {
        Quadratic part = k < FOLDS ? information->folds[k] : information->total;
        add_product(part.matrix, present, count, -1, part.score);
    }
    trace_path(&problem, inquiry->findings);
    const double *chosen = inquiry->findings->path[inquiry->findings->path_choice].coefficients;
    for (size_t s = first; s < count; s++) {
        ModelTerm term = information->terms[s];
        CoefficientRange range = effect_range(model->effects[term.first], term.second);
        double change =
            fmin(fmax(chosen[s - first] - present[s], most_of_the_way * (range.low - present[s])),
                 most_of_the_way * (range.high - present[s]));
        model->values[term.slot] = chosen[s - first] == 0 ? 0 : present[s] + change;
        largest = fmax(largest, fabs(model->values[term.slot] - present[s]) * spreads[s - first]);
    }
    pool_free(pool);
    return largest;
}

void lasso_find(const Inquiry *inquiry)
{
    const double settled = 0.002; /* of a parameter, for an SD of its covariate */
    Findings *findings = inquiry->findings;
    Model model = inquiry->full;
    size_t slot = model_effect_slot(&model, inquiry->base->model.effect_count), count = 0;
    double spreads[MAX_COEFFICIENTS];
    for (size_t i = 0; i < inquiry->count; i++) {
        for (size_t k = 0; findings->of[i].tried && k < inquiry->candidates[i].effect->size; k++)
            spreads[count++] = findings->of[i].spreads[k];
    }
    findings->path = POOL_NEW(inquiry->pool, PathPoint, findings->path_count = BOUNDS);
    for (size_t k = 0; k < BOUNDS; k++)
        findings->path[k].coefficients = POOL_NEW(inquiry->pool, double, count);
    const Fit *fit = inquiry->base;
    double change = INFINITY;
    for (int round = 0; round < MOST_ROUNDS && change > settled; round++) {
        Model held = model;
        change = take_round(inquiry, fit->etas, spreads, count, &held);
        for (size_t k = 0; k < count; k++)
            held.fixed[slot + k] = true;
        const Fit *next = fit_model(inquiry->scratch, &held, inquiry->design,
                                    (FitOptions){inquiry->team, fit->etas});
        if (next->status == FIT_FAILED)
            break;
        fit = next;
        model = fit->model;
        for (size_t k = 0; k < count; k++)
            model.fixed[slot + k] = false;
    }
    findings->fit = fit_copy(inquiry->pool, fit, inquiry->design);
    for (size_t i = 0; i < inquiry->count; i++) {
        Finding *finding = &findings->of[i];
        for (size_t k = 0; finding->tried && k < inquiry->candidates[i].effect->size; k++) {
            finding->coefficients[k] = model.values[slot++];
            finding->chosen |= finding->coefficients[k] != 0;
        }
    }
}
