#include "render/cairo/surface.h"

#include <cairo-pdf.h>
#include <cairo-svg.h>
#include <errno.h>
#include <math.h>
#include <string.h>

enum {
    PNG_SCALE = 2,
    MOST_PIXELS = 8000
};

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

static cairo_surface_t *surface_for(FILE *stream, const char *format, double width, double height)
{
    if (text_same(format, "svg"))
        return cairo_svg_surface_create_for_stream(write_bytes, stream, width, height);
    if (text_same(format, "pdf"))
        return cairo_pdf_surface_create_for_stream(write_bytes, stream, width, height);
    double scale = fmin(PNG_SCALE, MOST_PIXELS / fmax(width, height));
    cairo_surface_t *surface =
        cairo_image_surface_create(CAIRO_FORMAT_RGB24, (int)(width * scale), (int)(height * scale));
    cairo_surface_set_device_scale(surface, scale, scale);
    return surface;
}

Pen surface_open(FILE *stream, const char *format, double width, double height)
{
    return pen_on(pool_new(), surface_for(stream, format, width, height));
}

bool surface_close(Pen pen, FILE *stream, const char *path, Error *error)
{
    cairo_surface_t *surface = cairo_get_target(pen.cairo);
    cairo_status_t status = cairo_status(pen.cairo);
    cairo_destroy(pen.cairo);
    if (!status && stream && cairo_surface_get_type(surface) == CAIRO_SURFACE_TYPE_IMAGE)
        status = cairo_surface_write_to_png_stream(surface, write_bytes, stream);
    cairo_surface_finish(surface);
    status = status ? status : cairo_surface_status(surface);
    cairo_surface_destroy(surface);
    pool_free(pen.pool);
    return !status || FAIL(error, "cannot write %s: %s", path,
                           status == CAIRO_STATUS_WRITE_ERROR ? strerror(errno)
                                                              : cairo_status_to_string(status));
}
