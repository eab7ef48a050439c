/* The levels of categories. These functions rewrite a column's values in place. */
#ifndef PKCOV_TABLE_CORE_LEVELS_H
#define PKCOV_TABLE_CORE_LEVELS_H

#include "pkcov/table/table.h"

/* The distinct values in rising order. Returns their number, or `most` + 1 if there are more. */
size_t distinct_numbers(const double *values, size_t rows, double *distinct, size_t most);
/* Replaces each value that is not missing by its entry in `map`. */
void values_recode(double *values, size_t rows, const double *map);
/* Replaces each value by its index among rising `codes`, or by NaN if it is not there. */
void values_encode(double *values, size_t rows, const double *codes, size_t count);

/* Makes levels of these rising numbers. */
void column_set_codes(Pool *pool, Column *column, const double *codes, size_t count);
/* Makes a category of a column of numbers, unless they are too many. */
bool column_categorise(Pool *pool, Column *column, size_t rows, Error *error);
void column_drop_unused_levels(Pool *pool, Column *column, size_t rows);
void column_sort_levels(Pool *pool, Column *column, size_t rows);

#endif
