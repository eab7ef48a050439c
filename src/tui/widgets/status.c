/* What is happening, and which keys apply. */
#include "tui/lesson/course.h"

#include <ctype.h>

enum {
    BAR_WIDTH = 8
};

static const Style muted = {.ink = INK_MUTED};
static const Style accent = {.ink = INK_ACCENT, .bold = true};

static const char *progress_text(Pool *pool, const char *doing, Progress progress)
{
    if (progress.total == 0)
        return doing;
    const char *bar = "";
    for (int i = 0; i < BAR_WIDTH; i++)
        bar = pool_printf(pool, "%s%s", bar,
                          i * progress.total < progress.done * BAR_WIDTH ? "━" : "─");
    return pool_printf(pool, "%s %s %zu/%zu %s", doing, bar, progress.done, progress.total,
                       progress.unit);
}

static const char *outcome(const Workbench *bench)
{
    const Result *result = bench->page->result;
    Progress progress = bench->progress[LANE_LIVE];
    Pool *pool = bench->scratch;
    if (*bench->error.message)
        return "Not computed";
    if (bench->stopped && progress.total > 0)
        return pool_printf(pool, "Stopped at %zu/%zu %s; Ctrl-R reruns", progress.done,
                           progress.total, progress.unit);
    if (bench->stopped)
        return "Stopped; Ctrl-R reruns";
    if (!result || bench->page->pinned)
        return result ? "Done" : "";
    const char *time = result->seconds < 1
                           ? pool_printf(pool, "%.0f ms", 1000 * result->seconds + 0.5)
                           : pool_printf(pool, "%.1f s", result->seconds);
    if (result->total > 0 && result->done > 1)
        return pool_printf(pool, "Done, %zu %s in %s", result->done, result->unit, time);
    return pool_printf(pool, "Done in %s", time);
}

/* Draws it to end at `end`, and returns where it starts. */
static int draw_before(Area area, int end, const char *text, Style style)
{
    text = pool_printf(area.canvas->pool, " %s ", text);
    area_text_right(area, end, 0, text, style);
    return end - text_width(text);
}

void status_draw(Workbench *bench, Area area)
{
    const Page *page = bench->page;
    Pool *pool = bench->scratch;
    const char *text = outcome(bench);
    if (bench->progress[LANE_CHORE].running) {
        char *doing = pool_strdup(pool, bench->chore.doing);
        doing[0] = (char)toupper((unsigned char)doing[0]);
        text = progress_text(pool, doing, bench->progress[LANE_CHORE]);
    } else if (bench->progress[LANE_LIVE].running) {
        text = progress_text(pool, "Running", bench->progress[LANE_LIVE]);
    }
    int x = draw_before(area, area.width, text, bench_busy(bench) ? accent : muted);
    size_t notes = page->result ? page->result->notes.count : 0;
    if (notes > 0)
        x = draw_before(area, x, pool_printf(pool, "! %zu note%s", notes, notes > 1 ? "s" : ""),
                        (Style){INK_POSITIVE});
    if (!page->pinned)
        return;
    const char *changes = scenario_in_words(
        pool, &(Scenario){page->view->study, page->pinned_options}, page->pinned, bench->options);
    draw_before(area, x, *changes ? pool_printf(pool, "Pinned: %s", changes) : "Pinned",
                (Style){0});
}

static int draw_hint(Area area, int x, const char *key, const char *label)
{
    if (x + text_width(key) + 1 + text_width(label) > area.width)
        return x;
    return area_text(area, area_text(area, x, 0, key, accent) + 1, 0, label, (Style){0}) + 2;
}

static int draw_editor_hints(const Workbench *bench, Area area)
{
    int x = draw_hint(area, 1, "Enter", "accept");
    x = draw_hint(area, x, "Esc", "cancel");
    if (bench->editor.suggest)
        x = draw_hint(area, x, bench->look.unicode ? "↑↓" : "arrows", "pick");
    x = draw_hint(area, x, "Ctrl-U", "clear");
    if (bench->editor.setting && bench->editor.setting->type == SETTING_REPEATED &&
        !bench->editor.start)
        x = draw_hint(area, x, ";", "between values");
    return bench->editor.is_path ? draw_hint(area, x, "Tab", "complete") : x;
}

static int draw_overlay_hints(const Workbench *bench, Area area)
{
    int x = draw_hint(area, 1, "arrows", "move");
    if (bench->overlay.choose)
        x = draw_hint(area, x, bench->overlay.refill ? "Space" : "Enter",
                      bench->overlay.refill ? "tick" : "choose");
    for (const Binding *binding = bench->overlay.keys; binding && binding->key; binding++)
        x = draw_hint(area, x, key_name(bench->scratch, binding->key), binding->label);
    return draw_hint(area, x, "Esc", "close");
}

void footer_draw(Workbench *bench, Area area)
{
    enum {
        LAST_HINTS = 23
    };
    if (bench->editor.accept || bench->overlay.pool) {
        (bench->editor.accept ? draw_editor_hints : draw_overlay_hints)(bench, area);
        return;
    }
    if (course_step(bench) && bench->course->automatic) {
        draw_hint(area, 1, "Any key", "hands you the controls");
        return;
    }
    Area last = area_part(area, area.width - LAST_HINTS, 0, LAST_HINTS, 1);
    draw_hint(last, draw_hint(last, draw_hint(last, 0, "/", "find"), "?", "help"), "q", "quit");
    area.width -= LAST_HINTS + 2;
    int x = 1;
    if (bench->page->focus == KNOBS && !course_is_asking(bench)) {
        if (knobs_have_pane(bench) && bench->look.unicode && bench->width >= 100)
            x = draw_hint(area, x, "↑↓", "knob");
        x = draw_hint(area, x, bench->look.unicode ? "←→" : "arrows", "turn");
    }
    size_t count;
    const Binding **bindings = bench_bindings(bench, &count);
    for (size_t i = 0; i < count; i++) {
        if (bindings[i]->label)
            x = draw_hint(area, x, key_name(bench->scratch, bindings[i]->key), bindings[i]->label);
    }
}
