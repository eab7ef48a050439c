/* A scrolling table. */
#include "render/kinds.h"
#include "render/layout/table_layout.h"

/* Longer tables are measured a page at a time. */
enum {
    MEASURED_CELLS = 10000
};

static TableLayout layout_near(Pool *pool, const Grid *grid, int top, int width, int left)
{
    size_t page = max_int(100, MEASURED_CELLS / max_int(1, (int)grid->width));
    size_t first = grid->rows <= page ? 0 : (size_t)clamp_int(top, 0, (int)(grid->rows - page));
    return table_layout(pool, grid, first, grid->rows < page ? grid->rows : page, width, left);
}

static void draw_table(Area area, const Figure *figure, Cursor *cursor)
{
    const Grid *grid = figure->grid;
    Pool *pool = area.canvas->pool;
    Area headings = area_take_top(&area, table_heading_rows(grid));
    int rows = (int)grid->rows;
    int columns = (int)grid->width - (int)grid->frozen;
    cursor->page = area.height;
    cursor->row = clamp_int(cursor->row, 0, rows - 1);
    cursor->column = clamp_int(cursor->column, 0, columns - 1);
    scroll_to(cursor->row, rows, area.height, &cursor->top);

    TableLayout layout = layout_near(pool, grid, cursor->top, area.width, cursor->column);
    /* Scroll no further than it takes to show the last column. */
    while (cursor->column > 0 && cursor->column + layout.shown == columns) {
        TableLayout wider = layout_near(pool, grid, cursor->top, area.width, cursor->column - 1);
        if (wider.shown <= layout.shown)
            break;
        layout = wider;
        cursor->column--;
    }
    table_draw_headings(headings, grid, &layout);
    for (int y = 0; y < area.height && cursor->top + y < rows; y++)
        table_draw_row(area_part(area, 0, y, area.width, 1), grid, &layout, cursor->top + y,
                       cursor->shown && cursor->top + y == cursor->row);

    const char *down = window_label(area, "rows", cursor->top, area.height, rows);
    const char *across = window_label(area, "columns", cursor->column, layout.shown, columns);
    cursor->more = down ? down : across;
    if (down && across)
        cursor->more = pool_printf(pool, "%s, %s", down, across);
}

static int table_width(Pool *scratch, const Figure *figure)
{
    return layout_near(scratch, figure->grid, 0, 0, 0).width;
}

static int table_height(Pool *scratch, const Figure *figure, int width)
{
    (void)scratch;
    (void)width;
    return table_heading_rows(figure->grid) + (int)figure->grid->rows;
}

const CellDrawer table_cells = {draw_table, table_width, table_height};
