/* The page: a 16:9 slide, which grows if its figures need more room. */
#include "pkcov/render/picture.h"

#include "pkcov/base/files.h"
#include "render/cairo/pen.h"

#include <cairo-pdf.h>
#include <cairo-svg.h>
#include <errno.h>
#include <math.h>
#include <string.h>

enum {
    SLIDE_WIDTH = 960,
    SLIDE_HEIGHT = 540,
    MARGIN = 28,
    TITLE_HEIGHT = 38,
    FIGURE_GAP = 20
};
enum {
    PNG_SCALE = 2,
    MOST_PIXELS = 8000
};

static const Font title_font = {20, .bold = true};
static const Font caption_font = {SMALL_SIZE, INK_MUTED};

static Texts prose_lines(const Pen *pen, const Figure *figure, double width)
{
    return pen_wrap(pen, texts_join(pen->pool, figure->prose, "\n"), width, (Font){0});
}

static void draw_lines(const Pen *pen, Texts lines, Box box, Font font)
{
    font.room = box.width;
    for (size_t i = 0; i < lines.count; i++)
        pen_text(pen, box.x, box.y + ((double)i + 0.5) * LINE_HEIGHT, lines.items[i], font);
}

static double prose_height(const Pen *pen, const Figure *figure, double width)
{
    return LINE_HEIGHT * (double)prose_lines(pen, figure, width).count;
}

static void draw_prose(const Pen *pen, const Figure *figure, Box box)
{
    draw_lines(pen, prose_lines(pen, figure, box.width), box, (Font){0});
}

static const PictureDrawer prose_picture = {.height = prose_height, .draw = draw_prose};

static const PictureDrawer *const drawers[] = {
    [FIGURE_PROSE] = &prose_picture, [FIGURE_TABLE] = &table_picture,
    [FIGURE_HEAT] = &heat_picture,   [FIGURE_PLOT] = &plot_picture,
    [FIGURE_BARS] = &bars_picture,   [FIGURE_DIAGRAM] = &diagram_picture,
};

typedef struct {
    double width, height;
    double *heights; /* of each figure's own drawing */
} Page;

static Page lay_out(const Pen *pen, const Picture *picture)
{
    Page page = {SLIDE_WIDTH - 2 * MARGIN, 2 * MARGIN - FIGURE_GAP,
                 POOL_NEW(pen->pool, double, picture->count)};
    for (size_t i = 0; i < picture->count; i++) {
        const PictureDrawer *drawer = drawers[picture->figures[i].kind];
        page.width = fmax(page.width, drawer->width ? drawer->width(pen, &picture->figures[i]) : 0);
    }
    page.height +=
        LINE_HEIGHT * (double)pen_wrap(pen, picture->scenario, page.width, (Font){0}).count;
    double stretching = 0;
    for (size_t i = 0; i < picture->count; i++) {
        const Figure *figure = &picture->figures[i];
        Texts caption = pen_wrap(pen, figure->caption, page.width, caption_font);
        page.heights[i] = drawers[figure->kind]->height(pen, figure, page.width);
        page.height +=
            TITLE_HEIGHT + page.heights[i] + LINE_HEIGHT * (double)caption.count + FIGURE_GAP;
        stretching += drawers[figure->kind]->stretches;
    }
    double spare = stretching > 0 ? fmax(0, SLIDE_HEIGHT - page.height) : 0;
    for (size_t i = 0; i < picture->count; i++)
        page.heights[i] += drawers[picture->figures[i].kind]->stretches ? spare / stretching : 0;
    page.width = ceil(page.width + 2 * MARGIN);
    page.height = round(page.height + spare);
    return page;
}

static void draw_page(const Pen *pen, const Picture *picture, Page page)
{
    pen_fill(pen, (Box){0, 0, page.width, page.height}, (Rgb){1, 1, 1});
    Box box = {MARGIN, MARGIN - 6, page.width - 2 * MARGIN, page.height};
    for (size_t i = 0; i < picture->count; i++) {
        const Figure *figure = &picture->figures[i];
        Font font = title_font;
        font.room = box.width;
        Texts scenario = pen_wrap(pen, i ? NULL : picture->scenario, box.width, (Font){0});
        Box heading = box_take_top(&box, TITLE_HEIGHT + LINE_HEIGHT * (double)scenario.count);
        pen_text(pen, box.x, box_take_top(&heading, 26).y + 12, figure->title, font);
        draw_lines(pen, scenario, heading, (Font){.ink = INK_MUTED});
        drawers[figure->kind]->draw(pen, figure, box_take_top(&box, page.heights[i]));
        Texts caption = pen_wrap(pen, figure->caption, box.width, caption_font);
        draw_lines(pen, caption,
                   box_take_top(&box, LINE_HEIGHT * (double)caption.count + FIGURE_GAP),
                   caption_font);
    }
    pen_text(pen, page.width - MARGIN, page.height - 14, picture->credit,
             (Font){10, INK_MUTED, .align = 1, .room = box.width});
}

/* Unhinted, so that text measures the same on every surface and at every scale. */
static Pen pen_on(Pool *pool, cairo_surface_t *surface)
{
    PangoContext *context = pango_font_map_create_context(pango_cairo_font_map_get_default());
    cairo_font_options_t *options = cairo_font_options_create();
    cairo_font_options_set_hint_metrics(options, CAIRO_HINT_METRICS_OFF);
    cairo_font_options_set_hint_style(options, CAIRO_HINT_STYLE_NONE);
    cairo_font_options_set_antialias(options, CAIRO_ANTIALIAS_GRAY);
    pango_cairo_context_set_font_options(context, options);
    cairo_font_options_destroy(options);
    pango_context_set_round_glyph_positions(context, false);
    Pen pen = {cairo_create(surface), pango_layout_new(context), pool};
    pango_layout_set_single_paragraph_mode(pen.layout, true);
    pango_layout_set_auto_dir(pen.layout, false); /* a name in Arabic must not turn its sentence */
    pool_defer(pool, g_object_unref, pen.layout);
    g_object_unref(context);
    return pen;
}

static cairo_status_t write_bytes(void *stream, const unsigned char *bytes, unsigned count)
{
    return fwrite(bytes, 1, count, stream) == count ? CAIRO_STATUS_SUCCESS
                                                    : CAIRO_STATUS_WRITE_ERROR;
}

static cairo_surface_t *surface_for(FILE *stream, const char *format, Page page)
{
    if (text_same(format, "svg"))
        return cairo_svg_surface_create_for_stream(write_bytes, stream, page.width, page.height);
    if (text_same(format, "pdf"))
        return cairo_pdf_surface_create_for_stream(write_bytes, stream, page.width, page.height);
    double scale = fmin(PNG_SCALE, MOST_PIXELS / fmax(page.width, page.height));
    cairo_surface_t *surface = cairo_image_surface_create(
        CAIRO_FORMAT_RGB24, (int)(page.width * scale), (int)(page.height * scale));
    cairo_surface_set_device_scale(surface, scale, scale);
    return surface;
}

bool picture_check_path(const char *path, Error *error)
{
    return list_holds("svg,png,pdf", path_extension(path)) ||
           FAIL_USAGE(error, "%s must end in .svg, .png or .pdf", path);
}

bool picture_write(FILE *stream, const char *path, const Picture *picture, Error *error)
{
    Pool *pool = pool_new();
    cairo_surface_t *surface = cairo_image_surface_create(CAIRO_FORMAT_RGB24, 1, 1);
    Pen pen = pen_on(pool, surface);
    Page page = lay_out(&pen, picture);
    cairo_destroy(pen.cairo);
    cairo_surface_destroy(surface);

    surface = surface_for(stream, path_extension(path), page);
    pen = pen_on(pool, surface);
    draw_page(&pen, picture, page);
    cairo_status_t status = cairo_status(pen.cairo);
    cairo_destroy(pen.cairo);
    if (!status && text_same(path_extension(path), "png"))
        status = cairo_surface_write_to_png_stream(surface, write_bytes, stream);
    cairo_surface_finish(surface);
    status = status ? status : cairo_surface_status(surface);
    cairo_surface_destroy(surface);
    pool_free(pool);
    return !status || FAIL(error, "cannot write %s: %s", path,
                           status == CAIRO_STATUS_WRITE_ERROR ? strerror(errno)
                                                              : cairo_status_to_string(status));
}
