#include "pk/solve/frame.h"

Frame frame_new(Pool *pool, const Routine *routine, size_t most_records)
{
    return (Frame){routine,
                   pool_copy(pool, routine->registers, routine->register_count + 1, sizeof(double)),
                   POOL_NEW(pool, double, most_records * routine->kept),
                   POOL_NEW(pool, double, routine->loads[LEAF_CARRY].count),
                   POOL_NEW(pool, uint32_t, most_records)};
}

void frame_use(Frame *frame, const double *values)
{
    routine_load(frame->routine, LEAF_VALUE, values, frame->registers);
    routine_run(frame->routine, STAGE_MODEL, frame->registers);
}

static bool load_changes(Frame *frame, Operation kind, const double *inputs)
{
    bool changed = false;
    Loads loads = frame->routine->loads[kind];
    for (const Load *load = loads.items; load < loads.items + loads.count; load++) {
        changed |= frame->registers[load->to] != inputs[load->from];
        frame->registers[load->to] = inputs[load->from];
    }
    return changed;
}

void frame_set(Frame *frame, const Subject *subject, Factors factors, bool samples_only)
{
    const Routine *routine = frame->routine;
    Loads carries = routine->loads[LEAF_CARRY];
    bool varies = subject->varying & routine->item_mask || routine->recurs ||
                  (factors.stride > 0 && routine->loads[LEAF_FACTOR].count > 0);
    memset(frame->carried, 0, carries.count * sizeof(double));
    frame->epoch_count = 0;
    frame->entered = SIZE_MAX;
    for (size_t r = 0; r < (varies ? subject->record_count : 1); r++) {
        if (varies && samples_only && carries.count == 0 && !subject->records[r].observation)
            continue;
        bool changed =
            load_changes(frame, LEAF_ITEM, &subject->items[r * subject->layout.item_count]);
        changed |= load_changes(frame, LEAF_FACTOR, &factors.values[r * factors.stride]);
        if (changed || routine->recurs || frame->epoch_count == 0) {
            for (size_t i = 0; i < carries.count; i++)
                frame->registers[carries.items[i].to] = frame->carried[i];
            routine_run(routine, STAGE_RECORD, frame->registers);
            for (size_t i = 0; i < carries.count; i++)
                frame->carried[i] = frame->registers[carries.items[i].from];
            if (varies)
                memcpy(&frame->kept[frame->epoch_count * routine->kept], frame->registers,
                       routine->kept * sizeof(double));
            frame->epoch_count++;
        }
        frame->epochs[r] = (uint32_t)frame->epoch_count - 1;
    }
}
