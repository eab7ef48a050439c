/* What the methods of findings.h start from. */
#ifndef PKCOV_PK_COVARIATE_INQUIRY_H
#define PKCOV_PK_COVARIATE_INQUIRY_H

#include "pkcov/numeric/regression.h"
#include "pkcov/pk/findings.h"
#include "pkcov/pk/information.h"

typedef struct {
    Pool *pool, *scratch;
    const Relation *candidates;
    size_t count;
    const Fit *base;
    const PkDesign *design;
    Team *team;
    Model full; /* the base with every candidate that is tried, in order */
    /* By candidate and coefficient: what that multiplies on each subject's first record, or NaN. */
    Centred **regressors;
    Findings *findings;
} Inquiry;

void frem_find(const Inquiry *inquiry);
void lasso_find(const Inquiry *inquiry);
void gam_find(const Inquiry *inquiry);
void wald_find(const Inquiry *inquiry);

/* How many effects FREM's model needs. */
size_t frem_effect_count(const Model *base, const Relation *candidates, size_t count);

#endif
