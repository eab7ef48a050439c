#include "pkcov/render/hold.h"
#include "pkcov/study/data.h"
#include "tui/lesson/course.h"

void workbench_free(Workbench *bench)
{
    engine_free(bench->engine);
    for (size_t i = 0; i < bench->page_count; i++) {
        result_free(bench->pages[i].result);
        result_free(bench->pages[i].pinned);
        result_free(bench->pages[i].before);
    }
    for (size_t i = 0; i < bench->undo_count + bench->redo_count; i++)
        pool_free(bench->undo[i].pool);
    pool_free(bench->screen.canvas ? bench->screen.canvas->pool : NULL);
    pool_free(bench->course ? bench->course->pool : NULL);
    pool_free(bench->overlay.pool);
    pool_free(bench->watched.pool);
    pool_free(bench->chore.pool);
    pool_free(bench->option_pool);
    pool_free(bench->scratch);
    pool_free(bench->pool);
}

void workbench_resize(Workbench *bench, int width, int height)
{
    bool was_large = bench_is_large(bench);
    bench->width = width;
    bench->height = height;
    if (bench_is_large(bench) != was_large && bench->pane_count > 0)
        bench_rerun(bench);
}

Scenario bench_scenario(Pool *pool, const Workbench *bench)
{
    const View *view = bench->page->view;
    Scenario scenario = {view->study, options_copy(pool, bench->options), view->name};
    if (!view->preset.setting || *bench_get(bench, view->preset.setting))
        return scenario;
    options_set(scenario.options, bench_setting(bench, view->preset.setting), view->preset.value,
                NULL);
    Texts cleared = text_split(pool, view->preset.clears, ",");
    for (size_t i = 0; i < cleared.count; i++)
        options_reset(scenario.options, bench_setting(bench, cleared.items[i]));
    return scenario;
}

void bench_rerun(Workbench *bench)
{
    panes_arrange(bench);
    bench->stale = true;
    bench->stopped = false;
    bench->error = (Error){0};
    bench->progress[LANE_LIVE] = (Progress){.running = true};
    Task task = {bench_scenario(bench->scratch, bench)};
    if (course_step(bench))
        task.outputs = step_tables(bench->scratch, course_step(bench));
    for (int i = 0; i < bench->pane_count; i++)
        texts_add(bench->scratch, &task.outputs, bench->panes[i].name);
    engine_submit(bench->engine, LANE_LIVE, &task);
}

bool bench_busy(const Workbench *bench)
{
    return bench->progress[LANE_LIVE].running || bench->progress[LANE_CHORE].running;
}

bool bench_is_writing(const Workbench *bench)
{
    return bench->progress[LANE_CHORE].running && bench->chore.task.kind != TASK_RUN;
}

void bench_stop(Workbench *bench)
{
    if (bench->progress[LANE_CHORE].running)
        bench_say(bench, "Stopped: %s.", bench->chore.doing);
    bench->stopped |= bench_busy(bench);
    for (Lane lane = 0; lane < LANE_COUNT; lane++) {
        engine_cancel(bench->engine, lane);
        bench->progress[lane].running = false;
    }
}

Page *bench_page(Workbench *bench, const char *view)
{
    for (size_t i = 0; i < bench->page_count; i++) {
        if (text_same(bench->pages[i].view->name, view))
            return &bench->pages[i];
    }
    return NULL;
}

Chore *bench_new_chore(Workbench *bench, const char *doing, const char *path)
{
    Pool *pool = pool_new();
    Chore chore = {pool, .doing = pool_printf(pool, "%s %s", doing, path)};
    chore.task.path = pool_strdup(pool, path);
    pool_free(bench->chore.pool);
    bench->chore = chore;
    return &bench->chore;
}

/* The live run gives way, and starts again after the chore. */
void bench_start_chore(Workbench *bench)
{
    bool interrupted = bench->progress[LANE_LIVE].running;
    engine_cancel(bench->engine, LANE_LIVE);
    engine_submit(bench->engine, LANE_CHORE, &bench->chore.task);
    bench->progress[LANE_CHORE] = (Progress){.running = true};
    if (interrupted)
        bench_rerun(bench);
}

static void take_picture(Workbench *bench, Result *picture)
{
    Page *page = bench->page;
    for (Figure *figure = picture->figures; figure < picture->figures + picture->figure_count;
         figure++)
        figure_hold(figure, bench->refit ? NULL : result_figure(page->result, figure->name));
    /* The first pictures of a run are too rough to hold to. */
    bench->refit = !picture->final && (bench->refit || !page->result);
    result_free(page->before);
    page->before = page->view->trails ? page->result : NULL;
    result_free(page->before ? NULL : page->result);
    page->result = picture;
    bench->stale = false;
    snprintf(bench->source, sizeof bench->source, "%s", picture->source ? picture->source : "");
    Figure figure;
    const char *followed = page->view->follows ? bench_get(bench, page->view->follows) : "";
    if (*followed && pane_figure(bench, 0, &figure))
        cursor_find(&page->cursors[0], &figure, followed, true);
}

/* A tab that needs PK records takes the bundled study that the error offers. */
static bool borrow_study(Workbench *bench, const Error *error)
{
    const Setting *study = bench_setting(bench, "study");
    Texts remedies = text_split(bench->scratch, error->remedies, "\n");
    if (!study || *bench_get(bench, "study") || texts_find(remedies, "study " USUAL_STUDY) < 0)
        return false;
    options_set(bench->options, study, USUAL_STUDY, NULL);
    bench_rerun(bench);
    return true;
}

void workbench_collect(Workbench *bench)
{
    News news[LANE_COUNT];
    engine_collect(bench->engine, news);
    for (Lane lane = 0; lane < LANE_COUNT; lane++) {
        const Result *newest = news[lane].progress ? news[lane].progress : news[lane].picture;
        if (newest)
            bench->progress[lane] = (Progress){true, newest->done, newest->total, newest->unit};
        bench->progress[lane].running &= !news[lane].ended;
        result_free(news[lane].progress);
    }
    if (news[LANE_LIVE].picture)
        take_picture(bench, news[LANE_LIVE].picture);
    if (news[LANE_LIVE].failed && !borrow_study(bench, &news[LANE_LIVE].error)) {
        bench->error = news[LANE_LIVE].error;
        bench->stale = true;
    }
    const News *chore = &news[LANE_CHORE];
    if (chore->ended)
        bench->chore.done(bench, chore->picture, chore->failed ? &chore->error : NULL);
    result_free(chore->picture);
}

Pool *bench_scratch(Workbench *bench)
{
    return bench->scratch;
}

const Result *bench_result(const Workbench *bench)
{
    return bench->page->result;
}

const char *bench_selection(const Workbench *bench)
{
    Figure figure;
    for (int pane = pane_current(bench);; pane = 0) {
        const char *key = pane_figure(bench, pane, &figure)
                              ? cursor_tag(&bench->page->cursors[pane], &figure).key
                              : NULL;
        if (key || pane == 0)
            return key;
    }
}

void bench_say(Workbench *bench, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(bench->message, sizeof bench->message, format, arguments);
    va_end(arguments);
}

const Setting *bench_setting(const Workbench *bench, const char *name)
{
    return settings_find(bench->page->view->study->groups, name, NULL);
}

bool bench_is_on(const Workbench *bench, const char *flag)
{
    return list_holds("yes,true,on,1", bench_get(bench, flag));
}

const char *bench_get(const Workbench *bench, const char *setting)
{
    const Setting *found = bench_setting(bench, setting);
    return found ? options_get(bench->options, found) : "";
}
