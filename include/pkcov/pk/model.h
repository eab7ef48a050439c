/* A population model: its structure and its values. It is copied by assignment. */
#ifndef PKCOV_PK_MODEL_H
#define PKCOV_PK_MODEL_H

#include "pkcov/pk/effect.h"

typedef enum {
    RESIDUAL_ADDITIVE,
    RESIDUAL_PROPORTIONAL,
    RESIDUAL_COMBINED,    /* the variances add */
    RESIDUAL_COMBINED_SD, /* the SDs add */
    RESIDUAL_LOG,         /* additive on the log scale */
} Residual;

extern const char *const residual_names[];

enum {
    MAX_EFFECTS = 64,
    MAX_COEFFICIENTS = 128,
};

/* Where each value lies in Model.values. The typical values come first, by Parameter. */
enum {
    SLOT_ADDITIVE = PK_PARAMETERS, /* an SD, also that of the log error */
    SLOT_PROPORTIONAL,             /* an SD */
    SLOT_OMEGA,                    /* see omega_slot */
    SLOT_COEFFICIENTS = SLOT_OMEGA + PK_PARAMETERS * (PK_PARAMETERS + 1) / 2,
    MODEL_SLOTS = SLOT_COEFFICIENTS + MAX_COEFFICIENTS,
};

/* Which twin of a flip-flop a fit reports: absorption is faster than elimination, or slower. */
typedef enum {
    PACE_FASTER,
    PACE_SLOWER,
    PACE_EITHER, /* there are no twins, as intravenous data or a fixed value tell them apart */
} Pace;

typedef struct {
    int compartments;
    bool absorbed, lagged;
    bool bioavailable; /* a share F of each absorbed dose arrives */
    Pace pace;
    double scale; /* the concentration of a unit amount in a unit volume */
    Residual residual;
    size_t eta_count;
    Parameter etas[PK_PARAMETERS]; /* the parameters with a random effect, ascending */
    int blocks[PK_PARAMETERS];     /* by Parameter: those that share a number above 0 correlate */
    const Effect *effects[MAX_EFFECTS];
    size_t effect_count;
    double values[MODEL_SLOTS]; /* NaN until given or estimated */
    bool fixed[MODEL_SLOTS];
    double origin[PK_PARAMETERS]; /* model_log_typical of row 0 where estimation began; NaN first if
                                     it has not */
} Model;

/* One of the values that a model has. */
typedef enum {
    TERM_TYPICAL,
    TERM_COEFFICIENT,
    TERM_VARIANCE,
    TERM_COVARIANCE,
    TERM_RESIDUAL,
} TermKind;

typedef struct {
    TermKind kind;
    Parameter parameter; /* whose typical value or coefficient it is */
    size_t slot;
    size_t first;  /* the index of the effect, or of the later eta */
    size_t second; /* the index within the effect, or of the earlier eta */
} ModelTerm;

/* Without effects, random effects or values. */
Model model_new(int compartments, bool absorbed, bool lagged, Residual residual);
void model_add_bioavailability(Model *model);
bool model_has(const Model *model, Parameter parameter);
bool model_combines_errors(const Model *model);
/* Of an observation about a prediction. */
double model_variance(const Model *model, double prediction);
/* The index of the parameter's random effect, or -1. */
int model_eta(const Model *model, Parameter parameter);
void model_add_eta(Model *model, Parameter parameter);
/* Its coefficients start at 0, unless they are fixed. */
bool model_add_effect(Model *model, const Effect *effect, Error *error);
void model_remove_effect(Model *model, size_t index);
/* The index of the effect of that covariate on that parameter, in any form, or -1. */
int model_find_effect(const Model *model, Parameter parameter, const char *covariate);

/* The slot of an effect's first coefficient. */
size_t model_effect_slot(const Model *model, size_t index);
/* The slot of the covariance of two parameters' random effects. */
size_t omega_slot(Parameter a, Parameter b);

/* Lists the terms in the order of a report, and returns their number. */
size_t model_terms(const Model *model, ModelTerm terms[MODEL_SLOTS]);
const char *term_name(Pool *pool, const Model *model, ModelTerm term);
size_t model_estimated_count(const Model *model);
bool model_is_complete(const Model *model);
/* Keeps only the fixed values. */
Model model_without_values(const Model *model);

/* The logs of the parameters of a subject with the covariates of `row` and no random effects. */
void model_log_typical(const Model *model, size_t row, double logs[PK_PARAMETERS]);
/* The same for a subject with these values of the effects' covariates; NaN is the reference. */
void model_log_at(const Model *model, const double *values, double logs[PK_PARAMETERS]);
/* How far estimation has carried the log of a parameter, covariate effects included. */
double model_drift(const Model *model, Parameter parameter);
/* L with L L' = omega, by eta. False if omega is not a covariance matrix; a singular one is. */
bool model_omega_root(const Model *model, double root[PK_PARAMETERS][PK_PARAMETERS]);

#endif
