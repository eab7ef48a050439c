#ifndef PKCOV_RENDER_TERMINAL_SERIES_H
#define PKCOV_RENDER_TERMINAL_SERIES_H

#include "pkcov/render/canvas.h"
#include "render/layout/scale.h"

void facet_draw_series(Area area, const PlotFacet *facet, FacetScales scales);
/* Draws what stands for the series in a legend, across `area`. Without colour, glyphs differ. */
void series_draw_key(Area area, const Series *series);
/* A background that later marks keep, deeper over another; or with few colours the glyph. */
void put_band(Area area, int x, int y, Ink ink, wchar_t glyph);
/* Keeps any band behind it. */
void put_mark(Area area, int x, int y, Ink ink, wchar_t glyph);
/* The cell, out of `cells`, at a place from 0 to 1; outside them if the place is. */
int cell_at(double place, int cells);

#endif
