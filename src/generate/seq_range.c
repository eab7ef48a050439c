/*
 * A column confined to a range. Within the source it follows the source; beyond, its density stays
 * at the level of the source's edge, so a range wholly outside is filled evenly.
 */
#include "generate/seq.h"

#include <math.h>

enum {
    ENOUGH_INSIDE = 10
};

static const double EDGE = 0.1; /* of the source's range */

typedef struct {
    size_t column;
    double *inside;
    size_t inside_count;
    double below, above;        /* subjects' worth of density on either side of the source */
    double low, min, max, high; /* the stretches below and above: low to min, and max to high */
    Steer steer;
    bool whole;
} RangeStep;

static const void *fit_step(Pool *pool, const Turn *turn, size_t c)
{
    const Table *table = turn->frame->table;
    const Column *column = &table->columns[c];
    Moments moments = turn->moments[c];
    Steer steer = turn->frame->steers[c];
    RangeStep *step = POOL_NEW(pool, RangeStep, 1);
    double half = column->decimals == 0 ? 0.5 : 0;
    *step = (RangeStep){c, .low = steer.low - half, .high = steer.high + half, .steer = steer,
                        .whole = column->decimals == 0};
    double edge = EDGE * (moments.max - moments.min), at_bottom = 0, at_top = 0;
    for (size_t i = 0; i < table->rows; i++) {
        double value = column->values[i];
        at_bottom += value <= moments.min + edge;
        at_top += value >= moments.max - edge;
        if (value >= steer.low && value <= steer.high)
            PUSH(pool, step->inside, step->inside_count) = value;
    }
    if (step->inside_count < ENOUGH_INSIDE || edge == 0) {
        step->inside_count = 0;
        step->below = 1;
        step->min = step->high;
        return step;
    }
    step->min = moments.min - half;
    step->max = moments.max + half;
    step->below = fmax(0, step->min - step->low) * at_bottom / (edge + half);
    step->above = fmax(0, step->high - step->max) * at_top / (edge + half);
    return step;
}

static void draw_step(const void *model, const Draw *draw, const bool *beyond, Table *rows)
{
    (void)beyond;
    const RangeStep *step = model;
    double inside = (double)step->inside_count;
    for (size_t i = 0; i < rows->rows; i++) {
        double place = random_uniform(draw->random) * (inside + step->below + step->above);
        double value;
        if (place < inside)
            value = step->inside[(size_t)place];
        else if (place < inside + step->below)
            value = step->low + (step->min - step->low) * (place - inside) / step->below;
        else
            value =
                step->max + (step->high - step->max) * (place - inside - step->below) / step->above;
        value = step->whole ? rint(value) : value;
        rows->columns[step->column].values[i] =
            fmin(fmax(value, step->steer.low), step->steer.high);
    }
}

const StepKind range_step = {fit_step, draw_step};
