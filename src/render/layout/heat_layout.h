/* How much of a heat map fits into a pane, and at what size. */
#ifndef PKCOV_RENDER_LAYOUT_HEAT_LAYOUT_H
#define PKCOV_RENDER_LAYOUT_HEAT_LAYOUT_H

#include "pkcov/render/cells.h"

enum {
    HEAT_FACET_GAP = 2
};

typedef struct {
    int label_width, column_label_width, number_width;
    int cell_width, cell_height;
    int facet_width;
    int grid_columns;  /* facets in each row of the whole map */
    int across, down;  /* facets in view */
    int columns, rows; /* of each facet, in view */
    int title_rows;    /* above each facet */
    bool numbers;      /* they fit into the cells */
    bool thinned;      /* the rows in view are spread over all, rather than a window */
} HeatLayout;

/* With every row of facets in view. */
HeatLayout heat_layout(Pool *pool, const Heat *heat, int width);
/* `height` is for the facets alone. */
void heat_fit_height(HeatLayout *layout, int height);
/* The row that is drawn in place `i`. The cursor's row always is. */
int heat_row_in_view(const Heat *heat, const HeatLayout *layout, const Cursor *cursor, int i);

#endif
