/* A visual predictive check: percentiles of the data beside those of simulated data. */
#ifndef PKCOV_PK_VPC_H
#define PKCOV_PK_VPC_H

#include "pkcov/pk/fit.h"

enum {
    VPC_PERCENTILES = 3,
    VPC_CENSORED = VPC_PERCENTILES, /* after those, the percentage below the limit */
    VPC_STATISTICS,
    VPC_MOST_BINS = 12,
};

extern const double vpc_probabilities[VPC_PERCENTILES];

typedef struct {
    double time; /* the median, after the last dose */
    size_t count;
    double observed[VPC_STATISTICS];
    /* The median and the 95% range over the simulations. */
    double simulated[VPC_STATISTICS], low[VPC_STATISTICS], high[VPC_STATISTICS];
} VpcBin;

typedef struct Vpc {
    VpcBin bins[VPC_MOST_BINS];
    size_t bin_count;
    size_t simulations;
    size_t count; /* of the samples after a dose */
    bool dosed;   /* else the bins go by the time itself, and hold all samples */
    double limit; /* below which a simulated sample is lost, as a real one was; or NaN */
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
