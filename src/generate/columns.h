/* Small things that the methods do with tables. */
#ifndef PKCOV_GENERATE_COLUMNS_H
#define PKCOV_GENERATE_COLUMNS_H

#include "pkcov/numeric/model_matrix.h"
#include "pkcov/numeric/stats.h"
#include "pkcov/table/table.h"

static inline bool is_category(const Column *column)
{
    return column->levels.count > 0;
}

static inline bool column_is_inborn(const Column *column)
{
    return column->meaning == MEANING_SEX || column->meaning == MEANING_GA ||
           name_says_inborn(column->name);
}

/* Some of a table's columns, sharing its values. */
Table *columns_view(Pool *pool, const Table *table, const size_t *columns, size_t count);
/* The table itself, or a sample of `most` rows. */
const Table *columns_thinned(Pool *pool, const Table *table, size_t most);
void columns_copy_row(Table *to, size_t to_row, const Table *from, size_t from_row);
Moments *columns_moments(Pool *pool, const Table *table);
/* A term for every column, with numbers centred on their mean. */
ModelMatrix columns_design(Pool *pool, const Table *table);
/* The index of the column that holds age, or -1. */
int columns_find_age(const Table *table);
/* How many rows have each level. */
double *column_counts(Pool *pool, const Column *column, size_t rows);
/* The decimals of 99% of the values, which leaves out the odd imputed mean. */
int column_usual_decimals(const Column *column, size_t rows);
/* To the column's decimals. If `positive`, nothing is rounded down to zero. */
void column_round(Column *column, size_t rows, bool positive);

/* The index of the level that `text` names, in any letter case or as a number. */
bool level_find(const Column *column, const char *text, size_t *level, Error *error);

#endif
