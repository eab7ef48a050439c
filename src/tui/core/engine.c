#include "tui/core/engine.h"

#include "pkcov/base/fatal.h"
#include "pkcov/base/files.h"
#include "pkcov/study/export.h"

#include <fcntl.h>
#include <pthread.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

enum {
    PATIENCE_SECONDS = 3,
    IDLE = -1
};

typedef struct {
    Pool *pool; /* NULL: none */
    Task task;
} OwnedTask;

struct Engine {
    Runner *runner;
    pthread_t thread;
    int wake[2]; /* a pipe */

    pthread_mutex_t lock; /* guards everything below */
    pthread_cond_t submitted, closed;
    OwnedTask pending[LANE_COUNT];
    News news[LANE_COUNT];
    int running; /* a lane; IDLE also once the running task is cancelled */
    bool closing, gone;
};

static void post(Engine *engine, Result *result, bool ended, const Error *error)
{
    pthread_mutex_lock(&engine->lock);
    if (engine->running == IDLE) {
        result_free(result);
    } else {
        News *news = &engine->news[engine->running];
        Result **place = result && (result->figures || ended) ? &news->picture : &news->progress;
        result_free(news->progress);
        news->progress = NULL;
        result_free(*place);
        *place = result;
        news->ended = ended;
        news->failed = error != NULL;
        news->error = error ? *error : (Error){0};
        /* A full pipe wakes the reader as well. */
        (void)!write(engine->wake[1], "", 1);
    }
    pthread_mutex_unlock(&engine->lock);
}

static void hear(void *engine, Result *result)
{
    post(engine, result, false, NULL);
}

static bool save(Pool *pool, const Task *task, Error *error)
{
    for (size_t i = 0; i < task->inputs.count; i++) {
        if (file_is_same(task->inputs.items[i], task->path))
            return FAIL(error, "%s is an input and will not be replaced", task->path);
    }
    AtomicFile *draft = atomic_file_open(pool, task->path, error);
    if (draft)
        scenario_write(draft->stream, task->path, &task->scenario, task->inputs);
    return draft && atomic_file_commit(draft, error);
}

static Result *perform(Engine *engine, Pool *pool, const Task *task, Error *error)
{
    Listener listener = {hear, engine, .wants_figures = task->outputs.count > 0};
    if (task->kind == TASK_SAVE)
        return save(pool, task, error) ? result_new() : NULL;
    if (task->kind == TASK_HANDOUT)
        return handout_write(engine->runner, task->lesson, task->find_view, task->scenario.options,
                             error)
                   ? result_new()
                   : NULL;
    if (task->kind == TASK_EXPORT)
        return export_run(engine->runner, &task->scenario, task->pinned, listener, error);
    Request request = {task->scenario.study, task->scenario.options, task->outputs,
                       .listener = listener};
    Result *result = runner_run(engine->runner, &request, error);
    if (result)
        scenario_check_inputs(&task->scenario, result);
    return result;
}

static void *serve(void *argument)
{
    Engine *engine = argument;
    pthread_mutex_lock(&engine->lock);
    while (!engine->closing) {
        Lane lane = engine->pending[LANE_CHORE].pool ? LANE_CHORE : LANE_LIVE;
        OwnedTask owned = engine->pending[lane];
        if (!owned.pool) {
            pthread_cond_wait(&engine->submitted, &engine->lock);
            continue;
        }
        engine->pending[lane].pool = NULL;
        engine->running = (int)lane;
        team_set_cancelled(runner_team(engine->runner), false);
        pthread_mutex_unlock(&engine->lock);

        Error error = {0};
        Result *result = perform(engine, owned.pool, &owned.task, &error);
        pool_free(owned.pool);
        post(engine, result, true, result ? NULL : &error);

        pthread_mutex_lock(&engine->lock);
        engine->running = IDLE;
    }
    engine->gone = true;
    pthread_cond_signal(&engine->closed);
    pthread_mutex_unlock(&engine->lock);
    return NULL;
}

const char *wording_as_knob(Pool *pool, const char *setting, const char *value)
{
    const char *label = NULL;
    for (size_t i = 0; study_at(i); i++) {
        const Setting *found = settings_find(study_at(i)->groups, setting, NULL);
        /* Where studies label it differently, its name is nearest to them all. */
        if (found)
            label =
                !label || strcmp(label, setting_label(found)) == 0 ? setting_label(found) : setting;
    }
    if (!label)
        return wording_as_option(pool, setting, value);
    return pool_printf(pool, "[%s%s%s]", label, value ? ": " : "", value ? value : "");
}

Engine *engine_new(size_t threads)
{
    /* Signals belong to the thread that owns the terminal. */
    sigset_t all;
    sigset_t before;
    sigfillset(&all);
    sigdelset(&all, SIGSEGV);
    sigdelset(&all, SIGBUS);
    sigdelset(&all, SIGFPE);
    pthread_sigmask(SIG_BLOCK, &all, &before);

    Engine *engine = must_have(calloc(1, sizeof *engine));
    engine->runner = runner_new(all_studies, wording_as_knob, threads);
    engine->running = IDLE;
    bool piped = pipe(engine->wake) == 0;
    for (size_t i = 0; piped && i < COUNT_OF(engine->wake); i++)
        fcntl(engine->wake[i], F_SETFL, O_NONBLOCK);
    pthread_cond_init(&engine->closed, NULL);
    pthread_mutex_init(&engine->lock, NULL);
    pthread_cond_init(&engine->submitted, NULL);
    if (!piped || !thread_start(&engine->thread, serve, engine))
        fatal("cannot start the background thread; raise the limits on memory and processes");
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    return engine;
}

/* Called with the lock held. */
static void clear_lane(Engine *engine, Lane lane)
{
    pool_free(engine->pending[lane].pool);
    engine->pending[lane].pool = NULL;
    result_free(engine->news[lane].picture);
    result_free(engine->news[lane].progress);
    engine->news[lane] = (News){0};
    if (engine->running == (int)lane) {
        team_set_cancelled(runner_team(engine->runner), true);
        engine->running = IDLE;
    }
}

void engine_free(Engine *engine)
{
    if (!engine)
        return;
    pthread_mutex_lock(&engine->lock);
    clear_lane(engine, LANE_CHORE);
    clear_lane(engine, LANE_LIVE);
    engine->closing = true;
    pthread_cond_signal(&engine->submitted);
    /* A job that is blocked on a pipe cannot see that it was cancelled. */
    struct timespec deadline = {.tv_sec = time(NULL) + PATIENCE_SECONDS};
    while (!engine->gone) {
        if (pthread_cond_timedwait(&engine->closed, &engine->lock, &deadline) != 0)
            _exit(0);
    }
    pthread_mutex_unlock(&engine->lock);
    pthread_join(engine->thread, NULL);
    runner_free(engine->runner);
    close(engine->wake[0]);
    close(engine->wake[1]);
    free(engine);
}

int engine_descriptor(const Engine *engine)
{
    return engine->wake[0];
}

static const char *own_text(Pool *pool, const char *text)
{
    return text ? pool_strdup(pool, text) : NULL;
}

static Texts own_texts(Pool *pool, Texts texts)
{
    Texts copy = {0};
    for (size_t i = 0; i < texts.count; i++)
        texts_add(pool, &copy, pool_strdup(pool, texts.items[i]));
    return copy;
}

void engine_submit(Engine *engine, Lane lane, const Task *task)
{
    Pool *pool = pool_new();
    Task copy = *task;
    copy.scenario.options = options_copy(pool, task->scenario.options);
    copy.scenario.path = own_text(pool, task->scenario.path);
    copy.scenario.checksum = own_text(pool, task->scenario.checksum);
    copy.path = own_text(pool, task->path);
    copy.lesson = own_text(pool, task->lesson);
    if (task->pinned)
        pool_keep(pool, task->pinned->pool);
    copy.outputs = own_texts(pool, task->outputs);
    copy.inputs = own_texts(pool, task->inputs);

    pthread_mutex_lock(&engine->lock);
    clear_lane(engine, lane);
    engine->pending[lane] = (OwnedTask){pool, copy};
    pthread_cond_signal(&engine->submitted);
    pthread_mutex_unlock(&engine->lock);
}

void engine_cancel(Engine *engine, Lane lane)
{
    pthread_mutex_lock(&engine->lock);
    clear_lane(engine, lane);
    pthread_mutex_unlock(&engine->lock);
}

void engine_collect(Engine *engine, News news[LANE_COUNT])
{
    for (char bytes[256]; read(engine->wake[0], bytes, sizeof bytes) > 0;)
        continue;
    pthread_mutex_lock(&engine->lock);
    for (int lane = 0; lane < LANE_COUNT; lane++) {
        news[lane] = engine->news[lane];
        engine->news[lane] = (News){0};
    }
    pthread_mutex_unlock(&engine->lock);
}
