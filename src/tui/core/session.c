#include "tui/core/session.h"

#include "pkcov/base/files.h"
#include "pkcov/study/data.h"
#include "tui/lesson/course.h"

#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

static const char *session_path(Pool *pool, Error *error)
{
    const char *state = getenv("XDG_STATE_HOME"), *home = getenv("HOME");
    if (state && *state == '/')
        return pool_printf(pool, "%s/pkcov/session.ini", state);
    if (home && *home)
        return pool_printf(pool, "%s/.local/state/pkcov/session.ini", home);
    error_set(error, false, "neither XDG_STATE_HOME nor HOME is set");
    return NULL;
}

/* For their owner alone, as filters can tell of patients. */
static void make_folders(Pool *pool, const char *path)
{
    for (const char *slash = path; (slash = strchr(slash + 1, '/'));)
        mkdir(pool_strndup(pool, path, slash - path), 0700);
}

bool session_write(Workbench *bench, Error *error)
{
    Pool *pool = bench->scratch;
    course_close(bench); /* which gives the user's own settings back */
    /* A glance at the first screen must not replace the work before it. */
    if (bench->page == bench->pages && bench->undo_count <= 1 &&
        !options_changed(bench->options, data_settings))
        return true;
    const View *view = bench->page->view;
    const Study *study = study_find(view->study->name, NULL);
    const char *path = session_path(pool, error);
    if (!path)
        return false;
    make_folders(pool, path);
    AtomicFile *draft = atomic_file_open(pool, path, error);
    if (draft)
        scenario_write(draft->stream, path,
                       &(Scenario){study ? study : study_at(0), bench->options, view->name},
                       (Texts){0});
    return draft && atomic_file_commit(draft, error);
}

bool session_read(Pool *pool, Scenario *scenario, Error *error)
{
    const char *path = session_path(pool, error);
    ScenarioFile file;
    if (path && !file_exists(path))
        return FAIL(error, "there is no session to resume; one is kept when the workbench ends");
    if (!path || !scenario_load(pool, path, &file, error))
        return false;
    options_merge(file.whole.options, scenario->options);
    *scenario = file.whole;
    return true;
}
