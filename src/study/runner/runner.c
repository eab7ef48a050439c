#include "study/runner/job.h"

#include "pkcov/base/files.h"

#include <assert.h>
#include <math.h>
#include <string.h>

/* A job that ends sooner shows its final result only. */
static const double first_picture_seconds = 0.008;
static const double picture_interval_seconds = 0.05;

Runner *runner_new(const Study *const *studies, Wording *wording, size_t threads)
{
    Pool *pool = pool_new();
    Runner *runner = POOL_NEW(pool, Runner, 1);
    *runner =
        (Runner){.pool = pool, .studies = studies, .wording = wording, .team = team_new(threads)};
    return runner;
}

void runner_free(Runner *runner)
{
    if (!runner)
        return;
    for (size_t i = 0; i < runner->memo_count; i++)
        pool_free(runner->memos[i].pool);
    team_free(runner->team);
    pool_free(runner->pool);
}

Team *runner_team(Runner *runner)
{
    return runner->team;
}

static void word(const Job *job, Pool *pool, Texts texts)
{
    for (size_t i = 0; i < texts.count; i++)
        texts.items[i] = remedy_worded(pool, texts.items[i], job->runner->wording);
}

static void build_figures(const Job *job, const void *state, Result *result)
{
    const Request *request = job->request;
    result->figures = POOL_NEW(result->pool, Figure, request->outputs.count);
    for (size_t i = 0; i < request->outputs.count; i++) {
        const Output *output = study_output(request->study, request->outputs.items[i], NULL);
        if (result_figure(result, output->name) ||
            (job->streamed && job_streams(job, output->name)))
            continue;
        Figure *figure = &result->figures[result->figure_count++];
        *figure = (Figure){.name = output->name, .pool = result->pool};
        output->build(state, figure);
        if (figure->kind == FIGURE_PROSE && !output->is_table)
            word(job, result->pool, figure->prose);
        word(job, result->pool, (Texts){&figure->caption, figure->caption != NULL});
    }
    if (request->study->summarise)
        request->study->summarise(state, result);
    for (size_t i = 0; i < result->hint_count; i++)
        assert(settings_find(request->study->groups, result->hints[i].setting, NULL));
}

static Result *snapshot(const Job *job, const void *state)
{
    Result *result = result_new();
    pool_keep(result->pool, job->pool);
    result->source = job->source;
    result->done = job->done;
    result->total = job->total;
    result->unit = job->unit;
    texts_extend(result->pool, &result->inputs, job->inputs);
    texts_extend(result->pool, &result->notes, job->notes);
    if (state)
        build_figures(job, state, result);
    word(job, result->pool, result->notes);
    result->seconds = clock_seconds() - job->started;
    return result;
}

Result *runner_run(Runner *runner, const Request *request, Error *error)
{
    const Study *study = request->study;
    size_t needs = 0;
    for (size_t i = 0; i < request->outputs.count; i++) {
        const Output *output = study_output(study, request->outputs.items[i], error);
        if (!output)
            return NULL;
        needs |= output->needs;
    }
    Job job = {runner, request, pool_new(), needs, .started = clock_seconds()};
    job.next_picture = job.next_count = job.started + first_picture_seconds;
    void *settings = pool_alloc(job.pool, 1, study->settings_size);
    options_fill(job.pool, request->options, study->groups, settings);

    const void *state = NULL;
    Result *result = NULL;
    bool ran = study->run(&job, settings, &state, error);
    if (team_cancelled(runner->team)) {
        error_set(error, false, "stopped");
    } else if (ran) {
        result = snapshot(&job, state);
        result->final = true;
    } else {
        remedy_word_error(error, runner->wording);
    }
    pool_free(job.pool);
    return result;
}

Pool *job_pool(Job *job)
{
    return job->pool;
}

Team *job_team(Job *job)
{
    return job->runner->team;
}

const Options *job_options(const Job *job)
{
    return job->request->options;
}

const Study *const *job_studies(const Job *job)
{
    return job->runner->studies;
}

bool job_needs(const Job *job, unsigned stages)
{
    return job->needs & stages;
}

void job_set_source(Job *job, const char *source)
{
    job->source = pool_strdup(job->pool, source);
}

void job_note(Job *job, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    const char *note = pool_vprintf(job->pool, format, arguments);
    va_end(arguments);
    if (texts_find(job->notes, note) < 0)
        texts_add(job->pool, &job->notes, note);
}

void job_notes(Job *job, Texts notes)
{
    for (size_t i = 0; i < notes.count; i++)
        job_note(job, "%s", notes.items[i]);
}

bool job_reads(Job *job, const char *path, Error *error)
{
    Texts writes = job->request->writes;
    for (size_t i = 0; i < writes.count; i++) {
        if (file_is_same(strcmp(path, "-") == 0 ? "/dev/stdin" : path, writes.items[i]) &&
            file_is_regular(writes.items[i]))
            return FAIL(error, "%s is an input and will not be replaced; choose another name",
                        writes.items[i]);
    }
    if (texts_find(job->inputs, path) < 0)
        texts_add(job->pool, &job->inputs, pool_strdup(job->pool, path));
    return true;
}

void job_progress(Job *job, const void *state, size_t done, size_t total, const char *unit)
{
    const Listener *listener = &job->request->listener;
    job->done = done;
    job->total = total;
    job->unit = unit;
    state = listener->wants_figures ? state : NULL;
    double now = clock_seconds();
    if (!listener->hear || now < (state ? job->next_picture : job->next_count))
        return;
    Result *result = snapshot(job, state);
    /* However costly its pictures, a job spends most of its time computing. */
    job->next_count = now + fmax(picture_interval_seconds, 8 * (clock_seconds() - now));
    if (state)
        job->next_picture = job->next_count;
    listener->hear(listener->context, result);
}

void job_show(Job *job, const void *state, size_t total, const char *unit)
{
    job->next_picture = 0;
    job_progress(job, total > 0 ? state : NULL, 0, total, unit);
}

bool job_streams(const Job *job, const char *output)
{
    const char *streamed = job->request->sink.output;
    return streamed && text_same(streamed, output);
}

const char *job_format(const Job *job, Pool *pool, const Grid *rows, bool first)
{
    return job->request->sink.format(job->request->sink.context, pool, rows, first);
}

bool job_write_text(Job *job, const char *text, Error *error)
{
    job->streamed = true;
    return job->request->sink.write(job->request->sink.context, text, error);
}
