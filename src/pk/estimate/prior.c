/*
 * NONMEM's NWPRI (Gisleskog, Karlsson and Beal 2002). The thetas are normal, and each block of
 * omega or sigma is inverse Wishart with its mode at the given values. Constants are left out as
 * NONMEM leaves them out.
 */
#include "pk/estimate/prior.h"

#include "pkcov/numeric/cholesky.h"

#include <math.h>
#include <string.h>

/* Factors the matrix in place. Infinite unless it is positive definite. */
static double log_determinant(double *matrix, size_t n)
{
    double sum = cholesky_factor(matrix, n, n) ? 0 : INFINITY;
    for (size_t i = 0; i < n; i++)
        sum -= log(matrix[i * n + i]);
    return isnan(sum) ? INFINITY : sum;
}

static double theta_penalty(const Model *model, const Prior *prior)
{
    Pool *pool = pool_new();
    size_t n = prior->theta_count;
    double *factor = pool_copy(pool, prior->covariance, n * n, sizeof *factor);
    double gaps[MAX_THETAS], solved[MAX_THETAS],
        unit = cholesky_factor(factor, n, n) ? 1 : INFINITY;
    for (size_t i = 0; i < n; i++)
        solved[i] = gaps[i] = model->values[i] - prior->means[i];
    cholesky_solve(factor, n, n, solved);
    pool_free(pool);
    return unit * dot(gaps, solved, n);
}

static double block_penalty(const Model *model, size_t (*slot_of)(size_t, size_t), size_t first,
                            size_t n)
{
    const Prior *prior = model->declared->prior;
    double degrees = prior->degrees[slot_of(first, first)], trace = 0;
    double own[MAX_OMEGAS * MAX_OMEGAS], mode[MAX_OMEGAS * MAX_OMEGAS];
    for (size_t i = 0; i < n * n; i++) {
        own[i] = model->values[slot_of(first + i / n, first + i % n)];
        mode[i] = prior->modes[slot_of(first + i / n, first + i % n)];
    }
    double spread = log_determinant(own, n);
    for (size_t i = 0; i < n; i++) {
        double column[MAX_OMEGAS];
        memcpy(column, &mode[i * n], n * sizeof *mode);
        cholesky_solve(own, n, n, column);
        trace += column[i];
    }
    return degrees * (trace + spread);
}

static double matrix_penalty(const Model *model, size_t (*slot_of)(size_t, size_t),
                             const int *blocks, size_t rows)
{
    double sum = 0;
    for (size_t first = 0, end = 1; first < rows; first = end++) {
        while (end < rows && blocks[first] > 0 && blocks[end] == blocks[first])
            end++;
        if (!isnan(model->declared->prior->modes[slot_of(first, first)]))
            sum += block_penalty(model, slot_of, first, end - first);
    }
    return sum;
}

double prior_penalty(const Model *model)
{
    const Declarations *declared = model->declared;
    if (!declared || !declared->prior)
        return 0;
    return theta_penalty(model, declared->prior) +
           matrix_penalty(model, omega_slot, model->blocks, MAX_OMEGAS) +
           matrix_penalty(model, sigma_slot, declared->sigma_blocks, declared->sigma_count);
}
