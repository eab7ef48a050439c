/* Clicks and the wheel, by what was last drawn under the pointer. */
#include "tui/core/workbench.h"

static void use_on_knobs(Workbench *bench, Key key, Spot spot)
{
    bool clicked = key.code == PRESS_CLICK;
    bench->page->focus = KNOBS;
    bench->page->knob = spot.style.item ? (int)spot.style.item - 1 : bench->page->knob;
    if (clicked ? spot.glyph == L'›' || spot.glyph == L'>' : key.code == PRESS_WHEEL_UP)
        bench_move(bench, PRESS_RIGHT);
    else if (!clicked || spot.glyph == L'‹' || spot.glyph == L'<')
        bench_move(bench, PRESS_LEFT);
}

static void use_on_pane(Workbench *bench, int pane, Key key, Spot spot)
{
    Cursor *cursor = &bench->page->cursors[pane];
    int facet = cursor->facet;
    Figure figure;
    bench->page->focus = pane;
    if (key.code == PRESS_CLICK && spot.style.item && pane_figure(bench, pane, &figure))
        cursor_pick(cursor, &figure, spot.style.item - 1);
    /* An enlarged facet is drawn as if it were the only one. */
    cursor->facet = bench->one_facet ? facet : cursor->facet;
    bench_move(bench, key_motion(key.code));
}

void mouse_use(Workbench *bench, Key key)
{
    Spot spot = area_spot(bench->screen, key.x, key.y);
    if (key.y == 0 && spot.style.item && !bench->zoomed)
        bench_show_tab(bench, tab_at(spot.style.item - 1));
    else if (area_holds(bench->knob_area, key.x, key.y) && knobs_shown(bench))
        use_on_knobs(bench, key, spot);
    for (int pane = 0; pane < bench->pane_count; pane++) {
        if (area_holds(bench->panes[pane].area, key.x, key.y))
            use_on_pane(bench, pane, key, spot);
    }
}
