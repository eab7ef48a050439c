/* Dense row-major matrices, on OpenBLAS. This keeps its headers apart from GSL's, which clash. */
#ifndef PKCOV_NUMERIC_MATRIX_H
#define PKCOV_NUMERIC_MATRIX_H

#include <stdbool.h>
#include <stddef.h>

/* Call first in main: GSL then returns errors, and OpenBLAS stays on the calling thread. */
void numeric_start(void);

/* X'X, both triangles, for `x` of rows by n. */
void matrix_gram(const double *x, size_t rows, size_t n, double *gram);
/* Replaces `a` by L with L L' = a and zeros above. False unless positive definite. */
bool matrix_cholesky(double *a, size_t n);
/* Replaces `b` by the solution of L L' x = b. */
void matrix_cholesky_solve(const double *l, size_t n, double *b);
/* Inverts a symmetric matrix in place. False unless positive definite. */
bool matrix_invert(double *a, size_t n);
/* Ascending eigenvalues of a symmetric matrix, whose rows become the eigenvectors. */
bool matrix_eigen(double *a, size_t n, double *eigenvalues);

#endif
