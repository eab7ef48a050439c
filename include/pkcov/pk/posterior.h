#ifndef PKCOV_PK_POSTERIOR_H
#define PKCOV_PK_POSTERIOR_H

#include "pkcov/pk/design.h"

/*
 * What is known of a subject after their first `samples`, as a model of their own: its typical
 * values are the subject's most likely ones, and its variances what is still uncertain.
 */
Model subject_posterior(const Model *model, const Subject *subject, size_t samples);

#endif
