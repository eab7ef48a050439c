/*
 * Part of the graph, laid out as instructions on registers. They are sorted into stages by what
 * they depend on, so that each runs only as often as that changes.
 */
#ifndef PKCOV_PK_CODE_ROUTINE_H
#define PKCOV_PK_CODE_ROUTINE_H

#include "pk/code/graph.h"

typedef uint32_t Register;

typedef enum {
    STAGE_MODEL,  /* for new values of the model */
    STAGE_RECORD, /* for each of a subject's records that differs from the one before */
    STAGE_ETA,    /* for those again, with new random effects */
    STAGE_AMOUNT, /* for each sample, or each call of the solver */
    STAGE_COUNT,
} RoutineStage;

typedef struct {
    Operation operation;
    Register to, a, b, c;
} Instruction;

typedef struct {
    Register to;
    uint32_t from; /* the leaf's index; for a carry, the register that it takes after a record */
} Load;

typedef struct {
    Load *items;
    size_t count;
} Loads;

typedef struct {
    Instruction *instructions;
    size_t starts[STAGE_COUNT + 1];
    Loads loads[LEAF_REFUSED]; /* by kind of leaf */
    double *registers;         /* as they begin, with the numbers in them */
    size_t register_count;
    size_t kept;        /* the first registers hold what later stages need of a record */
    uint64_t item_mask; /* see item_bit */
    bool recurs;        /* a record that repeats the one before may still give other values */
    Register *roots;
} Routine;

static inline uint64_t item_bit(size_t item)
{
    return 1ULL << (item < 63 ? item : 63);
}

/* By variable: its value after a record, and whether it is read before it is assigned. */
typedef struct {
    const Ref *finals;
    const bool *recurs;
} Carries;

/* graph_live, with whatever the carries that are live will be set from. */
bool *routine_live(const Graph *graph, const Ref *roots, size_t count, Carries carries);
Routine routine_new(Pool *pool, const Graph *graph, const Ref *roots, size_t count,
                    Carries carries);

static inline void routine_run(const Routine *routine, RoutineStage stage, double *registers)
{
    const Instruction *end = routine->instructions + routine->starts[stage + 1];
    for (const Instruction *at = routine->instructions + routine->starts[stage]; at < end; at++)
        registers[at->to] =
            operation_value(at->operation, registers[at->a], registers[at->b], &registers[at->c]);
}

static inline void routine_load(const Routine *routine, Operation kind, const double *inputs,
                                double *registers)
{
    Loads loads = routine->loads[kind];
    for (const Load *load = loads.items; load < loads.items + loads.count; load++)
        registers[load->to] = inputs[load->from];
}

#endif
