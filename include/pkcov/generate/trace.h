/* What a method did to make the first subject of a draw. The methods report it as they draw. */
#ifndef PKCOV_GENERATE_TRACE_H
#define PKCOV_GENERATE_TRACE_H

#include "pkcov/base/pool.h"

typedef enum {
    MOVE_LIFT,     /* BS takes a whole row */
    MOVE_NORMAL,   /* MVND draws a number, given the earlier columns */
    MOVE_CUT,      /* MVND draws a score, and its place among the cuts is the level */
    MOVE_RANK,     /* the copula draws a score, and takes the real value of that rank */
    MOVE_START,    /* CD puts in any real value */
    MOVE_MATCH,    /* CD copies the value of a donor with a like prediction */
    MOVE_CHANCES,  /* CD or seq draws a level by its predicted probability */
    MOVE_MARGIN,   /* seq draws a number from its own distribution */
    MOVE_RESIDUAL, /* seq adds a neighbour's residual to its curve */
    MOVE_CENTILE,  /* seq draws `expected` at the source's edge, and follows its centile from there
                    */
} MoveKind;

typedef struct {
    MoveKind kind;
    const char *column; /* NULL for a whole row */
    double value;
    int sweep; /* of CD, from 1 */
    /*
     * The prediction. A normal has it in the middle of `low` and `high`, which hold 95%; a cut's
     * are in SDs, like its `score`.
     */
    double expected, low, high, score;
    /* The cuts or the chances in `y`; the donors' predictions and values; or the points of a curve.
     */
    const double *x, *y;
    size_t count;
    size_t first, near; /* the donors to choose from; a lifted row is `first` */
    const char *along;  /* the column that a curve runs along, or NULL */
} Move;

typedef struct {
    Pool *pool;
    Move *moves;
    size_t count;
} Trace;

static inline Move *trace_add(Trace *trace, Move move)
{
    PUSH(trace->pool, trace->moves, trace->count) = move;
    return &trace->moves[trace->count - 1];
}

#endif
