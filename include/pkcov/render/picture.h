/* Figures as SVG, PNG or PDF, for slides. */
#ifndef PKCOV_RENDER_PICTURE_H
#define PKCOV_RENDER_PICTURE_H

#include "pkcov/result/figure.h"

#include <stdio.h>

typedef struct {
    const Figure *figures; /* one above another */
    size_t count;
    const char *scenario; /* a line under the first title, or NULL */
    const char *credit;   /* a small line at the foot */
} Picture;

/* The extension of `path` picks the format. */
bool picture_check_path(const char *path, Error *error);
bool picture_write(FILE *stream, const char *path, const Picture *picture, Error *error);

#endif
