#ifndef PKCOV_RENDER_HOLD_H
#define PKCOV_RENDER_HOLD_H

#include "pkcov/result/figure.h"

/* Gives the figure the scales of the one `before` it, which was held too, while they suit. */
void figure_hold(Figure *figure, const Figure *before);

#endif
