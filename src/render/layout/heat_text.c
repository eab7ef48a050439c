#include "render/layout/heat_text.h"

#include <math.h>
#include <string.h>

const HeatKey *heat_key(const Heat *heat, Ink ink)
{
    for (size_t i = 0; i < COUNT_OF(heat->keys) && heat->keys[i].label; i++) {
        if (heat->keys[i].ink == ink)
            return &heat->keys[i];
    }
    return NULL;
}

const char *heat_cell_text(Pool *pool, const Heat *heat, const HeatCell *cell)
{
    if (cell->text || isnan(cell->value))
        return cell->text ? cell->text : "-";
    const HeatKey *key = heat_key(heat, cell->ink);
    bool lettered = key && key->letter;
    char text[NUMBER_SIZE + 2] = {lettered ? key->letter : ' '};
    /* A number beyond the scale may be long, and its decimals do not matter. */
    int decimals = cell->greyed && fabs(cell->value) >= 10 ? 0 : heat->decimals;
    size_t length = number_fixed(text + 1, lettered ? fabs(cell->value) : cell->value, decimals);
    text[length + 1] = cell->greyed ? '#' : '\0';
    return pool_strdup(pool, lettered && strpbrk(text, "123456789") ? text : text + 1);
}

int heat_number_width(Pool *pool, const Heat *heat)
{
    /* The longest is the least or the greatest value, greyed or not. */
    const HeatCell *extremes[4] = {0};
    for (size_t facet = 0; facet < heat->facet_count; facet++) {
        for (size_t i = 0; i < heat->rows.count * heat->columns.count; i++) {
            const HeatCell *cell = &heat->facets[facet].cells[i];
            const HeatCell **extreme = &extremes[2 * cell->greyed + (cell->value < 0)];
            if (cell->filled && !cell->text && !isnan(cell->value) &&
                (!*extreme || fabs(cell->value) > fabs((*extreme)->value)))
                *extreme = cell;
        }
    }
    int width = 1;
    for (size_t i = 0; i < COUNT_OF(extremes); i++) {
        int needed = extremes[i] ? text_width(heat_cell_text(pool, heat, extremes[i])) : 0;
        width = needed > width ? needed : width;
    }
    return width;
}
