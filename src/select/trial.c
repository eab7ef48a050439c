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

static inline double residual_variance(const Observed *data, const double slopes[2])
{
    const double(*covariance)[3] = data->covariance;
    double a = slopes[0], b = slopes[1];
    return covariance[RESPONSE][RESPONSE] +
           a * (a * covariance[0][0] - 2 * covariance[0][RESPONSE]) +
           b * (b * covariance[1][1] - 2 * covariance[1][RESPONSE]) + 2 * a * b * covariance[0][1];
}

Estimates trial_fit(const Observed *data, size_t subjects, size_t observations, Candidate candidate,
                    double *ofv)
{
    double slopes[2] = {0};
    /* A sample can miss one level of a category altogether. */
    if (candidate != MODEL_NONE && data->covariance[candidate][candidate] > 0)
        slopes[candidate] =
            data->covariance[candidate][RESPONSE] / data->covariance[candidate][candidate];
    return trial_fit_at(data, subjects, observations, slopes, ofv);
}

/* On the standardised scale the leader grows until what is left correlates as much with the other.
 */
void trial_lasso_corners(const Observed *data, double entry[2], double end[2])
{
    const double twins = 1e-9; /* 1 - r^2 */
    double per_sd[2], pulls[2];
    for (int i = 0; i < 2; i++) {
        per_sd[i] = data->covariance[i][i] > 0 ? 1 / sqrt(data->covariance[i][i]) : 0;
        pulls[i] = data->covariance[i][RESPONSE] * per_sd[i];
    }
    int lead = fabs(pulls[1]) > fabs(pulls[0]);
    double r = data->covariance[0][1] * per_sd[0] * per_sd[1];
    double second = 1 - r * r > twins ? (pulls[!lead] - r * pulls[lead]) / (1 - r * r) : 0;
    end[!lead] = second * per_sd[!lead];
    end[lead] = (pulls[lead] - r * second) * per_sd[lead];
    entry[!lead] = 0;
    entry[lead] = (pulls[lead] - r * second - copysign(second, pulls[lead])) * per_sd[lead];
}

Estimates trial_fit_at(const Observed *data, size_t subjects, size_t observations,
                       const double slopes[2], double *ofv)
{
    double m = (double)observations, residual = residual_variance(data, slopes);
    Estimates fit = {data->mean[RESPONSE] - slopes[0] * data->mean[0] - slopes[1] * data->mean[1],
                     {slopes[0], slopes[1]}};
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
    double a = estimates->slopes[0];
    double b = estimates->slopes[1];
    double bias =
        data->mean[RESPONSE] - estimates->intercept - a * data->mean[0] - b * data->mean[1];
    double variance = residual_variance(data, estimates->slopes);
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
