/* Makes sources for the tests of generation, and reads populations back. */
#ifndef PKCOV_TESTS_GENERATE_SUBJECTS_H
#define PKCOV_TESTS_GENERATE_SUBJECTS_H

#include "support/command.h"

#include "pkcov/numeric/order.h"
#include "pkcov/numeric/stats.h"

#include <stdio.h>

static const char *const every_method[] = {"bs", "mvnd", "cd", "seq", "copula"};

/* A file with an ID column and `rows` subjects, each written by `write`. */
static inline const char *make_source(const char *header, size_t rows,
                                      void (*write)(FILE *, Random *))
{
    const char *path = scratch_path("source.csv");
    FILE *file = fopen(path, "w");
    assert_non_null(file);
    Random random;
    random_start(&random, 1, header, 0);
    fprintf(file, "ID,%s\n", header);
    for (size_t i = 0; i < rows; i++) {
        fprintf(file, "%zu,", i + 1);
        write(file, &random);
        fputc('\n', file);
    }
    fclose(file);
    return path;
}

static inline double *numbers_of(Csv csv, const char *column)
{
    double *values = POOL_NEW(test_pool, double, csv.count);
    for (size_t i = 0; i < csv.count; i++)
        values[i] = csv_number(csv, i, column);
    return values;
}

static inline Moments moments_of(Csv csv, const char *column)
{
    return stats_moments(numbers_of(csv, column), csv.count);
}

static inline double correlation_of(Csv csv, const char *a, const char *b)
{
    return stats_correlation(numbers_of(csv, a), numbers_of(csv, b), csv.count);
}

static inline bool has_level(Csv csv, size_t row, const char *column, const char *level)
{
    return strcmp(csv_text(csv, row, column), level) == 0;
}

static inline size_t count_level(Csv csv, const char *column, const char *level)
{
    size_t count = 0;
    for (size_t i = 0; i < csv.count; i++)
        count += has_level(csv, i, column, level);
    return count;
}

static inline size_t distinct_values(Csv csv, const char *column)
{
    const double *sorted = order_sorted(test_pool, numbers_of(csv, column), csv.count);
    size_t distinct = 1;
    for (size_t i = 1; i < csv.count; i++)
        distinct += sorted[i] != sorted[i - 1];
    return distinct;
}

#endif
