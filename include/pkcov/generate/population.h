/* Virtual subjects by any method, on demand and in blocks. */
#ifndef PKCOV_GENERATE_POPULATION_H
#define PKCOV_GENERATE_POPULATION_H

#include "pkcov/generate/reference.h"
#include "pkcov/generate/source.h"
#include "pkcov/generate/trace.h"

typedef enum {
    METHOD_BS,
    METHOD_MVND,
    METHOD_CD,
    METHOD_SEQ,
    METHOD_COPULA,
    METHOD_COUNT,
} MethodKind;

/* As typed, in the order of MethodKind, and NULL-terminated. */
extern const char *const method_names[];
/* As printed. */
const char *method_label(MethodKind kind);

/* The others give only values that the source has. */
static inline bool method_extrapolates(MethodKind kind)
{
    return kind != METHOD_BS && kind != METHOD_COPULA;
}

/* How the methods work. */
typedef struct {
    size_t donors;      /* of CD */
    const char *strata; /* a category, each of whose levels gets a model of its own */
    Texts correlations; /* as "WT:SCR=0.6", which the source must have been given */
    bool truncate;      /* keeps MVND within the source's range */
    bool drop_incomplete;
    const char *reference_name;
    const Reference *reference; /* that lends seq its trends beyond the source's ages, or NULL */
} Tuning;

/* Whom to draw. */
typedef struct {
    Texts ranges;       /* as "AGE=55:77" */
    Texts requirements; /* conditions */
    Texts quotas;       /* as "SEX=F:0.5" or "AGE>=65:0.3" */
    const Table *given; /* some columns; subject i takes row i, starting over at the end */
} Target;

typedef struct {
    MethodKind method;
    size_t subjects; /* in a replicate; CD's guard against separation depends on it */
    Tuning tuning;
    Target target;
    /*
     * Leaves the method's faults in view, for scoring. Otherwise values are rounded as the source's
     * are, impossible combinations are redrawn, and a target too far from the source is refused.
     */
    bool raw;
} Recipe;

/* What the source must hold for this recipe. */
bool recipe_needs(Pool *pool, const Recipe *recipe, const Table *subjects, SourceOptions *options,
                  Error *error);

/* Immutable, so any number of threads may draw from it. */
typedef struct Population Population;

/* The population points into the source and the recipe's texts, and keeps polling `team`. */
const Population *population_new(Pool *pool, const Source *source, const Recipe *recipe, Team *team,
                                 Error *error);

const Source *population_source(const Population *population);
const Recipe *population_recipe(const Population *population);
/* The columns of every block, with the decimals to write them by. */
const Table *population_columns(const Population *population);
/* For each column, whether the target sets it. */
const bool *population_steered(const Population *population);
/* How far the target lies from the source, and what share of the draws meets it. */
Texts population_notes(const Population *population);

/* The least value of a number that the target allows, or else the source's. */
double population_least(const Population *population, size_t column);
bool population_borrows(const Population *population);
/* Fails if any of the columns is left out. */
bool population_has(const Population *population, Texts columns, Error *error);

typedef enum {
    FROM_SOURCE,
    FROM_TARGET,
    FROM_REFERENCE, /* its trend, with the source's offset and spread */
    FROM_FORMULA,
    FROM_NOWHERE,
} ProvenanceKind;

typedef struct {
    ProvenanceKind kind;
    double offset;      /* from the reference, in its SDs */
    const char *reason; /* for leaving it out */
} Provenance;

Provenance population_provenance(const Population *population, size_t column);

enum {
    POPULATION_BLOCK = 1024
};

/* Names a sample. The same ticket always gives the same subjects. */
typedef struct {
    size_t seed, replicate, subjects;
    bool one_of_many; /* must vary as a random sample does, as raw ones always do */
} Ticket;

static inline size_t ticket_blocks(Ticket ticket)
{
    return (ticket.subjects + POPULATION_BLOCK - 1) / POPULATION_BLOCK;
}

/* One block of subjects, derived columns included. Fails if the target cannot be met. */
Table *population_draw(Pool *pool, const Population *population, Ticket ticket, size_t index,
                       Error *error);
/* Draws the first block, to learn how its first subject is made. */
bool population_trace(const Population *population, Ticket ticket, Trace *trace, Error *error);
/* The first `count` subjects, in one table. */
Table *population_draw_first(Pool *pool, const Population *population, Ticket ticket, size_t count,
                             Team *team, Error *error);

#endif
