/* The one place where work is spread over threads. */
#ifndef PKCOV_BASE_TEAM_H
#define PKCOV_BASE_TEAM_H

#include <pthread.h>
#include <stdbool.h>
#include <stddef.h>

typedef struct Team Team;

enum {
    MAX_THREADS = 256
};

/*
 * Units run in any order, each on one worker, whose number (below team_size) picks its workspace.
 * `merge` is optional. It follows each unit on the same worker, one at a time and in unit order,
 * and returns false to end the work early. So a result never depends on the number of threads,
 * provided that the size of a unit does not either.
 */
typedef struct {
    size_t units;
    void (*run)(void *context, size_t unit, size_t worker);
    bool (*merge)(void *context, size_t unit, size_t worker);
    void *context;
} Work;

/* Zero threads means one per available core. */
Team *team_new(size_t threads);
void team_free(Team *team);

/* In these three, a NULL team is the calling thread alone. */
size_t team_size(const Team *team);
/* False if cancelled. Called from inside a unit, it runs the work on that thread as worker 0. */
bool team_run(Team *team, const Work *work);
/* Long loops poll this and give up; their caller then ignores the outcome. */
bool team_cancelled(const Team *team);

/* Safe from any thread and from a signal handler. */
void team_set_cancelled(Team *team, bool cancelled);

double clock_seconds(void);

/* With a stack as large as Linux gives by default; musl and macOS give far less. */
bool thread_start(pthread_t *thread, void *(*run)(void *), void *argument);

#endif
