#include "pkcov/pk/diagnose.h"

#include "pk/estimate/individual.h"
#include "pk/estimate/residuals.h"
#include "pkcov/numeric/cholesky.h"
#include "pkcov/numeric/stats.h"

#include <math.h>
#include <string.h>

static const Vector zeros;

static void weigh_residuals(const Evaluator *evaluator, double *iwres)
{
    const Predictor *predictor = evaluator->predictor;
    for (size_t j = 0; j < predictor->subject->sample_count; j++)
        iwres[j] = (evaluator->observed[j] - predictor->means[j]) / sqrt(predictor->variances[j]);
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
    double *iwres = POOL_NEW(pool, double, result->count);
    size_t weighed = stats_present(result->iwres, result->count, iwres);
    result->residual_shrinkage = 1 - sqrt(dot(iwres, iwres, weighed) / (double)weighed);

    double deviance = fit->ofv;
    for (size_t j = 0; j < result->count && model->residual == RESIDUAL_LOG; j++)
        deviance += isnan(result->iwres[j]) ? 0 : 2 * log(result->observed[j]);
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
    Pool *scratch = pool_new();
    Evaluator *evaluator = evaluator_new(scratch, model, design);
    Predictor *predictor = evaluator->predictor;
    for (size_t i = 0; i < design->count; i++) {
        const Subject *subject = &design->subjects[i];
        const double *etas = &fit->etas[i * model->eta_count];
        size_t first = result->count;
        size_t bytes = subject->sample_count * sizeof(double);
        evaluator_set(evaluator, subject);
        predict(predictor, zeros, false);
        memcpy(&result->population[first], predictor->shown, bytes);
        predict(predictor, etas, false);
        memcpy(&result->individual[first], predictor->shown, bytes);
        memcpy(&result->observed[first], subject->observed, bytes);
        weigh_residuals(evaluator, &result->iwres[first]);
        for (size_t j = 0; j < subject->sample_count; j++) {
            result->time[result->count] = subject->samples[j].time;
            result->since_dose[result->count++] = subject->samples[j].since_dose;
        }
    }
    summarise(scratch, fit, design, result);
    pool_free(scratch);
    return result;
}

void diagnose_informed(const Fit *fit, const PkDesign *design, double subjects[MAX_PARAMETERS])
{
    Pool *pool = pool_new();
    const Point *point = point_new(pool, &fit->model);
    const Model *model = &point->model;
    size_t n = model->eta_count;
    Evaluator *evaluator = evaluator_new(pool, model, design);
    Misfit misfit = individuals_new(pool, 1, n)->misfit;
    Vector sums = {0}, squares = {0};
    for (size_t i = 0; i < design->count; i++) {
        Square factor, spread, conditional;
        evaluator_set(evaluator, &design->subjects[i]);
        misfit_at(evaluator, &fit->etas[i * n], &misfit);
        bool regular = point_condition(point, misfit.information, factor, spread, conditional);
        for (size_t a = 0; a < n && regular; a++) {
            double share = 1 - conditional[a * n + a] / model_omega(model, a, a);
            sums[a] += share;
            squares[a] += share * share;
        }
    }
    for (size_t parameter = 0; parameter < MAX_PARAMETERS; parameter++) {
        int a = model_has(model, parameter) ? model_eta(model, parameter) : -1;
        subjects[parameter] = a >= 0 && squares[a] > 0 ? sums[a] * sums[a] / squares[a] : INFINITY;
    }
    pool_free(pool);
}

const double *diagnose_cwres(Pool *pool, const Fit *fit, const PkDesign *design)
{
    Pool *scratch = pool_new();
    Point *point = point_new(scratch, &fit->model);
    point->model.method.typical_variance |= point->model.method.kind == METHOD_FO;
    point->model.method.kind = METHOD_FOCE;
    double *cwres = POOL_NEW(pool, double, design->sample_count), *next = cwres;
    Evaluator *evaluator = evaluator_new(scratch, &point->model, design);
    for (size_t i = 0; i < design->count; next += design->subjects[i++].sample_count) {
        const double *etas = &fit->etas[i * point->model.eta_count];
        evaluator_set(evaluator, &design->subjects[i]);
        predict(evaluator->predictor, etas, true);
        residuals_decorrelate(evaluator, point, etas, next);
    }
    pool_free(scratch);
    return cwres;
}

void subject_parameters(const Model *model, const Subject *subject, size_t record,
                        const double *etas, double parameters[MAX_PARAMETERS])
{
    Pool *pool = pool_new();
    Predictor *predictor = predictor_new(pool, model, design_of(pool, subject, 1));
    predictor_set(predictor, subject);
    predict_parameters(predictor, etas ? etas : zeros, record, parameters);
    pool_free(pool);
}

const double *diagnose_parameters(Pool *pool, const Fit *fit, const PkDesign *design)
{
    Pool *scratch = pool_new();
    double *parameters = POOL_NEW(pool, double, design->count *MAX_PARAMETERS);
    Predictor *predictor = predictor_new(scratch, &fit->model, design);
    for (size_t i = 0; i < design->count; i++) {
        predictor_set(predictor, &design->subjects[i]);
        predict_parameters(predictor, &fit->etas[i * fit->model.eta_count], 0,
                           &parameters[i * MAX_PARAMETERS]);
    }
    pool_free(scratch);
    return parameters;
}
