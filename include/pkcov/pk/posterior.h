#ifndef PKCOV_PK_POSTERIOR_H
#define PKCOV_PK_POSTERIOR_H

#include "pkcov/pk/design.h"

/* A normal distribution of a subject's etas. */
typedef struct {
    const double *etas; /* the likeliest */
    const double *root; /* of their covariance, as model_omega_root gives it */
} Posterior;

/* After a subject's first `samples`. With none it is the population's. */
Posterior subject_posterior(Pool *pool, const Model *model, const Subject *subject, size_t samples);

#endif
