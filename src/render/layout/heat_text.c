#include "render/layout/heat_text.h"

#include <math.h>

const HeatKey *heat_key(const Heat *heat, Ink ink)
{
    for (size_t i = 0; i < COUNT_OF(heat->keys) && heat->keys[i].label; i++) {
        if (heat->keys[i].ink == ink)
            return &heat->keys[i];
    }
    return NULL;
}

bool heat_diverges(const Heat *heat)
{
    return heat->keys[0].ink == INK_NEGATIVE && heat->keys[1].ink == INK_POSITIVE;
}

const char *heat_cell_text(Pool *pool, const Heat *heat, const HeatCell *cell)
{
    if (cell->text || isnan(cell->value))
        return cell->text ? cell->text : "-";
    char text[NUMBER_SIZE];
    /* A number beyond the scale may be long, and its decimals do not matter. */
    bool beyond = fabs(cell->value) > fmax(heat->limit, 10);
    number_fixed(text, cell->value, beyond ? 0 : heat->decimals);
    return pool_printf(pool, "%s%s", text, cell->greyed ? "#" : "");
}

int heat_number_width(Pool *pool, const Heat *heat)
{
    /* The longest is the least or the greatest value, within the scale or beyond it. */
    const HeatCell *extremes[4] = {0};
    for (size_t facet = 0; facet < heat->facet_count; facet++) {
        for (size_t i = 0; i < heat->rows.count * heat->columns.count; i++) {
            const HeatCell *cell = &heat->facets[facet].cells[i];
            const HeatCell **extreme =
                &extremes[2 * (fabs(cell->value) > heat->limit) + (cell->value < 0)];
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

static const HeatKey *clear_winner(const Heat *heat, const HeatCell *cell)
{
    return cell->filled && heat_shade(heat, cell->value) >= HEAT_FAINT ? heat_key(heat, cell->ink)
                                                                       : NULL;
}

HeatRun heat_run(const Heat *heat, const HeatCell *cells, int count)
{
    HeatRun run = {clear_winner(heat, cells), 1};
    while (run.length < count && clear_winner(heat, &cells[run.length]) == run.key)
        run.length++;
    return run;
}
