/* Loads data in the test's own process. */
#ifndef PKCOV_TESTS_DATASETS_H
#define PKCOV_TESTS_DATASETS_H

#include "pkcov/expr/expression.h"
#include "pkcov/table/reader.h"
#include "support/check.h"

#include <stdio.h>

typedef struct {
    ReadOptions read;
    Refinement refine;
    int unused; /* keeps an initialiser from being empty */
} Asked;

#define NAMES(text) text_split(test_pool, text, ",")
#define LINES(text) text_split(test_pool, text, "\n")

static inline const Dataset *try_path(const char *path, Asked asked, Error *error)
{
    const Dataset *read = dataset_read(test_pool, path, &asked.read, &(Monitor){0}, error);
    return read ? dataset_refine(test_pool, read, &asked.read, &asked.refine, error) : NULL;
}

static inline const Dataset *load_path(const char *path, Asked asked)
{
    Error error;
    const Dataset *dataset = try_path(path, asked, &error);
    if (!dataset)
        fail_msg("%s, in:\n%.300s", error.message, read_file(path));
    assert_non_null(dataset);
    return dataset;
}

/* Returns the message. */
static inline const char *path_refusal(const char *path, Asked asked)
{
    Error error = {0};
    if (try_path(path, asked, &error))
        fail_msg("not refused:\n%.300s", read_file(path));
    return pool_strdup(test_pool, error.message);
}

/* These take a text, then optionally designators of an Asked. */
#define LOAD(...) WITH_TEXT(load_path, __VA_ARGS__, )
#define REFUSAL(...) WITH_TEXT(path_refusal, __VA_ARGS__, )
#define WITH_TEXT(function, text, ...) \
    function(scratch_file("data.txt", text), (Asked){.unused = 0, __VA_ARGS__})

static inline const char *scratch_bytes(const char *name, const void *bytes, size_t size)
{
    FILE *file = fopen(scratch_path(name), "wb");
    assert_non_null(file);
    assert_int_equal(fwrite(bytes, 1, size, file), size);
    fclose(file);
    return scratch_path(name);
}

static inline const Column *column_of(const Table *table, const char *name)
{
    Error error;
    const Column *column = table_find(table, name, &error);
    if (!column)
        fail_msg("%s", error.message);
    assert_non_null(column);
    return column;
}

/* As "1 2 NA". */
static inline const char *values_of(const Table *table, const char *name)
{
    const Column *column = column_of(table, name);
    Texts values = {0};
    char buffer[NUMBER_SIZE];
    for (size_t row = 0; row < table->rows; row++)
        texts_printf(test_pool, &values, "%s", column_text(column, row, buffer));
    return texts_join(test_pool, values, " ");
}

#define assert_baselines(dataset, name, expected) \
    assert_string_equal(values_of((dataset)->subjects, name), expected)
#define assert_records(dataset, name, expected) \
    assert_string_equal(values_of((dataset)->records, name), expected)

static inline const char *notes_of(const Dataset *dataset)
{
    return texts_join(test_pool, dataset->notes, "\n");
}

/* The covariates in use, as "WT,SEX". */
static inline const char *covariates_of(const Dataset *dataset)
{
    Texts names = {0};
    for (size_t i = 0; i < dataset->subjects->width; i++) {
        if (dataset->subjects->columns[i].used)
            texts_add(test_pool, &names, dataset->subjects->columns[i].name);
    }
    return texts_join(test_pool, names, ",");
}

#endif
