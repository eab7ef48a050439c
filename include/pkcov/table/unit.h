/* Units of measurement, as files spell them. */
#ifndef PKCOV_TABLE_UNIT_H
#define PKCOV_TABLE_UNIT_H

/* How many of `to` make one `from`, as 1000 from "mg/L" to "ng/mL". NaN if either is NULL or
 * unknown, or if they measure different things. */
double unit_ratio(const char *from, const char *to);

#endif
