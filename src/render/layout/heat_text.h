/* What a heat map's cells say, in both renderers. */
#ifndef PKCOV_RENDER_LAYOUT_HEAT_TEXT_H
#define PKCOV_RENDER_LAYOUT_HEAT_TEXT_H

#include "pkcov/result/figure.h"

/* Under this shade a cell fades into the page. */
#define HEAT_FAINT 0.152

/* NULL if no key has that ink. */
const HeatKey *heat_key(const Heat *heat, Ink ink);
/* Whether one scale runs from negative to positive. */
bool heat_diverges(const Heat *heat);
const char *heat_cell_text(Pool *pool, const Heat *heat, const HeatCell *cell);
/* Of the longest number, in characters. */
int heat_number_width(Pool *pool, const Heat *heat);

/* Neighbours in a row that one name stands for. Faint cells have no key. */
typedef struct {
    const HeatKey *key;
    int length;
} HeatRun;

/* The run that starts at the first of `count` cells. */
HeatRun heat_run(const Heat *heat, const HeatCell *cells, int count);

#endif
