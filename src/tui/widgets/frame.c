/* The whole screen: tabs, body, explanation, status and keys. */
#include "tui/lesson/course.h"

enum {
    LEAST_WIDTH = 80,
    LEAST_HEIGHT = 24,
    KNOB_WIDTH = 25,
    LARGE_KNOB_WIDTH = 32
};

static const Style muted = {.ink = INK_MUTED};

static bool is_across(Spot spot)
{
    return spot.glyph == L'─' || spot.glyph == L'━';
}

static bool is_upright(Spot spot)
{
    return spot.style.ink == INK_MUTED && (spot.glyph == L'│' || spot.glyph == L'├');
}

/* Joins the rules that meet an upright, and the rule under its foot. */
static void join_rules(Area screen)
{
    static const wchar_t crossings[] = L"│┤├┼";
    for (int y = 1; y < screen.height; y++) {
        for (int x = 0; x < screen.width; x++) {
            Spot spot = area_spot(screen, x, y);
            int arms =
                is_across(area_spot(screen, x - 1, y)) + 2 * is_across(area_spot(screen, x + 1, y));
            if (is_upright(spot))
                area_put(screen, x, y, crossings[arms], muted);
            else if (is_upright(area_spot(screen, x, y - 1)) &&
                     (spot.glyph == L'─' || spot.glyph == L'┬'))
                area_put(screen, x, y, spot.glyph == L'─' ? L'┴' : L'┼', spot.style);
        }
    }
}

static void draw_tabs(const Workbench *bench, Area area)
{
    Pool *pool = area.canvas->pool;
    int x = 0;
    for (size_t i = 0; tab_at(i); i++) {
        bool current = tab_at(i) == bench->page->tab;
        Style style = {current ? INK_ACCENT : INK_PLAIN, .bold = current, .reverse = current,
                       .item = i + 1};
        x = area_text(area, x, 0,
                      pool_printf(pool, current ? "[%zu %s]" : " %zu %s ", i + 1, tab_at(i)->name),
                      style);
    }
    Area rest = area_part(area, x + 2, 0, area.width - x - 3, 1);
    area_text_right(rest, rest.width, 0, bench->source, (Style){.bold = true});
}

static void draw_side(Workbench *bench, Area area)
{
    int aside = bench->pane_count - 1;
    bool with_aside =
        aside >= 0 && bench->panes[aside].band < 0 && area.height >= knobs_height(bench) + 3;
    knobs_draw(bench, area_take_top(&area, with_aside ? knobs_height(bench) : area.height));
    if (with_aside)
        pane_draw(bench, aside, area);
}

static void draw_body(Workbench *bench, Area area)
{
    /* A lesson's step unlocks a knob or two, which need no pane. */
    if (course_step(bench) && knobs_shown(bench) && knobs_height(bench) <= 3) {
        knobs_draw_in_line(bench, area_take_top(&area, 1));
    } else if (knobs_shown(bench)) {
        bool roomy = bench_is_large(bench) && (bench->all_knobs || !bench->page->view->wide);
        int width = roomy ? LARGE_KNOB_WIDTH : KNOB_WIDTH;
        draw_side(bench, area_part(area, 0, 0, width, area.height));
        draw_upright(area, width);
        area = area_part(area, width + 1, 0, area.width, area.height);
    }
    if (bench->page->result || !*bench->error.message) {
        panes_draw(bench, area);
        return;
    }
    draw_rule(area_take_top(&area, 1), bench->page->view->title, NULL, false);
    area_paragraph(area_part(area, 2, 1, area.width - 4, area.height), 0, bench->error.message,
                   (Style){0});
}

/* What to say about the thing that has the focus. */
static const char *focus_text(Workbench *bench)
{
    const Page *page = bench->page;
    const Setting *knob = page->focus == KNOBS ? knob_current(bench) : NULL;
    Figure figure;
    if (bench->editor.accept && bench->editor.help)
        return bench->editor.help;
    if (bench->greeting)
        return "Welcome to pkcov. Press 2 to make virtual patients, 3 to compare selection "
               "methods, "
               "5 for lessons, o to open your data, or ? for help.";
    if (knob)
        return pool_printf(bench->scratch, "%s: %s", knob_label(knob), knob->help);
    if (pane_figure(bench, pane_current(bench), &figure)) {
        Tag tag = cursor_tag(&page->cursors[pane_current(bench)], &figure);
        if (tag.readout)
            return tag.readout;
    }
    return page->view->about ? page->view->about : "";
}

static const char *view_place(const Workbench *bench)
{
    const View *views = bench->page->tab->views;
    size_t count = 0;
    while (views[count].name)
        count++;
    return pool_printf(bench->scratch, "view %td of %zu: %s", bench->page->view - views + 1, count,
                       bench->page->view->title ? bench->page->view->title : "");
}

/* Takes its rows off the bottom of `area`. An error may take more than the usual. */
static void draw_explanation(Workbench *bench, Area *area)
{
    const Result *result = bench->flipped ? bench->page->pinned : bench->page->result;
    const char *error = bench->editor.accept ? bench->editor.error.message : "";
    if (!*error && result && !bench->editor.accept)
        error = bench->error.message;
    int rows = knobs_shown(bench) || bench_is_large(bench) ? 3 : 2;
    rows = clamp_int((int)text_wrap(bench->scratch, error, area->width - 2).count, rows, 8);
    Area text = area_take_bottom(area, rows);
    text = area_part(text, 1, 0, text.width - 2, rows);
    draw_rule(area_take_bottom(area, 1), NULL, view_place(bench), false);
    if (*error) {
        area_paragraph(text, 0, error, (Style){.ink = INK_BAD, .bold = true});
        return;
    }
    int used = area_paragraph(
        text, 0, remedy_worded(bench->scratch, focus_text(bench), wording_as_knob), (Style){0});
    if (result && result->headline)
        area_paragraph(text, used, result->headline, (Style){.bold = !bench->stale});
}

static void draw_screen(Workbench *bench, Area screen)
{
    Area area = screen;
    if (bench->zoomed && !bench->overlay.pool && !bench->editor.accept && !*bench->error.message) {
        if (area.height > LEAST_HEIGHT + 2)
            area_text(area_take_bottom(&area, 1), 1, 0,
                      remedy_worded(bench->scratch, focus_text(bench), wording_as_knob),
                      (Style){0});
        panes_draw(bench, area);
        return;
    }
    draw_tabs(bench, area_take_top(&area, 1));
    footer_draw(bench, area_take_bottom(&area, 1));
    Area status = area_take_bottom(&area, 1);
    Area middle = area;
    if (course_step(bench)) {
        course_draw_text(bench, &area);
        course_draw_feedback(bench, &area);
    } else {
        draw_explanation(bench, &area);
    }
    draw_body(bench, area);
    join_rules(screen);
    if (bench->overlay.pool && !bench->editor.accept)
        overlay_draw(bench, middle);
    if (bench->editor.accept)
        editor_draw(bench, status);
    else
        status_draw(bench, status);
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
