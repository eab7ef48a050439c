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

enum {
    MOST_CHOICES = 4
};

/* A prediction to make: one of the choices, or without any a number. */
typedef struct {
    const char *text;  /* NULL if the step asks nothing */
    const char *given; /* the figures to see meanwhile, as "a,b"; or NULL */
    Texts choices;
    int right;                      /* the right choice, or -1 */
    const char *number;             /* the right number, as an expression; or NULL */
    double within;                  /* how far off a right number may be, as a share of it */
    const char *whys[MOST_CHOICES]; /* why each choice is wrong, or the first for a number */
} Question;

/* What a lesson needs to know of a view of the workbench. */
typedef struct {
    const Study *study;
    const char *figure; /* its chief one, or several as "a,b" */
} LessonView;
typedef bool ViewFinder(const char *name, LessonView *view, Error *error);

typedef struct {
    const char *title, *view;
    LessonView own;
    Options *options;
    const char *knobs, *figures; /* as "a,b"; NULL keeps the view's own */
    /* Any of these may be NULL. The texts may hold {values}. */
    const char *text, *task, *goal, *unmet, *met, *hint;
    const char *claim, *beyond; /* what `met` asserts, and the text for where that is not so */
    Question question;
    LiveValue *values;
    size_t value_count;
    LessonMove *solution;
    size_t move_count;
    int line;
} LessonStep;

typedef struct {
    const char *path, *name, *title, *summary, *source, *unit;
    LessonStep *steps;
    size_t count;
} Lesson;

/* `name` is a path, or a bundled lesson's name or number. */
const Lesson *lesson_load(Pool *pool, const char *name, ViewFinder *find_view, Error *error);

/* Tells a lesson file from a scenario. */
bool lesson_is_in(Pool *pool, const char *path);

/* Its tables list the bundled lessons, each keyed by its name, and the students' answers. */
extern const Study lessons_study;
/* The path of a bundled lesson, or NULL. */
const char *lesson_find(Pool *pool, const char *name, Error *error);
/* "power" for .../06-power.ini. */
const char *lesson_name(Pool *pool, const char *path);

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
bool reading_number(const LessonReading *reading, const char *expression, double *number,
                    Error *error);

/* Where a student stands in a step. */
typedef struct {
    bool met;         /* also in a step without a goal */
    const char *text; /* to fill in and show, or NULL */
} StepOutcome;
StepOutcome step_outcome(const LessonStep *step, const LessonReading *reading);

typedef struct {
    const char *answer; /* NULL until it is made */
    const char *truth;  /* NULL if no answer is the right one */
    bool right;
    const char *why; /* it is wrong, still to be filled in; or NULL */
} Prediction;
/* `answer` is the place of a choice from 0, or the number. The texts are in the reading's pool. */
Prediction question_judge(const Question *question, const LessonReading *reading, double answer);

#endif
