/* Lays out a view's figures and draws each under its title. */
#include "tui/core/workbench.h"

enum {
    LEAST_ROWS = 8,
    USUAL_WIDTH = 36,
    MARGINS = BOX_MARGINS
};

static void draw_one_facet(Area area, Figure figure, Cursor *cursor)
{
    int facet = clamp_int(cursor->facet, 0, (int)figure_facets(&figure) - 1);
    if (figure.kind == FIGURE_HEAT) {
        figure.heat.facets += facet;
        figure.heat.facet_count = 1;
    } else {
        figure.plot.facets += facet;
        figure.plot.facet_count = 1;
    }
    figure_draw(area, &figure, cursor);
    cursor->facet = facet;
}

void pane_draw(Workbench *bench, int pane, Area area)
{
    Page *page = bench->page;
    Cursor *cursor = &page->cursors[pane];
    bool focused = page->focus == pane;
    Area box = bench->zoomed ? area_part(area, 0, 0, area.width, 0) : area;
    area =
        bench->zoomed ? area_part(area, 1, 0, area.width - 2, area.height) : draw_box(box, focused);
    bench->panes[pane].area = area;
    Figure figure;
    if (!pane_figure(bench, pane, &figure))
        return;
    cursor->shown = focused || (pane == 0 && page->view->follows);
    if (bench->one_facet && pane == pane_current(bench) && figure_facets(&figure) > 1)
        draw_one_facet(area, figure, cursor);
    else
        figure_draw(area, &figure, cursor);
    const char *remark = bench->flipped        ? "pinned"
                         : page->result->final ? cursor->more
                                               : "provisional";
    draw_heading(box, figure.title, bench->stale ? "stale" : remark,
                 title_style(box.canvas, focused));
}

static void trim_largest(int *sizes, int count, int excess)
{
    for (; excess > 0 && count > 0; excess--) {
        int *largest = sizes;
        for (int i = 0; i < count; i++)
            largest = sizes[i] > *largest ? &sizes[i] : largest;
        --*largest;
    }
}

/* Each figure gets the width that it needs; those that can grow share the rest. */
static void share_width(const Workbench *bench, int first, int count, int total, int *widths)
{
    bool grows[MAX_PANES];
    int growing = 0;
    int needed = 0;
    for (int i = 0; i < count; i++) {
        Figure figure;
        bool known = count > 1 && pane_figure(bench, first + i, &figure);
        int natural = known ? figure_width(&figure) : 0;
        grows[i] = !known || figure.kind != FIGURE_TABLE;
        widths[i] = max_int(natural + MARGINS, natural ? USUAL_WIDTH * 2 / 3 : USUAL_WIDTH);
        widths[i] = min_int(widths[i], total);
        growing += grows[i];
        needed += widths[i];
    }
    trim_largest(widths, count, needed - total);
    int spare = max_int(0, total - needed);
    for (int i = 0; i < count; i++) {
        int part =
            grows[i] || growing == 0 ? max_int(0, total - needed) / (growing ? growing : count) : 0;
        widths[i] += i + 1 < count ? part : spare;
        spare -= part;
    }
}

typedef struct {
    int first, count;
    int widths[MAX_PANES];
    int share;
} Row;

static int natural_height(const Workbench *bench, const Row *row)
{
    int height = 1;
    for (int i = 0; i < row->count; i++) {
        Figure figure;
        if (!pane_figure(bench, row->first + i, &figure))
            continue;
        /* In a small window a caption gets no room of its own; the notes have it. */
        figure.caption = bench_is_large(bench) ? figure.caption : NULL;
        height = max_int(height, figure_height(&figure, row->widths[i] - MARGINS));
    }
    return min_int(height, 1000) + 2;
}

/* Bands without a share get the height that they need, and the others divide the rest. */
static void share_height(const Workbench *bench, const Row *rows, int count, int total,
                         int *heights)
{
    int shares = 0;
    int needed = 0;
    for (int i = 0; i < count; i++)
        shares += rows[i].share;
    for (int i = 0; i < count; i++) {
        heights[i] = rows[i].share ? max_int(LEAST_ROWS, total * rows[i].share / shares / 2)
                                   : natural_height(bench, &rows[i]);
        needed += heights[i];
    }
    trim_largest(heights, count, needed - total);
    int rest = total;
    for (int i = 0; i < count; i++)
        rest -= rows[i].share ? 0 : heights[i];
    for (int i = 0; i < count && shares > 0; i++) {
        if (rows[i].share) {
            heights[i] = (rest * rows[i].share + shares - 1) / shares;
            rest -= heights[i];
            shares -= rows[i].share;
        }
    }
}

static void draw_row(Workbench *bench, const Row *row, Area area)
{
    for (int i = 0, x = 0; i < row->count; x += row->widths[i++])
        pane_draw(bench, row->first + i, area_part(area, x, 0, row->widths[i], area.height));
}

void panes_draw(Workbench *bench, Area area)
{
    if (bench->zoomed || bench->one_facet) {
        pane_draw(bench, pane_current(bench), area);
        return;
    }
    Row rows[MAX_BANDS] = {0};
    int count = 0;
    for (int pane = 0; pane < bench->pane_count && bench->panes[pane].band >= 0; pane++) {
        int band = bench->panes[pane].band;
        if (pane == 0 || band != bench->panes[pane - 1].band)
            rows[count++] = (Row){.first = pane, .share = bench_bands(bench)[band].share};
        rows[count - 1].count++;
    }
    int heights[MAX_BANDS];
    for (int i = 0; i < count; i++)
        share_width(bench, rows[i].first, rows[i].count, area.width, rows[i].widths);
    share_height(bench, rows, count, area.height, heights);
    for (int i = 0; i < count; i++)
        draw_row(bench, &rows[i], area_take_top(&area, i + 1 < count ? heights[i] : area.height));
}
