/* Columns that follow from others in the source, and so are computed rather than drawn. */
#ifndef PKCOV_GENERATE_SOURCE_DEPENDENT_COLUMNS_H
#define PKCOV_GENERATE_SOURCE_DEPENDENT_COLUMNS_H

#include "pkcov/generate/source.h"

/* Sets the source's carries and modelled columns, with notes. `steered` columns are not carried. */
void dependent_columns_find(Pool *pool, Source *source, const bool *steered);
/* Fills the carried columns of virtual subjects. */
void dependent_columns_fill(const Source *source, Table *table, bool rounded);

/* Gives a reason to each that follows from a column with one, and to bands. */
void dependent_columns_leave_out(Pool *pool, const Source *source, const char **reasons);

#endif
