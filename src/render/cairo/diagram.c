#include "render/cairo/pen.h"

#include <math.h>

enum {
    BOX_WIDTH = 130,
    BOX_HEIGHT = 56,
    ARROW = 100,
    SIDE_ARROW = 50
};

static void draw_arrow(const Pen *pen, double x0, double y0, double x1, double y1)
{
    double angle = atan2(y1 - y0, x1 - x0);
    pen_line(pen, x0, y0, x1, y1, palette_line(INK_MUTED), 1.5);
    for (int side = -1; side <= 1; side += 2)
        pen_line(pen, x1, y1, x1 - 9 * cos(angle + 0.4 * side), y1 - 9 * sin(angle + 0.4 * side),
                 palette_line(INK_MUTED), 1.5);
}

static void draw_compartment(const Pen *pen, double x, double y, const char *label)
{
    pen_fill(pen, (Box){x, y, BOX_WIDTH, BOX_HEIGHT}, palette_fill(INK_ACCENT, 0.2));
    pen_text(pen, x + BOX_WIDTH / 2.0, y + BOX_HEIGHT / 2.0, label,
             (Font){.bold = true, .align = 0.5, .room = BOX_WIDTH - 8});
}

static void draw_diagram(const Pen *pen, const Figure *figure, Box box)
{
    const Diagram *diagram = &figure->diagram;
    double y = box.y + BOX_HEIGHT / 2.0, x = box.x + ARROW;
    pen_text(pen, x - 6, y, diagram->input, (Font){.bold = true, .align = 1, .room = ARROW});
    draw_arrow(pen, x, y, x + SIDE_ARROW, y);
    x += SIDE_ARROW;
    for (size_t i = 0; i < diagram->count; i++) {
        draw_compartment(pen, x, box.y, diagram->chain[i].label);
        x += BOX_WIDTH + ARROW;
        draw_arrow(pen, x - ARROW, y, x, y);
        pen_text(pen, x - ARROW / 2.0, y - 14, diagram->chain[i].flow,
                 (Font){.ink = INK_ACCENT, .align = 0.5, .room = ARROW});
    }
    double centre = x - ARROW - BOX_WIDTH / 2.0, top = box.y + BOX_HEIGHT;
    for (size_t i = 0; i < diagram->side_count; i++) {
        double own =
            centre + ((double)i - ((double)diagram->side_count - 1) / 2) * (BOX_WIDTH + 20);
        draw_compartment(pen, own - BOX_WIDTH / 2.0, top + SIDE_ARROW, diagram->sides[i].label);
        draw_arrow(pen, centre, top, own, top + SIDE_ARROW);
        draw_arrow(pen, own, top + SIDE_ARROW, centre, top);
        pen_text(pen, own + 12, top + SIDE_ARROW / 2.0, diagram->sides[i].flow,
                 (Font){.ink = INK_ACCENT});
    }
}

static double diagram_width(const Pen *pen, const Figure *figure)
{
    (void)pen;
    return ARROW + SIDE_ARROW + (double)figure->diagram.count * (BOX_WIDTH + ARROW);
}

static double diagram_height(const Pen *pen, const Figure *figure, double width)
{
    (void)pen, (void)width;
    return BOX_HEIGHT + 10 + (figure->diagram.side_count ? SIDE_ARROW + BOX_HEIGHT : 0);
}

const PictureDrawer diagram_picture = {diagram_width, diagram_height, draw_diagram};
