/* What the code says, as nodes of the graph. */
#ifndef PKCOV_PK_CODE_EQUATIONS_H
#define PKCOV_PK_CODE_EQUATIONS_H

#include "pk/code/compiled.h"
#include "pk/code/scope.h"

/* All of it is Refs, so that it can be substituted into as one array. */
typedef struct {
    Ref dosing[MAX_COMPARTMENTS][DOSING_KINDS];
    Ref changes[MAX_COMPARTMENTS]; /* DADT */
    Ref star[STAR_RATES];          /* of a built-in ADVAN */
    Ref y, flag, exit;
    Ref prediction; /* IPRED, if the code has it */
    Ref parameters[MAX_PARAMETERS];
} Equations;

enum {
    EQUATION_REFS = sizeof(Equations) / sizeof(Ref)
};

/* advan.c: after $PK and $DES have run. */
bool equations_read_kinetics(Scope *scope, Equations *equations);

/* parameters.c: after all code has run, without hooks. */
ProgramParameter *parameters_find(Pool *pool, const Scope *scope, const bool *live, size_t *count);

/* system.c: adds the routines for the amounts. */
void system_compile(Pool *pool, Graph *graph, const Equations *equations, Carries carries,
                    Program *program);

/* centres.c: `roots` are all that the likelihood is computed from. */
void centres_compile(Pool *pool, Graph *graph, const Ref *roots, size_t count,
                     const Equations *equations, Carries carries, Program *program);

/* level.c: the level that a prediction transforms, or else itself. */
Ref level_behind(Graph *graph, Ref y, bool *logged);

/* For graph_substitute. */
Ref without_amounts(Graph *graph, Ref leaf, const void *context);
/* Each of the refs, followed by its derivative by each eta. */
Ref *with_eta_slopes(Graph *graph, const Ref *refs, size_t count, size_t etas);

#endif
