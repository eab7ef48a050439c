/*
 * A message names a setting as {{where}}, or with a value as {{map RATE=none}}. Each front end
 * words that in its own way, so the science knows of neither options nor knobs.
 */
#ifndef PKCOV_BASE_REMEDY_H
#define PKCOV_BASE_REMEDY_H

#include "pkcov/base/text.h"

/* `value` is NULL if the message gives none. */
typedef const char *Wording(Pool *pool, const char *setting, const char *value);

/* Such as --where 'AGE > 30'. */
Wording wording_as_option;

const char *remedy_worded(Pool *pool, const char *message, Wording *wording);
void remedy_word_error(Error *error, Wording *wording);

#endif
