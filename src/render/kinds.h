/* Each kind of figure in cells, and what the kinds share. */
#ifndef PKCOV_RENDER_KINDS_H
#define PKCOV_RENDER_KINDS_H

#include "pkcov/render/cells.h"
#include "render/layout/scale.h"

typedef struct {
    void (*draw)(Area area, const Figure *figure, Cursor *cursor);
    int (*width)(Pool *scratch, const Figure *figure); /* NULL fills any width */
    int (*height)(Pool *scratch, const Figure *figure, int width);
} CellDrawer;

extern const CellDrawer table_cells, heat_cells, plot_cells, bars_cells, diagram_cells;

/* Moves `*first` the least that brings `at` into a window of `shown` out of `count`. */
void scroll_to(int at, int count, int shown, int *first);
/* Such as "rows 1-14 of 25", or NULL if all are shown. */
const char *window_label(Area area, const char *what, int first, int shown, int count);
/* In the top one or two rows of `area`. */
void draw_x_axis(Area area, Scale scale);

#endif
