/* Compartments as boxes in a row, with any others on a line beneath. */
#include "render/kinds.h"

enum {
    BOX_ROWS = 3
};

static const Style muted = {.ink = INK_MUTED};
static const Style bold = {.bold = true};

/* These return the x after what they draw. */
static int draw_arrow(Area area, int x, const char *label)
{
    int end = x + max_int(text_width(label), 1);
    area_text(area, x, 2, label, (Style){INK_ACCENT});
    for (; x <= end; x++)
        area_put(area, x, 1, x < end ? L'─' : L'▸', muted);
    return x;
}

static int draw_compartment(Area area, int x, const char *label)
{
    int end = x + text_width(label) + 1;
    for (int y = 0; y < BOX_ROWS; y++) {
        for (int at = x; at <= end; at++)
            area_put(area, at, y, (at == x ? L"┌│└" : at == end ? L"┐├┘" : L"─ ─")[y], muted);
    }
    area_text(area, x + 1, 1, label, bold);
    return end + 1;
}

static int draw_chain(Area area, const Diagram *diagram)
{
    int x = draw_arrow(area, area_text(area, 0, 1, diagram->input, bold), ""), last = 0;
    for (size_t i = 0; i < diagram->count; i++) {
        last = x;
        x = draw_arrow(area, draw_compartment(area, x, diagram->chain[i].label),
                       diagram->chain[i].flow);
    }
    for (size_t i = 0; i < diagram->side_count; i++) {
        int y = BOX_ROWS + (int)i;
        const Compartment *side = &diagram->sides[i];
        area_text_right(area, last, y, side->flow, (Style){INK_ACCENT});
        area_text(area, last + 1, y, "↕", muted);
        x = max_int(x, area_text(area, last + 3, y, side->label, bold));
    }
    return x;
}

static void draw_diagram(Area area, const Figure *figure, Cursor *cursor)
{
    (void)cursor;
    draw_chain(area, &figure->diagram);
}

static int diagram_width(Pool *scratch, const Figure *figure)
{
    return draw_chain(canvas_new(scratch, 1000, 0, (Look){0}), &figure->diagram);
}

static int diagram_height(Pool *scratch, const Figure *figure, int width)
{
    (void)scratch, (void)width;
    return BOX_ROWS + (int)figure->diagram.side_count;
}

const CellDrawer diagram_cells = {draw_diagram, diagram_width, diagram_height};
