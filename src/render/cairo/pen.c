#include "render/cairo/pen.h"

#include <math.h>

static const double most_shrinking = 0.75;

void pen_colour(const Pen *pen, Rgb colour, double opacity)
{
    lib.cairo_set_source_rgba(pen->cairo, colour.red, colour.green, colour.blue, opacity);
}

void pen_fill(const Pen *pen, Box box, Rgb colour)
{
    pen_colour(pen, colour, 1);
    lib.cairo_rectangle(pen->cairo, box.x, box.y, box.width, box.height);
    lib.cairo_fill(pen->cairo);
}

void pen_line(const Pen *pen, double x0, double y0, double x1, double y1, Rgb colour, double width)
{
    pen_colour(pen, colour, 1);
    lib.cairo_set_line_width(pen->cairo, width);
    lib.cairo_move_to(pen->cairo, x0, y0);
    lib.cairo_line_to(pen->cairo, x1, y1);
    lib.cairo_stroke(pen->cairo);
}

static double size_of(Font font)
{
    return font.size > 0 ? font.size : TEXT_SIZE;
}

/* Leaves the text in the pen's layout. */
double pen_width(const Pen *pen, const char *text, Font font)
{
    PangoFontDescription *face =
        lib.pango_font_description_from_string(font.bold ? "DejaVu Sans Bold" : "DejaVu Sans");
    lib.pango_font_description_set_absolute_size(face, size_of(font) * PANGO_SCALE);
    lib.pango_layout_set_font_description(pen->layout, face);
    lib.pango_font_description_free(face);
    lib.pango_layout_set_text(pen->layout, text_printable(pen->pool, text ? text : ""), -1);
    int width;
    lib.pango_layout_get_size(pen->layout, &width, NULL);
    return lib.pango_units_to_double(width);
}

double pen_widest(const Pen *pen, Texts texts, Font font)
{
    double widest = 0;
    for (size_t i = 0; i < texts.count; i++)
        widest = fmax(widest, pen_width(pen, texts.items[i], font));
    return widest;
}

static const char *shortened(const Pen *pen, const char *text, Font font)
{
    const char *fitting = "";
    for (int width = 1; width < text_width(text); width++) {
        const char *longer = text_abridged(pen->pool, text, width);
        if (pen_width(pen, longer, font) > font.room)
            break;
        fitting = longer;
    }
    return fitting;
}

double pen_text(const Pen *pen, double x, double y, const char *text, Font font)
{
    text = text_printable(pen->pool, text ? text : "");
    double excess = font.room > 0 ? pen_width(pen, text, font) / font.room : 0;
    if (excess > 1)
        font.size = size_of(font) * fmax(most_shrinking, 1 / excess);
    if (excess * most_shrinking > 1)
        text = shortened(pen, text, font);
    double width = pen_width(pen, text, font);
    lib.cairo_save(pen->cairo);
    lib.cairo_translate(pen->cairo, x, y);
    lib.cairo_rotate(pen->cairo, font.angle);
    lib.cairo_move_to(pen->cairo, -font.align * width, 0.36 * size_of(font));
    pen_colour(pen, font.colour ? *font.colour : palette_line(font.ink), 1);
    lib.pango_cairo_show_layout_line(pen->cairo,
                                     lib.pango_layout_get_line_readonly(pen->layout, 0));
    lib.cairo_new_path(pen->cairo);
    lib.cairo_restore(pen->cairo);
    return width;
}

/* By the text's mean character width, less a margin for lines of wide letters. */
Texts pen_wrap(const Pen *pen, const char *text, double width, Font font)
{
    if (!text)
        return (Texts){0};
    double whole = pen_width(pen, text, font);
    double characters = text_width(text) * (whole > width ? 0.95 * width / whole : 1);
    return text_wrap(pen->pool, text, (int)characters);
}

void pen_x_axis(const Pen *pen, Box box, Scale scale, const char *label)
{
    Font font = {SMALL_SIZE, INK_MUTED, .align = 0.5};
    Ticks ticks = scale_ticks(pen->pool, scale, (int)fmin(9, box.width / 48));
    double bottom = box.y + box.height;
    double free_from = -INFINITY;
    for (size_t i = 0; i < ticks.labels.count; i++) {
        double x = box.x + box.width * scale_place(scale, ticks.values[i]);
        double half = pen_width(pen, ticks.labels.items[i], font) / 2;
        pen_line(pen, x, box.y, x, bottom, palette_fill(INK_MUTED, 0.15), 0.7);
        x = fmin(x, box.x + box.width + 8 - half);
        if (x - half > free_from)
            free_from = x + 4 + pen_text(pen, x, bottom + 11, ticks.labels.items[i], font) / 2;
    }
    pen_line(pen, box.x, bottom, box.x + box.width, bottom, palette_line(INK_MUTED), 0.9);
    pen_text(pen, box.x + box.width / 2, bottom + 29, label,
             (Font){.align = 0.5, .room = box.width});
}

Box box_take_top(Box *box, double height)
{
    Box top = {box->x, box->y, box->width, height};
    box->y += height;
    box->height -= height;
    return top;
}

Box box_take_bottom(Box *box, double height)
{
    box->height -= height;
    return (Box){box->x, box->y + box->height, box->width, height};
}

Box box_take_left(Box *box, double width)
{
    Box left = {box->x, box->y, width, box->height};
    box->x += width;
    box->width -= width;
    return left;
}

void pen_lines(const Pen *pen, Texts lines, Box box, Font font)
{
    font.room = box.width;
    for (size_t i = 0; i < lines.count; i++)
        pen_text(pen, box.x, box.y + ((double)i + 0.5) * LINE_HEIGHT, lines.items[i], font);
}
