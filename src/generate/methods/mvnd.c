/*
 * MVND, the multivariate normal of Tannenbaum et al. (2006): x = m + L z, with z standard normal
 * and m and L L' the source's mean and covariance. Positive numbers are logged, and levels are
 * coded 1 to k and cut back at the normal quantiles of their proportions. Steered columns come
 * first, so that the others are drawn conditional on them. It assumes straight relations on that
 * scale. For p columns a subject costs p^2 / 2 products.
 */
#include "generate/columns.h"
#include "generate/methods/method.h"
#include "pkcov/numeric/factor.h"
#include "pkcov/numeric/matrix.h"
#include "pkcov/numeric/vector.h"

#include <gsl/gsl_cdf.h>
#include <math.h>
#include <string.h>

typedef struct {
    size_t column;
    Steer steer;
    bool logged;
    double mean, sd;
    double *cuts; /* of a category: level k lies from cuts[k] to cuts[k + 1], in SDs */
} Margin;

typedef struct {
    Margin *margins;
    size_t count;
    Factor factor; /* of the correlations */
} Normal;

static double standardised(const Margin *margin, double value)
{
    double modelled = margin->logged ? log(fmax(value, 0)) : value;
    return margin->sd > 0 ? (modelled - margin->mean) / margin->sd : 0;
}

static double *find_cuts(Pool *pool, const Column *column, size_t rows)
{
    const double *counts = column_counts(pool, column, rows);
    double *cuts = POOL_NEW(pool, double, column->levels.count + 1);
    double below = 0;
    for (size_t level = 0; level < column->levels.count; level++) {
        cuts[level] = gsl_cdf_ugaussian_Pinv(below / (double)rows);
        below += counts[level];
    }
    cuts[column->levels.count] = INFINITY;
    return cuts;
}

/* Leaves the values on the model's scale in `modelled`. */
static Margin fit_margin(Pool *pool, const Frame *frame, size_t c, double *modelled)
{
    const Column *column = &frame->table->columns[c];
    size_t rows = frame->table->rows;
    Margin margin = {.column = c, .steer = frame->steers[c]};
    memcpy(modelled, column->values, rows * sizeof *modelled);
    Moments moments = stats_moments(modelled, rows);
    margin.logged = !is_category(column) && moments.min > 0 && moments.max > moments.min;
    if (margin.logged) {
        vector_log(modelled, rows);
        moments = stats_moments(modelled, rows);
    }
    margin.mean = moments.mean;
    margin.sd = rows > 1 ? moments.sd : 0;
    if (is_category(column))
        margin.cuts = find_cuts(pool, column, rows);
    return margin;
}

/* Given numbers pin their normals exactly, so they precede what is only confined to an interval. */
static int precedence(const Frame *frame, size_t c)
{
    if (frame->steers[c].kind == STEER_GIVEN)
        return is_category(&frame->table->columns[c]) ? 1 : 0;
    return frame->steers[c].kind == STEER_RANGED ? 2 : 3;
}

static const void *fit(Pool *pool, const Frame *frame, Team *team, Error *error)
{
    (void)team, (void)error;
    Pool *scratch = pool_new();
    size_t rows = frame->table->rows, width = frame->table->width;
    Normal *normal = POOL_NEW(pool, Normal, 1);
    normal->margins = POOL_NEW(pool, Margin, width);
    Centred *scores = POOL_NEW(scratch, Centred, width);
    for (int rank = 0; rank < 4; rank++) {
        for (size_t c = 0; c < width; c++) {
            if (precedence(frame, c) != rank)
                continue;
            size_t i = normal->count++;
            double *own = POOL_NEW(scratch, double, rows);
            Margin margin = normal->margins[i] = fit_margin(pool, frame, c, own);
            double scale = margin.sd > 0 ? 1 / (margin.sd * sqrt((double)rows - 1)) : 0;
            for (size_t row = 0; row < rows; row++)
                own[row] = (own[row] - margin.mean) * scale;
            scores[i].values = own;
        }
    }
    double *correlations = POOL_NEW(scratch, double, packed_row(width));
    matrix_products(scores, normal->count, rows, correlations);

    normal->factor = factor_of(pool, correlations, width);
    pool_free(scratch);
    return normal;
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

/* The column's own normal, given `expected` from the earlier ones and the SD that is left. */
static double steered_normal(const Margin *margin, double value, double expected, double own,
                             Random *random)
{
    double low, high;
    if (margin->cuts) {
        low = margin->cuts[(size_t)value];
        high = margin->cuts[(size_t)value + 1];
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
              (Move){margin->cuts ? MOVE_CUT : MOVE_NORMAL, column->name, column->values[0],
                     .expected = restored(margin, expected), restored(margin, expected - z * sd),
                     restored(margin, expected + z * sd), score, .y = margin->cuts,
                     column->levels.count});
}

static void draw_rows(const void *model, const Draw *draw, Table *table)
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

const Method mvnd_method = {.label = "MVND", .steers = true, .fit = fit, .draw = draw_rows};
