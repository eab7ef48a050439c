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
    double *loadings; /* its row of W */
    double own;       /* of D */
    double residual;
} Scaled;

static void add_node(const Scaled *samples, size_t count, size_t n, double t, double *cwres)
{
    Square inner;
    Vector pulled = {0};
    memset(inner, 0, n * n * sizeof *inner);
    for (const Scaled *sample = samples; sample < samples + count; sample++) {
        double precision = 1 / (sample->own + t * t);
        for (size_t a = 0; a < n; a++) {
            pulled[a] += sample->loadings[a] * precision * sample->residual;
            for (size_t b = 0; b <= a; b++)
                inner[a * n + b] += sample->loadings[a] * precision * sample->loadings[b];
        }
    }
    for (size_t a = 0; a < n; a++)
        inner[a * n + a] += 1;
    cholesky_factor(inner, n, n);
    cholesky_solve(inner, n, n, pulled);
    for (size_t j = 0; j < count; j++)
        cwres[j] += M_2_PI * step * t *
                    (samples[j].residual - dot(samples[j].loadings, pulled, n)) /
                    (samples[j].own + t * t);
}

void residuals_decorrelate(const Evaluator *evaluator, const Point *point, const double *etas,
                           double *cwres)
{
    const Predictor *predictor = evaluator->predictor;
    const double *variances = evaluator_variances(evaluator);
    size_t n = evaluator->n, count = predictor->subject->sample_count;
    Pool *pool = pool_new();
    Scaled *samples = POOL_NEW(pool, Scaled, count);
    double *loadings = POOL_NEW(pool, double, count *n);
    double least = INFINITY, trace = 0;
    for (size_t j = 0; j < count; j++) {
        Scaled *sample = &samples[j];
        *sample = (Scaled){&loadings[j * n], 1};
        if (variances[j] == -1)
            continue; /* a likelihood has no residual */
        sample->own = variances[j];
        sample->residual =
            evaluator->observed[j] - predictor->means[j] + dot(&predictor->slopes[j * n], etas, n);
        for (size_t a = 0; a < n; a++) {
            for (size_t b = 0; b <= a; b++)
                sample->loadings[b] += predictor->slopes[j * n + a] * point->root[a * n + b];
        }
        least = fmin(least, sample->own);
        trace += sample->own + dot(sample->loadings, sample->loadings, n);
    }
    /* The eigenvalues lie between the least of D and the trace. */
    double lowest = log(fmax(least, 1e-30 * trace)) / 2 - reach, highest = log(trace) / 2 + reach;
    for (int node = 0; isfinite(highest) && lowest + step * node < highest; node++)
        add_node(samples, count, n, exp(lowest + step * node), cwres);
    for (size_t j = 0; j < count; j++)
        cwres[j] = variances[j] == -1 ? NAN : cwres[j];
    pool_free(pool);
}
