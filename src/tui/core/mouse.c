/* Clicks, drags and the wheel, by what was last drawn under the pointer. */
#include "tui/knobs/knob.h"

static void use_on_knobs(Workbench *bench, Key key, size_t item)
{
    bench->page->focus = KNOBS;
    bench->page->knob = item ? (int)((item - 1) % MAX_KNOBS) : bench->page->knob;
    if (!knob_current(bench))
        return;
    Knob knob = knob_of(bench, knob_current(bench));
    Texts stops = knob.kind == KNOB_TICKS ? knob.ticks : knob.stops;
    size_t stop = item ? (item - 1) / MAX_KNOBS : 0;
    if (key.code == PRESS_WHEEL_UP || key.code == PRESS_WHEEL_DOWN) {
        knob_turn(bench, &knob, key.code == PRESS_WHEEL_UP ? 1 : -1);
    } else if (stop > 0 && stop <= stops.count) {
        bench->dragged = knob.kind == KNOB_TICKS ? (Key){0} : key;
        (knob.kind == KNOB_TICKS ? knob_tick : knob_set)(bench, &knob, stops.items[stop - 1]);
    }
}

/* A drag stays on the slider where it began, and is one step to undo. */
static void drag(Workbench *bench, Key key)
{
    Area area = bench->knob_area;
    key.x = clamp_int(key.x, area.x, area.x + area.width - 1);
    key.y = bench->dragged.y;
    size_t item = area_spot(bench->screen, key.x, key.y).style.item;
    bench->remembered = true;
    if (bench->dragged.code && item && (int)((item - 1) % MAX_KNOBS) == bench->page->knob)
        use_on_knobs(bench, key, item);
}

static void use_on_pane(Workbench *bench, int pane, Key key, size_t item)
{
    Cursor *cursor = &bench->page->cursors[pane];
    int facet = cursor->facet;
    Figure figure;
    bench->page->focus = pane;
    if (key.code == PRESS_CLICK && item && pane_figure(bench, pane, &figure))
        cursor_pick(cursor, &figure, item - 1);
    /* An enlarged facet is drawn as if it were the only one. */
    cursor->facet = bench->one_facet ? facet : cursor->facet;
    bench_move(bench, key_motion(key.code));
}

void mouse_use(Workbench *bench, Key key)
{
    size_t item = area_spot(bench->screen, key.x, key.y).style.item;
    if (key.code == PRESS_DRAG) {
        drag(bench, key);
        return;
    }
    bench->dragged = (Key){0};
    if (key.y == 0 && item && !bench->zoomed) {
        bench_show_tab(bench, tab_at(item - 1));
    } else if (key.y == 1 && item && item <= bench->page_count && !bench->zoomed) {
        bench_show_title(bench, &bench->pages[item - 1]);
    } else if (area_holds(bench->knob_area, key.x, key.y) && knobs_shown(bench)) {
        use_on_knobs(bench, key, item);
    } else {
        for (int pane = 0; pane < bench->pane_count; pane++) {
            if (area_holds(bench->panes[pane].area, key.x, key.y))
                use_on_pane(bench, pane, key, item);
        }
    }
}
