#include "tui/workbench.h"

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
