/* A buffer of terminal cells. Everything is drawn through areas of it, which clip. */
#ifndef PKCOV_RENDER_CANVAS_H
#define PKCOV_RENDER_CANVAS_H

#include "pkcov/result/grid.h"

#include <stdio.h>

typedef struct {
    Ink ink;
    float shade; /* above 0: the ink is the background, at this strength */
    Ink band;    /* unless plain, a pale background behind the ink; needs a graded look */
    bool deep;   /* of a band: a little stronger */
    bool bold, reverse;
    size_t item; /* 1 + the row or cell that a click here picks */
} Style;

typedef struct {
    wchar_t glyph;  /* 0 in the right half of a wide one */
    wchar_t accent; /* a combining character, or 0 */
    Style style;
} Spot;

typedef enum {
    THEME_DARK,
    THEME_LIGHT,
    THEME_TERMINAL, /* its own eight colours, on its own background */
    THEME_COUNT
} Theme;

/* What the terminal can show, and the user wants. */
typedef struct {
    bool unicode;
    int colours; /* 256, 8 or 0 */
    Theme theme;
    bool blocks; /* in place of braille, which some fonts lack */
} Look;

/* Whether there are the colours to show strength. */
static inline bool look_is_graded(Look look)
{
    return look.colours >= 256 && look.theme != THEME_TERMINAL;
}

typedef struct {
    int width, height;
    Look look;
    Spot *spots;
    Pool *pool; /* also for scratch while drawing */
} Canvas;

typedef struct {
    Canvas *canvas;
    int x, y, width, height;
} Area;

/* Returns the whole of a blank canvas. */
Area canvas_new(Pool *pool, int width, int height, Look look);
/* As lines of plain text, without trailing spaces. */
void canvas_write(const Canvas *canvas, FILE *stream);

/* Coordinates are relative to the area. */
Area area_part(Area area, int x, int y, int width, int height);
/* Cuts rows off the top or the bottom of `area`, and returns them. */
Area area_take_top(Area *area, int rows);
Area area_take_bottom(Area *area, int rows);
bool area_holds(Area area, int canvas_x, int canvas_y);

/* A blank one outside the area. */
Spot area_spot(Area area, int x, int y);
/* Without Unicode, box and block glyphs turn into their nearest ASCII. */
void area_put(Area area, int x, int y, wchar_t glyph, Style style);
void area_fill(Area area, wchar_t glyph, Style style);
/* These end text that does not fit in an ellipsis, and return the x after it. */
int area_text(Area area, int x, int y, const char *text, Style style);
int area_text_right(Area area, int end, int y, const char *text, Style style);
int area_text_centred(Area area, int y, const char *text, Style style);
/* Wraps; returns the rows that all of it would take. */
int area_paragraph(Area area, int y, const char *text, Style style);

static inline int min_int(int a, int b)
{
    return a < b ? a : b;
}

static inline int max_int(int a, int b)
{
    return a > b ? a : b;
}

static inline int clamp_int(int value, int low, int high)
{
    return max_int(low, min_int(value, high));
}

#endif
