/* Moving through the knobs or a figure, by key or by search. */
#include "tui/core/workbench.h"

/* The setting that follows the cursor is not the user's change, so it takes no undo step. */
static void follow_cursor(Workbench *bench)
{
    const char *follows = bench->page->view->follows;
    bench->remembered = true;
    if (follows && bench->page->focus == 0 && bench_selection(bench))
        bench_set(bench, follows, bench_selection(bench));
}

static bool find(Workbench *bench, const char *text, Error *error)
{
    Figure figure;
    Page *page = bench->page;
    snprintf(bench->search, sizeof bench->search, "%s", text);
    bool found = !*text;
    if (page->focus == KNOBS)
        found |= knobs_find(bench, text);
    else if (pane_figure(bench, page->focus, &figure))
        found |= cursor_find(&page->cursors[page->focus], &figure, text, false);
    follow_cursor(bench);
    return found || FAIL(error, "Nothing here holds '%s'.", text);
}

void search_open(Workbench *bench)
{
    if (bench->page->view->search && bench->page->focus != KNOBS)
        bench_edit(bench, bench->page->view->search);
    else
        editor_open(bench, "search", bench->search, find)->fresh = true;
}

void bench_move(Workbench *bench, int key)
{
    Page *page = bench->page;
    Figure figure;
    if (page->focus == KNOBS && key != '[' && key != ']')
        knobs_move(bench, key);
    else if (pane_figure(bench, pane_current(bench), &figure))
        cursor_move(&page->cursors[pane_current(bench)], &figure, key);
    follow_cursor(bench);
}
