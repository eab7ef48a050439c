/*
 * A regression's design matrix, never written out: a category costs one look-up per row, however
 * many levels it has. Coefficient 0 is the intercept. A number then has one coefficient, and a
 * category one per level, of which the first is the reference and is not estimated.
 */
#ifndef PKCOV_NUMERIC_MODEL_MATRIX_H
#define PKCOV_NUMERIC_MODEL_MATRIX_H

#include "pkcov/base/pool.h"

typedef struct {
    const double *values; /* for a category, the indices of its levels; NULL leaves the term out */
    size_t levels;        /* 0 for a number */
    double centre;        /* subtracted from a number, to keep the digits of its sums */
    bool offset;          /* counts in predictions, but its coefficients are not estimated */
} Regressor;

typedef struct {
    Regressor *terms;
    size_t count;
    size_t rows;
} ModelMatrix;

static inline size_t regressor_width(const Regressor *term)
{
    return term->levels ? term->levels : 1;
}

/* The number of coefficients of the intercept and the first `terms` terms. */
size_t model_matrix_width(const ModelMatrix *design, size_t terms);
/* A copy of the listed rows. */
ModelMatrix model_matrix_take(Pool *pool, const ModelMatrix *design, const size_t *rows,
                              size_t count);

/* X b */
void model_matrix_predict(const ModelMatrix *design, const double *coefficients,
                          double *predictions);
/* X' y */
void model_matrix_correlate(const ModelMatrix *design, const double *y, double *products);
/* X' W X as a packed triangle, without the rows of the terms before `first`. NULL weights are 1. */
void model_matrix_gram(const ModelMatrix *design, const double *weights, size_t first,
                       double *gram);

#endif
