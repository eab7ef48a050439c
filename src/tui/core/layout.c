/* Which panes a view has at the size of the window, and what they show. */
#include "tui/core/workbench.h"

#include "pkcov/result/pinned.h"

enum {
    LARGE_WIDTH = 120,
    LARGE_HEIGHT = 34,
};

bool bench_is_large(const Workbench *bench)
{
    return bench->width >= LARGE_WIDTH && bench->height >= LARGE_HEIGHT;
}

const Band *bench_bands(const Workbench *bench)
{
    const View *view = bench->page->view;
    return bench_is_large(bench) && view->large[0].figures ? view->large : view->small;
}

static void add_pane(Workbench *bench, const char *name, int band)
{
    const Output *output = study_output(bench->page->view->study, name, NULL);
    for (int i = 0; i < bench->pane_count && output; i++)
        output = bench->panes[i].name == output->name ? NULL : output;
    if (output && bench->pane_count < MAX_PANES)
        bench->panes[bench->pane_count++] = (Pane){output->name, band};
}

void panes_arrange(Workbench *bench)
{
    const Band *bands = bench_bands(bench);
    Page *page = bench->page;
    bench->pane_count = 0;
    for (int band = 0; band < MAX_BANDS && bands[band].figures; band++) {
        Texts names = text_split(bench->scratch, bands[band].figures, ",");
        for (size_t i = 0; i < names.count; i++)
            add_pane(bench, names.items[i], band);
    }
    Texts asides =
        text_split(bench->scratch, knobs_have_pane(bench) ? page->view->aside : NULL, ",");
    for (size_t i = 0, banded = bench->pane_count;
         i < asides.count && (size_t)bench->pane_count == banded; i++)
        add_pane(bench, asides.items[i], -1);
    page->focus = clamp_int(page->focus, knobs_shown(bench) ? KNOBS : 0, bench->pane_count - 1);
}

int pane_current(const Workbench *bench)
{
    return max_int(0, bench->page->focus);
}

bool pane_figure(const Workbench *bench, int pane, Figure *figure)
{
    if (pane >= bench->pane_count)
        return false;
    const Page *page = bench->page;
    const Figure *now = result_figure(page->result, bench->panes[pane].name);
    const Figure *pinned = result_figure(page->pinned, bench->panes[pane].name);
    if (now && !page->pinned && now->kind == FIGURE_PLOT)
        pinned = result_figure(page->before, bench->panes[pane].name);
    if (now && pinned && bench->flipped)
        *figure = figure_against(bench->scratch, pinned, NULL);
    else if (now)
        *figure = figure_against(bench->scratch, now, pinned);
    if (now && pinned && now->kind == FIGURE_HEAT && pinned->kind == FIGURE_HEAT)
        figure->heat.limit =
            now->heat.limit > pinned->heat.limit ? now->heat.limit : pinned->heat.limit;
    return now != NULL;
}

bool knobs_have_pane(const Workbench *bench)
{
    const View *view = bench->page->view;
    return bench->all_knobs ||
           (view->knobs && (!(view->in_line || view->wide) || bench_is_large(bench)));
}

bool knobs_shown(const Workbench *bench)
{
    return knobs_have_pane(bench) || bench->page->view->shows || bench->page->view->in_line;
}

bool pages_share_title(const Page *a, const Page *b)
{
    return a->tab == b->tab && text_same(a->view->title, b->view->title);
}
