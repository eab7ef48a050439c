/* A program's routines, for the solvers. A root "with slopes" is followed by one for each eta. */
#ifndef PKCOV_PK_CODE_COMPILED_H
#define PKCOV_PK_CODE_COMPILED_H

#include "pk/code/routine.h"
#include "pkcov/pk/program.h"

typedef enum {
    DOSING_AVAILABLE, /* Fn */
    DOSING_LAG,
    DOSING_RATE,
    DOSING_DURATION,
    DOSING_PER_SCALE, /* 1 / Sn */
    DOSING_INITIAL,
    DOSING_KINDS,
} DosingKind;

enum {
    STAR_K10,
    STAR_K12,
    STAR_K21,
    STAR_K13,
    STAR_K31,
    STAR_KA,
    STAR_YIELD, /* the share of what leaves the depot that reaches the centre */
    STAR_RATES,
};

/* A central compartment with up to two beside it and a depot before it, which has a closed form. */
typedef struct {
    size_t modes;       /* 0 if the system is no such thing */
    int central, depot; /* the second may be -1 */
    bool leaks;         /* the yield is not 1 */
    Routine routine;    /* its roots, with slopes: the dosing of each compartment, then the rates */
} Star;

typedef struct {
    uint8_t row, column;
} Entry;

typedef struct {
    Entry *entries; /* of the Jacobian, where it is not zero */
    size_t entry_count;
    bool has_input; /* a linear system has a constant term */
    /* Its roots, with slopes: the dosing, DADT, and the entries. A linear system has DADT at zero.
     */
    Routine routine;
} General;

enum {
    SAMPLE_MEAN,     /* of the observation; or its deviance, if Y is a likelihood */
    SAMPLE_VARIANCE, /* -1 for a likelihood */
    SAMPLE_OUTPUTS,
};

typedef struct {
    size_t *reads; /* the amounts; the one past the last is F */
    size_t read_count;
    bool direct; /* an eta or the time acts other than through those */

    /* For each output: itself, its derivative by each read, and by each eta. Last what is shown,
     * and the level. */
    Routine routine;
    bool proportional; /* the level is a multiple of the one amount that is read */
} Sampling;

/* A value or a factor that only moves the centres of random effects, and this one among them. */
typedef struct {
    Operation kind;
    size_t index, eta;
} CentreInput;

/*
 * Where the code reads exp(ETA) times something, or ETA plus something, that something is the
 * eta's centre: NONMEM's MU. A change of it does just what a change of the eta does.
 */
typedef struct {
    CentreInput *inputs;
    size_t count;
    Routine routine; /* its roots: each eta's centre, then its derivative by each input */
    int lag_eta;     /* whose centre and itself are the log of the lag; or -1 */
} Centres;

struct Program {
    ProgramFacts facts;
    size_t compartments, etas;
    uint32_t has[DOSING_KINDS]; /* a bit for each compartment that the code sets it for */
    size_t lanes[MAX_ETAS];     /* the etas that act on the amounts */
    size_t lane_count;
    bool *kinetic; /* by slot, up to `slots`: whether the value acts on the amounts */
    size_t slots;
    Star star;
    General general;
    Sampling sampling;
    Centres centres;
    Routine parameters; /* its roots are those */
};

/* The registers of a root with slopes. */
static inline const Register *with_slopes(const Program *program, const Routine *routine,
                                          size_t root)
{
    return &routine->roots[root * (1 + program->etas)];
}

#endif
