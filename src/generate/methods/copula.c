/*
 * A Gaussian copula with the source's own margins (Sklar 1959; for covariates, Zwep et al. 2024):
 * x_j = F_j^-1(Phi(z_j)), with z multivariate normal and F_j the empirical distribution. So every
 * value is a real one, and only the ranks are assumed to relate as in a normal, which a bend that
 * turns does not. For p columns a subject costs p^2 / 2 products and p table look-ups.
 */
#include "generate/columns.h"
#include "generate/methods/normal.h"
#include "pkcov/numeric/matrix.h"
#include "pkcov/numeric/vector.h"

#include <gsl/gsl_randist.h>
#include <math.h>

/* Each distinct value is a class. Returns their counts. */
static const double *classify_numbers(Pool *pool, Pool *scratch, const Column *column, size_t rows,
                                      Margin *margin)
{
    double *values = order_sorted(scratch, column->values, rows),
           *counts = POOL_NEW(scratch, double, rows);
    size_t classes = 0;
    for (size_t i = 0; i < rows; i++) {
        if (i == 0 || values[i] != values[classes - 1])
            values[classes++] = values[i];
        counts[classes - 1]++;
    }
    margin->values = ladder_new(pool, values, classes);
    return counts;
}

/* Returns each row's expected score, given its class. */
static const double *fit_margin(Pool *pool, Pool *scratch, const Table *table, Margin *margin)
{
    const Column *column = &table->columns[margin->column];
    size_t rows = table->rows;
    const double *counts = is_category(column)
                               ? column_counts(scratch, column, rows)
                               : classify_numbers(pool, scratch, column, rows, margin);
    size_t classes = column->levels.count + margin->values.count;
    const double *cuts = margin->cuts = normal_cuts(pool, counts, classes);
    if (margin->values.count > 1)
        margin->inner = ladder_new(pool, cuts + 1, classes - 1);
    double *means = POOL_NEW(scratch, double, classes), *scores = POOL_NEW(scratch, double, rows);
    for (size_t k = 0; k < classes; k++)
        means[k] = (gsl_ran_ugaussian_pdf(cuts[k]) - gsl_ran_ugaussian_pdf(cuts[k + 1])) *
                   (double)rows / counts[k];
    for (size_t i = 0; i < rows; i++)
        scores[i] = means[is_category(column) ? (size_t)column->values[i]
                                              : ladder_rank(&margin->values, column->values[i])];
    return scores;
}

/*
 * Ties hide part of a score, and so weaken its correlations by as much as its variance falls short
 * of 1. That is undone, as far as the matrix stays one of correlations.
 */
static Factor latent_factor(Pool *pool, Pool *scratch, const double *products, size_t count,
                            double rows)
{
    const double most = 0.999;
    const int retreats = 10;
    double *correlations = POOL_NEW(scratch, double, packed_row(count));
    for (int retreat = 0;; retreat++) {
        for (size_t i = 0; i < count; i++) {
            for (size_t j = 0; j < i; j++) {
                double kept =
                    sqrt(products[packed_row(i) + i] * products[packed_row(j) + j]) / rows;
                double r = kept > 0 ? products[packed_row(i) + j] / rows /
                                          pow(kept, 2 - (double)retreat / retreats)
                                    : 0;
                correlations[packed_row(i) + j] = most * fmax(-1, fmin(r, 1));
            }
            correlations[packed_row(i) + i] = 1;
        }
        Factor factor = factor_of(scratch, correlations, count);
        if (factor_rank(&factor) == count || retreat == retreats)
            return (Factor){pool_copy(pool, factor.rows, packed_row(count), sizeof(double)), count};
    }
}

static const void *fit(Pool *pool, const Frame *frame, Team *team, Error *error)
{
    (void)team, (void)error;
    Pool *scratch = pool_new();
    Normal *normal = normal_new(pool, frame);
    Centred *scores = POOL_NEW(scratch, Centred, normal->count);
    for (size_t i = 0; i < normal->count; i++)
        scores[i].values = fit_margin(pool, scratch, frame->table, &normal->margins[i]);
    double *products = POOL_NEW(scratch, double, packed_row(normal->count));
    matrix_products(scores, normal->count, frame->table->rows, products);
    normal->factor =
        latent_factor(pool, scratch, products, normal->count, (double)frame->table->rows);
    pool_free(scratch);
    return normal;
}

const Method copula_method = {
    .label = "copula", .steers = true, .resample = 20000, .fit = fit, .draw = normal_draw};
