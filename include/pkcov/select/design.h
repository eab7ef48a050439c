/* What a simulated study looks like, and how its moments are drawn. */
#ifndef PKCOV_SELECT_DESIGN_H
#define PKCOV_SELECT_DESIGN_H

#include "pkcov/base/pool.h"
#include "pkcov/numeric/random.h"
#include "pkcov/select/trial.h"

/* Real covariates to sample subjects from, on the model's scale. */
typedef struct {
    double (*values)[2];
    size_t count;
    Observed moments;
} Pairs;

typedef struct {
    size_t observations;
    double covariate_variance, omega, sigma;
    double effect;       /* the true coefficient; 1 in the paper */
    double significance; /* a covariate must beat none at this level; NaN: one always enters */
    bool lone;           /* X has no rival: either it acts or nothing does */
    size_t validation;   /* subjects; 0 takes the exact expectation */
    size_t seed;
    const Pairs *pairs; /* NULL: normal covariates */
} SelectionDesign;

/* The random part of a study, which serves every correlation and either truth. */
typedef struct {
    size_t subjects;
    double covariate_mean[2];
    double root[2][2]; /* lower Cholesky factor of the covariates' covariance */
    double noise_mean; /* of eta plus the mean eps */
    double noise[3];   /* its parts along the factor's two columns, and the rest */
    double within;
} SelectionSample;

/* Draws a replicate's samples. A larger one holds the subjects of the smaller ones. */
typedef struct {
    const SelectionDesign *design;
    const char *purpose;
    size_t replicate;
    Random picks;
    size_t picked;
    double origin[2], sums[5];
    double *const *kept; /* two arrays that take the real covariates as they are picked, or NULL */
} Sampler;

void sampler_start(Sampler *sampler, const SelectionDesign *design, const char *purpose,
                   size_t replicate);
SelectionSample sampler_draw(Sampler *sampler, size_t subjects);
/* Subjects whose moments are exactly those of sample_observe: both covariates, then the response.
 */
void sample_subjects(Pool *pool, const SelectionDesign *design, size_t replicate, size_t subjects,
                     double correlation, Candidate truth, double *columns[3]);
/* The limit of ever larger samples. */
SelectionSample sample_expected(const SelectionDesign *design);
/* The data if `truth` is the true model. Real covariates ignore `correlation`. */
Observed sample_observe(const SelectionDesign *design, const SelectionSample *sample,
                        double correlation, Candidate truth);

/* Logs a column that is positive throughout, centres it and scales it by the source's moments. */
Pairs pairs_new(Pool *pool, const double *const source[2], size_t source_count,
                const double *const drawn[2], size_t drawn_count, double variance);
/* The variance that such a column has before it is scaled. */
double pairs_own_variance(const double *source, size_t source_count, const double *drawn,
                          size_t drawn_count);
double pairs_correlation(const Pairs *pairs);

#endif
