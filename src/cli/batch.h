#ifndef PKCOV_CLI_BATCH_H
#define PKCOV_CLI_BATCH_H

#include "pkcov/study/scenario.h"

/* Runs a scenario without the workbench: results to files or standard output, notes to error. */
bool batch_run(Pool *pool, const Scenario *scenario, Error *error);

#endif
