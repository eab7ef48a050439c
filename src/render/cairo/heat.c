#include "render/cairo/pen.h"
#include "render/layout/heat_text.h"

#include <ctype.h>
#include <math.h>

enum {
    LEAST_CELL_WIDTH = 23,
    LEAST_CELL_HEIGHT = 14,
    WIDEST_CELL = 220,
    TALLEST_CELL = 110
};
enum {
    FACET_GAP = 14,
    LONGEST_LABEL = 190,
    LEGEND_HEIGHT = 54,
    RAMP_WIDTH = 110,
    RAMP_STEPS = 22
};

static const Font label_font = {SMALL_SIZE};

typedef struct {
    int across, down;
    double left, top, bottom; /* room for row labels, each facet's title, and column labels */
    double cell_width;
    bool slanted; /* column labels */
} Layout;

static double left_room(const Pen *pen, const Heat *heat)
{
    return fmin(pen_widest(pen, heat->rows, label_font), LONGEST_LABEL) + 8 +
           (heat->row_title ? 24 : 0);
}

static double least_facet_width(const Pen *pen, const Heat *heat)
{
    double cell = heat->named ? LEAST_CELL_WIDTH : 4 + 6 * heat_number_width(pen->pool, heat);
    return (double)heat->columns.count * fmax(cell, LEAST_CELL_WIDTH) + FACET_GAP;
}

static Layout lay_out(const Pen *pen, const Heat *heat, double width)
{
    int count = (int)heat->facet_count;
    Layout layout = {.left = left_room(pen, heat), .top = FACET_GAP / 2.0};
    double room = width - layout.left + FACET_GAP;
    int fitting = (int)(room / least_facet_width(pen, heat));
    layout.across = clamp_int(heat->facet_columns ? (int)heat->facet_columns : fitting, 1, count);
    layout.down = (count + layout.across - 1) / layout.across;
    layout.cell_width = fmin(WIDEST_CELL, (room / layout.across - FACET_GAP) /
                                              fmax(1, (double)heat->columns.count));
    for (int i = 0; i < count; i++)
        layout.top = heat->facets[i].title ? LINE_HEIGHT + 2 : layout.top;
    double label = fmin(pen_widest(pen, heat->columns, label_font), LONGEST_LABEL);
    layout.slanted = label > 1.2 * (layout.cell_width - 3);
    layout.bottom =
        (layout.slanted ? label + 10 : LINE_HEIGHT) + (heat->column_title ? LINE_HEIGHT : 0);
    return layout;
}

static void draw_cell(const Pen *pen, const Heat *heat, const HeatCell *cell, Box box, double size)
{
    Rgb fill = cell->greyed ? palette_fill(INK_MUTED, 0.6)
                            : palette_fill(cell->ink, heat_shade(heat, cell->value));
    Rgb colour = palette_text_on(fill);
    pen_fill(pen, (Box){box.x + 0.4, box.y + 0.4, box.width - 0.8, box.height - 0.8}, fill);
    Font font = {size, .align = 0.5, .room = box.width - 2, .colour = &colour};
    if (!heat->named)
        pen_text(pen, box.x + box.width / 2, box.y + box.height / 2,
                 heat_cell_text(pen->pool, heat, cell), font);
    if (cell->marked) {
        pen_colour(pen, palette_line(INK_PLAIN), 1);
        lib.cairo_set_line_width(pen->cairo, 1.6);
        lib.cairo_rectangle(pen->cairo, box.x + 1, box.y + 1, box.width - 2, box.height - 2);
        lib.cairo_stroke(pen->cairo);
    }
}

/* One size for every cell, at which the longest number fits. */
static double number_size(const Pen *pen, const Heat *heat, double width, double height)
{
    double roomy = fmax(TEXT_SIZE, fmin(width / 7, height / 4));
    double fitting = (width - 3) / (0.65 * heat_number_width(pen->pool, heat));
    return fmin(roomy, fmin(fitting, 0.62 * height));
}

/* One name for each run of cells in a row, or its initial. */
static void draw_names(const Pen *pen, const Heat *heat, const HeatCell *cells, Box row)
{
    int columns = (int)heat->columns.count;
    double width = row.width / columns;
    for (int first = 0; first < columns;) {
        HeatRun run = heat_run(heat, cells + first, columns - first);
        const HeatCell *middle = &cells[first + run.length / 2];
        Rgb colour = palette_text_on(palette_fill(middle->ink, heat_shade(heat, middle->value)));
        Font font = {fmin(TEXT_SIZE, 0.65 * row.height), .align = 0.5, .colour = &colour};
        if (run.key)
            pen_text(pen, row.x + (first + run.length / 2.0) * width, row.y + row.height / 2,
                     pen_width(pen, run.key->label, font) < run.length * width
                         ? run.key->label
                         : pool_printf(pen->pool, "%c", toupper((unsigned char)*run.key->label)),
                     font);
        first += run.length;
    }
}

static void draw_facet(const Pen *pen, const Heat *heat, const HeatFacet *facet, Box box,
                       double size)
{
    size_t columns = heat->columns.count;
    double width = box.width / (double)columns;
    double height = box.height / (double)heat->rows.count;
    pen_text(pen, box.x, box.y - 9, facet->title,
             (Font){SMALL_SIZE, facet->ink, .bold = true, .room = box.width});
    for (size_t row = 0; row < heat->rows.count; row++) {
        for (size_t column = 0; column < columns; column++) {
            const HeatCell *cell = &facet->cells[row * columns + column];
            if (cell->filled)
                draw_cell(pen, heat, cell,
                          (Box){box.x + (double)column * width, box.y + (double)row * height, width,
                                height},
                          size);
        }
        if (heat->named)
            draw_names(pen, heat, &facet->cells[row * columns],
                       (Box){box.x, box.y + (double)row * height, box.width, height});
    }
}

static void draw_row_labels(const Pen *pen, const Heat *heat, Box facet)
{
    double height = facet.height / (double)heat->rows.count;
    for (size_t i = 0; i < heat->rows.count; i++)
        pen_text(pen, facet.x - 6, facet.y + ((double)i + 0.5) * height, heat->rows.items[i],
                 (Font){fmin(SMALL_SIZE, 0.8 * height), .align = 1, .room = LONGEST_LABEL});
}

static void draw_column_labels(const Pen *pen, const Heat *heat, const Layout *layout, Box facet)
{
    Font level = {SMALL_SIZE, .align = 0.5, .room = layout->cell_width - 2};
    Font upright = {SMALL_SIZE, .align = 1, .room = LONGEST_LABEL, .angle = -M_PI / 2};
    for (size_t i = 0; i < heat->columns.count; i++)
        pen_text(pen, facet.x + ((double)i + 0.5) * layout->cell_width,
                 facet.y + facet.height + (layout->slanted ? 5 : 11), heat->columns.items[i],
                 layout->slanted ? upright : level);
}

static void draw_legend(const Pen *pen, const Heat *heat, Box box)
{
    Font small = {10, INK_MUTED, .align = 0.5};
    double x = box.x;
    double y = box.y + 28;
    for (size_t i = 0; i < COUNT_OF(heat->keys) && heat->keys[i].label; i++) {
        const HeatKey *key = &heat->keys[i];
        pen_text(pen, x, y - 15, key->label, (Font){SMALL_SIZE, .room = RAMP_WIDTH + 20});
        for (int step = 0; step < RAMP_STEPS; step++) {
            double from = (double)step / RAMP_STEPS;
            pen_fill(pen, (Box){x + from * RAMP_WIDTH, y - 6, (1 - from) * RAMP_WIDTH, 12},
                     palette_fill(key->ink, step / (RAMP_STEPS - 1.0)));
        }
        for (int half = 0; half <= 2; half++) {
            double share = heat->root_scale ? half * half / 4.0 : half / 2.0;
            pen_text(pen, x + half * RAMP_WIDTH / 2.0, y + 15,
                     number_text(pen->pool, share * heat->limit, 2), small);
        }
        x += RAMP_WIDTH + 30;
    }
    double room = fmax(1, box.x + box.width - x - (heat->greyed_label ? RAMP_WIDTH : 0));
    x += pen_text(pen, x - 14, y, heat->unit, (Font){SMALL_SIZE, INK_MUTED, .room = room}) + 10;
    if (heat->greyed_label) {
        draw_cell(pen, heat, &(HeatCell){.greyed = true, .text = "#"}, (Box){x, y - 8, 18, 16}, 10);
        pen_text(pen, x + 24, y, heat->greyed_label, label_font);
    }
}

static void draw_heat(const Pen *pen, const Figure *figure, Box box)
{
    const Heat *heat = &figure->heat;
    if (!heat->facet_count || !heat->rows.count || !heat->columns.count)
        return;
    Layout layout = lay_out(pen, heat, box.width);
    double width = layout.cell_width * (double)heat->columns.count;
    double room = (box.height - LEGEND_HEIGHT - layout.bottom) / layout.down - layout.top;
    double height = fmin(room, TALLEST_CELL * (double)heat->rows.count);
    double size = number_size(pen, heat, layout.cell_width, height / (double)heat->rows.count);
    Box all = {box.x + layout.left, box.y, layout.across * (width + FACET_GAP) - FACET_GAP,
               layout.down * (layout.top + height)};
    for (int i = 0; i < (int)heat->facet_count; i++) {
        int row = i / layout.across;
        Box facet = {all.x + i % layout.across * (width + FACET_GAP),
                     all.y + layout.top + row * (layout.top + height), width, height};
        draw_facet(pen, heat, &heat->facets[i], facet, size);
        if (i % layout.across == 0)
            draw_row_labels(pen, heat, facet);
        if (i + layout.across >= (int)heat->facet_count)
            draw_column_labels(pen, heat, &layout, facet);
    }
    double bottom = all.y + all.height + layout.bottom;
    pen_text(pen, box.x + 8, all.y + (all.height + layout.top) / 2, heat->row_title,
             (Font){.align = 0.5, .angle = -M_PI / 2});
    pen_text(pen, all.x + all.width / 2, bottom - 8, heat->column_title, (Font){.align = 0.5});
    draw_legend(pen, heat, (Box){box.x + 8, bottom, box.width - 8, LEGEND_HEIGHT});
}

static double heat_width(const Pen *pen, const Figure *figure)
{
    const Heat *heat = &figure->heat;
    return left_room(pen, heat) +
           fmax(1, (double)heat->facet_columns) * least_facet_width(pen, heat) - FACET_GAP;
}

static double heat_height(const Pen *pen, const Figure *figure, double width)
{
    const Heat *heat = &figure->heat;
    Layout layout = lay_out(pen, heat, width);
    double cell = heat->rows.count * layout.down > 12 ? LEAST_CELL_HEIGHT : 26;
    return layout.down * (layout.top + cell * (double)heat->rows.count) + layout.bottom +
           LEGEND_HEIGHT;
}

const PictureDrawer heat_picture = {heat_width, heat_height, draw_heat, .stretches = true};
