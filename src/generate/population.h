#ifndef PKCOV_GENERATE_POPULATION_PRIVATE_H
#define PKCOV_GENERATE_POPULATION_PRIVATE_H

#include "generate/aim.h"
#include "generate/quota.h"
#include "generate/sieve.h"

struct Population {
    const Source *source;
    Recipe recipe;
    Aim aim;
    const Method *method;
    size_t *framed; /* the columns that the method fills */
    size_t framed_count;
    bool *steered;
    const void *model;
    void (*draw)(const void *model, const Draw *draw, Table *rows);
    Sieve sieve;
    Quotas quotas;
    const Team *team;  /* whose cancellation ends a long draw */
    double acceptance; /* the share of draws that are kept */
};

/* Tries the criteria and quotas on a pilot sample: sets the acceptance, or says why they fail. */
bool population_try(Pool *pool, Population *population, Error *error);

#endif
