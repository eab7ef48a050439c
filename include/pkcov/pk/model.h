/* A population model: its structure and its values. It is copied by assignment. */
#ifndef PKCOV_PK_MODEL_H
#define PKCOV_PK_MODEL_H

#include "pkcov/pk/effect.h"
#include "pkcov/pk/program.h"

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
    MAX_OMEGAS = 32, /* rows of omega, not counting those that repeat for each occasion */
};

/*
 * Where each value lies in Model.values. The thetas come first. Where settings describe the model
 * they are the typical values, by Parameter, and the two residual SDs.
 */
enum {
    SLOT_ADDITIVE = PK_PARAMETERS, /* also that of the log error */
    SLOT_PROPORTIONAL,
    SLOT_OMEGA = MAX_THETAS, /* see omega_slot */
    SLOT_SIGMA = SLOT_OMEGA + MAX_OMEGAS * (MAX_OMEGAS + 1) / 2,
    SLOT_COEFFICIENTS = SLOT_SIGMA + MAX_EPSILONS * (MAX_EPSILONS + 1) / 2,
    MODEL_SLOTS = SLOT_COEFFICIENTS + MAX_COEFFICIENTS,
};

/* Which twin of a flip-flop a fit reports: absorption is faster than elimination, or slower. */
typedef enum {
    PACE_FASTER,
    PACE_SLOWER,
    PACE_EITHER, /* there are no twins, as intravenous data or a fixed value tell them apart */
} Pace;

/* How the integral over the random effects is approximated. */
typedef struct {
    enum {
        METHOD_FOCE,
        METHOD_LAPLACE,
        METHOD_FO,
    } kind;
    bool typical_variance; /* no interaction: the residual variance is taken at etas of zero */
} Approximation;

const char *approximation_name(Approximation method);

typedef struct {
    const char *name, *unit; /* the second may be NULL */
    double low, high;
    double size; /* of its first value */
} Theta;

/* NONMEM's NWPRI: normal for the first thetas, and inverse Wishart for the first blocks. */
typedef struct {
    size_t theta_count;
    const double *means, *covariance;
    const double *modes;   /* by slot, of omega and sigma; NaN where there is no prior */
    const double *degrees; /* by the slot of a block's first variance */
} Prior;

/* How the study mostly gave a dose and took a sample, for giving others. */
typedef struct {
    size_t dosed, sampled; /* as Record.compartment */
    double rate;           /* -1 or -2 if the model sets it; else 0 */
    const double *items;   /* by item: the median of a covariate, or what such a sample has */
    const double *dose_items;
    int dose_item; /* one that repeats the dose's amount on every row, or -1 */
} Habit;

/* What a control stream declares of its values. */
typedef struct {
    const Theta *thetas;
    size_t theta_count;
    const char *omega_names[MAX_OMEGAS], *sigma_names[MAX_EPSILONS];
    double omega_sizes[MAX_OMEGAS], sigma_sizes[MAX_EPSILONS]; /* the first variances */
    size_t sigma_count;
    int sigma_blocks[MAX_EPSILONS];
    const Prior *prior; /* or NULL */
    Habit habit;
} Declarations;

/* What a subject's records must hold for a model. */
typedef struct {
    const Item *items;
    size_t item_count;
    bool lagged;
} Layout;

typedef struct {
    /* A control stream brings these two. Any other model is compiled from its structure below. */
    const Declarations *declared;
    const Program *program; /* may be NULL until then; a change of structure clears it */
    bool lasting;           /* that program lives as long as the model's effects */

    int compartments;
    bool absorbed, lagged;
    bool bioavailable; /* a share F of each absorbed dose arrives */
    bool zero_order;   /* doses enter the blood steadily, over D */
    size_t transits;   /* compartments before the depot */
    bool saturable;    /* VMAX and KM take the place of CL */
    bool censors;      /* samples below a limit are fitted, by M3 */
    Pace pace;
    double scale; /* the concentration of a unit amount in a unit volume */
    Residual residual;
    const Item *items; /* see model_items */

    Approximation method;
    size_t eta_count;
    uint8_t etas[MAX_ETAS];      /* each one's row of omega; from settings see kappa_of */
    uint8_t occasions[MAX_ETAS]; /* how often its block has been repeated before it */
    int blocks[MAX_OMEGAS];      /* by row: those that share a number above 0 correlate */
    const Effect *effects[MAX_EFFECTS];
    size_t effect_count;
    double values[MODEL_SLOTS]; /* NaN until given or estimated */
    bool fixed[MODEL_SLOTS];
    double origin[PK_PARAMETERS]; /* model_log_typical of row 0 where estimation began; NaN first if
                                     it has not */
} Model;

/* A parameter's row of omega is its own number. That for its variability between occasions is this.
 */
static inline size_t kappa_of(Parameter parameter)
{
    return PK_PARAMETERS + parameter;
}

/* One of the values that a model has. */
typedef enum {
    TERM_TYPICAL,
    TERM_THETA, /* of a control stream */
    TERM_COEFFICIENT,
    TERM_VARIANCE,
    TERM_COVARIANCE,
    TERM_RESIDUAL, /* an SD */
    TERM_SIGMA,
    TERM_SIGMA_COVARIANCE,
} TermKind;

typedef struct {
    TermKind kind;
    Parameter parameter; /* whose typical value or coefficient it is; or the row of omega */
    size_t slot;
    size_t first;  /* the index of the effect, or of the later eta */
    size_t second; /* the index within the effect, or of the earlier eta */
} ModelTerm;

/* Without effects, random effects or values. */
Model model_new(int compartments, bool absorbed, bool lagged, Residual residual);
void model_add_bioavailability(Model *model);
/* Before it has any random effects. */
void model_reshape(Model *model, bool zero_order, size_t transits, bool saturable);
bool model_has(const Model *model, Parameter parameter);
bool model_combines_errors(const Model *model);

/* The index of the parameter's random effect, or -1. */
int model_eta(const Model *model, Parameter parameter);
void model_add_eta(Model *model, Parameter parameter);
/* One more eta for each occasion. They come after the others. */
void model_add_kappa(Model *model, Parameter parameter, size_t occasions);
/* Gives the coefficients that have no value yet their effect's start. */
void model_start_effects(Model *model);
/* Its coefficients are at their start, unless they are fixed. */
bool model_add_effect(Model *model, const Effect *effect, Error *error);
void model_remove_effect(Model *model, size_t index);
/* The index of the effect of that covariate on that parameter, in any form, or -1. */
int model_find_effect(const Model *model, Parameter parameter, const char *covariate);

/* Whether the parameter follows that covariate already, by an effect or by a run's own code. */
bool model_relates(const Model *model, Parameter parameter, const char *covariate);
/* Whether it has a random effect for covariates to explain, and can take their effects. */
bool model_can_relate(const Model *model, Parameter parameter);

/* The slot of an effect's first coefficient. */
size_t model_effect_slot(const Model *model, size_t index);
/* The slot of the covariance of two rows. */
size_t omega_slot(size_t a, size_t b);
size_t sigma_slot(size_t a, size_t b);
/* By their places among the etas. */
double model_omega(const Model *model, size_t a, size_t b);

const char *model_parameter_name(const Model *model, Parameter parameter);
/* Those that an effect may name, by Parameter; "" for one of a control stream that it cannot act
 * on. */
Texts model_parameters(Pool *pool, const Model *model);
/* Whether it is one of several, for occasions. */
bool model_eta_repeats(const Model *model, size_t eta);
/* Such as CL; and for the second, CL_2 on the second occasion. */
const char *model_omega_name(const Model *model, size_t eta);
const char *model_eta_name(Pool *pool, const Model *model, size_t eta);
/* The model's own, or else one that is compiled into `pool`. */
const Program *model_program(Pool *pool, const Model *model);
/* The equations of a model that settings describe. With `guarded`, NONMEM can run them too. */
ProgramSource model_source(Pool *pool, const Model *model, bool guarded);
/* The items that such code reads, with each row's occasion from 1, or NULL. */
const Item *model_items(Pool *pool, const double *occasions);
/* Those, by row; or NULL. */
const double *model_occasions(const Model *model);
Layout model_layout(const Model *model);

/* Lists the terms in the order of a report, and returns their number. */
size_t model_terms(const Model *model, ModelTerm terms[MODEL_SLOTS]);
const char *term_name(Pool *pool, const Model *model, ModelTerm term);
size_t model_estimated_count(const Model *model);
bool model_is_complete(const Model *model);
/* Keeps only the fixed values. */
Model model_without_values(const Model *model);

/* These three are for a model that settings describe. */
/* The logs of the parameters of a subject with the covariates of `row` and no random effects. */
void model_log_typical(const Model *model, size_t row, double logs[PK_PARAMETERS]);
/* The same for a subject with these values of the effects' covariates; NaN is the reference. */
void model_log_at(const Model *model, const double *values, double logs[PK_PARAMETERS]);
/* How far estimation has carried the log of a parameter, covariate effects included. */
double model_drift(const Model *model, Parameter parameter);

/* L with L L' = omega, row after row. False if omega is not a covariance matrix; a singular one is.
 */
bool model_omega_root(const Model *model, double *root);

#endif
