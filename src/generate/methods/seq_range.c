/*
 * A column confined to a range. Within the source it follows the source. Beyond, its density starts
 * at the level of the source's edge and, if the source was thinning out there, goes on falling.
 * A loose limit, as in WT=0:60, asks for no such subjects, and gets only the source's natural tail.
 * Ages that are borrowed from a reference are as common as it has them.
 */
#include "generate/methods/seq.h"
#include "generate/target/target.h"
#include "pkcov/numeric/order.h"
#include "pkcov/numeric/vector.h"

#include <math.h>

enum {
    TAIL = 10, /* the outermost subjects, which show how a tail falls */
    SLICES = 32,
};

static const double EDGE = 0.25; /* of the source's range */
static const double STEEPEST =
    2.0; /* fall of the log density over a stretch, so all of it is used */

/* A part of the range in which the source has nobody. */
typedef struct {
    double near, far;
    double fall;     /* of the log density */
    double subjects; /* that it would hold */
    const double
        *slices; /* the same, in equal parts from near to far; or NULL if `fall` says it all */
} Stretch;

typedef struct {
    size_t column;
    double *inside;
    size_t inside_count;
    Stretch below, above;
    Steer steer;
    bool whole;
} RangeStep;

/* From the source's `edge` out to `far`, judging by the two outermost bands of width `band`. */
static Stretch stretch_beyond(const Column *column, size_t rows, double edge, double band,
                              double far, double limit)
{
    double outer = 0.5, inner = 0.5;
    for (size_t i = 0; i < rows; i++) {
        double depth = (edge - column->values[i]) / band;
        outer += depth < 1;
        inner += depth >= 1 && depth < 2;
    }
    double decay = fmax(0, log(inner / outer) - sqrt(1 / inner + 1 / outer)); /* less its error */
    double near = (limit - edge) / band > 0 ? limit : edge;
    double bands = fmax(0, (far - near) / band);
    Stretch stretch = {near, far, fmax(1e-6, fmin(STEEPEST, decay * bands))};
    stretch.subjects = outer * exp(-decay / 2) * bands * -expm1(-stretch.fall) / stretch.fall;
    return stretch;
}

/* Whether the source dwindles towards this edge, rather than being cut off there by design. */
static bool dwindles(const Column *column, size_t rows, double edge, double band)
{
    size_t in_band = 0, in_outer_fifth = 0;
    for (size_t i = 0; i < rows; i++) {
        double depth = (edge - column->values[i]) / band;
        in_band += depth < 1;
        in_outer_fifth += depth < 0.2;
    }
    return 10 * in_outer_fifth < in_band;
}

/* An exponential tail out to `far`, which holds the one subject that lies beyond any sample. */
static Stretch natural_tail(const double *outermost, ptrdiff_t inwards, double edge, double far)
{
    double scale = 0;
    for (ptrdiff_t i = 0; i < TAIL; i++)
        scale += fabs(outermost[i * inwards] - outermost[TAIL * inwards]) / TAIL;
    double fall = fmax(1e-6, fabs(far - edge) / fmax(scale, 1e-6 * fabs(far - edge)));
    return (Stretch){edge, far, fall, -expm1(-fall)};
}

/* `level` is the number of subjects for each of the reference's people. */
static Stretch peopled(Pool *pool, const Borrowing *borrowing, double near, double far,
                       double level)
{
    double *slices = POOL_NEW(pool, double, SLICES), width = (far - near) / SLICES;
    for (size_t i = 0; i < SLICES; i++)
        slices[i] =
            level * fabs(width) * borrowing_density(borrowing, near + ((double)i + 0.5) * width);
    return (Stretch){near, far, .subjects = vector_sum(slices, SLICES), slices};
}

static void people_stretches(Pool *pool, const Borrowing *borrowing, const double range[2],
                             const double seen[2], const bool tails[2], RangeStep *step)
{
    if (step->inside_count < FEW_SUBJECTS) {
        *step = (RangeStep){step->column,
                            .above = peopled(pool, borrowing, range[0], range[1] + 1e-9, 1),
                            step->steer, step->whole};
        return;
    }
    double level = (double)step->inside_count / peopled(pool, borrowing, fmax(range[0], seen[0]),
                                                        fmin(range[1], seen[1]) + 1e-9, 1)
                                                    .subjects;
    if (range[0] < seen[0] && !tails[0])
        step->below = peopled(pool, borrowing, seen[0], range[0], level);
    if (range[1] > seen[1] && !tails[1])
        step->above = peopled(pool, borrowing, seen[1], range[1], level);
}

static const void *fit_step(Pool *pool, const Turn *turn, size_t c)
{
    const Column *column = &turn->frame->table->columns[c];
    size_t rows = turn->frame->table->rows;
    Steer steer = turn->frame->steers[c];
    RangeStep *step = POOL_NEW(pool, RangeStep, 1);
    *step = (RangeStep){c, .steer = steer, .whole = column->decimals == 0};
    for (size_t i = 0; i < rows; i++) {
        if (column->values[i] >= steer.low && column->values[i] <= steer.high)
            PUSH(pool, step->inside, step->inside_count) = column->values[i];
    }
    step->inside = order_sorted(pool, step->inside, step->inside_count);
    double half = step->whole ? 0.5 : 0;
    double low = steer.low - half, high = steer.high + half;
    double min = turn->moments[c].min - half, max = turn->moments[c].max + half;
    if (max > min) {
        step->below = stretch_beyond(column, rows, min, EDGE * (min - max), low, high);
        step->above = stretch_beyond(column, rows, max, EDGE * (max - min), high, low);
    }
    const double *sorted = turn->sorted[c];
    size_t last = turn->sample->rows - 1;
    bool well_filled = step->inside_count >= FEW_SUBJECTS && last >= TAIL && max > min;
    const Borrowing *borrowing = column->meaning == MEANING_AGE ? turn->frame->borrowing : NULL;
    bool loose = well_filled && !(borrowing && turn->frame->far);
    const bool tails[] = {loose && low < min && dwindles(column, rows, min, EDGE * (min - max)),
                          loose && high > max && dwindles(column, rows, max, EDGE * (max - min))};
    if (tails[0])
        step->below = natural_tail(sorted, 1, min, low);
    if (tails[1])
        step->above = natural_tail(sorted + last, -1, max, high);
    if (borrowing) {
        people_stretches(pool, borrowing, (double[]){low, high}, (double[]){min, max}, tails, step);
        return step;
    }
    /* A handful of subjects would only be repeated. */
    if ((step->inside_count > 0 || step->below.subjects + step->above.subjects == 0) &&
        step->inside_count < FEW_SUBJECTS)
        *step = (RangeStep){c, .above = {low, high, 1e-6, 1}, .steer = steer, .whole = step->whole};
    return step;
}

static double place_in(const Stretch *stretch, double subjects)
{
    size_t slice = 0;
    while (stretch->slices && slice + 1 < SLICES && subjects > stretch->slices[slice])
        subjects -= stretch->slices[slice++];
    double share = stretch->slices ? ((double)slice + subjects / stretch->slices[slice]) / SLICES
                                   : -log1p(subjects / stretch->subjects * expm1(-stretch->fall)) /
                                         stretch->fall;
    return stretch->near + share * (stretch->far - stretch->near);
}

static void draw_step(const void *model, const Draw *draw, const bool *beyond, Table *rows)
{
    (void)beyond;
    const RangeStep *step = model;
    double inside = (double)step->inside_count, below = step->below.subjects;
    double *values = rows->columns[step->column].values;
    seq_uniforms(draw, values, rows->rows);
    for (size_t i = 0; i < rows->rows; i++) {
        double place = values[i] * (inside + below + step->above.subjects);
        double value = place < inside           ? step->inside[(size_t)place]
                       : place < inside + below ? place_in(&step->below, place - inside)
                                                : place_in(&step->above, place - inside - below);
        values[i] =
            fmin(fmax(step->whole ? rint(value) : value, step->steer.low), step->steer.high);
    }
    if (draw->trace)
        trace_add(draw->trace, (Move){MOVE_MARGIN, rows->columns[step->column].name, values[0]});
}

const StepKind range_step = {fit_step, draw_step};
