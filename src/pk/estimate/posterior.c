/*
 * Bayesian forecasting (Sheiner et al. 1979). The population is the prior, the random effects go to
 * their posterior mode, and their covariance there is (Omega^-1 + J)^-1, with J the samples'
 * expected information. That assumes a normal posterior, as FOCE does. It costs one subject's fit.
 */
#include "pkcov/pk/posterior.h"

#include "pk/estimate/individual.h"
#include "pkcov/numeric/cholesky.h"

#include <math.h>
#include <string.h>

static Subject with_first_samples(Pool *pool, const Subject *subject, size_t samples, bool lagged)
{
    Record *records = pool_copy(pool, subject->records, subject->record_count, sizeof *records);
    size_t seen = 0;
    for (Record *record = records; record < records + subject->record_count; record++) {
        if (record->observation && seen++ >= samples)
            record->observation = false;
    }
    return subject_new(pool, records, subject->record_count, lagged);
}

Model subject_posterior(const Model *model, const Subject *subject, size_t samples)
{
    size_t n = model->eta_count;
    Model own = *model;
    if (samples == 0 || n == 0)
        return own;
    Pool *pool = pool_new();
    Subject seen = with_first_samples(pool, subject, samples, model->lagged);
    Point point = {*model};
    model_omega_root(model, point.root);
    Predictor predictor = predictor_new(pool, design_of(pool, &seen, 1));
    predictor_set(&predictor, &point.model, &seen);
    Individual individual = {0};
    individual_explore(&predictor, &point, &individual);

    Vector shift;
    Square factor;
    point_shift(&point, individual.u, shift);
    point_project(&point, (const Vector *)individual.misfit.information, 1, factor);
    bool regular = isfinite(individual.objective) && cholesky_factor(factor[0], n, PK_PARAMETERS);
    for (size_t a = 0; a < n && regular; a++) {
        Parameter parameter = model->etas[a];
        Vector solved;
        memcpy(solved, point.root[a], sizeof solved);
        cholesky_solve(factor[0], n, PK_PARAMETERS, solved);
        own.values[parameter] *= exp(shift[parameter]);
        own.blocks[parameter] = 1;
        for (size_t b = 0; b <= a; b++)
            own.values[omega_slot(parameter, model->etas[b])] = dot(solved, point.root[b], n);
    }
    pool_free(pool);
    return own;
}
