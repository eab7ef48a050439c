#include "pkcov/numeric/matrix.h"

#include "pkcov/base/pool.h"
#include "pkcov/numeric/factor.h"
#include "pkcov/numeric/vector.h"

#include <cblas.h>
#include <gsl/gsl_errno.h>
#include <math.h>
#include <pthread.h>

#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>

/*
 * Each concurrent caller makes OpenBLAS reserve a buffer of 128 MB, and it retries for ever if it
 * cannot. So under a limit on memory, callers take turns at one buffer, whose room is checked
 * first.
 */
static bool take_turns;
static pthread_mutex_t turn = PTHREAD_MUTEX_INITIALIZER;

static bool is_limited(int resource)
{
    struct rlimit limit;
    return getrlimit(resource, &limit) == 0 && limit.rlim_cur != RLIM_INFINITY;
}

/* Adds X'X to the lower triangle of `sums`, for X stored column after column. */
static void add_products(const double *x, size_t count, size_t rows, double *sums)
{
    if (take_turns)
        pthread_mutex_lock(&turn);
    cblas_dsyrk(CblasRowMajor, CblasLower, CblasNoTrans, (int)count, (int)rows, 1, x, (int)rows, 1,
                sums, (int)count);
    if (take_turns)
        pthread_mutex_unlock(&turn);
}

/* Before any other thread can take the room that was found. */
static void reserve_buffer(void)
{
    size_t bytes = (size_t)132 << 20;
    void *room = mmap(NULL, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    munmap(must_have(room == MAP_FAILED ? NULL : room), bytes);
    add_products(&(double){1}, 1, 1, &(double){0});
}

void numeric_start(void)
{
    system_show_cores();
    openblas_set_num_threads(1);
    gsl_set_error_handler_off();
    take_turns = is_limited(RLIMIT_AS) || is_limited(RLIMIT_DATA);
    if (take_turns)
        reserve_buffer();
}

VECTORISED static void centre(const double *values, size_t rows, double mean, double *centred)
{
    for (size_t i = 0; i < rows; i++)
        centred[i] = isnan(values[i]) ? 0 : values[i] - mean;
}

void matrix_products(const Centred *columns, size_t count, size_t rows, double *packed)
{
    enum {
        BLOCK_ROWS = 256
    };
    Pool *scratch = pool_new();
    double *block = POOL_NEW(scratch, double, (count * BLOCK_ROWS));
    double *sums = POOL_NEW(scratch, double, (count * count));
    for (size_t first = 0; count > 0 && first < rows; first += BLOCK_ROWS) {
        size_t size = rows - first < BLOCK_ROWS ? rows - first : BLOCK_ROWS;
        for (size_t c = 0; c < count; c++)
            centre(columns[c].values + first, size, columns[c].centre, block + c * size);
        add_products(block, count, size, sums);
    }
    for (size_t c = 0; c < count; c++)
        memcpy(packed + packed_row(c), sums + c * count, (c + 1) * sizeof *packed);
    pool_free(scratch);
}
