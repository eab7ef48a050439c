/*
 * One simulated study of Chasseloup, Yngman and Karlsson (2020): log CL = log theta + eta + COV,
 * observed m times in each of n subjects at steady state. That is a balanced random-intercept
 * model, so its maximum-likelihood fit needs only the moments of the data.
 */
#ifndef PKCOV_SELECT_TRIAL_H
#define PKCOV_SELECT_TRIAL_H

#include <stdbool.h>
#include <stddef.h>

/* X is the covariate that the modeller favours. The first two also index a data set's columns. */
typedef enum {
    MODEL_X,
    MODEL_RIVAL,
    MODEL_NONE,
    MODEL_COUNT
} Candidate;

enum {
    RESPONSE = 2
}; /* the column of each subject's mean log CL */

/* Variances and covariances divide by the number of subjects. */
typedef struct {
    double mean[3];
    double covariance[3][3];
    double within; /* the sum of squares about the subject's mean, per subject */
} Observed;

typedef struct {
    double intercept, slopes[2];
    double sigma;  /* residual variance */
    double lambda; /* sigma + m omega: m times the variance of a subject's mean */
} Estimates;

/* The OFV is NONMEM's, without ln 2 pi. */
Estimates trial_fit(const Observed *data, size_t subjects, size_t observations, Candidate candidate,
                    double *ofv);
/* The same with the slopes held. */
Estimates trial_fit_at(const Observed *data, size_t subjects, size_t observations,
                       const double slopes[2], double *ofv);
/* The lasso's slopes where the second covariate enters, and at the end, which is least squares. */
void trial_lasso_corners(const Observed *data, double entry[2], double end[2]);
/* The mean individual OFV of any data under given estimates. */
double trial_iofv(const Estimates *estimates, const Observed *data, size_t observations);
enum {
    BLENDS = 8
};
/* The same for several weighted means of two models' estimates; the weights are the first's. */
void trial_blend_iofvs(const Estimates *first, const Estimates *second,
                       const double weights[BLENDS], const Observed *data, size_t observations,
                       double iofvs[restrict BLENDS]);

/* With fewer subjects the mean iOFV, or its standard error, does not exist. */
size_t trial_least_subjects(size_t observations);

#endif
