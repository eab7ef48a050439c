/* Runs one job at a time, for either front end, and remembers costly steps between jobs. */
#ifndef PKCOV_STUDY_RUNNER_H
#define PKCOV_STUDY_RUNNER_H

#include "pkcov/base/remedy.h"
#include "pkcov/study/study.h"

typedef struct Runner Runner;

/* Hears of a job's progress, on any of its threads, and must free each result. */
typedef struct {
    void (*hear)(void *context, Result *result); /* may be NULL */
    void *context;
    bool wants_figures; /* rather than counts alone */
} Listener;

/* Takes the parts of a table that is too large to hold. */
typedef struct {
    const char *output; /* NULL if nothing is to be streamed */
    const char *(*format)(const void *context, Pool *pool, const Grid *rows, bool first);
    bool (*write)(void *context, const char *text, Error *error);
    void *context;
} Sink;

typedef struct {
    const Study *study;
    const Options *options;
    Texts outputs;
    Texts writes; /* files that will be replaced, and so must not be among those read */
    Listener listener;
    Sink sink;
} Request;

/* Its errors, notes and prose name settings in the front end's `wording`. */
Runner *runner_new(const Study *const *studies, Wording *wording, size_t threads);
void runner_free(Runner *runner);
/* For cancelling. A cancellation holds until it is lifted. */
Team *runner_team(Runner *runner);
/* The final result, or NULL after an error or a cancellation. */
Result *runner_run(Runner *runner, const Request *request, Error *error);

#endif
