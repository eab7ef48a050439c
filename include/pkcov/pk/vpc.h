/* A visual predictive check: percentiles of the data beside those of simulated data. */
#ifndef PKCOV_PK_VPC_H
#define PKCOV_PK_VPC_H

#include "pkcov/pk/fit.h"

enum {
    VPC_PERCENTILES = 3,
    VPC_MOST_BINS = 12,
};

extern const double vpc_probabilities[VPC_PERCENTILES];

typedef struct {
    double time; /* the median, after the last dose */
    size_t count;
    double observed[VPC_PERCENTILES];
    /* The median and the 95% range over the simulations. */
    double simulated[VPC_PERCENTILES], low[VPC_PERCENTILES], high[VPC_PERCENTILES];
} VpcBin;

typedef struct Vpc {
    VpcBin bins[VPC_MOST_BINS];
    size_t bin_count;
    size_t simulations;
    size_t count; /* of the samples after a dose */
} Vpc;

typedef struct {
    size_t simulations, seed;
    bool corrected; /* by each sample's population prediction (Bergstrand 2011) */
    Team *team;
    /* Sees the check so far, from any one thread at a time. It lasts for the call. May be NULL. */
    void (*watch)(void *context, const Vpc *vpc);
    void *context;
} VpcOptions;

const Vpc *vpc_simulate(Pool *pool, const Fit *fit, const PkDesign *design, VpcOptions options);

#endif
