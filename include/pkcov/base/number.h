/* Numbers to and from text, always with a decimal point. */
#ifndef PKCOV_BASE_NUMBER_H
#define PKCOV_BASE_NUMBER_H

#include "pkcov/base/text.h"

enum {
    NUMBER_SIZE = 40
};

/* A whole text as one finite decimal number. */
bool number_parse(const char *text, double *value);

/* These return the length written. NaN is "NA", and zero has no sign. */
size_t number_fixed(char text[NUMBER_SIZE], double value, int decimals);
/* For people: at least `digits` significant digits, with an exponent only at the extremes. */
size_t number_brief(char text[NUMBER_SIZE], double value, int digits);
/* For programs: ten significant digits, without trailing zeros. */
size_t number_full(char text[NUMBER_SIZE], double value);

/* number_brief without trailing zeros, for sentences and labels. */
const char *number_text(Pool *pool, double value, int digits);

double number_rounded(double value, int significant_digits);
/* With three digits. The unit may be NULL. */
const char *number_with_unit(Pool *pool, double value, const char *unit);
/* Round numbers about a quarter apart: the nearest to `value`, and `reach` on each side. None
 * unless it is positive. */
Texts numbers_around(Pool *pool, double value, int reach);

#endif
