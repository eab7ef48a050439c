/* Numbers to and from text, always with a decimal point. */
#ifndef PKCOV_BASE_NUMBER_H
#define PKCOV_BASE_NUMBER_H

#include "pkcov/base/pool.h"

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

#endif
