#include "render/layout/table_layout.h"

#include <string.h>

enum {
    LEAST_TEXT = 8,
    ROOMY_TEXT = 24,
    LEAST_SPARK = 8
};

int fraction_width(const char *number)
{
    return (int)strlen(number + strcspn(number, ".e"));
}

static TableColumn measure(const Grid *grid, size_t column, size_t first, size_t count)
{
    TableColumn measured = {0};
    int whole = 0;
    int number = 0;
    int text = text_width(grid->headings[column].name);
    int spark = 0;
    for (size_t row = first; row < first + count; row++) {
        Cell cell = grid_cell(grid, row, column);
        char buffer[NUMBER_SIZE];
        const char *shown = cell_format(cell, buffer);
        int width = text_width(shown);
        measured.marked |= cell.mark != 0;
        measured.shaded |= cell.shade > 0;
        if (cell_is_number(cell)) {
            measured.numeric = true;
            measured.fraction = max_int(measured.fraction, fraction_width(shown));
            whole = max_int(whole, width - fraction_width(shown));
            number = max_int(number, width);
            measured.packed = max_int(measured.packed, width + (cell.mark != 0));
        } else if (cell.kind == CELL_SPARK) {
            spark = max_int(spark, cell.digits);
        } else if (!cell.spans) {
            text = max_int(text, width);
        }
    }
    measured.text = text;
    measured.width = max_int(max_int(whole + measured.fraction, text), spark);
    measured.least =
        max_int(max_int(number, min_int(text, LEAST_TEXT)), min_int(spark, LEAST_SPARK));
    measured.width = max_int(1, measured.width) + measured.marked;
    measured.least = max_int(1, measured.least);
    return measured;
}

static int total_width(const TableLayout *layout, size_t first, size_t end)
{
    int width = -layout->gap;
    for (size_t i = first; i < end; i++)
        width += layout->columns[i].width + layout->gap;
    return width;
}

/* Sets numbers flush right, rather than by their decimal points. */
static void pack_numbers(TableLayout *layout, size_t count, bool only_shaded)
{
    for (TableColumn *column = layout->columns; column < layout->columns + count; column++) {
        if (column->numeric && (column->fraction || column->marked) &&
            (column->shaded || !only_shaded))
            *column = (TableColumn){
                .width = max_int(only_shaded ? column->text : column->least, column->packed),
                .packed = column->packed,
                .least = column->least,
                .numeric = true};
    }
}

/*
 * Gives up one nicety after another: the wide gaps, the numbers' alignment, and the cells that
 * texts can spare. A table that has to scroll anyway keeps its texts readable.
 */
static void squeeze(TableLayout *layout, size_t count, int width)
{
    layout->gap = 1;
    width += !layout->columns[count - 1].marked; /* a mark may go into the last gap */
    if (total_width(layout, 0, count) < width)
        return;
    pack_numbers(layout, count, false);
    int least = 0;
    for (size_t i = 0; i < count; i++)
        least += layout->columns[i].least + layout->gap;
    /* Remarks at the end scroll out of view before the names are cut. */
    int names = min_int(layout->columns->width, ROOMY_TEXT) - layout->columns->least;
    while (count > 2 && layout->columns[1].numeric && !layout->columns[count - 1].numeric &&
           least + names > width)
        least -= layout->columns[--count].least + layout->gap;
    int excess = total_width(layout, 0, count) + layout->gap - width;
    int spare = 0;
    for (TableColumn *column = layout->columns; column < layout->columns + count; column++) {
        if (least > width)
            column->least = max_int(column->least, min_int(column->width, ROOMY_TEXT));
        spare = max_int(spare, column->width - column->least);
    }
    for (; spare > 0 && excess > 0; spare--) {
        for (size_t i = 0; i < count && excess > 0; i++) {
            TableColumn *column = &layout->columns[i];
            if (column->width - column->least == spare) {
                column->width--;
                excess--;
            }
        }
    }
}

int table_heading_rows(const Grid *grid)
{
    for (size_t i = 0; i < grid->width; i++) {
        if (grid->headings[i].group)
            return 2;
    }
    for (size_t i = 0; i < grid->width; i++) {
        if (*grid->headings[i].name)
            return 1;
    }
    return 0;
}

size_t table_group_end(const Grid *grid, size_t first)
{
    const char *group = grid->headings[first].group;
    size_t last = first;
    while (group && last + 1 < grid->width && grid->headings[last + 1].group &&
           strcmp(grid->headings[last + 1].group, group) == 0)
        last++;
    return last;
}

static void widen_for_groups(TableLayout *layout, const Grid *grid)
{
    for (size_t first = 0, last; first < grid->width; first = last + 1) {
        const char *group = grid->headings[first].group;
        last = table_group_end(grid, first);
        if (group)
            layout->columns[first].width +=
                max_int(0, text_width(group) - total_width(layout, first, last + 1));
    }
}

/* Positions the columns, and hides those scrolled past or cut by the edge. */
static void place(TableLayout *layout, const Grid *grid, int width, int left)
{
    int x = 0;
    bool full = false;
    for (size_t i = 0; i < grid->width; i++) {
        TableColumn *column = &layout->columns[i];
        bool scrolls = i >= grid->frozen;
        full |= width > 0 && scrolls && layout->shown > 0 && x + column->width > width;
        column->x = x;
        if (full || (scrolls && i < grid->frozen + left)) {
            column->width = 0;
            continue;
        }
        layout->shown += scrolls;
        layout->width = x + column->width;
        x = layout->width + layout->gap;
    }
}

TableLayout table_layout(Pool *pool, const Grid *grid, size_t first, size_t count, int width,
                         int left)
{
    TableLayout layout = {.columns = POOL_NEW(pool, TableColumn, grid->width), .gap = 2};
    for (size_t i = 0; i < grid->width; i++)
        layout.columns[i] = measure(grid, i, first, count);
    pack_numbers(&layout, grid->width, true);
    widen_for_groups(&layout, grid);
    if (width > 0 && total_width(&layout, 0, grid->width) > width)
        squeeze(&layout, grid->width, width);
    place(&layout, grid, width, left);
    return layout;
}
