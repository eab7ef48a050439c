#include "pkcov/base/team.h"

#include "pkcov/base/pool.h"

#include "pkcov/base/system.h"
#include <pthread.h>

#include <stdatomic.h>
#include <time.h>

typedef struct {
    Team *team;
    size_t number;
    pthread_t thread;
} Worker;

/* The calling thread is worker 0; the others sleep between pieces of work. */
struct Team {
    Pool *pool;
    Worker *workers;
    size_t size;
    atomic_bool cancelled;
    bool busy; /* written only while the other workers sleep */

    pthread_mutex_t lock; /* guards everything below */
    pthread_cond_t offered, advanced;
    const Work *work;
    size_t claimed, merged, running;
    bool ended, closing;
};

static bool can_claim(const Team *team)
{
    return team->work && team->claimed < team->work->units && !team->ended && !team_cancelled(team);
}

/* Called and left with the lock held. */
static void merge_in_turn(Team *team, size_t unit, size_t worker)
{
    while (team->merged != unit)
        pthread_cond_wait(&team->advanced, &team->lock);
    if (!team->ended && !team_cancelled(team)) {
        pthread_mutex_unlock(&team->lock);
        bool go_on = team->work->merge(team->work->context, unit, worker);
        pthread_mutex_lock(&team->lock);
        team->ended = !go_on;
    }
    team->merged++;
}

/* Called and left with the lock held. */
static void run_units(Team *team, size_t worker)
{
    while (can_claim(team)) {
        const Work *work = team->work;
        size_t unit = team->claimed++;
        team->running++;
        pthread_mutex_unlock(&team->lock);
        work->run(work->context, unit, worker);
        pthread_mutex_lock(&team->lock);
        if (work->merge)
            merge_in_turn(team, unit, worker);
        team->running--;
        pthread_cond_broadcast(&team->advanced);
    }
}

static void *serve(void *argument)
{
    const Worker *worker = argument;
    Team *team = worker->team;
    pthread_mutex_lock(&team->lock);
    while (!team->closing) {
        run_units(team, worker->number);
        if (!team->closing)
            pthread_cond_wait(&team->offered, &team->lock);
    }
    pthread_mutex_unlock(&team->lock);
    return NULL;
}

bool thread_start(pthread_t *thread, void *(*run)(void *), void *argument)
{
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, (size_t)8 << 20);
    bool started = pthread_create(thread, &attributes, run, argument) == 0;
    pthread_attr_destroy(&attributes);
    return started;
}

Team *team_new(size_t threads)
{
    Pool *pool = pool_new();
    Team *team = POOL_NEW(pool, Team, 1);
    size_t wanted = threads ? threads : system_cores();
    team->pool = pool;
    team->workers = POOL_NEW(pool, Worker, wanted);
    pthread_mutex_init(&team->lock, NULL);
    pthread_cond_init(&team->offered, NULL);
    pthread_cond_init(&team->advanced, NULL);
    /* Fewer threads than wanted give the same result. */
    for (team->size = 1; team->size < wanted; team->size++) {
        Worker *worker = &team->workers[team->size];
        *worker = (Worker){.team = team, .number = team->size};
        if (!thread_start(&worker->thread, serve, worker))
            break;
    }
    return team;
}

void team_free(Team *team)
{
    if (!team)
        return;
    pthread_mutex_lock(&team->lock);
    team->closing = true;
    pthread_cond_broadcast(&team->offered);
    pthread_mutex_unlock(&team->lock);
    for (size_t i = 1; i < team->size; i++)
        pthread_join(team->workers[i].thread, NULL);
    pool_free(team->pool);
}

size_t team_size(const Team *team)
{
    return team && !team->busy ? team->size : 1;
}

static void run_alone(const Team *team, const Work *work)
{
    for (size_t unit = 0; unit < work->units && !team_cancelled(team); unit++) {
        work->run(work->context, unit, 0);
        if (work->merge && !team_cancelled(team) && !work->merge(work->context, unit, 0))
            break;
    }
}

static void run_together(Team *team, const Work *work)
{
    pthread_mutex_lock(&team->lock);
    team->busy = true;
    team->work = work;
    team->claimed = team->merged = 0;
    team->ended = false;
    pthread_cond_broadcast(&team->offered);
    run_units(team, 0);
    while (team->running > 0)
        pthread_cond_wait(&team->advanced, &team->lock);
    team->work = NULL;
    team->busy = false;
    pthread_mutex_unlock(&team->lock);
}

bool team_run(Team *team, const Work *work)
{
    if (team_size(team) > 1 && work->units > 1)
        run_together(team, work);
    else
        run_alone(team, work);
    return !team_cancelled(team);
}

bool team_cancelled(const Team *team)
{
    return team && atomic_load_explicit(&team->cancelled, memory_order_relaxed);
}

void team_set_cancelled(Team *team, bool cancelled)
{
    atomic_store(&team->cancelled, cancelled);
}

double clock_seconds(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}
