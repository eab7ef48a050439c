#include "render/cairo/pen.h"

#include <math.h>

enum {
    ROW_HEIGHT = 24,
    TALL_ROW_HEIGHT = 38,
    FEW_ROWS = 10,
    AXIS_HEIGHT = 44,
    LONGEST_LABEL = 300
};

static double x_of(Box box, Scale scale, double value)
{
    return box.x + box.width * fmax(0, fmin(1, scale_place(scale, value)));
}

static double row_height(const Bars *bars)
{
    return bars->count <= FEW_ROWS ? TALL_ROW_HEIGHT : ROW_HEIGHT;
}

static void draw_value(const Pen *pen, const Bars *bars, const Bar *bar, Scale scale, Box row)
{
    double middle = row.y + row.height / 2;
    double x = x_of(row, scale, bar->value);
    double zero = x_of(row, scale, 0);
    if (!bars->forest)
        pen_fill(pen, (Box){zero, middle - 0.33 * row.height, x - zero, 0.66 * row.height},
                 palette_fill(bar->ink, 0.9));
    if (bar->more > 0)
        pen_fill(pen,
                 (Box){x, middle - 0.33 * row.height, x_of(row, scale, bar->value + bar->more) - x,
                       0.66 * row.height},
                 palette_fill(INK_ACCENT, 0.9));
    if (bar->low < bar->high)
        pen_line(pen, x_of(row, scale, bar->low), middle, x_of(row, scale, bar->high), middle,
                 palette_line(bars->forest ? bar->ink : INK_PLAIN), 2);
    if (bars->forest) {
        pen_colour(pen, palette_line(bar->ink), 1);
        lib.cairo_arc(pen->cairo, x, middle, 4.5, 0, 2 * M_PI);
        lib.cairo_fill(pen->cairo);
    }
}

static void draw_bars(const Pen *pen, const Figure *figure, Box box)
{
    const Bars *bars = &figure->bars;
    Scale scale = bars_scale(bars, AXIS_MARGIN);
    double labels = 0;
    double texts = 0;
    for (size_t i = 0; i < bars->count; i++) {
        const Bar *bar = &bars->rows[i];
        labels = fmax(labels, pen_width(pen, bar->label, (Font){.bold = isnan(bar->value)}));
        texts = fmax(texts, pen_width(pen, bar->text, (Font){0}));
    }
    labels = fmin(labels, LONGEST_LABEL);
    texts = fmin(texts, LONGEST_LABEL);
    Box plot = {box.x + labels + 18, box.y, box.width - labels - texts - 40,
                box.height - AXIS_HEIGHT};
    if (bars->band_low < bars->band_high) {
        double left = x_of(plot, scale, bars->band_low);
        pen_fill(pen, (Box){left, plot.y, x_of(plot, scale, bars->band_high) - left, plot.height},
                 palette_fill(INK_MUTED, 0.12));
    }
    pen_x_axis(pen, plot, scale, bars->axis.label);
    Box rest = plot;
    for (size_t i = 0; i < bars->count; i++) {
        const Bar *bar = &bars->rows[i];
        Box row = box_take_top(&rest, row_height(bars));
        double middle = row.y + row.height / 2;
        pen_text(pen, box.x, middle, bar->label,
                 (Font){.bold = isnan(bar->value), .room = LONGEST_LABEL});
        pen_text(pen, box.x + box.width, middle, bar->text,
                 (Font){.align = 1, .room = LONGEST_LABEL});
        if (!isnan(bar->value))
            draw_value(pen, bars, bar, scale, row);
    }
    double reference = x_of(plot, scale, bars->reference);
    if (bars->reference != 0)
        pen_line(pen, reference, plot.y, reference, plot.y + plot.height, palette_line(INK_PLAIN),
                 1);
}

static double bars_height(const Pen *pen, const Figure *figure, double width)
{
    (void)pen;
    (void)width;
    return row_height(&figure->bars) * (double)figure->bars.count + AXIS_HEIGHT;
}

const PictureDrawer bars_picture = {.height = bars_height, .draw = draw_bars};
