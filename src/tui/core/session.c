#include "tui/core/session.h"

#include "pkcov/base/files.h"
#include "pkcov/study/data.h"
#include "tui/lesson/course.h"

bool session_write(Workbench *bench, Error *error)
{
    Pool *pool = bench->scratch;
    course_close(bench); /* which gives the user's own settings back */
    /* A glance at the first screen must not replace the work before it. */
    if (bench->page == bench->pages && bench->undo_count == 0 &&
        !options_changed(bench->options, data_settings))
        return true;
    const View *view = bench->page->view;
    const Study *study = study_find(view->study->name, NULL);
    const char *path = state_path(pool, "session.ini", error);
    if (!path)
        return false;
    AtomicFile *draft = atomic_file_open(pool, path, error);
    if (draft)
        scenario_write(draft->stream, path,
                       &(Scenario){study ? study : study_at(0), bench->options, view->name},
                       (Texts){0});
    return draft && atomic_file_commit(draft, error);
}

bool session_read(Pool *pool, Scenario *scenario, Error *error)
{
    const char *path = state_path(pool, "session.ini", error);
    ScenarioFile file;
    if (path && !file_exists(path))
        return FAIL(error, "there is no session to resume; one is kept when the workbench ends");
    if (!path || !scenario_load(pool, path, &file, error))
        return false;
    options_merge(file.whole.options, scenario->options);
    *scenario = file.whole;
    return true;
}
