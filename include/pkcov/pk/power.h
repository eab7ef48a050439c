/*
 * The selection paper's experiment on a real design: simulates the study with one of two competing
 * covariates as the truth, refits, and judges both models on new observations.
 */
#ifndef PKCOV_PK_POWER_H
#define PKCOV_PK_POWER_H

#include "pkcov/pk/fit.h"

typedef struct {
    double gain[2]; /* the drop in OFV that each competitor brings; NaN if a fit failed */
    double iofv[2]; /* the mean individual OFV of each one's model, in a second simulated study */
} Contest;

typedef struct {
    const Fit *truths[2];   /* each competitor's model, fitted to the real data */
    Contest (*contests)[2]; /* by replicate, then by truth */
    size_t done;
} Contests;

typedef struct {
    const Fit *neither; /* the model without the two */
    const Effect *competitors[2];
    const PkDesign *design;
    size_t replicates, seed;
    Team *team;
    /* Sees the contests so far, from any one thread at a time. May be NULL. */
    void (*watch)(void *context, const Contests *contests);
    void *context;
} ContestPlan;

/* Has no replicates if a competitor cannot be fitted to the real data. */
const Contests *contests_run(Pool *pool, const ContestPlan *plan);

#endif
