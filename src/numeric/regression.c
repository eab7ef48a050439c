#include "pkcov/numeric/regression.h"

#include <math.h>

Regression regression_of(Pool *pool, const Centred *columns, size_t count, size_t rows)
{
    double *products = POOL_NEW(pool, double, packed_row(count + 1));
    matrix_products(columns, count + 1, rows, products);
    Regression fit = {&products[packed_row(count)], products[packed_row(count) + count],
                      .factor = factor_of(pool, products, count)};
    fit.residual = fmax(0, fit.total - factor_regress(&fit.factor, fit.slopes));
    return fit;
}

static void add_column(const double *matrix, size_t count, size_t column, double times, double *sum)
{
    for (size_t i = 0; i < count && times != 0; i++)
        sum[i] += times * matrix[i < column ? packed_row(column) + i : packed_row(i) + column];
}

void lasso_descend(const double *matrix, const double *score, const double *weights, double lambda,
                   size_t count, double *b, double *slopes)
{
    const int most_sweeps = 1000;
    const double settled = 1e-9; /* a sweep's gain, where the objective is a deviance */
    for (size_t i = 0; i < count; i++)
        slopes[i] = score[i];
    for (size_t i = 0; i < count; i++)
        add_column(matrix, count, i, b[i], slopes);
    double gain = INFINITY;
    for (int sweep = 0; sweep < most_sweeps && gain > settled; sweep++) {
        gain = 0;
        for (size_t i = 0; i < count; i++) {
            double curvature = matrix[packed_row(i) + i], pull = curvature * b[i] - slopes[i];
            double beyond = fabs(pull) - (weights[i] > 0 ? lambda * weights[i] : 0);
            double change =
                (beyond > 0 && curvature > 0 ? copysign(beyond, pull) / curvature : 0) - b[i];
            b[i] += change;
            gain += curvature * change * change;
            add_column(matrix, count, i, change, slopes);
        }
    }
}
