#include "pkcov/numeric/model_matrix.h"

#include "pkcov/numeric/factor.h"
#include "pkcov/numeric/order.h"
#include "pkcov/numeric/vector.h"

#include <string.h>

size_t model_matrix_width(const ModelMatrix *design, size_t terms)
{
    size_t width = 1;
    for (size_t t = 0; t < terms; t++)
        width += regressor_width(&design->terms[t]);
    return width;
}

ModelMatrix model_matrix_take(Pool *pool, const ModelMatrix *design, const size_t *rows,
                              size_t count)
{
    Regressor *terms = pool_copy(pool, design->terms, design->count, sizeof(Regressor));
    for (size_t t = 0; t < design->count; t++) {
        if (terms[t].values)
            terms[t].values = order_take(pool, terms[t].values, rows, count);
    }
    return (ModelMatrix){terms, design->count, count};
}

static bool is_estimated(const Regressor *term)
{
    return term->values && !term->offset;
}

VECTORISED static void add_levels(double *restrict sum, const double *restrict levels,
                                  const double *restrict coefficients, size_t rows)
{
    for (size_t i = 0; i < rows; i++)
        sum[i] += coefficients[(int)levels[i]];
}

void model_matrix_predict(const ModelMatrix *design, const double *coefficients,
                          double *predictions)
{
    vector_fill(predictions, design->rows, *coefficients++);
    for (size_t t = 0; t < design->count; t++) {
        const Regressor *term = &design->terms[t];
        if (term->values && term->levels)
            add_levels(predictions, term->values, coefficients, design->rows);
        else if (term->values)
            vector_add(predictions, term->values, design->rows, *coefficients, term->centre);
        coefficients += regressor_width(term);
    }
}

void model_matrix_correlate(const ModelMatrix *design, const double *y, double *products)
{
    *products++ = vector_sum(y, design->rows);
    for (size_t t = 0; t < design->count; t++) {
        const Regressor *term = &design->terms[t];
        memset(products, 0, regressor_width(term) * sizeof *products);
        if (is_estimated(term) && term->levels == 2) {
            products[1] = vector_dot(y, term->values, design->rows, 0);
        } else if (is_estimated(term) && term->levels) {
            for (size_t i = 0; i < design->rows; i++)
                products[(int)term->values[i]] += y[i];
            products[0] = 0;
        } else if (is_estimated(term)) {
            products[0] = vector_dot(y, term->values, design->rows, term->centre);
        }
        products += regressor_width(term);
    }
}

/* The rows of the last term, a category whose coefficients start at `start`. */
static void gram_category(const ModelMatrix *design, const double *weights, size_t start,
                          double *gram)
{
    const Regressor *last = &design->terms[design->count - 1];
    for (size_t i = 0; i < design->rows; i++)
        gram[packed_row(start + (int)last->values[i])] += weights[i];
    size_t place = 1;
    for (const Regressor *term = design->terms; term <= last; place += regressor_width(term++)) {
        if (!is_estimated(term))
            continue;
        for (size_t i = 0; i < design->rows; i++) {
            double *row = gram + packed_row(start + (int)last->values[i]) + place;
            if (term->levels)
                row[(int)term->values[i]] += weights[i];
            else
                row[0] += weights[i] * (term->values[i] - term->centre);
        }
        for (size_t level = 0; term->levels && level < last->levels; level++)
            gram[packed_row(start + level) + place] = 0;
    }
    memset(gram + packed_row(start), 0, (start + 1) * sizeof *gram);
}

void model_matrix_gram(const ModelMatrix *design, const double *weights, size_t first, double *gram)
{
    Pool *pool = pool_new();
    double *weighted = POOL_NEW(pool, double, design->rows);
    if (!weights) {
        double *ones = POOL_NEW(pool, double, design->rows);
        vector_fill(ones, design->rows, 1);
        weights = ones;
    }
    gram[0] = vector_sum(weights, design->rows);
    size_t start = model_matrix_width(design, first);
    for (size_t t = first; t < design->count; t++) {
        const Regressor *term = &design->terms[t];
        size_t end = start + regressor_width(term);
        ModelMatrix so_far = {design->terms, t + 1, design->rows};
        memset(gram + packed_row(start), 0, (packed_row(end) - packed_row(start)) * sizeof *gram);
        if (is_estimated(term) && (term->levels == 0 || term->levels == 2)) {
            double centre = term->levels ? 0 : term->centre;
            for (size_t i = 0; i < design->rows; i++)
                weighted[i] = weights[i] * (term->values[i] - centre);
            model_matrix_correlate(&so_far, weighted, gram + packed_row(end - 1));
        } else if (is_estimated(term)) {
            gram_category(&so_far, weights, start, gram);
        }
        start = end;
    }
    pool_free(pool);
}
