#ifndef PKCOV_GENERATE_SOURCE_IMPUTE_H
#define PKCOV_GENERATE_SOURCE_IMPUTE_H

#include "pkcov/base/team.h"
#include "pkcov/table/table.h"

/*
 * Fills missing values in place by chained equations, the same way at every call. Each column must
 * hold at least one value. False if cancelled.
 */
bool impute_missing(Table *table, const Team *team);

#endif
