/* Expressions over a table's columns, read as in R. A missing operand gives a missing result. */
#ifndef PKCOV_EXPR_EXPRESSION_H
#define PKCOV_EXPR_EXPRESSION_H

#include "pkcov/table/table.h"

enum {
    MAX_EXPRESSION_BYTES = 20000,
    MAX_EXPRESSION_DEPTH = 100
};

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
/* Whether its values are the indices of levels, rather than numbers. */
bool expression_gives_levels(const Expression *expression);
const char *expression_text(const Expression *expression);

/* Recomputes every derived column, left to right. */
void table_derive(Table *table);
/*
 * Appends and computes the column that "NAME=EXPR" defines, and returns it. `table->columns` moves.
 * A derived column of that name is replaced; a stored one stays, as NAME_FILE. If EXPR reads the
 * stored column NAME, as in WT=WT/2.2, it converts that column instead.
 */
Column *table_add_derived(Pool *pool, Table *table, const char *definition, Error *error);

/* What the inputs of clinical formulas look like in real data. */
typedef struct {
    const char *impossible; /* the first input that no patient can have, or NULL */
    size_t row;             /* where that is */
    const char *caution;    /* about ages that a formula is not meant for, or NULL */
} Audit;
Audit expression_audit(Pool *pool, const Expression *expression, const Table *table);

typedef struct {
    const char *usage, *help;
} FunctionHelp;
/* Every function; `usage` is NULL past the last. */
FunctionHelp function_help(size_t index);

#endif
