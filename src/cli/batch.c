#include "cli/batch.h"

#include "pkcov/study/export.h"

#include <signal.h>
#include <unistd.h>

static const double quiet_seconds = 0.5;
static const int stop_signals[] = {SIGINT, SIGTERM, SIGHUP};

static Team *_Atomic running_team;
static _Atomic int stopped_by;

/* The job is cancelled rather than killed, so that it can remove its unfinished files. */
static void stop(int signal_number)
{
    stopped_by = signal_number;
    team_set_cancelled(running_team, true);
}

static void catch_signals(bool catching)
{
    for (size_t i = 0; i < COUNT_OF(stop_signals); i++) {
        struct sigaction action;
        sigaction(stop_signals[i], NULL, &action);
        if (action.sa_handler == SIG_IGN)
            continue;
        action = (struct sigaction){.sa_handler = catching ? stop : SIG_DFL};
        sigaction(stop_signals[i], &action, NULL);
    }
}

static void show_progress(void *context, Result *result)
{
    bool *shown = context;
    if (result->seconds > quiet_seconds && result->total > 0) {
        fprintf(stderr, "\r%zu of %zu %s\033[K", result->done, result->total, result->unit);
        *shown = true;
    }
    result_free(result);
}

bool batch_run(Pool *pool, const Scenario *scenario, Error *error)
{
    if (!text_start())
        options_set(scenario->options, export_setting("ascii"), "yes", NULL);
    ExportSettings settings = export_settings_of(pool, scenario->options);
    Runner *runner = runner_new(all_studies, wording_as_option, settings.threads);
    bool shown = false;
    /* A streamed table would get progress mixed into its rows. */
    bool streams_here =
        scenario->study->csv_by_default && !settings.output && isatty(STDOUT_FILENO);
    Listener listener = {isatty(STDERR_FILENO) && !streams_here ? show_progress : NULL, &shown};

    running_team = runner_team(runner);
    catch_signals(settings.output || settings.plot || settings.save);
    Result *result = export_run(runner, scenario, NULL, listener, error);
    catch_signals(false);
    if (shown)
        fputs("\r\033[K", stderr);
    for (size_t i = 0; result && i < result->notes.count; i++)
        fprintf(stderr, "note: %s\n", text_printable(pool, result->notes.items[i]));

    bool done = result != NULL;
    result_free(result);
    runner_free(runner);
    if (stopped_by && !done) {
        fputs("pkcov: stopped; no file was changed\n", stderr);
        raise(stopped_by);
    }
    return done;
}
