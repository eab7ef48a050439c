/* Column widths and rows of a table in cells, for the screen and for text output. */
#ifndef PKCOV_RENDER_LAYOUT_TABLE_LAYOUT_H
#define PKCOV_RENDER_LAYOUT_TABLE_LAYOUT_H

#include "pkcov/render/canvas.h"

typedef struct {
    int x, width; /* a width of 0 is out of view */
    int text;     /* of its widest text or heading */
    int least;    /* the width that it may be squeezed to */
    int packed;   /* of its widest number with its mark, which at the least goes into the gap */
    int fraction; /* room after the units digit, to line up decimal points; 0 aligns right */
    bool numeric, marked;
    bool shaded;
} TableColumn;

typedef struct {
    TableColumn *columns;
    int width;
    int shown; /* scrolling columns in view */
    int gap;
} TableLayout;

/*
 * Measures `count` rows from `first`, and fits the columns into `width`, starting the scrolling
 * ones at `left`. A width of 0 is no limit.
 */
TableLayout table_layout(Pool *pool, const Grid *grid, size_t first, size_t count, int width,
                         int left);
int table_heading_rows(const Grid *grid);
/* The last of the neighbouring columns that share the group of column `first`. */
size_t table_group_end(const Grid *grid, size_t first);
/* The width of a number from its decimal point on. */
int fraction_width(const char *number);

void table_draw_headings(Area area, const Grid *grid, const TableLayout *layout);
void table_draw_row(Area area, const Grid *grid, const TableLayout *layout, size_t row,
                    bool current);

#endif
