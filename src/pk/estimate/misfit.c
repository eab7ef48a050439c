#include "pk/estimate/misfit.h"

#include "pkcov/numeric/cholesky.h"
#include "pkcov/numeric/vector.h"

static bool needs_first(const Evaluator *evaluator)
{
    return evaluator->method.kind == METHOD_FO || evaluator->method.typical_variance;
}

Evaluator *evaluator_new(Pool *pool, const Model *model, const PkDesign *design)
{
    Predictor *predictor = predictor_new(pool, model, design);
    const Program *program = predictor->program;
    size_t samples = design->most_samples;
    Evaluator *evaluator = POOL_NEW(pool, Evaluator, 1);
    *evaluator =
        (Evaluator){predictor,
                    model->method,
                    model->eta_count,
                    model->method.kind == METHOD_FO ? -1 : program->centres.lag_eta,
                    program->facts.linear ? 1e-13 : 1e-7,
                    frame_new(pool, &program->centres.routine, design->most_records),
                    NO_BASIN,
                    .logs = program->facts.source.logged ? POOL_NEW(pool, double, samples) : NULL};
    evaluator->method.typical_variance &= program->facts.interacts;
    if (needs_first(evaluator)) {
        evaluator->first_means = POOL_NEW(pool, double, samples);
        evaluator->first_variances = POOL_NEW(pool, double, samples);
        evaluator->first_slopes = POOL_NEW(pool, double, samples * evaluator->n);
    }
    evaluator_use(evaluator, model, model->values);
    return evaluator;
}

void evaluator_use(Evaluator *evaluator, const Model *model, const double *values)
{
    predictor_use(evaluator->predictor, model, values);
    frame_use(&evaluator->centring, values);
}

void evaluator_set(Evaluator *evaluator, const Subject *subject)
{
    static const Vector zeros;
    Predictor *predictor = evaluator->predictor;
    size_t count = subject->sample_count;
    predictor_set(predictor, subject);
    frame_set(&evaluator->centring, subject, predictor->factors, false);
    frame_enter(&evaluator->centring, 0);
    for (size_t j = 0; evaluator->logs && j < count; j++)
        evaluator->logs[j] = log(subject->observed[j]);
    evaluator->observed = evaluator->logs ? evaluator->logs : subject->observed;
    if (!needs_first(evaluator))
        return;
    predict(predictor, zeros, evaluator->method.kind == METHOD_FO);
    memcpy(evaluator->first_means, predictor->means, count * sizeof(double));
    memcpy(evaluator->first_variances, predictor->variances, count * sizeof(double));
    memcpy(evaluator->first_slopes, predictor->slopes, count * evaluator->n * sizeof(double));
}

double evaluator_centre(const Evaluator *evaluator, size_t eta)
{
    double centre = frame_root(&evaluator->centring, eta);
    return isfinite(centre) && evaluator->method.kind != METHOD_FO ? centre : 0;
}

bool evaluator_is_centred(const Evaluator *evaluator)
{
    return !needs_first(evaluator);
}

const double *evaluator_variances(const Evaluator *evaluator)
{
    return needs_first(evaluator) ? evaluator->first_variances : evaluator->predictor->variances;
}

bool evaluator_fits_poorly(const Evaluator *evaluator)
{
    const double *variances = evaluator_variances(evaluator);
    double excess =
        -20; /* chi-square passes this and twice its mean once in ten thousand, at most */
    for (size_t j = 0; j < evaluator->predictor->subject->sample_count; j++) {
        double residual = evaluator->observed[j] - evaluator->predictor->means[j];
        excess += variances[j] > 0 ? residual * residual / variances[j] - 2 : 0;
    }
    return excess > 0;
}

void misfit_copy(Misfit *to, const Misfit *from, size_t n)
{
    to->value = from->value;
    to->walled = from->walled;
    memcpy(to->gradient, from->gradient, (n + n * n) * sizeof(double));
}

SPECIALISED void accumulate(const Evaluator *evaluator, size_t n, Misfit *misfit)
{
    const Predictor *predictor = evaluator->predictor;
    double interacting = !needs_first(evaluator);
    const double *variances = evaluator_variances(evaluator);
    double sum = 0;
    double product = 1; /* of the variances, which spares a logarithm for each */
    Vector gradient;
    Square information;
    memset(gradient, 0, n * sizeof(double));
    memset(information, 0, n * n * sizeof(double));
    for (size_t j = 0; j < predictor->subject->sample_count; j++) {
        const double *g = &predictor->slopes[j * n], *r = &predictor->variance_slopes[j * n];
        double pull = 1, weight = 0.25, push = 0,
               spread = 0; /* of a likelihood, whose J is its score's square */
        if (variances[j] == -1) {
            sum += predictor->means[j];
        } else {
            double residual = evaluator->observed[j] - predictor->means[j];
            weight = 1 / variances[j];
            double square = residual * residual * weight;
            pull = -2 * residual * weight;
            push = interacting * weight * (1 - square);
            spread = interacting * weight * weight / 2;
            sum += variances[j] > 0 ? square : NAN;
            product *= variances[j];
        }
        if (product < 1e-100 || product > 1e100) {
            sum += log(product);
            product = 1;
        }
        for (size_t a = 0; a < n; a++) {
            gradient[a] += pull * g[a] + push * r[a];
            for (size_t b = 0; b <= a; b++)
                information[a * n + b] += weight * g[a] * g[b] + spread * r[a] * r[b];
        }
    }
    misfit->value = sum + log(product);
    for (size_t a = 0; a < n; a++) {
        misfit->gradient[a] = gradient[a];
        for (size_t b = 0; b <= a; b++)
            misfit->information[a * n + b] = misfit->information[b * n + a] =
                information[a * n + b];
    }
}

/* Beyond the basin the predictions run on straight. */
VECTORISED static void sum_up(Evaluator *evaluator, Misfit *misfit)
{
    Predictor *predictor = evaluator->predictor;
    size_t n = evaluator->n;
    double excess = evaluator->excess;
    for (size_t j = 0; excess != 0 && j < predictor->subject->sample_count; j++) {
        predictor->means[j] += predictor->slopes[j * n + evaluator->lag_eta] * excess;
        predictor->variances[j] += predictor->variance_slopes[j * n + evaluator->lag_eta] * excess;
    }
    if (n == 2)
        accumulate(evaluator, 2, misfit);
    else if (n == 3)
        accumulate(evaluator, 3, misfit);
    else if (n == 4)
        accumulate(evaluator, 4, misfit);
    else if (n == 5)
        accumulate(evaluator, 5, misfit);
    else if (n == 6)
        accumulate(evaluator, 6, misfit);
    else
        accumulate(evaluator, n, misfit);
    misfit->walled = excess != 0;
    if (misfit->walled) {
        misfit->value += WALL_STIFFNESS * excess * excess;
        misfit->gradient[evaluator->lag_eta] += 2 * WALL_STIFFNESS * excess;
    }
}

static const double *held_in_basin(Evaluator *evaluator, const double *etas, Vector held)
{
    int a = evaluator->lag_eta;
    double lag = a < 0 ? 0 : evaluator_centre(evaluator, (size_t)a) + etas[a];
    Basin basin = a < 0 ? NO_BASIN : evaluator->basin;
    evaluator->excess = lag > basin.high ? lag - basin.high : lag < basin.low ? lag - basin.low : 0;
    if (evaluator->excess == 0)
        return etas;
    memcpy(held, etas, evaluator->n * sizeof *etas);
    held[a] -= evaluator->excess;
    return held;
}

void misfit_at(Evaluator *evaluator, const double *etas, Misfit *misfit)
{
    Predictor *predictor = evaluator->predictor;
    size_t n = evaluator->n, count = predictor->subject->sample_count;
    Vector held;
    if (evaluator->method.kind == METHOD_FO) {
        memcpy(predictor->slopes, evaluator->first_slopes, count * n * sizeof(double));
        for (size_t j = 0; j < count; j++)
            predictor->means[j] =
                evaluator->first_means[j] + dot(&predictor->slopes[j * n], etas, n);
    } else {
        predict(predictor, held_in_basin(evaluator, etas, held), true);
    }
    sum_up(evaluator, misfit);
}

void misfit_again(Evaluator *evaluator, const double *etas, Misfit *misfit)
{
    Vector held;
    predict_again(evaluator->predictor, held_in_basin(evaluator, etas, held));
    sum_up(evaluator, misfit);
}

void misfit_complete(Evaluator *evaluator, const double *etas, Misfit *misfit)
{
    /* Large enough that the result can be differenced again, and errs by about its square. */
    const double step = 1e-3;
    size_t n = evaluator->n;
    double numbers[MAX_ETAS + MAX_ETAS * MAX_ETAS];
    Misfit moved = {0, numbers, numbers + n};
    Vector nearby;
    memset(misfit->information, 0, n * n * sizeof(double));
    for (size_t a = 0; a < n; a++) {
        for (int side = -1; side <= 1; side += 2) {
            memcpy(nearby, etas, n * sizeof *etas);
            nearby[a] += side * step;
            misfit_at(evaluator, nearby, &moved);
            if (moved.walled)
                moved.gradient[evaluator->lag_eta] -= 2 * WALL_STIFFNESS * evaluator->excess;
            for (size_t b = 0; b < n; b++) {
                misfit->information[a * n + b] += side * moved.gradient[b] / (8 * step);
                misfit->information[b * n + a] += side * moved.gradient[b] / (8 * step);
            }
        }
    }
}
