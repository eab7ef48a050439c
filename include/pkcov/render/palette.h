/* The colours behind the inks. */
#ifndef PKCOV_RENDER_PALETTE_H
#define PKCOV_RENDER_PALETTE_H

#include "pkcov/render/canvas.h"

/* Terminal colour numbers; -1 is the terminal's own. */
typedef struct {
    int foreground, background;
} Paint;

typedef struct {
    double red, green, blue;
} Rgb;

/* In the order of Theme, and NULL-terminated. */
extern const char *const theme_names[];

Paint palette_paint(Style style, Look look);
/* Colour 16 to 255 of xterm. */
Rgb palette_xterm(int number);
/* For white paper: an ink as a line, as a background of some strength, and the text on that. */
Rgb palette_line(Ink ink);
Rgb palette_fill(Ink ink, double shade);
Rgb palette_text_on(Rgb background);

#endif
