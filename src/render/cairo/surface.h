/* Where a pen draws: an SVG, PNG or PDF file. */
#ifndef PKCOV_RENDER_CAIRO_SURFACE_H
#define PKCOV_RENDER_CAIRO_SURFACE_H

#include "render/cairo/pen.h"

#include <stdio.h>

/* The pen has a pool of its own. Without a stream, it serves to measure text. */
Pen surface_open(FILE *stream, const char *format, double width, double height);
/* Finishes the file and frees the pen. `path` is for messages. */
bool surface_close(Pen pen, FILE *stream, const char *path, Error *error);

#endif
