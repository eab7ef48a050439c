/* Drawing with Cairo, in points: what every kind of picture shares. */
#ifndef PKCOV_RENDER_CAIRO_PEN_H
#define PKCOV_RENDER_CAIRO_PEN_H

#include "pkcov/render/palette.h"
#include "render/cairo/library.h"
#include "render/layout/scale.h"

enum {
    TEXT_SIZE = 14,
    SMALL_SIZE = 12,
    LINE_HEIGHT = 20
};

#define AXIS_MARGIN 0.03

typedef struct {
    cairo_t *cairo;
    PangoLayout *layout; /* finds a font for each script, and shapes it */
    Pool *pool;
} Pen;

typedef struct {
    double x, y, width, height;
} Box;

typedef struct {
    double size; /* TEXT_SIZE if 0 */
    Ink ink;
    bool bold;
    double align; /* 0 starts at x, 0.5 is centred on it, 1 ends at it */
    double room;  /* longer text shrinks a little, and then ends in an ellipsis; 0 is no limit */
    double angle;
    const Rgb *colour; /* replaces the ink */
} Font;

typedef struct {
    /* The least width that shows all of it. */
    double (*width)(const Pen *pen, const Figure *figure);
    /* At a given width; a figure that `stretches` can use more. */
    double (*height)(const Pen *pen, const Figure *figure, double width);
    void (*draw)(const Pen *pen, const Figure *figure, Box box);
    bool stretches;
} PictureDrawer;

extern const PictureDrawer table_picture, heat_picture, plot_picture, bars_picture, diagram_picture;
const PictureDrawer *drawer_of(const Figure *figure);

void pen_colour(const Pen *pen, Rgb colour, double opacity);
void pen_fill(const Pen *pen, Box box, Rgb colour);
void pen_line(const Pen *pen, double x0, double y0, double x1, double y1, Rgb colour, double width);
double pen_width(const Pen *pen, const char *text, Font font);
double pen_widest(const Pen *pen, Texts texts, Font font);
/* `y` is the middle of the line. Returns the width drawn. NULL draws nothing. */
double pen_text(const Pen *pen, double x, double y, const char *text, Font font);
Texts pen_wrap(const Pen *pen, const char *text, double width, Font font);
/* From the top of `box`. */
void pen_lines(const Pen *pen, Texts lines, Box box, Font font);
/* Grid lines across `box`, with their values and the label underneath. */
void pen_x_axis(const Pen *pen, Box box, Scale scale, const char *label);

Box box_take_top(Box *box, double height);
Box box_take_bottom(Box *box, double height);
Box box_take_left(Box *box, double width);

#endif
