/* What the runner and its stages share. */
#ifndef PKCOV_STUDY_RUNNER_JOB_H
#define PKCOV_STUDY_RUNNER_JOB_H

#include "pkcov/study/runner.h"

struct Runner {
    Pool *pool;
    const Study *const *studies;
    Wording *wording;
    Team *team;
    Memo *memos; /* the latest of each stage and variant, each with a share of its pool */
    size_t memo_count;
};

struct Job {
    Runner *runner;
    const Request *request;
    Pool *pool;
    size_t needs;
    Memo *memos; /* those that it has recalled or made */
    size_t memo_count;
    const char *source;
    Texts notes, inputs;
    size_t done, total;
    const char *unit;
    double started, next_picture, next_count;
    bool streamed;
};

#endif
