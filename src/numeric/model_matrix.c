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

/* With so few, a pass over the rows for each level beats a look-up for each row. */
enum {
    FEW_LEVELS = 4
};

VECTORISED static void add_levels(double *restrict sum, const Regressor *term,
                                  const double *restrict coefficients, size_t rows)
{
    const double *restrict levels = term->values;
    if (term->levels > FEW_LEVELS) {
        for (size_t i = 0; i < rows; i++)
            sum[i] += coefficients[(int)levels[i]];
        return;
    }
    double own[FEW_LEVELS] = {0};
    memcpy(own, coefficients, term->levels * sizeof *own);
    for (size_t i = 0; i < rows; i++) {
        double low = levels[i] < 1 ? own[0] : own[1], high = levels[i] < 3 ? own[2] : own[3];
        sum[i] += levels[i] < 2 ? low : high;
    }
}

VECTORISED static double sum_of_level(const double *restrict y, const double *restrict levels,
                                      double level, size_t rows)
{
    enum {
        LANES = 16
    };
    double lanes[LANES] = {0};
    size_t i = 0;
    for (; i + LANES <= rows; i += LANES) {
#pragma omp simd
        for (size_t lane = 0; lane < LANES; lane++)
            lanes[lane] += levels[i + lane] == level ? y[i + lane] : 0;
    }
    for (; i < rows; i++)
        lanes[0] += levels[i] == level ? y[i] : 0;
    return vector_sum(lanes, LANES);
}

void model_matrix_predict(const ModelMatrix *design, const double *coefficients,
                          double *predictions)
{
    vector_fill(predictions, design->rows, *coefficients++);
    for (size_t t = 0; t < design->count; t++) {
        const Regressor *term = &design->terms[t];
        if (term->values && term->levels)
            add_levels(predictions, term, coefficients, design->rows);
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
        if (is_estimated(term) && term->levels && term->levels <= FEW_LEVELS) {
            for (size_t level = 1; level < term->levels; level++)
                products[level] = sum_of_level(y, term->values, (double)level, design->rows);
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

VECTORISED static void weigh(const Regressor *term, double level, const double *restrict weights,
                             size_t rows, double *restrict weighted)
{
    const double *restrict values = term->values, centre = term->centre;
    bool category = term->levels > 0;
    for (size_t i = 0; i < rows; i++)
        weighted[i] = weights[i] * (category ? (values[i] == level ? 1 : 0) : values[i] - centre);
}

void model_matrix_gram(const ModelMatrix *design, const double *weights, size_t first, double *gram)
{
    Pool *pool = pool_new();
    double *weighted = POOL_NEW(pool, double, design->rows),
           *products = POOL_NEW(pool, double, model_matrix_width(design, design->count));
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
        if (is_estimated(term) && term->levels <= FEW_LEVELS) {
            for (size_t level = term->levels > 0; start + level < end; level++) {
                weigh(term, (double)level, weights, design->rows, weighted);
                model_matrix_correlate(&so_far, weighted, products);
                memcpy(gram + packed_row(start + level), products,
                       (start + level + 1) * sizeof *gram);
            }
        } else if (is_estimated(term)) {
            gram_category(&so_far, weights, start, gram);
        }
        start = end;
    }
    pool_free(pool);
}
