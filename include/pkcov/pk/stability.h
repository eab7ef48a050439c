/* The search on resampled subjects: how often each relation is chosen, and with what bias. */
#ifndef PKCOV_PK_STABILITY_H
#define PKCOV_PK_STABILITY_H

#include "pkcov/pk/search.h"

typedef struct {
    double sum;
    size_t count;
} CoefficientSum;

/* One coefficient of one candidate. */
typedef struct {
    size_t candidate, index;
    CoefficientSum all; /* its estimate in the final model, or else in the last trial that had it */
    CoefficientSum selected; /* in the final model only */
} CoefficientTally;

typedef struct {
    size_t done;
    size_t failed;    /* searches whose base model could not be fitted; they count nowhere else */
    size_t *included; /* for each candidate */
    CoefficientTally *coefficients;
    size_t coefficient_count;
} Stability;

typedef struct {
    size_t replicates, seed;
    Team *team;
    /* Sees the tallies after each replicate, from any one thread at a time. May be NULL. */
    void (*watch)(void *context, const Stability *stability);
    void *context;
} StabilityOptions;

/* Overrulings and a limit on the steps do not apply. */
const Stability *search_bootstrap(Pool *pool, const SearchPlan *plan, const Fit *base,
                                  const PkDesign *design, StabilityOptions options);

#endif
