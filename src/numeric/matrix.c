#include "pkcov/numeric/matrix.h"

#include "pkcov/base/pool.h"

#include <cblas.h>
#include <gsl/gsl_errno.h>
#include <lapacke.h>
#include <pthread.h>
#include <sched.h>
#include <sys/mman.h>
#include <sys/resource.h>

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

/*
 * Each concurrent caller makes OpenBLAS reserve a buffer of 128 MB, and it retries for ever if it
 * cannot. So under a limit on memory, callers take turns at one buffer, whose room is checked
 * first.
 */
static bool take_turns;
static pthread_mutex_t turn = PTHREAD_MUTEX_INITIALIZER;

static void begin_call(void)
{
    enum {
        BUFFER_BYTES = 140 << 20
    };
    static bool has_buffer;
    if (!take_turns)
        return;
    pthread_mutex_lock(&turn);
    if (has_buffer)
        return;
    void *room =
        mmap(NULL, BUFFER_BYTES, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    munmap(must_have(room == MAP_FAILED ? NULL : room), BUFFER_BYTES);
    LAPACKE_dpotrf(LAPACK_COL_MAJOR, 'U', 1, &(double){1}, 1);
    has_buffer = true;
}

/* Passes on whether LAPACK succeeded. */
static bool end_call(int status)
{
    if (take_turns)
        pthread_mutex_unlock(&turn);
    return status == 0;
}

static bool is_limited(int resource)
{
    struct rlimit limit;
    return getrlimit(resource, &limit) == 0 && limit.rlim_cur != RLIM_INFINITY;
}

void numeric_start(void)
{
    take_turns = is_limited(RLIMIT_AS) || is_limited(RLIMIT_DATA);
    sched_setaffinity(0, sizeof all_cores, &all_cores);
    openblas_set_num_threads(1);
    gsl_set_error_handler_off();
    /* LAPACKE would otherwise set this at its first call, on whichever threads make it. */
    LAPACKE_set_nancheck(true);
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
    begin_call();
    cblas_dsyrk(CblasRowMajor, CblasLower, CblasTrans, (int)n, (int)rows, 1, x, (int)n, 0, gram,
                (int)n);
    end_call(0);
    mirror_lower(gram, n);
}

/* Our lower triangle is LAPACK's upper one, which spares LAPACKE a transposed copy. */

/* LAPACK wants a stride of at least 1, even for an empty matrix. */
static int stride(size_t n)
{
    return n > 0 ? (int)n : 1;
}

bool matrix_cholesky(double *a, size_t n)
{
    begin_call();
    if (!end_call(LAPACKE_dpotrf(LAPACK_COL_MAJOR, 'U', (int)n, a, stride(n))))
        return false;
    for (size_t i = 0; i < n; i++) {
        for (size_t j = i + 1; j < n; j++)
            a[i * n + j] = 0;
    }
    return true;
}

void matrix_cholesky_solve(const double *l, size_t n, double *b)
{
    begin_call();
    end_call(LAPACKE_dpotrs_work(LAPACK_COL_MAJOR, 'U', (int)n, 1, l, stride(n), b, stride(n)));
}

bool matrix_invert(double *a, size_t n)
{
    if (!matrix_cholesky(a, n))
        return false;
    begin_call();
    if (!end_call(LAPACKE_dpotri(LAPACK_COL_MAJOR, 'U', (int)n, a, stride(n))))
        return false;
    mirror_lower(a, n);
    return true;
}

bool matrix_eigen(double *a, size_t n, double *eigenvalues)
{
    begin_call();
    return end_call(LAPACKE_dsyev(LAPACK_COL_MAJOR, 'V', 'U', (int)n, a, stride(n), eigenvalues));
}
