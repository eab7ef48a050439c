/* The last two lines: what is happening, and which keys apply. */
#include "tui/lesson/course.h"

#include <ctype.h>

enum {
    BAR_WIDTH = 20
};

static const Style muted = {.ink = INK_MUTED};
static const Style accent = {.ink = INK_ACCENT, .bold = true};

static void draw_progress(Area area, const char *doing, Progress progress, bool provisional)
{
    Pool *pool = area.canvas->pool;
    int x = area_text(area_part(area, 0, 0, area.width / 2, 1), 1, 0, doing, accent) + 1;
    if (progress.total > 0) {
        double done = (double)progress.done / (double)progress.total;
        for (int i = 0; i < BAR_WIDTH; i++)
            area_put(area, x++, 0, i < done * BAR_WIDTH ? L'━' : L'─',
                     i < done * BAR_WIDTH ? accent : muted);
        area_text(area, x + 1, 0,
                  pool_printf(pool, "%zu/%zu %s%s", progress.done, progress.total, progress.unit,
                              provisional ? ", provisional" : ""),
                  (Style){0});
    }
    area_text_right(area, area.width - 1, 0, " x stop", muted);
}

static const char *outcome(const Workbench *bench)
{
    const Result *result = bench->page->result;
    Progress progress = bench->progress[LANE_LIVE];
    Pool *pool = bench->scratch;
    if (*bench->error.message)
        return "Not computed. Press u to undo, or s for every setting and option.";
    if (bench->stopped && progress.total > 0)
        return pool_printf(pool, "Stopped at %zu/%zu %s; Ctrl-R reruns", progress.done,
                           progress.total, progress.unit);
    if (bench->stopped)
        return "Stopped; Ctrl-R reruns";
    if (!result)
        return "";
    const char *time = result->seconds < 1
                           ? pool_printf(pool, "%.0f ms", 1000 * result->seconds + 0.5)
                           : pool_printf(pool, "%.1f s", result->seconds);
    if (result->total > 0 && result->done > 1)
        return pool_printf(pool, "Done, %zu %s in %s", result->done, result->unit, time);
    return pool_printf(pool, "Done in %s", time);
}

void status_draw(Workbench *bench, Area area)
{
    const Page *page = bench->page;
    Pool *pool = bench->scratch;
    if (*bench->message) {
        area_text(area, 1, 0, bench->message, accent);
    } else if (bench->progress[LANE_CHORE].running) {
        char *doing = pool_strdup(pool, bench->chore.doing);
        doing[0] = (char)toupper((unsigned char)doing[0]);
        draw_progress(area, doing, bench->progress[LANE_CHORE], false);
    } else if (bench->progress[LANE_LIVE].running) {
        draw_progress(area, "Running", bench->progress[LANE_LIVE], !bench->stale);
    } else {
        int x = area_text(area, 1, 0, outcome(bench), muted) + 2;
        Texts notes = page->result ? page->result->notes : (Texts){0};
        if (course_step(bench) && bench->course->lesson->source && !page->pinned) {
            area_text(area, x, 0, pool_printf(pool, "Source: %s", bench->course->lesson->source),
                      muted);
        } else if (page->pinned) {
            area_text(area, x, 0, pool_printf(pool, "Pinned: %s", page->pinned_label), (Style){0});
        } else if (notes.count > 0) {
            x = area_text(area, x, 0, "!", accent);
            if (notes.count > 1)
                x = area_text(area, x + 1, 0, pool_printf(pool, "%zu notes:", notes.count),
                              (Style){0});
            area_text(area, x + 1, 0, notes.items[notes.count - 1], (Style){0});
        }
    }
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
    x = draw_hint(area, x, "Ctrl-U", "clear");
    if (bench->editor.setting && bench->editor.setting->type == SETTING_REPEATED)
        x = draw_hint(area, x, ";", "between values");
    return bench->editor.is_path ? draw_hint(area, x, "Tab", "complete") : x;
}

static int draw_overlay_hints(const Workbench *bench, Area area)
{
    int x = draw_hint(area, 1, "arrows", "move");
    if (bench->overlay.choose)
        x = draw_hint(area, x, "Enter", "choose");
    for (const Binding *binding = bench->overlay.keys; binding && binding->key; binding++)
        x = draw_hint(area, x, key_name(bench->scratch, binding->key), binding->label);
    return draw_hint(area, x, "Esc", "close");
}

void footer_draw(Workbench *bench, Area area)
{
    enum {
        LAST_HINTS = 15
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
    draw_hint(last, draw_hint(last, 0, "?", "help"), "q", "quit");
    area.width -= LAST_HINTS + 2;
    int x = 1;
    if (bench->page->focus == KNOBS && !course_is_asking(bench))
        x = draw_hint(area, x, bench->look.unicode ? "←→" : "arrows", "tune");
    size_t count;
    const Binding **bindings = bench_bindings(bench, &count);
    for (size_t i = 0; i < count; i++) {
        if (bindings[i]->label)
            x = draw_hint(area, x, key_name(bench->scratch, bindings[i]->key), bindings[i]->label);
    }
}
