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

void bench_find_text(Workbench *bench, const char *text)
{
    Figure figure;
    Page *page = bench->page;
    if (page->view->search)
        bench_set(bench, page->view->search, text);
    else if (pane_figure(bench, pane_current(bench), &figure))
        cursor_find(&page->cursors[pane_current(bench)], &figure, text, false);
    follow_cursor(bench);
}

void bench_move(Workbench *bench, int key)
{
    Page *page = bench->page;
    Figure figure;
    if (page->focus == KNOBS && key != '{' && key != '}')
        knobs_move(bench, key);
    else if (pane_figure(bench, pane_current(bench), &figure))
        cursor_move(&page->cursors[pane_current(bench)], &figure, key);
    follow_cursor(bench);
}
