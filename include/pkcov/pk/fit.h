/* Estimation by FOCE with interaction. */
#ifndef PKCOV_PK_FIT_H
#define PKCOV_PK_FIT_H

#include "pkcov/base/team.h"
#include "pkcov/pk/design.h"

typedef enum {
    FIT_CONVERGED,
    FIT_BOUNDARY,    /* converged, with some value at the edge of what it can be */
    FIT_ONE_OF_MANY, /* converged, at the best of many optima that were found */
    FIT_STALLED,     /* stopped where the objective still seems to fall */
    FIT_FAILED,      /* no values were found at which the model predicts the data */
    FIT_RUNNING,     /* provisional */
    FIT_EVALUATED,   /* at the given values */
} FitStatus;

enum {
    MAX_RIVALS = 3
};

typedef struct Fit {
    Model model;

    double ofv; /* as NONMEM's, without ln(2 pi) */
    size_t iterations;
    const double *etas;       /* eta_count for each of the design's subjects */
    const struct Fit *rivals; /* other optima that came close, without rivals of their own */
    size_t rival_count;
    FitStatus status;
    bool at_boundary[MODEL_SLOTS];
    bool rough;   /* the minimum lies at a corner of the objective, where a lag meets a sample */
    bool flipped; /* absorption is slower than elimination */
} Fit;

typedef struct {
    Team *team;
    const double *etas; /* guesses to go with a complete model's values, or NULL */
    bool evaluate; /* finds only a complete model's random effects; those nearest any guesses */
    /* Sees the best fit so far before each iteration. It lasts for the call. May be NULL. */
    void (*watch)(void *context, const Fit *fit);
    void *context;
    const Fit *incumbent;  /* of the same model, which stands unless this start beats it; or NULL */
    const double *ceiling; /* an OFV: starts that will end well above it are given up; or NULL */
    bool hasty;            /* ends within about a twentieth of a standard error, in half the time */
} FitOptions;

/* Starts from the values that the model has, and derives the others from the data. If a complete
 * model goes wrong, it starts again from the data alone. */
Fit *fit_model(Pool *pool, const Model *model, const PkDesign *design, FitOptions options);
/*
 * For a user's model: also starts from the simpler models within it, and without the given values,
 * and keeps the best. A given KA or V decides between the two solutions of a flip-flop.
 */
Fit *fit_from_given(Pool *pool, const Model *model, const PkDesign *design, FitOptions options);
/* Tries the same further starts for a fit that was found from a nearby one. */
Fit *fit_thoroughly(Pool *pool, const Fit *fit, const PkDesign *design, FitOptions options);
Fit *fit_copy(Pool *pool, const Fit *fit, const PkDesign *design);
bool fit_succeeded(const Fit *fit);

typedef enum {
    COVARIANCE_SANDWICH, /* NONMEM's default */
    COVARIANCE_HESSIAN,  /* its MATRIX=R */
} CovarianceMethod;

/* Of the estimates, by term. Those that are fixed or at a boundary have zeros. */
typedef struct {
    ModelTerm terms[MODEL_SLOTS];
    size_t count;
    const double *matrix;  /* NULL if the objective is flat in some direction */
    bool too_few_subjects; /* for the sandwich, so the Hessian served */
} Covariance;

const Covariance *fit_covariance(Pool *pool, const Fit *fit, const PkDesign *design,
                                 CovarianceMethod method, Team *team);
bool term_is_positive(const Model *model, ModelTerm term);
/*
 * The lower (`side` -1) or upper (1) limit of Wald's 95% interval, or NaN. For what cannot be
 * negative it is formed on the log scale.
 */
double term_limit(const Model *model, ModelTerm term, double se, int side);

#endif
