/* Figures as plain text, drawn by the same code as the screen. */
#include "pkcov/render/writer.h"

#include "pkcov/render/cells.h"
#include "render/layout/table_layout.h"

#include <string.h>

enum {
    SPAN_ROOM = 60,
    WIDEST_FIGURE = 400,
    TALLEST_FIGURE = 5000
};

void write_aligned(FILE *stream, const Grid *grid, bool with_headings, bool unicode)
{
    Pool *pool = pool_new();
    Look look = {.unicode = unicode};
    TableLayout layout = table_layout(pool, grid, 0, grid->rows, 0, 0);
    if (with_headings) {
        Area headings = canvas_new(pool, layout.width, table_heading_rows(grid), look);
        table_draw_headings(headings, grid, &layout);
        canvas_write(headings.canvas, stream);
    }
    Area line = canvas_new(pool, layout.width + SPAN_ROOM, 1, look);
    for (size_t row = 0; row < grid->rows && !ferror(stream); row++) {
        table_draw_row(line, grid, &layout, row, false);
        canvas_write(line.canvas, stream);
    }
    pool_free(pool);
}

static void write_wrapped(Pool *pool, FILE *stream, const char *text, int width, Look look)
{
    Area area = canvas_new(pool, width, (int)text_wrap(pool, text, width).count, look);
    area_paragraph(area, 0, text, (Style){0});
    canvas_write(area.canvas, stream);
}

void write_figure(FILE *stream, const Figure *figure, int width, bool unicode)
{
    Pool *pool = pool_new();
    Look look = {.unicode = unicode};
    if (figure->title)
        write_wrapped(pool, stream, figure->title, width, look);
    if (figure->kind == FIGURE_TABLE) {
        write_aligned(stream, figure->grid, true, unicode);
        if (figure->caption)
            write_wrapped(pool, stream, figure->caption, width, look);
    } else {
        width = clamp_int(figure_width(figure), width, WIDEST_FIGURE);
        int height = min_int(figure_height(figure, width), TALLEST_FIGURE);
        Area area = canvas_new(pool, width, height, look);
        Cursor cursor = {0};
        figure_draw(area, figure, &cursor);
        canvas_write(area.canvas, stream);
        if (cursor.more)
            fprintf(stream, "(%s)\n", cursor.more);
    }
    pool_free(pool);
}

void write_verbatim(FILE *stream, const Figure *figure)
{
    Pool *pool = pool_new();
    for (size_t i = 0; i < figure->prose.count; i++) {
        /* A tab moves the cursor and does no more. */
        for (const char *at = figure->prose.items[i];; at++) {
            size_t length = strcspn(at, "\t");
            fputs(text_printable(pool, pool_strndup(pool, at, length)), stream);
            at += length;
            fputc(*at ? *at : '\n', stream);
            if (!*at)
                break;
        }
    }
    pool_free(pool);
}
