/* A model's equations in NM-TRAN's abbreviated code, whoever wrote them, and their compiled form.
 */
#ifndef PKCOV_PK_PROGRAM_H
#define PKCOV_PK_PROGRAM_H

#include "pkcov/base/text.h"

#include <stdint.h>

enum {
    MAX_THETAS = 128,
    MAX_ETAS = 64,
    MAX_EPSILONS = 12,
    MAX_COMPARTMENTS = 32,
    MAX_PARAMETERS = 64, /* that covariates can act on */
};

/* Where an item's value comes from. All but the first are part of a Record. */
typedef enum {
    ITEM_COLUMN,
    ITEM_TIME,
    ITEM_DV,
    ITEM_AMT,
    ITEM_RATE,
    ITEM_EVID,
    ITEM_MDV,
    ITEM_SS,
    ITEM_II,
    ITEM_ADDL,
    ITEM_CMT,
    ITEM_CENSORED,
    ITEM_NEWIND,
    ITEM_FRESH, /* A_0FLG: the compartments start here */
} ItemKind;

typedef struct {
    const char *name, *synonym; /* the second may be NULL */
    ItemKind kind;
    bool selects;         /* it says what a sample is of */
    const double *values; /* by row, if the data have it */
} Item;

typedef struct {
    const char *text; /* NULL if there is none */
    int line;         /* of the first */
} Code;

typedef struct {
    const char *from, *to; /* in capitals, without spaces */
} Replacement;

/* What Y is, as F_FLAG numbers it. */
typedef enum {
    Y_OBSERVATION,
    Y_LIKELIHOOD,
    Y_DEVIANCE,
} YKind;

#define NO_SLOT SIZE_MAX

typedef struct {
    Code pk, des, error; /* $PRED stands in the last */
    int advan, trans;    /* 0 for $PRED */
    Texts compartments;
    size_t default_dose, default_observation; /* from 1 */
    uint32_t initially_off;                   /* a bit for each compartment */
    const Item *items;
    size_t item_count;
    size_t theta_count, eta_count, eps_count;
    const size_t *theta_slots; /* in Model.values; NULL if THETA(1) is the first, and so on */
    const size_t *sigma_slots; /* by EPS and EPS; NULL if they are independent, of variance 1 */
    const Replacement *replacements;
    size_t replacement_count;
    YKind y;          /* unless the code sets F_FLAG */
    bool protected;   /* LOG, EXP and SQRT stay finite */
    bool logged;      /* Y is for the logarithm of DV */
    Texts parameters; /* "" leaves a place empty. Without any they are found in the code */
} ProgramSource;

typedef struct {
    const char *name;
    const char *typical; /* the variable that an effect multiplies */
    int line;            /* after which it does so; 0 if that would change nothing */
    int eta;             /* the first that it depends on, or -1 */
    bool *items_read;
} ProgramParameter;

/* A way from one compartment to another, or out if `to` is negative. */
typedef struct {
    int from, to;
} Flow;

/* What the code turned out to say. */
typedef struct {
    ProgramSource source;
    ProgramParameter *parameters;
    size_t parameter_count;
    Flow *flows;
    size_t flow_count;
    bool *items_read;    /* by anything that matters */
    bool *items_chosen;  /* that decide among the branches of Y */
    bool *items_flagged; /* that decide F_FLAG */
    bool linear;         /* the amounts follow linear equations with constant rates */
    bool censors;        /* that likelihood is the chance of lying beyond a limit */
    bool has_likelihood; /* some Y may be no observation */
    bool interacts;      /* the residual variance depends on the etas */
    bool predicts_log;   /* Y is the logarithm of a level */
    bool reads_level;    /* F, and so a sample's compartment */
} ProgramFacts;

typedef struct Program Program;

/* An error begins with "line N: ", where it has one. */
const Program *program_compile(Pool *pool, const ProgramSource *source, Error *error);
const ProgramFacts *program_facts(const Program *program);
/* Whether the code sets a dose's Rn, for a RATE of -1, or its Dn, for -2. `compartment` is from 1.
 */
bool program_models_rate(const Program *program, size_t compartment, double rate);
/* Whether a compartment can be off while the others go on as they are. */
bool program_can_switch(const Program *program, size_t compartment);

#endif
