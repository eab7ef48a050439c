#include "pkcov/render/document.h"

#include "render/cairo/surface.h"

#include <math.h>

/* A4, in units that make the figures' text about 10 points. */
enum {
    PAGE_WIDTH = 840,
    PAGE_HEIGHT = 1188,
    MARGIN = 70,
    WIDTH = PAGE_WIDTH - 2 * MARGIN,
    HEIGHT = PAGE_HEIGHT - 2 * MARGIN,
    LEAST_PLOT = 250
};
static const double points_per_unit = 595.28 / PAGE_WIDTH;

static const struct {
    Font font;
    double above, indent;
} looks[] = {
    [BLOCK_TITLE] = {{20, .bold = true}, 0},
    [BLOCK_HEADING] = {{16, INK_ACCENT, .bold = true}, 26},
    [BLOCK_TEXT] = {{0}, 8},
    [BLOCK_STRONG] = {{.bold = true}, 10},
    [BLOCK_ITEM] = {{0}, 2, 16},
    [BLOCK_REMARK] = {{SMALL_SIZE, INK_MUTED}, 0, 38},
    [BLOCK_RULE] = {{0}, 12},
    [BLOCK_FIGURE] = {{.bold = true}, 12},
};

typedef struct {
    Texts lines; /* for a figure, its title */
    Box drawing; /* of a figure, before it is scaled */
    double scale, height;
} Shape;

static Shape shape_of(const Pen *pen, const Block *block)
{
    const char *text = block->figure ? block->figure->title : block->text;
    Shape shape = {pen_wrap(pen, text, WIDTH - looks[block->kind].indent, looks[block->kind].font)};
    shape.height = looks[block->kind].above + LINE_HEIGHT * fmax(1, (double)shape.lines.count);
    if (!block->figure)
        return shape;
    const PictureDrawer *drawer = drawer_of(block->figure);
    shape.drawing.width = fmax(WIDTH, drawer->width ? drawer->width(pen, block->figure) : 0);
    shape.drawing.height = fmax(drawer->height(pen, block->figure, shape.drawing.width),
                                block->figure->kind == FIGURE_PLOT ? LEAST_PLOT : 0);
    shape.scale = fmin(WIDTH / shape.drawing.width, 0.5 * HEIGHT / shape.drawing.height);
    shape.height += shape.scale * shape.drawing.height + 6;
    return shape;
}

static void draw_block(const Pen *pen, const Block *block, Shape shape, double top)
{
    Box box = {MARGIN + looks[block->kind].indent, top + looks[block->kind].above,
               WIDTH - looks[block->kind].indent};
    pen_lines(pen, shape.lines, box, looks[block->kind].font);
    if (block->kind == BLOCK_RULE)
        pen_line(pen, box.x, box.y + LINE_HEIGHT, box.x + WIDTH, box.y + LINE_HEIGHT,
                 palette_line(INK_FRAME), 0.7);
    if (!block->figure)
        return;
    lib.cairo_save(pen->cairo);
    lib.cairo_translate(pen->cairo, box.x, box.y + LINE_HEIGHT * (double)shape.lines.count + 6);
    lib.cairo_scale(pen->cairo, shape.scale, shape.scale);
    drawer_of(block->figure)->draw(pen, block->figure, shape.drawing);
    lib.cairo_restore(pen->cairo);
}

/* A heading keeps its text, and a question its choices and lines. */
static double height_kept_together(const Document *document, const Shape *shapes, size_t first)
{
    double height = shapes[first].height;
    for (size_t i = first + 1; i < document->count; i++) {
        BlockKind kind = document->blocks[i].kind;
        if (document->blocks[i - 1].kind != BLOCK_HEADING && kind != BLOCK_ITEM &&
            kind != BLOCK_REMARK && kind != BLOCK_RULE)
            break;
        height += shapes[i].height;
    }
    return height;
}

static void end_page(const Pen *pen, const Document *document, int number)
{
    Font font = {10, INK_MUTED, .room = WIDTH - MARGIN};
    pen_text(pen, MARGIN, PAGE_HEIGHT - 0.5 * MARGIN, document->credit, font);
    font.align = 1;
    pen_text(pen, MARGIN + WIDTH, PAGE_HEIGHT - 0.5 * MARGIN, pool_printf(pen->pool, "%d", number),
             font);
    lib.cairo_show_page(pen->cairo);
}

bool document_write(FILE *stream, const char *path, const Document *document, Error *error)
{
    if (!library_load(error))
        return false;
    Pen pen =
        surface_open(stream, "pdf", PAGE_WIDTH * points_per_unit, PAGE_HEIGHT * points_per_unit);
    lib.cairo_scale(pen.cairo, points_per_unit, points_per_unit);
    Shape *shapes = POOL_NEW(pen.pool, Shape, document->count);
    for (size_t i = 0; i < document->count; i++)
        shapes[i] = shape_of(&pen, &document->blocks[i]);
    int page = 1;
    double used = 0;
    for (size_t i = 0; i < document->count; i++) {
        if (used > 0 && used + height_kept_together(document, shapes, i) > HEIGHT) {
            end_page(&pen, document, page++);
            used = 0;
        }
        draw_block(&pen, &document->blocks[i], shapes[i], MARGIN + used);
        used += shapes[i].height;
    }
    end_page(&pen, document, page);
    return surface_close(pen, stream, path, error);
}
