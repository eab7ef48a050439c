#ifndef PKCOV_GENERATE_DRAW_H
#define PKCOV_GENERATE_DRAW_H

#include "generate/target/quota.h"
#include "generate/target/sieve.h"
#include "generate/target/target.h"

struct Population {
    const Source *source;
    Recipe recipe;
    CheckedTarget checked;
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
