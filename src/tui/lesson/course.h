/* A lesson or the demo, playing on the Lessons tab through one of the other tabs' views. */
#ifndef PKCOV_TUI_LESSON_COURSE_H
#define PKCOV_TUI_LESSON_COURSE_H

#include "pkcov/lesson/progress.h"
#include "tui/core/workbench.h"

struct Course {
    Pool *pool;
    const Lesson *lesson;
    const LessonStep *step;
    View view;
    const char *student;
    Prediction prediction;
    bool hinted, solved;  /* the hint was asked for; the solution too */
    bool noted;           /* the step stands in the student's progress as done */
    Options *own_options; /* the user's, put aside while a step is showing */
    bool automatic;       /* the demo */
    size_t moves_made;
    double next_move; /* by clock_seconds; 0 until the step's result is in */
};

extern const Binding step_keys[], task_keys[], solution_keys[], choice_keys[], number_keys[];

/* course.c */
bool course_open(Workbench *bench, const char *name, bool automatic, Error *error);
void course_close(Workbench *bench);
/* The step on the screen, or NULL. */
static inline const LessonStep *course_step(const Workbench *bench)
{
    return bench->course && bench->page->view == &bench->course->view ? bench->course->step : NULL;
}
/* The student has yet to predict, and may not turn the knobs. */
static inline bool course_is_asking(const Workbench *bench)
{
    const LessonStep *step = course_step(bench);
    return step && step->question.text && !bench->course->prediction.answer &&
           !bench->course->automatic;
}

void course_start_step(Workbench *bench, const LessonStep *step);
/* Gives the view the step's figures, or while it asks only those that are given. */
void course_lay_out(Workbench *bench);
/* Of what is on the screen. */
const LessonReading *course_reading(Workbench *bench, Pool *pool, Error *error);
/* Call on leaving the Lessons tab, and on coming back to it. */
void course_suspend(Workbench *bench);
void course_resume(Workbench *bench);

/* course_keys.c */
/* Leaves the step for its view, with the step's settings. */
void course_explore(Workbench *bench);
/* A key that could show the result must wait for the prediction, and goes to course_ask_first. */
bool course_allows(const Workbench *bench, int key);
void course_ask_first(Workbench *bench);
/* Notes a step that is done, or plays the demo on. Returns the seconds until it is due again, or
 * -1. */
double course_tick(Workbench *bench);

/* course_panes.c: these take their rows off `area`. */
void course_draw_text(Workbench *bench, Area heading, Area *area);
void course_draw_feedback(Workbench *bench, Area *area);

#endif
