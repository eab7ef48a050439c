/* The covariate methods that judge all relations at once, and what each has to show. */
#ifndef PKCOV_PK_FINDINGS_H
#define PKCOV_PK_FINDINGS_H

#include "pkcov/pk/fit.h"

typedef enum {
    SEARCH_SCM,
    SEARCH_PACS,
    SEARCH_FFEM,
    SEARCH_FREM, /* from here on they have findings */
    SEARCH_LASSO,
    SEARCH_GAM,
    SEARCH_WALD,
    SEARCH_METHODS,
} SearchMethod;

typedef struct {
    const Effect *effect;
    double prior; /* 1 forces it and 0 excludes it; NaN if none was given */
    bool decoy;
} Relation;

/* What a method makes of one candidate. The arrays have a number for each coefficient. */
typedef struct {
    bool tried; /* not if its covariate is the same for all, or it came before in another form */
    bool chosen;
    double *coefficients, *errors; /* NaN where the method has none */
    double *spreads;               /* the SD among subjects of what each multiplies */
} Finding;

/* FREM: how much of the variance of a parameter's logarithm some covariates explain. */
typedef struct {
    const char *parameter;
    const char *covariate; /* NULL for all together */
    double total, explained;
} Explained;

/* The lasso at one bound. */
typedef struct {
    double bound;         /* the sum of the sizes of the standardised coefficients */
    double error;         /* the OFV of the subjects left out, from the least along the path */
    double *coefficients; /* of the candidates that were tried, in order */
} PathPoint;

/* GAM: one covariate's part in a random effect. The arrays have a number for each subject. */
typedef struct {
    size_t candidate;
    bool bends;
    double gain; /* in AIC, that its straight term brings beside the other chosen ones */
    double *values, *residuals, *curve; /* the second has the other terms taken out */
} PartialCurve;

/* Wald: a submodel of the full one. */
typedef struct {
    bool *included;   /* by candidate */
    double predicted; /* its SBC, from the full model */
    double sbc;       /* when it is fitted */
    double ofv;
} Submodel;

typedef struct {
    Finding *of;    /* by candidate */
    bool on_logs;   /* coefficients are slopes of the parameter's logarithm, whatever the form */
    const Fit *fit; /* the method's own model, where that is not the chosen relations refitted */

    Explained *explained;
    size_t explained_count;
    PathPoint *path;
    size_t path_count, path_choice;
    PartialCurve *curves; /* the greatest gain first */
    size_t curve_count;
    Submodel *submodels; /* by their prediction */
    size_t submodel_count;
} Findings;

/* Whether the method can take these candidates all at once. */
bool findings_check(SearchMethod method, const Model *base, const Relation *candidates,
                    size_t count, Error *error);
/* From a fit without the candidates. It points to them and to the design. */
const Findings *findings_of(Pool *pool, SearchMethod method, const Relation *candidates,
                            size_t count, const Fit *base, const PkDesign *design, Team *team);

/* Schwarz's criterion as Kowalski and Hutmacher have it, with the number of samples. */
double wald_penalty(const PkDesign *design, size_t coefficients);

#endif
