/* The matrix work that OpenBLAS does. This keeps its headers apart from GSL's, which clash. */
#ifndef PKCOV_NUMERIC_MATRIX_H
#define PKCOV_NUMERIC_MATRIX_H

#include <stddef.h>

/* Call first in main: GSL then returns errors, and OpenBLAS stays on the calling thread. */
void numeric_start(void);

typedef struct {
    const double *values;
    double centre;
} Centred;

/*
 * The sums of products of every two columns about their centres, as a packed triangle (factor.h).
 * A missing value counts as its column's centre.
 */
void matrix_products(const Centred *columns, size_t count, size_t rows, double *packed);

#endif
