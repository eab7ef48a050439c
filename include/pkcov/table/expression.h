/* Expressions over a table's columns, read as in R. A missing operand gives a missing result. */
#ifndef PKCOV_TABLE_EXPRESSION_H
#define PKCOV_TABLE_EXPRESSION_H

#include "pkcov/table/table.h"

/* The error points at the fault. */
const Expression *expression_parse(Pool *pool, const char *text, const Table *table, Error *error);
/* As expression_parse, for an expression that must be true or false. */
const Expression *condition_parse(Pool *pool, const char *text, const Table *table, Error *error);

/*
 * Fills one value per row: 1 and 0 for true and false, a level's index for a category. `table` is
 * any with the same columns by name and the same levels, so it may hold virtual subjects.
 * Any number of threads may evaluate one expression.
 */
void expression_evaluate(const Expression *expression, const Table *table, double *values);
/* The names of the columns that it reads. */
Texts expression_columns(const Expression *expression);
const char *expression_text(const Expression *expression);

/* Recomputes every derived column, left to right. */
void table_derive(Table *table);

#endif
