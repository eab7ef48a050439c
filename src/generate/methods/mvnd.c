/*
 * MVND, the multivariate normal of Tannenbaum et al. (2006): x = m + L z, with z standard normal
 * and m and L L' the source's mean and covariance. Positive numbers are logged, and levels are
 * coded 1 to k and cut back at the normal quantiles of their proportions. Steered columns come
 * first, so that the others are drawn conditional on them. It assumes straight relations on that
 * scale. For p columns a subject costs p^2 / 2 products.
 */
#include "generate/columns.h"
#include "generate/methods/normal.h"
#include "pkcov/numeric/matrix.h"
#include "pkcov/numeric/vector.h"

#include <math.h>

/* Returns the values on the model's scale, centred and of length 1. */
static const double *fit_margin(Pool *pool, Pool *scratch, const Table *table, Margin *margin)
{
    const Column *column = &table->columns[margin->column];
    size_t rows = table->rows;
    double *own = pool_copy(scratch, column->values, rows, sizeof *own);
    Moments moments = stats_moments(own, rows);
    margin->logged = !is_category(column) && moments.min > 0 && moments.max > moments.min;
    if (margin->logged) {
        vector_log(own, rows);
        moments = stats_moments(own, rows);
    }
    margin->mean = moments.mean;
    margin->sd = rows > 1 ? moments.sd : 0;
    if (is_category(column))
        margin->cuts =
            normal_cuts(pool, column_counts(scratch, column, rows), column->levels.count);
    double scale = margin->sd > 0 ? 1 / (margin->sd * sqrt((double)rows - 1)) : 0;
    for (size_t row = 0; row < rows; row++)
        own[row] = (own[row] - margin->mean) * scale;
    return own;
}

static const void *fit(Pool *pool, const Frame *frame, Team *team, Error *error)
{
    (void)team, (void)error;
    Pool *scratch = pool_new();
    Normal *normal = normal_new(pool, frame);
    Centred *scores = POOL_NEW(scratch, Centred, normal->count);
    for (size_t i = 0; i < normal->count; i++)
        scores[i].values = fit_margin(pool, scratch, frame->table, &normal->margins[i]);
    double *correlations = POOL_NEW(scratch, double, packed_row(normal->count));
    matrix_products(scores, normal->count, frame->table->rows, correlations);
    normal->factor = factor_of(pool, correlations, normal->count);
    pool_free(scratch);
    return normal;
}

const Method mvnd_method = {
    .label = "MVND", .steers = true, .resample = 20000, .fit = fit, .draw = normal_draw};
