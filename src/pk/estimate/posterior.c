/*
 * Bayesian forecasting (Sheiner et al. 1979). The population is the prior, the random effects go to
 * their posterior mode, and their covariance there is (Omega^-1 + J)^-1, with J the samples'
 * expected information. That assumes a normal posterior, as FOCE does. It costs one subject's fit.
 */
#include "pkcov/pk/posterior.h"

#include "pk/estimate/individual.h"
#include "pkcov/numeric/factor.h"

#include <math.h>
#include <string.h>

static Subject with_first_samples(Pool *pool, const Subject *subject, size_t samples)
{
    Record *records = pool_copy(pool, subject->records, subject->record_count, sizeof *records);
    size_t seen = 0;
    for (Record *record = records; record < records + subject->record_count; record++) {
        if (record->observation && seen++ >= samples)
            record->observation = false;
    }
    return subject_new(pool, records, subject->record_count, subject->layout);
}

Posterior subject_posterior(Pool *pool, const Model *model, const Subject *subject, size_t samples)
{
    size_t n = model->eta_count;
    double *etas = POOL_NEW(pool, double, n), *root = POOL_NEW(pool, double, n *n);
    model_omega_root(model, root);
    if (samples == 0 || n == 0)
        return (Posterior){etas, root};
    Pool *scratch = pool_new();
    Subject seen = with_first_samples(scratch, subject, samples);
    Point *point = point_new(scratch, model);
    point->model.method.typical_variance |= point->model.method.kind == METHOD_FO;
    point->model.method.kind = METHOD_FOCE;
    Evaluator *evaluator = evaluator_new(scratch, &point->model, design_of(scratch, &seen, 1));
    evaluator_set(evaluator, &seen);
    Individual *individual = individuals_new(scratch, 1, n);
    individual_explore(evaluator, point, individual);
    Square spare, spread, conditional;
    if (isfinite(individual->objective) &&
        point_condition(point, individual->misfit.information, spare, spread, conditional)) {
        point_etas(point, individual->u, etas);
        Factor factor = {spare};
        for (size_t a = 0; a < n; a++) {
            factor_append(&factor, &conditional[a * n]);
            memcpy(&root[a * n], spare + packed_row(a), (a + 1) * sizeof(double));
        }
    }
    pool_free(scratch);
    return (Posterior){etas, root};
}
