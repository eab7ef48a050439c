/* A lesson on paper: a worksheet, or its key. */
#ifndef PKCOV_LESSON_HANDOUT_H
#define PKCOV_LESSON_HANDOUT_H

#include "pkcov/lesson/lesson.h"
#include "pkcov/study/runner.h"

/* `handout` and `answers`. */
extern const Setting handout_settings[];

/* `lesson` is as for lesson_load. `options` hold those settings, and perhaps a student. */
bool handout_write(Runner *runner, const char *lesson, ViewFinder *find_view,
                   const Options *options, Error *error);

#endif
