/* What students have answered and reached, kept in the user's state folder. */
#ifndef PKCOV_LESSON_PROGRESS_H
#define PKCOV_LESSON_PROGRESS_H

#include "pkcov/lesson/lesson.h"

/* The table of one setting, `student`, which fills a text. */
extern const Setting student_settings[];

/* One student at one step. Every field is text, and "" where there is nothing to say. */
typedef struct {
    const char *student, *lesson, *step;
    const char *question, *answer, *right;
    const char *goal; /* "met", or "shown" if the solution was asked for */
    const char *done; /* "yes" once it has its prediction and its goal */
} Attempt;

typedef struct {
    Attempt *items; /* in the order in which they were last added to */
    size_t count;
} Attempts;

bool progress_read(Pool *pool, Attempts *attempts, Error *error);
/* Fills the fields that are still empty, so that the first answer counts. NULL fields add nothing.
 */
bool progress_note(Attempt attempt, Error *error);
/* `given`, or else whoever worked last; "" has no name. */
const char *progress_student(Attempts attempts, const char *given);
bool student_is(const char *a, const char *b);

/* The same for any spacing and letter case of the name. */
size_t student_seed(const char *student);
/* The step's settings, with the student's own seed unless the step sets one. */
Options *step_options(Pool *pool, const LessonStep *step, const char *student);

#endif
