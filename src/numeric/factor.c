#include "pkcov/numeric/factor.h"

#include "pkcov/numeric/vector.h"

#include <math.h>
#include <string.h>

/* The least share of a variable's sum of squares that must be its own. */
static const double INDEPENDENT = 1e-8;

Factor factor_new(Pool *pool, size_t capacity)
{
    return (Factor){.rows = POOL_NEW(pool, double, packed_row(capacity))};
}

Factor factor_of(Pool *pool, const double *packed, size_t size)
{
    Factor factor = factor_new(pool, size);
    while (factor.size < size)
        factor_append(&factor, packed + packed_row(factor.size));
    return factor;
}

void factor_append(Factor *factor, const double *products)
{
    size_t last = factor->size;
    double *row = factor->rows + packed_row(last);
    memset(row, 0, (last + 1) * sizeof *row);
    if (products[last] > 0) {
        memcpy(row, products, last * sizeof *row);
        factor_forward(factor, row);
        double own = products[last] - vector_dot(row, row, last, 0);
        row[last] = own > INDEPENDENT * products[last] ? sqrt(own) : 0;
    }
    factor->size++;
}

size_t factor_rank(const Factor *factor)
{
    size_t rank = 0;
    for (size_t i = 0; i < factor->size; i++)
        rank += factor->rows[packed_row(i) + i] > 0;
    return rank;
}

void factor_forward(const Factor *factor, double *x)
{
    factor_forward_from(factor, 0, x);
}

void factor_forward_from(const Factor *factor, size_t first, double *x)
{
    for (size_t i = first; i < factor->size; i++) {
        const double *row = factor->rows + packed_row(i);
        x[i] = row[i] > 0 ? (x[i] - vector_dot(row, x, i, 0)) / row[i] : 0;
    }
}

void factor_backward(const Factor *factor, double *x)
{
    for (size_t i = factor->size; i-- > 0;) {
        const double *row = factor->rows + packed_row(i);
        x[i] = row[i] > 0 ? x[i] / row[i] : 0;
        if (x[i] != 0)
            vector_add(x, row, i, -x[i], 0);
    }
}

double factor_inverse_diagonal(Pool *pool, const Factor *factor, size_t index)
{
    double *unit = POOL_NEW(pool, double, factor->size);
    unit[index] = 1;
    factor_forward_from(factor, index, unit);
    return unit[index] != 0 ? vector_dot(unit, unit, factor->size, 0) : NAN;
}

double factor_regress(const Factor *factor, double *products)
{
    factor_forward(factor, products);
    double explained = vector_dot(products, products, factor->size, 0);
    factor_backward(factor, products);
    return explained;
}
