/*
 * CWRES (Hooker, Staatz and Karlsson 2007): the residuals of the model linearised at a subject's
 * random effects, decorrelated as NONMEM does it, by the symmetric root of their covariance.
 *
 * That matrix is A = D + W W', with D diagonal and a column of W for each random effect. So
 *     A^(-1/2) r = (2 / pi) integral of (A + t^2)^-1 r dt   over t > 0
 * takes one small Woodbury solve at each node, and time linear in the samples.
 */
#include "pk/estimate/residuals.h"

#include "pk/estimate/individual.h"
#include "pkcov/numeric/cholesky.h"

/* In ln t. The trapezoid rule's error is about exp(-pi^2 / step), and the tails' exp(-reach). */
static const double step = 0.7;
static const double reach = 13;

typedef struct {
    Vector loadings; /* its row of W */
    double own;      /* of D */
    double residual;
} Scaled;

static void add_node(const Scaled *samples, size_t count, size_t n, double t, double *cwres)
{
    Square inner = {0};
    Vector pulled = {0};
    for (const Scaled *sample = samples; sample < samples + count; sample++) {
        double precision = 1 / (sample->own + t * t);
        for (size_t a = 0; a < n; a++) {
            pulled[a] += sample->loadings[a] * precision * sample->residual;
            for (size_t b = 0; b <= a; b++)
                inner[a][b] += sample->loadings[a] * precision * sample->loadings[b];
        }
    }
    for (size_t a = 0; a < n; a++)
        inner[a][a] += 1;
    cholesky_factor(inner[0], n, PK_PARAMETERS);
    cholesky_solve(inner[0], n, PK_PARAMETERS, pulled);
    for (size_t j = 0; j < count; j++)
        cwres[j] += M_2_PI * step * t *
                    (samples[j].residual - dot(samples[j].loadings, pulled, n)) /
                    (samples[j].own + t * t);
}

void residuals_decorrelate(const Predictor *predictor, const double *etas, double *cwres)
{
    const Model *model = predictor->model;
    size_t n = model->eta_count, count = predictor->subject->sample_count;
    bool logged = model->residual == RESIDUAL_LOG;
    Square root;
    model_omega_root(model, root);
    Pool *pool = pool_new();
    Scaled *samples = POOL_NEW(pool, Scaled, count);
    double least = INFINITY, trace = 0;
    for (size_t j = 0; j < count; j++) {
        Scaled *sample = &samples[j];
        double prediction = predictor->values[j], observed = predictor->subject->observed[j];
        sample->residual = logged ? log(observed / prediction) : observed - prediction;
        sample->own = model_variance(model, prediction);
        for (size_t a = 0; a < n; a++) {
            double slope = predictor->slopes[j][a] / (logged ? prediction : 1);
            sample->residual += slope * etas[a];
            for (size_t b = 0; b <= a; b++)
                sample->loadings[b] += slope * root[a][b];
        }
        least = fmin(least, sample->own);
        trace += sample->own + dot(sample->loadings, sample->loadings, n);
    }
    /* The eigenvalues lie between the least of D and the trace. */
    double lowest = log(fmax(least, 1e-30 * trace)) / 2 - reach, highest = log(trace) / 2 + reach;
    for (int node = 0; isfinite(highest) && lowest + step * node < highest; node++)
        add_node(samples, count, n, exp(lowest + step * node), cwres);
    pool_free(pool);
}
