#include "pkcov/tui/launch.h"
#include "tui/core/workbench.h"

extern const Tab data_tab, generate_tab, select_tab, fit_tab, dose_tab, lessons_tab;

static const Tab *const tabs[] = {&data_tab, &generate_tab, &select_tab,
                                  &fit_tab,  &dose_tab,     &lessons_tab};

const Tab *tab_at(size_t index)
{
    return index < COUNT_OF(tabs) ? tabs[index] : NULL;
}

const View *view_named(const char *name, Error *error)
{
    Pool *pool = pool_new();
    Texts names = {0};
    const View *found = NULL;
    for (size_t i = 0; i < COUNT_OF(tabs); i++) {
        for (const View *view = tabs[i]->views; view->name; view++) {
            texts_add(pool, &names, view->name);
            found = text_same(view->name, name) ? view : found;
        }
    }
    if (!found)
        error_set(error, true, "there is no view '%s'; did you mean '%s'?", name,
                  texts_nearest(names, name));
    pool_free(pool);
    return found;
}

static void list_views(Figure *figure, bool all)
{
    Grid *grid = figure_table(figure, "Views", all ? "name,tab,title,show" : "name,tab,title");
    for (size_t i = 0; i < COUNT_OF(tabs); i++) {
        for (const View *view = tabs[i]->views; view->name; view++) {
            if (!all && view > tabs[i]->views && text_same(view->title, view[-1].title))
                continue;
            const char *texts[] = {view->name, tabs[i]->name, view->title, view->shows};
            for (size_t j = 0; j < grid->width; j++)
                grid_add(grid, cell_text(texts[j]));
        }
    }
}

static void build_views(const void *state, Figure *figure)
{
    (void)state;
    list_views(figure, false);
}

static void build_all(const void *state, Figure *figure)
{
    (void)state;
    list_views(figure, true);
}

static bool run_nothing(Job *job, const void *settings, const void **state, Error *error)
{
    (void)job, (void)settings, (void)error;
    *state = tabs;
    return true;
}

const Study views_study = {
    .name = "views",
    .summary = "list the workbench's views",
    .groups = (const SettingGroup[]){{0}},
    .outputs = (const Output[]){{"views", true, build_views, "the views of each tab"},
                                {"all", true, build_all,
                                 "the same, with a name for each choice of the knob show"},
                                {0}},
    .report = "views",
    .figure = "views",
    .run = run_nothing,
};

bool view_for_lesson(const char *name, LessonView *found, Error *error)
{
    const View *view = view_named(name, error);
    if (view)
        *found = (LessonView){view->study, view->small->figures};
    return view;
}

Workbench *workbench_new(size_t threads, Look look)
{
    Pool *pool = pool_new();
    Workbench *bench = POOL_NEW(pool, Workbench, 1);
    bench->pool = pool;
    bench->scratch = pool_new();
    bench->option_pool = pool_new();
    bench->options = options_new(bench->option_pool);
    bench->engine = engine_new(threads);
    bench->look = look;
    bench->find_view = view_for_lesson;
    bench->folder = ".";
    for (size_t i = 0; tab_at(i); i++) {
        for (const View *view = tab_at(i)->views; view->name; view++)
            PUSH(pool, bench->pages, bench->page_count) =
                (Page){view, tab_at(i), .focus = view->follows && view->wide ? 0 : KNOBS};
    }
    bench->page = bench->pages;
    return bench;
}
