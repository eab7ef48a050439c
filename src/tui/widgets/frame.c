/* The whole screen: tabs, views, body, headline and keys. */
#include "tui/lesson/course.h"

enum {
    LEAST_WIDTH = 80,
    LEAST_HEIGHT = 24,
    KNOB_WIDTH = 25,
    LARGE_KNOB_WIDTH = 32,
    TEXT_ROWS = 3,
    LEAST_ASIDE = 5
};

static const Style muted = {.ink = INK_MUTED};
static const Style accent = {.ink = INK_ACCENT, .bold = true};

/* Puts what was drawn on a strip of its own colour. */
static void shade_strip(Area area)
{
    for (int x = 0; x < area.width && area.height > 0; x++) {
        Style *style = &area.canvas->spots[area.y * area.canvas->width + area.x + x].style;
        style->band = style->reverse ? INK_PLAIN : INK_MUTED;
    }
}

static void draw_tabs(const Workbench *bench, Area area)
{
    Pool *pool = area.canvas->pool;
    bool marked = bench->look.colours == 0;
    int x = area.width >= 100 ? area_text(area, 1, 0, "pkcov", accent) + 2 : 0;
    for (size_t i = 0; tab_at(i); i++) {
        bool current = tab_at(i) == bench->page->tab;
        Style style = current ? chip_style(area.canvas, INK_ACCENT) : (Style){0};
        style.item = i + 1;
        x = area_text(
            area, x, 0,
            pool_printf(pool, current && marked ? "[%zu %s]" : " %zu %s ", i + 1, tab_at(i)->name),
            style);
    }
    int margin = x + text_width(bench->source) < area.width;
    Area rest = area_part(area, x, 0, area.width - x - margin, 1);
    area_text_right(rest, rest.width, 0, text_abridged(pool, bench->source, rest.width), muted);
    shade_strip(area);
}

static void draw_views(const Workbench *bench, Area area)
{
    int x = area_text(area, 1, 0, "[", accent) + 1;
    for (size_t i = 0; i < bench->page_count; i++) {
        const Page *page = &bench->pages[i];
        if (page->tab != bench->page->tab || (i > 0 && pages_share_title(page, page - 1)))
            continue;
        Style style =
            pages_share_title(page, bench->page) ? chip_style(area.canvas, INK_MUTED) : muted;
        style.item = i + 1;
        x = area_text(area, x, 0, pool_printf(area.canvas->pool, " %s ", page->view->title), style);
    }
    area_text(area, x + 1, 0, "]", accent);
}

/* The knobs spread out if the figure under them can spare the rows. */
static void draw_side(Workbench *bench, Area area)
{
    int aside = bench->pane_count - 1;
    int height = knobs_height(bench, area, false), spaced = knobs_height(bench, area, true);
    Figure figure;
    if (aside < 0 || bench->panes[aside].band >= 0 || area.height < height + LEAST_ASIDE ||
        !pane_figure(bench, aside, &figure)) {
        knobs_draw(bench, area);
        return;
    }
    figure.caption = NULL;
    int wanted = figure_height(&figure, area.width - BOX_MARGINS) + 2;
    if (spaced + wanted <= area.height)
        height =
            max_int(spaced, area.height - (figure.kind == FIGURE_BARS ? 2 * wanted - 3 : wanted));
    knobs_draw(bench, area_take_top(&area, height));
    pane_draw(bench, aside, area);
}

/* Returns the part that the figures have. */
static Area draw_body(Workbench *bench, Area area)
{
    if (knobs_have_pane(bench)) {
        bool roomy = bench_is_large(bench) && (bench->all_knobs || !bench->page->view->wide);
        int width = roomy ? LARGE_KNOB_WIDTH : KNOB_WIDTH;
        draw_side(bench, area_part(area, 0, 0, width, area.height));
        area = area_part(area, width, 0, area.width, area.height);
    } else if (knobs_shown(bench)) {
        knobs_draw_in_line(bench, area_take_top(&area, 1));
    }
    if (bench->pane_count == 0) {
        const char *text = "Predict first, and the result appears here.";
        Area inside = draw_box(area, false);
        area_text(inside, max_int(0, inside.width - text_width(text)) / 2, inside.height / 2, text,
                  muted);
        return area;
    }
    if (bench->page->result || !*bench->error.message) {
        panes_draw(bench, area);
        return area;
    }
    area_paragraph(draw_box(area, false), 1, bench->error.message, (Style){0});
    draw_heading(area, "Not computed", NULL, (Style){INK_BAD, .bold = true});
    return area;
}

static Area within_margins(Area area)
{
    return area_part(area, 1, 0, area.width - 2, area.height);
}

/* The headline, then help, then the latest note, as far as the rows go. An error may take more. */
static void draw_explanation(Workbench *bench, Area *area)
{
    const Result *result = bench->flipped ? bench->page->pinned : bench->page->result;
    bool typing = bench->editor.accept;
    const char *error = typing ? bench->editor.error.message : result ? bench->error.message : "";
    int rows = (int)text_wrap(bench->scratch, error, area->width - 2).count + typing;
    Area text = within_margins(area_take_bottom(area, clamp_int(rows, TEXT_ROWS, 8)));
    text.height -= typing;
    if (*error) {
        area_paragraph(text, 0, error, (Style){.ink = INK_BAD, .bold = true});
        return;
    }
    int used = 0;
    if (bench_headline(bench) && !typing)
        used = min_int(2, area_paragraph(area_part(text, 0, 0, text.width, 2), 0,
                                         bench_headline(bench), (Style){.bold = true}));
    if (*bench->message)
        used += area_paragraph(text, used, bench->message, accent);
    used += area_paragraph(text, used, focus_text(bench),
                           bench->page->focus == KNOBS && !bench->greeting ? muted : (Style){0});
    if (result && result->notes.count > 0 && !typing)
        area_text(text, 0, used,
                  pool_printf(bench->scratch, "! %s", result->notes.items[result->notes.count - 1]),
                  (Style){INK_POSITIVE});
}

static void draw_zoomed(Workbench *bench, Area area)
{
    if (area.height > LEAST_HEIGHT + 2)
        area_text(area_take_bottom(&area, 1), 1, 0, focus_text(bench), (Style){0});
    panes_draw(bench, area);
}

static void draw_screen(Workbench *bench, Area area)
{
    if (bench->zoomed && !bench->overlay.pool && !bench->editor.accept && !*bench->error.message) {
        draw_zoomed(bench, area);
        return;
    }
    draw_tabs(bench, area_take_top(&area, 1));
    Area footer = area_take_bottom(&area, 1);
    footer_draw(bench, footer);
    shade_strip(footer);
    Area second = area_take_top(&area, 1);
    Area last = area_part(area, 0, area.height - 1, area.width, 1);
    Area middle =
        area_part(area, 0, 0, area.width,
                  area.height - (bench->editor.accept || bench->overlay.refill ? TEXT_ROWS : 0));
    if (course_step(bench)) {
        course_draw_text(bench, second, &area);
        course_draw_feedback(bench, &area);
    } else {
        draw_views(bench, second);
        draw_explanation(bench, &area);
    }
    Area figures = draw_body(bench, area);
    bool on_top = bench_is_large(bench) && !course_step(bench);
    status_draw(bench, on_top ? area_part(second, second.width / 2, 0, second.width, 1)
                              : area_part(figures, 1, figures.height - 1, figures.width - 2, 1));
    if (bench->overlay.pool && (!bench->editor.accept || bench->editor.suggest))
        overlay_draw(bench, middle);
    if (bench->editor.accept) {
        area_fill(last, L' ', (Style){0});
        editor_draw(bench, last);
    }
}

const Canvas *workbench_draw(Workbench *bench)
{
    pool_free(bench->screen.canvas ? bench->screen.canvas->pool : NULL);
    Area screen = bench->screen = canvas_new(pool_new(), bench->width, bench->height, bench->look);
    bench->caret_x = -1;
    bench->knob_area = (Area){0};
    for (int i = 0; i < bench->pane_count; i++)
        bench->panes[i].area = (Area){0};
    if (bench->width >= LEAST_WIDTH && bench->height >= LEAST_HEIGHT)
        draw_screen(bench, screen);
    else if (bench->width > 0)
        area_paragraph(screen, 0,
                       pool_printf(bench->scratch,
                                   "pkcov needs %dx%d; this window is %dx%d. Enlarge "
                                   "it, or press q to quit.",
                                   LEAST_WIDTH, LEAST_HEIGHT, bench->width, bench->height),
                       (Style){0});
    pool_free(bench->scratch);
    bench->scratch = pool_new();
    return screen.canvas;
}
