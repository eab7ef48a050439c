/* Runs the real program and reads its CSV. */
#ifndef PKCOV_TESTS_COMMAND_H
#define PKCOV_TESTS_COMMAND_H

#include "support/check.h"

typedef struct {
    int status;
    const char *out, *err;
} Outcome;

/* A shell command, with the build folder first on the PATH. */
Outcome run_shell(const char *format, ...) PRINTF_LIKE(1, 2);
/* Runs `pkcov ARGUMENTS` and returns its output; any status but 0 fails the test. */
const char *pkcov(const char *format, ...) PRINTF_LIKE(1, 2);
/* The same for a command that must end in `status`; returns its message. */
const char *pkcov_fails(int status, const char *format, ...) PRINTF_LIKE(2, 3);

typedef struct {
    Texts header;
    Texts *rows;
    size_t count;
} Csv;

/* For CSV without quoted commas. */
Csv csv_read(const char *text);
const char *csv_text(Csv csv, size_t row, const char *column);
double csv_number(Csv csv, size_t row, const char *column);
/* The first row that matches, as in "method=cd,covariate=WT". None fails the test. */
size_t csv_row(Csv csv, const char *format, ...) PRINTF_LIKE(2, 3);

#endif
