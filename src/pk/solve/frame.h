/* A routine's registers, for one subject at a time. */
#ifndef PKCOV_PK_SOLVE_FRAME_H
#define PKCOV_PK_SOLVE_FRAME_H

#include "pk/code/routine.h"
#include "pkcov/pk/design.h"

#include <string.h>

/* By record and parameter. A stride of 0 gives every record the same. */
typedef struct {
    double *values;
    size_t stride;
} Factors;

/* An epoch is a run of records that are the same to the routine. */
typedef struct {
    const Routine *routine;
    double *registers;
    double *kept;     /* by epoch */
    double *carried;  /* on its way to the next record */
    uint32_t *epochs; /* by record */
    size_t epoch_count;
    size_t entered; /* the epoch that the registers hold, or SIZE_MAX */
} Frame;

Frame frame_new(Pool *pool, const Routine *routine, size_t most_records);
/* Takes a model's values. */
void frame_use(Frame *frame, const double *values);
/* With `samples_only`, no other record will be entered. */
void frame_set(Frame *frame, const Subject *subject, Factors factors, bool samples_only);

static inline void frame_vary(Frame *frame, const double *etas)
{
    routine_load(frame->routine, LEAF_ETA, etas, frame->registers);
    frame->entered = SIZE_MAX;
}

/* Returns whether the registers have changed. */
static inline bool frame_enter(Frame *frame, size_t record)
{
    size_t epoch = frame->epoch_count > 1 ? frame->epochs[record] : 0, kept = frame->routine->kept;
    if (epoch == frame->entered)
        return false;
    if (frame->epoch_count > 1)
        memcpy(frame->registers, &frame->kept[epoch * kept], kept * sizeof(double));
    routine_run(frame->routine, STAGE_ETA, frame->registers);
    frame->entered = epoch;
    return true;
}

static inline double frame_root(const Frame *frame, size_t root)
{
    return frame->registers[frame->routine->roots[root]];
}

#endif
