/* The background thread. The workbench hands it tasks and collects news, and never waits. */
#ifndef PKCOV_TUI_CORE_ENGINE_H
#define PKCOV_TUI_CORE_ENGINE_H

#include "pkcov/base/remedy.h"
#include "pkcov/lesson/handout.h"
#include "pkcov/study/scenario.h"

typedef struct Engine Engine;

/* A task cancels and replaces the one before it in its lane. Chores go first. */
typedef enum {
    LANE_CHORE,
    LANE_LIVE,
    LANE_COUNT
} Lane;

typedef struct Task Task;
struct Task {
    Scenario scenario;
    Texts outputs;
    enum {
        TASK_RUN,
        TASK_EXPORT,
        TASK_SAVE,
        TASK_HANDOUT
    } kind;
    const char *path;   /* to save the scenario to */
    const char *lesson; /* of a handout */
    ViewFinder *find_view;
    Texts inputs;         /* of the scenario to save */
    const Result *pinned; /* to export against, or NULL */
};

/* What has happened in a lane since it was last collected. The collector frees the results. */
typedef struct {
    Result *picture;  /* the newest result with figures */
    Result *progress; /* a newer one without */
    bool ended, failed;
    Error error;
} News;

/* Such as [filter: AGE > 30]. What the workbench has no knob for stays an option. */
Wording wording_as_knob;

Engine *engine_new(size_t threads);
/* Cancels everything. */
void engine_free(Engine *engine);
/* Becomes readable when there is news. */
int engine_descriptor(const Engine *engine);

/* Copies the task. */
void engine_submit(Engine *engine, Lane lane, const Task *task);
/* No more news comes from the lane until its next task. */
void engine_cancel(Engine *engine, Lane lane);
void engine_collect(Engine *engine, News news[LANE_COUNT]);

#endif
