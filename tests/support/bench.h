/* Drives the workbench in this process, without a terminal. */
#ifndef PKCOV_TESTS_BENCH_H
#define PKCOV_TESTS_BENCH_H

#include "support/check.h"
#include "tui/core/workbench.h"

Workbench *bench_start(int width, int height);
/* Waits for the run to end, and returns the screen as text. */
const char *bench_settle(Workbench *bench);
/* Presses each character and settles. */
const char *bench_type(Workbench *bench, const char *keys);

#endif
