/* What the two kinds of reference file come to. */
#ifndef PKCOV_GENERATE_REFERENCE_CHARTS_H
#define PKCOV_GENERATE_REFERENCE_CHARTS_H

#include "pkcov/generate/reference.h"

typedef struct {
    double years, p5, p50, p95, r;
} Knot;

/* By rising age. */
typedef struct {
    Knot *items;
    size_t count;
} Knots;

/* Centiles of `values` along age. `partner` has the values to correlate with, or is NULL. None if
 * there are too few. */
Knots knots_fit(Pool *pool, const double *years, const double *values, const double *partner,
                size_t count);

/* How many years make one unit of that column, or NaN. */
double age_in_years(const Column *age, size_t rows);
/* What each level says by its word, or by the column's name. */
Sex *sexes_stated(Pool *pool, const Column *sex);

#endif
