/* A lesson: steps of text over live results. docs/teaching.md has the file format. */
#ifndef PKCOV_LESSON_LESSON_H
#define PKCOV_LESSON_LESSON_H

#include "pkcov/base/ini.h"
#include "pkcov/study/study.h"

/* A cell of a result table, or a setting, under a name for the text and the goal to use. */
typedef struct {
    const char *name;
    const Setting *setting;
    const char *table, *column;
    Texts conditions; /* as "method=cd", which pick the row */
    int line;
} LiveValue;

typedef struct {
    const Setting *setting;
    const char *value;
} LessonMove;

typedef struct {
    const char *title, *view;
    const Study *study;
    Options *options;
    const char *knobs, *figures; /* as "a,b"; NULL keeps the view's own */
    /* Any of these may be NULL. The texts may hold {values}. */
    const char *text, *question, *task, *goal, *unmet, *met, *hint;
    Texts choices;
    int answer; /* the right choice, or -1 */
    LiveValue *values;
    size_t value_count;
    LessonMove *solution;
    size_t move_count;
    int line;
} LessonStep;

typedef struct {
    const char *path, *title, *summary, *source;
    LessonStep *steps;
    size_t count;
} Lesson;

/* The workbench's views, by the study that each shows. */
typedef const Study *StudyOfView(const char *view, Error *error);

/* `name` is a path, or a bundled lesson's name or number. */
const Lesson *lesson_load(Pool *pool, const char *name, StudyOfView *study_of, Error *error);

/* Tells a lesson file from a scenario. */
bool lesson_is_in(Pool *pool, const char *path);

/* Its one table lists the bundled lessons, each keyed by its name. */
extern const Study lessons_study;
/* The path of a bundled lesson, or NULL. */
const char *lesson_find(Pool *pool, const char *name, Error *error);

/* Its place in the course from 1, or 0 if it is not bundled. */
int lesson_number(Pool *pool, const Lesson *lesson);

/* A step's values in one result. */
typedef struct LessonReading LessonReading;

/* The tables that the step reads, which the result must hold. */
Texts step_tables(Pool *pool, const LessonStep *step);
/* Without a result every value is missing. Fails if a row or a column is not there. */
const LessonReading *step_read(Pool *pool, const LessonStep *step, const Options *options,
                               const Result *result, Error *error);
/* Replaces each {expression} or {expression:decimals}. NULL for a faulty one. */
const char *reading_fill(const LessonReading *reading, const char *text, Error *error);
bool reading_holds(const LessonReading *reading, const char *condition, bool *holds, Error *error);

#endif
