/* Which drawer serves which kind of figure. Prose is simple enough to be drawn here. */
#include "render/cairo/pen.h"

static Texts prose_lines(const Pen *pen, const Figure *figure, double width)
{
    return pen_wrap(pen, texts_join(pen->pool, figure->prose, "\n"), width, (Font){0});
}

static double prose_height(const Pen *pen, const Figure *figure, double width)
{
    return LINE_HEIGHT * (double)prose_lines(pen, figure, width).count;
}

static void draw_prose(const Pen *pen, const Figure *figure, Box box)
{
    pen_lines(pen, prose_lines(pen, figure, box.width), box, (Font){0});
}

static const PictureDrawer prose_picture = {.height = prose_height, .draw = draw_prose};

static const PictureDrawer *const drawers[] = {
    [FIGURE_PROSE] = &prose_picture, [FIGURE_TABLE] = &table_picture,
    [FIGURE_HEAT] = &heat_picture,   [FIGURE_PLOT] = &plot_picture,
    [FIGURE_BARS] = &bars_picture,   [FIGURE_DIAGRAM] = &diagram_picture,
};

const PictureDrawer *drawer_of(const Figure *figure)
{
    return drawers[figure->kind];
}
