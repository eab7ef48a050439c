/* A layer of dots, eight to a cell, in which series share a cell rather than hide each other. */
#ifndef PKCOV_RENDER_TERMINAL_DOTS_H
#define PKCOV_RENDER_TERMINAL_DOTS_H

#include "pkcov/render/canvas.h"

enum {
    DOTS_ACROSS = 2,
    DOTS_DOWN = 4
};

typedef struct {
    Ink ink;
    wchar_t letter; /* stands for the cell's dots, if there are no colours */
    bool of_line;
} Dot;

typedef struct {
    unsigned char bits; /* row by row */
    int lead;           /* of the points of `dot`'s ink over the others */
    Dot dot;
} DotCell;

typedef struct {
    Area area;
    DotCell *cells;
} Dots;

Dots dots_over(Area area);
/* A cell has one ink: that of its last line, or else of most of its points that are not muted. */
void dots_put(Dots dots, int x, int y, Dot dot);
/* Draws them in braille, quarter blocks or letters, as the look allows. Bands and bars stay. */
void dots_draw(Dots dots);

/* Whether colour tells series apart, so that glyphs are free to add detail. */
bool look_is_fine(Look look);

#endif
