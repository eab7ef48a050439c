#include "pkcov/select/trial.h"

#include "pkcov/numeric/vector.h"

#include <math.h>

/* The paper's Eq. 1 is misprinted: a unit infusion gives log C = -log CL + eps. */

/* ln lambda + (m - 1) ln sigma, arranged so that two observations need only one logarithm. */
static double log_determinant(const Estimates *estimates, size_t observations)
{
    double rest = observations == 2 ? 0 : ((double)observations - 2) * log(estimates->sigma);
    return log(estimates->lambda * estimates->sigma) + rest;
}

Estimates trial_fit(const Observed *data, size_t subjects, size_t observations, Candidate candidate,
                    double *ofv)
{
    double m = (double)observations;
    double residual = data->covariance[RESPONSE][RESPONSE];
    Estimates fit = {.intercept = data->mean[RESPONSE]};
    /* A sample can miss one level of a category altogether. */
    if (candidate != MODEL_NONE && data->covariance[candidate][candidate] > 0) {
        double slope =
            data->covariance[candidate][RESPONSE] / data->covariance[candidate][candidate];
        fit.slopes[candidate] = slope;
        fit.intercept -= slope * data->mean[candidate];
        residual -= slope * data->covariance[candidate][RESPONSE];
    }
    fit.lambda = m * residual;
    fit.sigma = observations > 1 ? data->within / (m - 1) : fit.lambda;
    if (fit.lambda < fit.sigma) /* omega would be negative, so it is 0 */
        fit.sigma = fit.lambda = (data->within + m * residual) / m;
    /* At the optimum the weighted squares sum to the number of observations. */
    *ofv = (double)subjects * (log_determinant(&fit, observations) + m);
    return fit;
}

static inline double weighted_squares(const Estimates *estimates, const Observed *data, double m)
{
    const double(*covariance)[3] = data->covariance;
    double a = estimates->slopes[0];
    double b = estimates->slopes[1];
    double bias =
        data->mean[RESPONSE] - estimates->intercept - a * data->mean[0] - b * data->mean[1];
    double variance =
        covariance[RESPONSE][RESPONSE] + a * (a * covariance[0][0] - 2 * covariance[0][RESPONSE]) +
        b * (b * covariance[1][1] - 2 * covariance[1][RESPONSE]) + 2 * a * b * covariance[0][1];
    return (data->within * estimates->lambda + m * (bias * bias + variance) * estimates->sigma) /
           (estimates->sigma * estimates->lambda);
}

double trial_iofv(const Estimates *estimates, const Observed *data, size_t observations)
{
    return log_determinant(estimates, observations) +
           weighted_squares(estimates, data, (double)observations);
}

static inline Estimates blend(const Estimates *first, const Estimates *second, double w)
{
    return (Estimates){
        .intercept = w * first->intercept + (1 - w) * second->intercept,
        .slopes = {w * first->slopes[0] + (1 - w) * second->slopes[0],
                   w * first->slopes[1] + (1 - w) * second->slopes[1]},
        .sigma = w * first->sigma + (1 - w) * second->sigma,
        .lambda = w * first->lambda + (1 - w) * second->lambda,
    };
}

VECTORISED void trial_blend_iofvs(const Estimates *first, const Estimates *second,
                                  const double weights[BLENDS], const Observed *data,
                                  size_t observations, double iofvs[restrict BLENDS])
{
    double m = (double)observations;
    double logs[2][BLENDS];
    for (int i = 0; i < BLENDS; i++) {
        Estimates estimates = blend(first, second, weights[i]);
        iofvs[i] = weighted_squares(&estimates, data, m);
        logs[0][i] = estimates.lambda * estimates.sigma;
        logs[1][i] = estimates.sigma;
    }
    vector_log(logs[0], BLENDS);
    if (observations != 2)
        vector_log(logs[1], BLENDS);
    for (int i = 0; i < BLENDS; i++)
        iofvs[i] += logs[0][i] + (m - 2) * logs[1][i];
}

size_t trial_least_subjects(size_t observations)
{
    return observations > 1 ? 6 : 7;
}
