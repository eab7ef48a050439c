#include "tui/core/workbench.h"

extern const Tab data_tab, generate_tab, select_tab, pk_tab, lessons_tab;

static const Tab *const tabs[] = {&data_tab, &generate_tab, &select_tab, &pk_tab, &lessons_tab};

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

static const Study *study_of_view(const char *name, Error *error)
{
    const View *view = view_named(name, error);
    return view ? view->study : NULL;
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
    bench->study_of_view = study_of_view;
    bench->folder = ".";
    for (size_t i = 0; tab_at(i); i++) {
        for (const View *view = tab_at(i)->views; view->name; view++)
            PUSH(pool, bench->pages, bench->page_count) =
                (Page){view, tab_at(i), .focus = view->follows ? 0 : KNOBS};
    }
    bench->page = bench->pages;
    return bench;
}
