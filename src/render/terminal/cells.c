#include "render/kinds.h"

static Texts prose_lines(Pool *pool, const Figure *figure, int width)
{
    return text_wrap(pool, texts_join(pool, figure->prose, "\n"), width);
}

static void draw_prose(Area area, const Figure *figure, Cursor *cursor)
{
    Texts lines = prose_lines(area.canvas->pool, figure, area.width);
    cursor->row = clamp_int(cursor->row, 0, (int)lines.count - area.height);
    for (int y = 0; y < area.height && cursor->row + y < (int)lines.count; y++)
        area_text(area, 0, y, lines.items[cursor->row + y], (Style){0});
    cursor->more = window_label(area, "lines", cursor->row, area.height, (int)lines.count);
}

static int prose_height(Pool *scratch, const Figure *figure, int width)
{
    return (int)prose_lines(scratch, figure, width).count;
}

static const CellDrawer prose_cells = {.draw = draw_prose, .height = prose_height};

static const CellDrawer *const drawers[] = {
    [FIGURE_PROSE] = &prose_cells, [FIGURE_TABLE] = &table_cells, [FIGURE_HEAT] = &heat_cells,
    [FIGURE_PLOT] = &plot_cells,   [FIGURE_BARS] = &bars_cells,   [FIGURE_DIAGRAM] = &diagram_cells,
};

static int caption_height(Pool *scratch, const Figure *figure, int width)
{
    return figure->caption ? (int)text_wrap(scratch, figure->caption, width).count : 0;
}

void figure_draw(Area area, const Figure *figure, Cursor *cursor)
{
    Pool *pool = area.canvas->pool;
    const CellDrawer *drawer = drawers[figure->kind];
    /* In a small pane the caption gives way to the figure. */
    int spare = area.height - drawer->height(pool, figure, area.width);
    int claimed = figure->kind == FIGURE_HEAT ? 0 : area.height / 9;
    int caption = caption_height(pool, figure, area.width);
    if (caption > 0 && caption <= max_int(spare, claimed))
        area_paragraph(area_take_bottom(&area, caption), 0, figure->caption,
                       (Style){.ink = INK_MUTED});
    cursor->more = NULL;
    cursor->page = area.height;
    cursor->facets_across = 1;
    if (area.width > 0 && area.height > 0)
        drawer->draw(area, figure, cursor);
}

int figure_width(const Figure *figure)
{
    Pool *scratch = pool_new();
    const CellDrawer *drawer = drawers[figure->kind];
    int width = drawer->width ? drawer->width(scratch, figure) : 0;
    pool_free(scratch);
    return width;
}

int figure_height(const Figure *figure, int width)
{
    Pool *scratch = pool_new();
    int height = drawers[figure->kind]->height(scratch, figure, width) +
                 caption_height(scratch, figure, width);
    pool_free(scratch);
    return height;
}
