/* What the libFuzzer targets share. tests/fuzz/run builds and runs them. */
#ifndef PKCOV_TESTS_FUZZ_H
#define PKCOV_TESTS_FUZZ_H

#include "pkcov/base/files.h"
#include "pkcov/expr/expression.h"
#include "pkcov/table/reader.h"

#include <math.h>
#include <stdint.h>
#include <stdlib.h>
#include <unistd.h>

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size);

static inline Pool *fuzz_start(void)
{
    static bool started;
    if (!started)
        text_start();
    started = true;
    return pool_new();
}

/* In the working folder, which tests/fuzz/run makes for the purpose. */
static inline const char *fuzz_file(const char *name, const void *bytes, size_t size)
{
    FILE *file = must_have(fopen(name, "wb"));
    fwrite(bytes, 1, size, file);
    fclose(file);
    return name;
}

/* What every user of a table relies on. */
static inline void check_table(const Table *table)
{
    for (size_t i = 0; i < table->width; i++) {
        const Column *column = &table->columns[i];
        size_t levels = column->levels.count;
        if (!*column->name || (column->role == ROLE_CONTINUOUS && levels) ||
            (column->role == ROLE_CATEGORICAL && levels > MAX_LEVELS))
            abort();
        for (size_t row = 0; row < table->rows; row++) {
            double value = column->values[row];
            bool is_level = value >= 0 && value < (double)levels && value == floor(value);
            if (!isnan(value) &&
                (levels || column->role == ROLE_CATEGORICAL ? !is_level : isinf(value)))
                abort();
        }
    }
}

/* Virtual subjects have no holes, unless a formula makes them. */
static inline void check_complete(const Table *table)
{
    for (const Column *column = table->columns; column < table->columns + table->width; column++) {
        for (size_t row = 0; row < table->rows && !column->formula; row++) {
            if (isnan(column->values[row]))
                abort();
        }
    }
}

static inline void load_and_check(Pool *pool, const char *path, const ReadOptions *options,
                                  const Refinement *refinement)
{
    Error error = {0};
    const Dataset *dataset = dataset_read(pool, path, options, &(Monitor){0}, &error);
    dataset = dataset ? dataset_refine(pool, dataset, options, refinement, &error) : NULL;
    if (!dataset) {
        if (!*error.message)
            abort();
        return;
    }
    if (dataset->first_records[dataset->subjects->rows] != dataset->records->rows)
        abort();
    check_table(dataset->records);
    check_table(dataset->subjects);
    Table *virtual = table_take(pool, dataset->subjects, &(size_t){0}, 1);
    table_derive(virtual);
    check_table(virtual);
}

#endif
