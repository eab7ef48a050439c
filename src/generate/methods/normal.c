/* Draws from a normal a column at a time, so that free columns follow the steered ones. */
#include "generate/methods/normal.h"

#include "generate/columns.h"
#include "pkcov/numeric/vector.h"

#include <gsl/gsl_cdf.h>
#include <math.h>

/* Given numbers pin their normals exactly, so they precede what is only confined to an interval. */
static int precedence(const Frame *frame, size_t c)
{
    if (frame->steers[c].kind == STEER_GIVEN)
        return is_category(&frame->table->columns[c]) ? 1 : 0;
    return frame->steers[c].kind == STEER_RANGED ? 2 : 3;
}

Normal *normal_new(Pool *pool, const Frame *frame)
{
    Normal *normal = POOL_NEW(pool, Normal, 1);
    normal->margins = POOL_NEW(pool, Margin, frame->table->width);
    for (int rank = 0; rank < 4; rank++) {
        for (size_t c = 0; c < frame->table->width; c++) {
            if (precedence(frame, c) == rank)
                normal->margins[normal->count++] = (Margin){c, frame->steers[c]};
        }
    }
    return normal;
}

double *normal_cuts(Pool *pool, const double *counts, size_t classes)
{
    double *cuts = POOL_NEW(pool, double, classes + 1), below = 0,
           total = vector_sum(counts, classes);
    for (size_t k = 0; k < classes; k++) {
        cuts[k] = gsl_cdf_ugaussian_Pinv(below / total);
        below += counts[k];
    }
    cuts[classes] = INFINITY;
    return cuts;
}

static double standardised(const Margin *margin, double value)
{
    double modelled = margin->logged ? log(fmax(value, 0)) : value;
    return margin->sd > 0 ? (modelled - margin->mean) / margin->sd : 0;
}

/* A standard normal from `low` to `high`, by way of the upper tail, which holds to 37 SD. */
static double truncated_normal(double low, double high, double uniform)
{
    if (low + high < 0)
        return -truncated_normal(-high, -low, 1 - uniform);
    double beyond = gsl_cdf_ugaussian_Q(high);
    double z = gsl_cdf_ugaussian_Qinv(beyond + (1 - uniform) * (gsl_cdf_ugaussian_Q(low) - beyond));
    return isfinite(z) ? z : low;
}

/* A number that the source lacks goes with the next above it, or else with the highest. */
static size_t class_of(const Margin *margin, double value)
{
    if (margin->values.count == 0)
        return (size_t)value;
    size_t rank = ladder_rank(&margin->values, value);
    return rank < margin->values.count ? rank : rank - 1;
}

/* The column's own normal, given `expected` from the earlier ones and the SD that is left. */
static double steered_normal(const Margin *margin, double value, double expected, double own,
                             Random *random)
{
    double low, high;
    if (margin->cuts) {
        low = margin->cuts[class_of(margin, value)];
        high = margin->cuts[class_of(margin, value) + 1];
    } else if (margin->steer.kind == STEER_RANGED) {
        low = standardised(margin, margin->steer.low);
        high = standardised(margin, margin->steer.high);
    } else {
        low = high = standardised(margin, value);
    }
    if (own == 0 || (low == high && isinf(low)))
        return 0;
    if (low == high)
        return (low - expected) / own;
    return truncated_normal((low - expected) / own, (high - expected) / own,
                            random_uniform(random));
}

VECTORISED static void cut_levels(const double *restrict cuts, size_t levels,
                                  const double *restrict scores, double *restrict values,
                                  size_t rows)
{
    vector_fill(values, rows, 0);
    for (size_t level = 1; level < levels; level++) {
        for (size_t i = 0; i < rows; i++)
            values[i] += scores[i] > cuts[level] ? 1 : 0;
    }
}

static void restore(const Margin *margin, const double *scores, Column *column, size_t rows)
{
    double *values = column->values;
    if (margin->values.count > 0) {
        for (size_t i = 0; i < rows; i++)
            values[i] =
                margin->values
                    .rungs[margin->inner.count ? ladder_rank(&margin->inner, scores[i]) : 0];
        return;
    }
    if (margin->cuts) {
        cut_levels(margin->cuts, column->levels.count, scores, values, rows);
        return;
    }
    vector_fill(values, rows, margin->mean);
    vector_add(values, scores, rows, margin->sd, 0);
    if (margin->logged)
        vector_exp(values, rows);
    for (size_t i = 0; margin->steer.kind == STEER_RANGED && i < rows; i++)
        values[i] = fmin(fmax(values[i], margin->steer.low), margin->steer.high);
}

static double restored(const Margin *margin, double score)
{
    double value = margin->mean + margin->sd * score;
    return margin->cuts ? score : margin->logged ? exp(value) : value;
}

static void trace_move(Trace *trace, const Margin *margin, const Column *column, double score,
                       double own, double sd)
{
    const double z = 1.959964;
    double expected = score - own * sd;
    trace_add(trace,
              (Move){margin->values.count ? MOVE_RANK
                     : margin->cuts       ? MOVE_CUT
                                          : MOVE_NORMAL,
                     column->name, column->values[0], .expected = restored(margin, expected),
                     restored(margin, expected - z * sd), restored(margin, expected + z * sd),
                     score, .y = margin->cuts, column->levels.count});
}

void normal_draw(const void *model, const Draw *draw, Table *table)
{
    const Normal *normal = model;
    size_t rows = table->rows;
    double *normals = POOL_NEW(draw->scratch, double, (normal->count + 1) * rows);
    double *scores = normals + normal->count * rows;
    for (size_t j = 0; j < normal->count; j++) {
        const Margin *margin = &normal->margins[j];
        const double *weights = normal->factor.rows + packed_row(j);
        Column *column = &table->columns[margin->column];
        double *own = normals + j * rows;
        vector_fill(scores, rows, 0);
        for (size_t k = 0; k < j; k++)
            vector_add(scores, normals + k * rows, rows, weights[k], 0);
        if (margin->steer.kind == STEER_FREE)
            vector_normals(own, rows, draw->random);
        for (size_t i = 0; margin->steer.kind != STEER_FREE && i < rows; i++)
            own[i] = steered_normal(margin, column->values[i], scores[i], weights[j], draw->random);
        vector_add(scores, own, rows, weights[j], 0);
        if (margin->steer.kind != STEER_GIVEN)
            restore(margin, scores, column, rows);
        if (draw->trace)
            trace_move(draw->trace, margin, column, scores[0], own[0], weights[j]);
    }
}
