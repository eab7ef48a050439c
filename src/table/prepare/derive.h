#ifndef PKCOV_TABLE_PREPARE_DERIVE_H
#define PKCOV_TABLE_PREPARE_DERIVE_H

#include "pkcov/expr/expression.h"

/* The NAME of "NAME=EXPR". */
const char *definition_name(Pool *pool, const char *definition, Error *error);
/* Computes a derived column's values for a table's rows. */
void column_derive(const Column *column, const Table *table, double *values);

#endif
