/* Figures as plain text, and tables as CSV. */
#ifndef PKCOV_RENDER_WRITER_H
#define PKCOV_RENDER_WRITER_H

#include "pkcov/result/figure.h"

#include <stdio.h>

/* Headings are optional, so that a long table can be written in parts. */
void write_csv(FILE *stream, const Grid *grid, bool with_headings);
void write_aligned(FILE *stream, const Grid *grid, bool with_headings, bool unicode);
/* With its title and caption. Plots and prose take `width` columns. */
void write_figure(FILE *stream, const Figure *figure, int width, bool unicode);
/* Prose paragraph by paragraph, unwrapped and untitled, for programs to read. */
void write_verbatim(FILE *stream, const Figure *figure);

#endif
