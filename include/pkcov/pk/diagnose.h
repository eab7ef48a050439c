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
    double *iwres;
    double eta_shrinkage[PK_PARAMETERS]; /* by eta, on the SD scale */
    double residual_shrinkage;
    double aic, bic; /* from the OFV; under the log error, for DV on its own scale */
} Diagnostics;

const Diagnostics *diagnose(Pool *pool, const Fit *fit, const PkDesign *design);

/*
 * By Parameter, how many subjects its random effect is in effect known from: Kish's count, with
 * each weighted by the share of the variance that its samples remove. Infinite without one.
 */
void diagnose_informed(const Fit *fit, const PkDesign *design, double subjects[PK_PARAMETERS]);

/* For each sample. */
const double *diagnose_cwres(Pool *pool, const Fit *fit, const PkDesign *design);

/* By Parameter; zero for those without a random effect. */
void model_draw_etas(const Model *model, const double root[PK_PARAMETERS][PK_PARAMETERS],
                     Random *random, double etas[PK_PARAMETERS]);
/* The same design with simulated observations. They are contiguous, from the first subject's. */
const PkDesign *design_simulate(Pool *pool, const Model *model, const PkDesign *design,
                                Random *random);

#endif
