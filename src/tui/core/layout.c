/* Which panes a view has at the size of the window, and what they show. */
#include "tui/core/workbench.h"

#include "pkcov/result/pinned.h"

enum {
    LARGE_WIDTH = 130,
    LARGE_HEIGHT = 36,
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
    if (page->view->aside && knobs_shown(bench))
        add_pane(bench, page->view->aside, -1);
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
    if (now && pinned && bench->flipped)
        *figure = figure_against(bench->scratch, pinned, NULL);
    else if (now)
        *figure = figure_against(bench->scratch, now, pinned);
    if (now && pinned && now->kind == FIGURE_HEAT && pinned->kind == FIGURE_HEAT)
        figure->heat.limit =
            now->heat.limit > pinned->heat.limit ? now->heat.limit : pinned->heat.limit;
    return now != NULL;
}

bool knobs_shown(const Workbench *bench)
{
    const View *view = bench->page->view;
    return bench->all_knobs || (view->knobs && (!view->wide || bench_is_large(bench)));
}

const char *knob_label(const Setting *setting)
{
    return setting->label ? setting->label : setting->name;
}
