/* An open overlay: its keys and its picture. */
#include "tui/core/workbench.h"

#include <ctype.h>

static void choose(Workbench *bench)
{
    Overlay overlay = bench->overlay;
    const char *key = cursor_tag(&overlay.cursor, &overlay.figure).key;
    if (!overlay.refill)
        overlay_close(bench);
    if (overlay.choose && key)
        overlay.choose(bench, key);
    if (overlay.refill && bench->overlay.pool == overlay.pool)
        overlay.refill(bench, &bench->overlay);
}

static bool pick_by_hotkey(Overlay *overlay, int key)
{
    for (size_t row = 0; overlay->hotkeys && row < overlay->figure.grid->rows; row++) {
        const char *label = grid_cell(overlay->figure.grid, row, 0).text;
        if (key > 0 && label[0] == key && label[1] == '\0') {
            overlay->cursor.row = (int)row;
            return true;
        }
    }
    return false;
}

static void go_to_initial(Overlay *overlay, int letter)
{
    const Grid *grid = overlay->figure.grid;
    for (size_t i = 1; i <= grid->rows; i++) {
        size_t row = (overlay->cursor.row + i) % grid->rows;
        if (tolower((unsigned char)*grid_cell(grid, row, 0).text) == tolower(letter)) {
            overlay->cursor.row = (int)row;
            return;
        }
    }
}

static bool find(Workbench *bench, const char *text, Error *error)
{
    Overlay *overlay = &bench->overlay;

    return !*text || cursor_find(&overlay->cursor, &overlay->figure, text, true) ||
           cursor_find(&overlay->cursor, &overlay->figure, text, false) ||
           FAIL(error, "Nothing here holds '%s'.", text);
}

void overlay_search(Workbench *bench)
{
    editor_open(bench, "search", "", find);
}

void overlay_press(Workbench *bench, Key key)
{
    Overlay *overlay = &bench->overlay;
    for (const Binding *binding = overlay->keys; binding && binding->key; binding++) {
        if (binding->key == key.code) {
            binding->act(bench);
            return;
        }
    }
    size_t item = area_spot(bench->screen, key.x, key.y).style.item;
    bool clicked = key.code == PRESS_CLICK && item && area_holds(overlay->area, key.x, key.y);
    if (clicked)
        cursor_pick(&overlay->cursor, &overlay->figure, item - 1);
    if (clicked || key.code == '\n' || (key.code == ' ' && overlay->refill) ||
        pick_by_hotkey(overlay, key.code))
        choose(bench);
    else if (key.code == PRESS_ESCAPE || key.code == 'q' || key.code == '?')
        overlay_close(bench);
    else if (overlay->type && ((key.code >= 'A' && key.code <= 'Z') || key.code == CONTROL('U')))
        overlay->type(bench);
    else if (key.code == '/')
        overlay_search(bench);
    else if (overlay->by_initial && key.code > ' ' && key.code <= '~' && !key_motion(key.code))
        go_to_initial(overlay, key.code);
    else
        cursor_move(&overlay->cursor, &overlay->figure, key_motion(key.code));
}

/* Prose has no sides, so that it can be copied. */
static Area draw_border(Area box, bool sides)
{
    Area inside = draw_box(box, true);
    for (int x = 0; x < box.width && !sides; x += max_int(1, box.width - 1))
        area_fill(area_part(box, x, 1, 1, inside.height), L' ', (Style){0});
    return inside;
}

/* A list of one column keeps to the knobs' side, and leaves the figures in view. */
void overlay_draw(Workbench *bench, Area area)
{
    enum {
        READOUT_ROWS = 4,
        LEAST_WIDTH = 25
    };
    Overlay *overlay = &bench->overlay;
    const Figure *figure = &overlay->figure;
    const char *readout = cursor_tag(&overlay->cursor, figure).readout;
    int rows = figure_height(figure, area.width - BOX_MARGINS) + 2 + (readout ? READOUT_ROWS : 0);
    if (figure->kind == FIGURE_TABLE && figure->grid->width == 1)
        area.width = clamp_int(max_int(figure_width(figure), bench->knob_area.width) + BOX_MARGINS,
                               LEAST_WIDTH, area.width);
    else if (!bench->editor.accept)
        area = area_take_bottom(&area, max_int(rows, 5));
    area_fill(area, L' ', (Style){0});
    overlay->area = draw_border(area, figure->kind != FIGURE_PROSE);
    if (readout)
        area_paragraph(area_take_bottom(&overlay->area, READOUT_ROWS), 1, readout,
                       (Style){INK_MUTED});
    overlay->cursor.shown = true;
    figure_draw(overlay->area, figure, &overlay->cursor);
    draw_heading(area, figure->title, overlay->cursor.more, title_style(area.canvas, true));
}
