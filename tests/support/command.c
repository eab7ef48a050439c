#include "support/command.h"

#include "pkcov/base/number.h"

#include <stdlib.h>
#include <sys/wait.h>

Outcome run_shell(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    const char *command = pool_vprintf(test_pool, format, arguments);
    va_end(arguments);
    const char *out = scratch_path("stdout");
    const char *err = scratch_path("stderr");
    const char *script = pool_printf(test_pool, "PATH=\"$PWD:$PATH\"; (%s\n) >%s 2>%s </dev/null",
                                     command, out, err);
    int status = system(script); // NOLINT(cert-env33-c): tests are written as shell commands
    return (Outcome){WIFEXITED(status) ? WEXITSTATUS(status) : -1, read_file(out), read_file(err)};
}

static Outcome expect_status(int status, const char *command)
{
    Outcome outcome = run_shell("pkcov %s", command);
    /* A sanitizer's own exit status is 1 too. */
    if (outcome.status != status || strstr(outcome.err, "Sanitizer"))
        fail_msg("pkcov %s: status %d, not %d\n%s", command, outcome.status, status, outcome.err);
    return outcome;
}

const char *pkcov(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    const char *command = pool_vprintf(test_pool, format, arguments);
    va_end(arguments);
    return expect_status(0, command).out;
}

const char *pkcov_fails(int status, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    const char *command = pool_vprintf(test_pool, format, arguments);
    va_end(arguments);
    return expect_status(status, command).err;
}

static Texts fields_of(const char *line)
{
    Texts fields = {0};
    for (char *rest = pool_strdup(test_pool, line); rest;)
        texts_add(test_pool, &fields, strsep(&rest, ","));
    return fields;
}

Csv csv_read(const char *text)
{
    Texts lines = text_split(test_pool, text, "\n");
    assert_true(lines.count > 0);
    Csv csv = {.header = fields_of(lines.items[0])};
    for (size_t i = 1; i < lines.count; i++)
        PUSH(test_pool, csv.rows, csv.count) = fields_of(lines.items[i]);
    return csv;
}

const char *csv_text(Csv csv, size_t row, const char *column)
{
    int index = texts_find(csv.header, column);
    if (index < 0)
        fail_msg("the CSV has no column %s", column);
    assert_true(row < csv.count && csv.rows[row].count == csv.header.count);
    return csv.rows[row].items[index];
}

double csv_number(Csv csv, size_t row, const char *column)
{
    double value;
    return number_parse(csv_text(csv, row, column), &value) ? value : NAN;
}

static bool row_matches(Csv csv, size_t row, Texts conditions)
{
    for (size_t i = 0; i < conditions.count; i++) {
        const char *condition = conditions.items[i];
        size_t length = strcspn(condition, "=");
        const char *column = pool_strndup(test_pool, condition, length);
        if (strcmp(csv_text(csv, row, column), condition + length + 1) != 0)
            return false;
    }
    return true;
}

size_t csv_row(Csv csv, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    const char *wanted = pool_vprintf(test_pool, format, arguments);
    va_end(arguments);
    Texts conditions = text_split(test_pool, wanted, ",");
    for (size_t row = 0; row < csv.count; row++) {
        if (row_matches(csv, row, conditions))
            return row;
    }
    fail_msg("the CSV has no row with %s", wanted);
    return 0;
}
