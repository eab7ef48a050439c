/* What is missing in a whole group, such as PSA in women, cannot exist there and stays missing. */
#ifndef PKCOV_GENERATE_SOURCE_ABSENCE_H
#define PKCOV_GENERATE_SOURCE_ABSENCE_H

#include "pkcov/generate/source.h"

/* Finds them among a table's missing values, and notes each. */
Absences absences_find(Pool *pool, const Table *table, Texts *notes);
/* Whether a row belongs to a group that lacks the column. */
bool absences_cover(Absences absences, const Table *table, size_t column, size_t row);
/* Blanks the values that cannot exist. */
void absences_apply(Absences absences, Table *table);
/* A copy with that done, or the table itself if there are none. */
const Table *absences_taken_out(Pool *pool, Absences absences, const Table *filled);

#endif
