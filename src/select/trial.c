#include "pkcov/select/trial.h"

#include <math.h>

/* The paper's Eq. 1 is misprinted: a unit infusion gives log C = -log CL + eps. */

static double log_determinant(const Estimates *estimates, size_t observations)
{
    if (observations <= 2)
        return log(estimates->lambda * (observations == 2 ? estimates->sigma : 1));
    return (double)(observations - 1) * log(estimates->sigma) + log(estimates->lambda);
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

double trial_iofv(const Estimates *estimates, const Observed *data, size_t observations)
{
    const double(*covariance)[3] = data->covariance;
    double a = estimates->slopes[0];
    double b = estimates->slopes[1];
    double bias =
        data->mean[RESPONSE] - estimates->intercept - a * data->mean[0] - b * data->mean[1];
    double variance =
        covariance[RESPONSE][RESPONSE] + a * (a * covariance[0][0] - 2 * covariance[0][RESPONSE]) +
        b * (b * covariance[1][1] - 2 * covariance[1][RESPONSE]) + 2 * a * b * covariance[0][1];
    return log_determinant(estimates, observations) + data->within / estimates->sigma +
           (double)observations * (bias * bias + variance) / estimates->lambda;
}

Estimates estimates_blend(const Estimates *first, const Estimates *second, double first_weight)
{
    double w = first_weight;
    return (Estimates){
        .intercept = w * first->intercept + (1 - w) * second->intercept,
        .slopes = {w * first->slopes[0] + (1 - w) * second->slopes[0],
                   w * first->slopes[1] + (1 - w) * second->slopes[1]},
        .sigma = w * first->sigma + (1 - w) * second->sigma,
        .lambda = w * first->lambda + (1 - w) * second->lambda,
    };
}

size_t trial_least_subjects(size_t observations)
{
    return observations > 1 ? 6 : 7;
}
