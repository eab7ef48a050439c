/* Units of measurement, as files spell them. */
#ifndef PKCOV_TABLE_UNIT_H
#define PKCOV_TABLE_UNIT_H

#include <stdbool.h>

/* How many of `to` make one `from`, as 1000 from "mg/L" to "ng/mL". NaN if either is NULL or
 * unknown, or if they measure different things. */
double unit_ratio(const char *from, const char *to);

/* Whether a word, perhaps in brackets, is a unit of measure. */
bool word_is_unit(const char *word);

#endif
