/* The headings and rows of a table that has been laid out. */
#include "render/layout/table_layout.h"

static Area column_area(Area area, const TableColumn *column, int y)
{
    return area_part(area, column->x, y, column->width, 1);
}

static void draw_groups(Area area, const Grid *grid, const TableLayout *layout)
{
    for (size_t first = 0, last; first < grid->width; first = last + 1) {
        const char *group = grid->headings[first].group;
        last = table_group_end(grid, first);
        if (!group)
            continue;
        int start = layout->columns[first].x;
        int end = start;
        for (size_t i = first; i <= last; i++) {
            if (layout->columns[i].width > 0)
                end = layout->columns[i].x + layout->columns[i].width;
        }
        Area span = area_part(area, start, 0, end - start, 1);
        if (text_width(group) + 4 <= span.width) {
            area_fill(span, L'─', (Style){.ink = INK_FRAME});
            group = pool_printf(area.canvas->pool, " %s ", group);
        }
        area_text_centred(span, 0, group, (Style){.bold = true});
    }
}

void table_draw_headings(Area area, const Grid *grid, const TableLayout *layout)
{
    int y = table_heading_rows(grid) - 1;
    draw_groups(area, grid, layout);
    for (size_t i = 0; i < grid->width; i++) {
        const TableColumn *column = &layout->columns[i];
        Area place = column_area(area, column, y);
        const char *name = grid->headings[i].name;
        if (column->numeric)
            area_text_right(place, column->width - column->marked, 0, name, (Style){INK_MUTED});
        else
            area_text(place, 0, 0, name, (Style){INK_MUTED});
    }
}

/* The tallest of the bins that fall into one cell of a spark. */
static double spark_height(Cell cell, int x, int width)
{
    double height = 0;
    for (int bin = x * cell.digits / width; bin < (x + 1) * cell.digits / width; bin++)
        height = cell.heights[bin] > height ? cell.heights[bin] : height;
    return height;
}

static void draw_spark(Area area, Cell cell, Style style)
{
    static const wchar_t bars[] = L" ▁▂▃▄▅▆▇";
    double tallest = spark_height(cell, 0, 1);
    int width = min_int(area.width, cell.digits);
    for (int x = 0; x < width && tallest > 0; x++) {
        double height = spark_height(cell, x, width);
        area_put(area, x, 0, bars[height > 0 ? 1 + (int)(6.5 * height / tallest) : 0], style);
    }
}

/* The cells that a spanning text may run over. */
static Area span_area(Area area, const Grid *grid, const TableLayout *layout, size_t row,
                      size_t column)
{
    int end = area.width;
    for (size_t next = grid->width - 1; next > column; next--) {
        if (layout->columns[next].width > 0 && grid_cell(grid, row, next).kind != CELL_BLANK)
            end = layout->columns[next].x - 1;
    }
    return area_part(area, layout->columns[column].x, 0, end - layout->columns[column].x, 1);
}

/* Returns the x after it. */
static int draw_value(Area place, const TableColumn *column, Cell cell, Style style)
{
    char buffer[NUMBER_SIZE];
    const char *text = cell_format(cell, buffer);
    int end = column->width - (column->marked || (cell.mark && text_width(text) < column->width));
    if (cell_is_number(cell) && column->fraction)
        end -= column->fraction - fraction_width(text);
    if (column->numeric && !cell.spans)
        return area_text_right(place, end, 0, text, style);
    bool is_name = column->x == 0 && !cell.spans;
    return area_text(place, 0, 0,
                     is_name ? text_abridged(place.canvas->pool, text, place.width) : text, style);
}

void table_draw_row(Area area, const Grid *grid, const TableLayout *layout, size_t row,
                    bool current)
{
    area_fill(area, L' ', (Style){.item = row + 1});
    for (size_t i = 0; i < grid->width; i++) {
        const TableColumn *column = &layout->columns[i];
        if (column->width == 0)
            continue;
        Cell cell = grid_cell(grid, row, i);
        Style style = {cell.ink, cell.shade, .bold = cell.shade >= 1, .item = row + 1};
        Area place =
            cell.spans ? span_area(area, grid, layout, row, i) : column_area(area, column, 0);
        if (cell.shade > 0) {
            area_fill(
                area_part(area, column->x + 1 - layout->gap, 0, column->width + layout->gap, 1),
                L' ', style);
        } else if (current && (i < grid->frozen || i == 0)) {
            style = (Style){.ink = INK_ACCENT, .reverse = true, .item = row + 1};
            int pad = i + 1 < grid->frozen ? layout->gap : 0;
            area_fill(area_part(area, column->x, 0, column->width + pad, 1), L' ', style);
        }
        if (cell.kind == CELL_SPARK)
            draw_spark(place, cell, style);
        int end = cell.kind == CELL_BLANK ? 0 : draw_value(place, column, cell, style);
        if (cell.mark)
            area_put(area, column->x + end, 0, (unsigned char)cell.mark, style);
    }
}
