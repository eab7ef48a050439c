#include "tui/workbench.h"

#include "pkcov/study/studies.h"

extern const Tab data_tab, generate_tab, select_tab, pk_tab, lessons_tab;

#if !__has_include("tui/tab_data.c")
const Tab data_tab = {
    "Data",
    (const View[]){{.name = "data", .study = &describe_study, .small = {{"columns"}}}, {0}}};
#endif
#if !__has_include("tui/tab_generate.c")
const Tab generate_tab = {"Generate", (const View[]){{.name = "generate"}, {0}}};
#endif
#if !__has_include("tui/tab_select.c")
const Tab select_tab = {"Select", (const View[]){{.name = "select"}, {0}}};
#endif
#if !__has_include("tui/tab_pk.c")
const Tab pk_tab = {"PK", (const View[]){{.name = "pk"}, {0}}};
#endif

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
