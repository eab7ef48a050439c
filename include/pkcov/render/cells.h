/* Figures in terminal cells. The caller draws the title. */
#ifndef PKCOV_RENDER_CELLS_H
#define PKCOV_RENDER_CELLS_H

#include "pkcov/render/canvas.h"
#include "pkcov/result/figure.h"

/* Drawing brings a cursor into range and scrolls it into view. */
typedef struct {
    bool shown;
    int facet, row, column;
    int top, left; /* the first row and column in view */
    /* Set by drawing: */
    int facets_across;
    int page;         /* the rows in view */
    const char *more; /* what did not fit, or NULL; lives as long as the canvas */
} Cursor;

void figure_draw(Area area, const Figure *figure, Cursor *cursor);
/* The width that it needs, or 0 if it fills any. */
int figure_width(const Figure *figure);
/* The height that shows all of it. */
int figure_height(const Figure *figure, int width);

#endif
