/* Columns that follow from others in the source, and so are computed rather than drawn. */
#ifndef PKCOV_GENERATE_CARRY_H
#define PKCOV_GENERATE_CARRY_H

#include "pkcov/generate/source.h"

/* Sets the source's carries and modelled columns, with notes. `steered` columns are not carried. */
void carries_find(Pool *pool, Source *source, const bool *steered);
/* Fills the carried columns of virtual subjects. */
void carries_apply(const Source *source, Table *table, bool rounded);

#endif
