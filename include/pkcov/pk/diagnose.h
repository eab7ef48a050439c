/* What a fit predicts, and data simulated from a model. */
#ifndef PKCOV_PK_DIAGNOSE_H
#define PKCOV_PK_DIAGNOSE_H

#include "pkcov/numeric/random.h"
#include "pkcov/pk/fit.h"

/* The arrays have a value for each sample of the design, subject by subject. */
typedef struct {
    size_t count;
    double *time, *since_dose, *observed;
    double *population, *individual; /* PRED and IPRED */
    double *iwres;                   /* NaN where Y is a likelihood */
    double eta_shrinkage[MAX_ETAS];  /* by eta, on the SD scale */
    double residual_shrinkage;
    double aic, bic; /* from the OFV; under the log error, for DV on its own scale */
} Diagnostics;

const Diagnostics *diagnose(Pool *pool, const Fit *fit, const PkDesign *design);

/*
 * By Parameter, how many subjects its random effect is in effect known from: Kish's count, with
 * each weighted by the share of the variance that its samples remove. Infinite without one.
 */
void diagnose_informed(const Fit *fit, const PkDesign *design, double subjects[MAX_PARAMETERS]);

/* For each sample. */
const double *diagnose_cwres(Pool *pool, const Fit *fit, const PkDesign *design);

/* The model's parameters, by Parameter, at one of a subject's records. NULL `etas` are zero. */
void subject_parameters(const Model *model, const Subject *subject, size_t record,
                        const double *etas, double parameters[MAX_PARAMETERS]);
/* The same at each subject's first record, MAX_PARAMETERS apart. */
const double *diagnose_parameters(Pool *pool, const Fit *fit, const PkDesign *design);

/* `root` is a lower triangle, as model_omega_root gives it. */
void draw_etas(size_t count, const double *root, Random *random, double *etas);
/* The same design with simulated observations. They are contiguous, from the first subject's. */
const PkDesign *design_simulate(Pool *pool, const Model *model, const PkDesign *design,
                                Random *random);

#endif
