#include "pkcov/pk/diagnose.h"

#include "pk/estimate/individual.h"
#include "pk/estimate/residuals.h"
#include "pkcov/numeric/cholesky.h"
#include "pkcov/numeric/stats.h"

#include <math.h>
#include <string.h>

static void shift_of(const Model *model, const double *etas, Vector shift)
{
    memset(shift, 0, sizeof(Vector));
    for (size_t a = 0; a < model->eta_count; a++)
        shift[model->etas[a]] = etas[a];
}

static void weigh_residuals(const Predictor *predictor, double *iwres)
{
    const Model *model = predictor->model;
    for (size_t j = 0; j < predictor->subject->sample_count; j++) {
        double prediction = predictor->values[j], observed = predictor->subject->observed[j];
        double residual =
            model->residual == RESIDUAL_LOG ? log(observed / prediction) : observed - prediction;
        iwres[j] = residual / sqrt(model_variance(model, prediction));
    }
}

/* Shrinkage as in NONMEM 7.5.1: both SDs divide by the count, and that of IWRES is about zero. */
static void summarise(Pool *pool, const Fit *fit, const PkDesign *design, Diagnostics *result)
{
    const Model *model = &fit->model;
    double *etas = POOL_NEW(pool, double, design->count);
    for (size_t a = 0; a < model->eta_count; a++) {
        for (size_t i = 0; i < design->count; i++)
            etas[i] = fit->etas[i * model->eta_count + a];
        double variance = model->values[omega_slot(model->etas[a], model->etas[a])];
        result->eta_shrinkage[a] = variance > 0
                                       ? 1 - stats_moments(etas, design->count).sd *
                                                 sqrt((1 - 1 / (double)design->count) / variance)
                                       : NAN;
    }
    result->residual_shrinkage =
        1 - sqrt(dot(result->iwres, result->iwres, result->count) / (double)result->count);

    double deviance = fit->ofv;
    for (size_t j = 0; j < result->count && model->residual == RESIDUAL_LOG; j++)
        deviance += 2 * log(result->observed[j]);
    double estimated = (double)model_estimated_count(model);
    result->aic = deviance + 2 * estimated;
    result->bic = deviance + estimated * log((double)result->count);
}

const Diagnostics *diagnose(Pool *pool, const Fit *fit, const PkDesign *design)
{
    const Model *model = &fit->model;
    Diagnostics *result = POOL_NEW(pool, Diagnostics, 1);
    double **arrays[] = {&result->time,       &result->since_dose, &result->observed,
                         &result->population, &result->individual, &result->iwres};
    for (size_t i = 0; i < COUNT_OF(arrays); i++)
        *arrays[i] = POOL_NEW(pool, double, design->sample_count);
    Predictor predictor = predictor_new(pool, design);
    for (size_t i = 0; i < design->count; i++) {
        const Subject *subject = &design->subjects[i];
        const double *etas = &fit->etas[i * model->eta_count];
        size_t first = result->count;
        size_t bytes = subject->sample_count * sizeof(double);
        Vector shift = {0};
        predictor_set(&predictor, model, subject);
        predict(&predictor, shift, NULL, 0);
        memcpy(&result->population[first], predictor.values, bytes);
        shift_of(model, etas, shift);
        predict(&predictor, shift, model->etas, model->eta_count);
        memcpy(&result->individual[first], predictor.values, bytes);
        memcpy(&result->observed[first], subject->observed, bytes);
        weigh_residuals(&predictor, &result->iwres[first]);
        for (size_t j = 0; j < subject->sample_count; j++) {
            result->time[result->count] = subject->samples[j].time;
            result->since_dose[result->count++] = subject->samples[j].since_dose;
        }
    }
    summarise(pool, fit, design, result);
    return result;
}

void diagnose_informed(const Fit *fit, const PkDesign *design, double subjects[PK_PARAMETERS])
{
    Pool *pool = pool_new();
    Point point = {fit->model};
    size_t n = point.model.eta_count;
    model_omega_root(&point.model, point.root);
    Predictor predictor = predictor_new(pool, design);
    Vector sums = {0}, squares = {0};
    for (size_t i = 0; i < design->count; i++) {
        Vector shift;
        Misfit misfit;
        Square factor;
        shift_of(&point.model, &fit->etas[i * n], shift);
        predictor_set(&predictor, &point.model, &design->subjects[i]);
        predict(&predictor, shift, point.model.etas, n);
        misfit_of(&predictor, &misfit);
        point_project(&point, (const Vector *)misfit.information, 1, factor);
        bool regular = cholesky_factor(factor[0], n, PK_PARAMETERS);
        for (size_t a = 0; a < n && regular; a++) {
            Vector solved;
            memcpy(solved, point.root[a], sizeof solved);
            cholesky_solve(factor[0], n, PK_PARAMETERS, solved);
            double share = 1 - dot(solved, point.root[a], n) / dot(point.root[a], point.root[a], n);
            sums[point.model.etas[a]] += share;
            squares[point.model.etas[a]] += share * share;
        }
    }
    for (Parameter parameter = 0; parameter < PK_PARAMETERS; parameter++)
        subjects[parameter] = squares[parameter] > 0
                                  ? sums[parameter] * sums[parameter] / squares[parameter]
                                  : INFINITY;
    pool_free(pool);
}

const double *diagnose_cwres(Pool *pool, const Fit *fit, const PkDesign *design)
{
    const Model *model = &fit->model;
    double *cwres = POOL_NEW(pool, double, design->sample_count), *next = cwres;

    Predictor predictor = predictor_new(pool, design);
    for (size_t i = 0; i < design->count; next += design->subjects[i++].sample_count) {
        const double *etas = &fit->etas[i * model->eta_count];
        Vector shift;
        shift_of(model, etas, shift);
        predictor_set(&predictor, model, &design->subjects[i]);
        predict(&predictor, shift, model->etas, model->eta_count);
        residuals_decorrelate(&predictor, etas, next);
    }
    return cwres;
}

void model_draw_etas(const Model *model, const double root[PK_PARAMETERS][PK_PARAMETERS],
                     Random *random, double etas[PK_PARAMETERS])
{
    Vector u;
    memset(etas, 0, sizeof(Vector));
    for (size_t a = 0; a < model->eta_count; a++) {
        u[a] = random_normal(random);
        etas[model->etas[a]] = dot(root[a], u, a + 1);
    }
}

const PkDesign *design_simulate(Pool *pool, const Model *model, const PkDesign *design,
                                Random *random)
{
    enum {
        MOST_DRAWS = 100 /* for a lag within the dosing interval */
    };
    PkDesign *copy = pool_copy(pool, design, 1, sizeof *design);
    Subject *subjects = pool_copy(pool, design->subjects, design->count, sizeof *subjects);
    double *observed = POOL_NEW(pool, double, design->sample_count);
    Predictor predictor = predictor_new(pool, design);
    Square root;
    model_omega_root(model, root);
    for (Subject *subject = subjects; subject < subjects + design->count; subject++) {
        predictor_set(&predictor, model, subject);
        double sum = NAN;
        for (int draw = 0; draw < MOST_DRAWS && isnan(sum); draw++) {
            Vector shift;
            model_draw_etas(model, (const Vector *)root, random, shift);
            predict(&predictor, shift, NULL, 0);
            sum = dot(predictor.values, predictor.values, subject->sample_count);
        }
        subject->observed = observed;
        for (size_t j = 0; j < subject->sample_count; j++) {
            double prediction = predictor.values[j];
            double noise = sqrt(model_variance(model, prediction)) * random_normal(random);
            *observed++ =
                model->residual == RESIDUAL_LOG ? prediction * exp(noise) : prediction + noise;
        }
    }
    copy->subjects = subjects;
    return copy;
}
