/* Loops over arrays, with the widest vector instructions that the processor has. */
#ifndef PKCOV_NUMERIC_VECTOR_H
#define PKCOV_NUMERIC_VECTOR_H

#include "pkcov/base/system.h"
#include "pkcov/numeric/random.h"

#include <stddef.h>

void vector_fill(double *x, size_t count, double value);
/* sum += factor (x - centre) */
void vector_add(double *restrict sum, const double *restrict x, size_t count, double factor,
                double centre);
/* The sum of weights (x - centre). */
double vector_dot(const double *weights, const double *x, size_t count, double centre);
double vector_sum(const double *x, size_t count);
/* In place. */
void vector_exp(double *x, size_t count);
void vector_log(double *x, size_t count);
/* Fills `x` with standard normals, twice as fast as one at a time. */
void vector_normals(double *x, size_t count, Random *random);

#endif
