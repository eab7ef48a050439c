#include "render/cairo/pen.h"
#include "render/layout/table_layout.h"

#include <math.h>

enum {
    MOST_ROWS = 300,
    MOST_COLUMNS = 60,
    ROW_HEIGHT = 24,
    PADDING = 9,
    WIDEST_TEXT = 360,
    SPARK_WIDTH = 120
};

static const Font heading_font = {.bold = true};

typedef struct {
    size_t rows, columns;
    double *x; /* of each column's left edge, and of the last one's right */
    bool *numeric;
} Layout;

static const char *text_of(const Pen *pen, Cell cell)
{
    char buffer[NUMBER_SIZE];
    return pool_printf(pen->pool, "%s%.1s", cell_format(cell, buffer), &cell.mark);
}

static Layout lay_out(const Pen *pen, const Grid *grid, double width)
{
    Layout layout = {grid->rows < MOST_ROWS ? grid->rows : MOST_ROWS,
                     grid->width < MOST_COLUMNS ? grid->width : MOST_COLUMNS};
    layout.x = POOL_NEW(pen->pool, double, layout.columns + 1);
    layout.numeric = POOL_NEW(pen->pool, bool, layout.columns);
    for (size_t i = 0; i < layout.columns; i++) {
        double widest = pen_width(pen, grid->headings[i].name, heading_font);
        for (size_t row = 0; row < layout.rows; row++) {
            Cell cell = grid_cell(grid, row, i);
            double own = cell.kind == CELL_SPARK ? SPARK_WIDTH
                                                 : pen_width(pen, text_of(pen, cell), (Font){0});
            widest = cell.spans && i + 1 < layout.columns ? widest : fmax(widest, own);
            layout.numeric[i] |= cell_is_number(cell);
        }
        layout.x[i + 1] = layout.x[i] + fmin(widest, WIDEST_TEXT) + 2 * PADDING;
    }
    double natural = layout.x[layout.columns];
    for (size_t i = 0; i <= layout.columns && natural > 0 && width > natural; i++)
        layout.x[i] *= fmin(width / natural, 1.5);
    return layout;
}

static bool is_cut(const Grid *grid, const Layout *layout)
{
    return layout->rows < grid->rows || layout->columns < grid->width;
}

static Box cell_box(const Layout *layout, Box row, size_t first, size_t end)
{
    end = end < layout->columns ? end : layout->columns;
    return (Box){row.x + layout->x[first], row.y, layout->x[end] - layout->x[first], row.height};
}

static void draw_text(const Pen *pen, Box box, const char *text, Font font)
{
    font.room = box.width - 2 * PADDING + 1;
    pen_text(pen, box.x + PADDING + font.align * (box.width - 2 * PADDING), box.y + box.height / 2,
             text, font);
}

static void draw_spark(const Pen *pen, Box box, Cell cell)
{
    double tallest = 0;
    for (int bin = 0; bin < cell.digits; bin++)
        tallest = fmax(tallest, cell.heights[bin]);
    double step = (double)SPARK_WIDTH / cell.digits;
    for (int bin = 0; bin < cell.digits && tallest > 0; bin++) {
        double height = (box.height - 6) * cell.heights[bin] / tallest;
        pen_fill(pen,
                 (Box){box.x + PADDING + bin * step, box.y + box.height - 3 - height, 0.9 * step,
                       height},
                 palette_line(cell.ink));
    }
}

static void draw_row(const Pen *pen, const Grid *grid, const Layout *layout, size_t row, Box line)
{
    for (size_t i = 0; i < layout->columns; i++) {
        Cell cell = grid_cell(grid, row, i);
        size_t end = i + 1;
        while (cell.spans && end < layout->columns && grid_cell(grid, row, end).kind == CELL_BLANK)
            end++;
        Box box = cell_box(layout, line, i, end);
        Rgb fill = palette_fill(cell.ink, cell.shade);
        Rgb colour = cell.shade > 0 ? palette_text_on(fill) : palette_line(cell.ink);
        if (cell.shade > 0)
            pen_fill(pen, (Box){box.x + 0.5, box.y + 0.5, box.width - 1, box.height - 1}, fill);
        if (cell.kind == CELL_SPARK)
            draw_spark(pen, box, cell);
        else
            draw_text(pen, box, text_of(pen, cell),
                      (Font){.align = layout->numeric[i] && !cell.spans, .colour = &colour});
    }
}

static void draw_rule(const Pen *pen, Box over)
{
    pen_line(pen, over.x + 3, over.y + over.height, over.x + over.width - 3, over.y + over.height,
             palette_line(INK_MUTED), 0.8);
}

static void draw_table(const Pen *pen, const Figure *figure, Box box)
{
    const Grid *grid = figure->grid;
    Layout layout = lay_out(pen, grid, box.width);
    Box groups = box_take_top(&box, ROW_HEIGHT * (table_heading_rows(grid) - 1));
    for (size_t first = 0; first < layout.columns; first = table_group_end(grid, first) + 1) {
        Box span = cell_box(&layout, groups, first, table_group_end(grid, first) + 1);
        if (grid->headings[first].group) {
            draw_text(pen, span, grid->headings[first].group, (Font){.bold = true, .align = 0.5});
            draw_rule(pen, span);
        }
    }
    Box headings = box_take_top(&box, ROW_HEIGHT);
    for (size_t i = 0; i < layout.columns; i++)
        draw_text(pen, cell_box(&layout, headings, i, i + 1), grid->headings[i].name,
                  (Font){.bold = true, .align = layout.numeric[i]});
    draw_rule(pen, cell_box(&layout, headings, 0, layout.columns));
    for (size_t row = 0; row < layout.rows; row++)
        draw_row(pen, grid, &layout, row, box_take_top(&box, ROW_HEIGHT));
    if (is_cut(grid, &layout))
        draw_text(pen, box_take_top(&box, ROW_HEIGHT),
                  pool_printf(pen->pool,
                              "The first %zu of %zu rows and %zu of %zu columns; CSV holds all.",
                              layout.rows, grid->rows, layout.columns, grid->width),
                  (Font){.ink = INK_MUTED});
}

static double table_width(const Pen *pen, const Figure *figure)
{
    Layout layout = lay_out(pen, figure->grid, 0);
    return layout.x[layout.columns];
}

static double table_height(const Pen *pen, const Figure *figure, double width)
{
    const Grid *grid = figure->grid;
    Layout layout = lay_out(pen, grid, width);
    return 6 +
           ROW_HEIGHT * (double)(table_heading_rows(grid) + layout.rows + is_cut(grid, &layout));
}

const PictureDrawer table_picture = {table_width, table_height, draw_table};
