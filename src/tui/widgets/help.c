/* The overlays that explain: keys, views, notes and terms. */
#include "tui/core/workbench.h"

#include "pkcov/base/files.h"

static const Binding search_keys[] = {{'/', "search", NULL, overlay_search}, {0}};

void help_open(Workbench *bench, const Binding **bindings, size_t count)
{
    Overlay *overlay = overlay_open(bench);
    figure_table(&overlay->figure, "Help", "key,what it does here");
    overlay->figure.caption = bench->page->view->about;
    overlay_add(overlay, "1 to 5", "choose a tab", NULL);
    overlay_add(overlay, "arrows", "move; left and right turn a setting. Also h j k l", NULL);
    for (size_t i = 0; i < count; i++) {
        if (bindings[i]->help)
            overlay_add(overlay, key_name(bench->scratch, bindings[i]->key), bindings[i]->help,
                        NULL);
    }
    overlay_add(overlay, "PgUp, PgDn", "move by a page; Home and End go to the ends", NULL);
    overlay_add(overlay, "Ctrl-L", "redraw the screen", NULL);
}

void views_open(Workbench *bench)
{
    Overlay *overlay = overlay_open(bench);
    overlay->choose = bench_show;
    overlay->keys = search_keys;
    Grid *grid = figure_table(&overlay->figure, "Views", "view,shows");
    for (const Page *page = bench->pages; page < bench->pages + bench->page_count; page++) {
        const View *view = page->view;
        overlay_add(
            overlay, view->name,
            pool_printf(bench->scratch, "%s: %s", page->tab->name, view->title ? view->title : ""),
            NULL);
        grid_tag(grid, view->name, view->about ? view->about : "");
    }
    overlay->cursor.row = (int)(bench->page - bench->pages);
}

void notes_open(Workbench *bench)
{
    const Result *result = bench->page->result;
    Pool *pool = bench->scratch;
    Texts parts = {0};
    if (*bench->error.message)
        texts_add(pool, &parts, bench->error.message);
    if (result && result->headline)
        texts_add(pool, &parts, result->headline);
    for (size_t i = 0; result && i < result->notes.count; i++)
        texts_add(pool, &parts, result->notes.items[i]);
    Figure figure;
    for (int i = 0; i < bench->pane_count; i++) {
        if (pane_figure(bench, i, &figure) && figure.caption)
            texts_printf(pool, &parts, "%s: %s", figure.title, figure.caption);
    }
    overlay_tell(bench, "Notes", parts.count ? texts_join(pool, parts, "\n\n") : "There are none.");
}

void glossary_open(Workbench *bench)
{
    Overlay *overlay = overlay_open(bench);
    Ini ini;
    Error error;
    if (!ini_read(overlay->pool, share_path(overlay->pool, "glossary.ini"), &ini, &error)) {
        overlay_tell(bench, "Glossary", error.message);
        return;
    }
    overlay->keys = search_keys;
    Grid *grid = figure_table(&overlay->figure, "Glossary", "term,meaning");
    const IniSection *terms = ini_section(&ini, "glossary");
    for (size_t i = 0; terms && i < terms->count; i++) {
        const IniEntry *term = &terms->entries[i];
        overlay_add(overlay, term->key, term->value, NULL);
        grid_tag(grid, term->key, pool_printf(overlay->pool, "%s: %s", term->key, term->value));
    }
}
