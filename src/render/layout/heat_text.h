/* What a heat map's cells say, in both renderers. */
#ifndef PKCOV_RENDER_LAYOUT_HEAT_TEXT_H
#define PKCOV_RENDER_LAYOUT_HEAT_TEXT_H

#include "pkcov/result/figure.h"

/* NULL if no key has that ink. */
const HeatKey *heat_key(const Heat *heat, Ink ink);
/* The number, led by its key's letter in place of a sign where there is one. */
const char *heat_cell_text(Pool *pool, const Heat *heat, const HeatCell *cell);
/* Of the longest number, in characters. */
int heat_number_width(Pool *pool, const Heat *heat);

#endif
