/*
 * A regression's design matrix, never written out: a category costs one look-up per row, however
 * many levels it has. Coefficient 0 is the intercept. A number then has one coefficient, and a
 * category one per level, of which the first is the reference and is not estimated.
 */
#ifndef PKCOV_NUMERIC_DESIGN_H
#define PKCOV_NUMERIC_DESIGN_H

#include "pkcov/base/pool.h"

typedef struct {
    const double *values; /* for a category, the indices of its levels; NULL leaves the term out */
    size_t levels;        /* 0 for a number */
    double centre;        /* subtracted from a number, to keep the digits of its sums */
    bool offset;          /* counts in predictions, but its coefficients are not estimated */
} Term;

typedef struct {
    Term *terms;
    size_t count;
    size_t rows;
} Design;

static inline size_t term_width(const Term *term)
{
    return term->levels ? term->levels : 1;
}

/* The number of coefficients of the intercept and the first `terms` terms. */
size_t design_width(const Design *design, size_t terms);
/* A copy of the listed rows. */
Design design_take(Pool *pool, const Design *design, const size_t *rows, size_t count);

/* X b */
void design_predict(const Design *design, const double *coefficients, double *predictions);
/* X' y */
void design_correlate(const Design *design, const double *y, double *products);
/* X' W X as a packed triangle, without the rows of the terms before `first`. NULL weights are 1. */
void design_gram(const Design *design, const double *weights, size_t first, double *gram);

#endif
