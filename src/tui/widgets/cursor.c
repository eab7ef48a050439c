/* Moving about in a figure. */
#include "tui/core/workbench.h"

#include <string.h>

enum {
    FAR = 1 << 30,
    MOST_SEARCHED = 100000
};

size_t figure_facets(const Figure *figure)
{
    if (figure->kind == FIGURE_HEAT)
        return figure->heat.facet_count;
    return figure->kind == FIGURE_PLOT ? figure->plot.facet_count : 0;
}

/* Stepping off the edge of a facet leads into its neighbour, `facets` further on. */
static void step(Cursor *cursor, int *at, int by, int size, int facets, int facet_count)
{
    int neighbour = cursor->facet + by * facets;
    if (*at + by >= 0 && *at + by < size) {
        *at += by;
    } else if (neighbour >= 0 && neighbour < facet_count) {
        cursor->facet = neighbour;
        *at = by > 0 ? 0 : size - 1;
    }
}

static int rows_of(const Figure *figure)
{
    if (figure->kind == FIGURE_HEAT)
        return (int)figure->heat.rows.count;
    if (figure->kind == FIGURE_TABLE)
        return (int)figure->grid->rows;
    return figure->kind == FIGURE_PLOT ? 1 : FAR;
}

static int columns_of(const Figure *figure)
{
    if (figure->kind == FIGURE_HEAT)
        return (int)figure->heat.columns.count;
    return figure->kind == FIGURE_TABLE ? (int)figure->grid->width : 1;
}

void cursor_move(Cursor *cursor, const Figure *figure, int key)
{
    int rows = rows_of(figure);
    int facets = (int)figure_facets(figure);
    int page = max_int(1, cursor->page - 1);
    if (key == PRESS_UP || key == PRESS_DOWN)
        step(cursor, &cursor->row, key == PRESS_UP ? -1 : 1, rows, cursor->facets_across, facets);
    else if (key == PRESS_LEFT || key == PRESS_RIGHT)
        step(cursor, &cursor->column, key == PRESS_LEFT ? -1 : 1, columns_of(figure), 1, facets);
    else if (key == PRESS_PAGE_UP || key == PRESS_PAGE_DOWN)
        cursor->row += key == PRESS_PAGE_UP ? -page : page;
    else if (key == PRESS_HOME || key == PRESS_END)
        cursor->row = key == PRESS_HOME ? 0 : FAR;
    else if ((key == '{' || key == '}') && facets > 0)
        cursor->facet = (cursor->facet + facets + (key == '{' ? -1 : 1)) % facets;
    cursor->row = clamp_int(cursor->row, 0, rows - 1);
}

/* Rows, or heat cells facet by facet, or the facets of a plot. */
static size_t item_count(const Figure *figure)
{
    if (figure->kind == FIGURE_HEAT)
        return figure_facets(figure) * rows_of(figure) * columns_of(figure);
    return figure->kind == FIGURE_TABLE ? figure->grid->rows : figure_facets(figure);
}

static size_t item_at(const Cursor *cursor, const Figure *figure)
{
    if (figure->kind != FIGURE_HEAT)
        return figure->kind == FIGURE_PLOT ? cursor->facet : cursor->row;
    return ((size_t)cursor->facet * rows_of(figure) + cursor->row) * columns_of(figure) +
           cursor->column;
}

void cursor_pick(Cursor *cursor, const Figure *figure, size_t item)
{
    if (item >= item_count(figure))
        return;
    if (figure->kind == FIGURE_HEAT) {
        cursor->column = (int)(item % columns_of(figure));
        cursor->row = (int)(item / columns_of(figure) % rows_of(figure));
        cursor->facet = (int)(item / columns_of(figure) / rows_of(figure));
    } else {
        *(figure->kind == FIGURE_PLOT ? &cursor->facet : &cursor->row) = (int)item;
    }
}

static Tag item_tag(const Figure *figure, size_t item)
{
    if (item >= item_count(figure))
        return (Tag){0};
    if (figure->kind == FIGURE_TABLE)
        return grid_row_tag(figure->grid, item);
    if (figure->kind == FIGURE_PLOT)
        return (Tag){.key = figure->plot.facets[item].title};
    size_t cells = (size_t)rows_of(figure) * columns_of(figure);
    return figure->heat.facets[item / cells].cells[item % cells].tag;
}

Tag cursor_tag(const Cursor *cursor, const Figure *figure)
{
    return item_tag(figure, item_at(cursor, figure));
}

static bool item_holds(const Figure *figure, size_t item, const char *text)
{
    Tag tag = item_tag(figure, item);
    if (figure->kind != FIGURE_TABLE)
        return (tag.key && text_find(tag.key, text)) ||
               (tag.readout && text_find(tag.readout, text));
    for (size_t i = 0; i < figure->grid->width; i++) {
        char buffer[NUMBER_SIZE];
        if (text_find(cell_format(grid_cell(figure->grid, item, i), buffer), text))
            return true;
    }
    return false;
}

bool cursor_find(Cursor *cursor, const Figure *figure, const char *text, bool exact)
{
    size_t count = item_count(figure);
    size_t start = item_at(cursor, figure) + !exact;
    for (size_t i = 0; i < count && i < MOST_SEARCHED; i++) {
        size_t item = (start + i) % count;
        const char *key = item_tag(figure, item).key;
        if (exact ? key && text_same(key, text) : item_holds(figure, item, text)) {
            cursor_pick(cursor, figure, item);
            return true;
        }
    }
    return false;
}
