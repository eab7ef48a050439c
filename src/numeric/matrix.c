#include "pkcov/numeric/matrix.h"

#include <cblas.h>
#include <gsl/gsl_errno.h>
#include <lapacke.h>
#include <sched.h>

/*
 * OpenBLAS starts a thread per core before main, and each burns 100 ms and reserves 136 MB.
 * Nothing set from within the process reaches it in time, so it is shown a single core.
 */
static cpu_set_t all_cores;

static void hide_cores(void)
{
    int current = sched_getcpu();
    if (current < 0 || sched_getaffinity(0, sizeof all_cores, &all_cores) != 0)
        return;
    cpu_set_t one;
    CPU_ZERO(&one);
    CPU_SET(current, &one);
    sched_setaffinity(0, sizeof one, &one);
}

__attribute__((section(".preinit_array"),
               used)) static void (*const before_libraries)(void) = hide_cores;

void numeric_start(void)
{
    sched_setaffinity(0, sizeof all_cores, &all_cores);
    openblas_set_num_threads(1);
    gsl_set_error_handler_off();
}

static void mirror_lower(double *a, size_t n)
{
    for (size_t i = 0; i < n; i++) {
        for (size_t j = 0; j < i; j++)
            a[j * n + i] = a[i * n + j];
    }
}

void matrix_gram(const double *x, size_t rows, size_t n, double *gram)
{
    if (n == 0)
        return;
    cblas_dsyrk(CblasRowMajor, CblasLower, CblasTrans, (int)n, (int)rows, 1, x, (int)n, 0, gram,
                (int)n);
    mirror_lower(gram, n);
}

/* Our lower triangle is LAPACK's upper one, which spares LAPACKE a transposed copy. */

bool matrix_cholesky(double *a, size_t n)
{
    if (n > 0 && LAPACKE_dpotrf(LAPACK_COL_MAJOR, 'U', (int)n, a, (int)n) != 0)
        return false;
    for (size_t i = 0; i < n; i++) {
        for (size_t j = i + 1; j < n; j++)
            a[i * n + j] = 0;
    }
    return true;
}

void matrix_cholesky_solve(const double *l, size_t n, double *b)
{
    if (n > 0)
        LAPACKE_dpotrs_work(LAPACK_COL_MAJOR, 'U', (int)n, 1, l, (int)n, b, (int)n);
}

bool matrix_invert(double *a, size_t n)
{
    if (!matrix_cholesky(a, n) ||
        (n > 0 && LAPACKE_dpotri(LAPACK_COL_MAJOR, 'U', (int)n, a, (int)n) != 0))
        return false;
    mirror_lower(a, n);
    return true;
}

bool matrix_eigen(double *a, size_t n, double *eigenvalues)
{
    return n == 0 || LAPACKE_dsyev(LAPACK_COL_MAJOR, 'V', 'U', (int)n, a, (int)n, eigenvalues) == 0;
}
