#include "render/cairo/surface.h"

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
    PangoContext *context =
        lib.pango_font_map_create_context(lib.pango_cairo_font_map_get_default());
    cairo_font_options_t *options = lib.cairo_font_options_create();
    lib.cairo_font_options_set_hint_metrics(options, CAIRO_HINT_METRICS_OFF);
    lib.cairo_font_options_set_hint_style(options, CAIRO_HINT_STYLE_NONE);
    lib.cairo_font_options_set_antialias(options, CAIRO_ANTIALIAS_GRAY);
    lib.pango_cairo_context_set_font_options(context, options);
    lib.cairo_font_options_destroy(options);
    lib.pango_context_set_round_glyph_positions(context, false);
    Pen pen = {lib.cairo_create(surface), lib.pango_layout_new(context), pool};
    lib.pango_layout_set_single_paragraph_mode(pen.layout, true);
    lib.pango_layout_set_auto_dir(pen.layout,
                                  false); /* a name in Arabic must not turn its sentence */
    pool_defer(pool, lib.g_object_unref, pen.layout);
    lib.g_object_unref(context);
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
        return lib.cairo_svg_surface_create_for_stream(write_bytes, stream, width, height);
    if (text_same(format, "pdf"))
        return lib.cairo_pdf_surface_create_for_stream(write_bytes, stream, width, height);
    double scale = fmin(PNG_SCALE, MOST_PIXELS / fmax(width, height));
    cairo_surface_t *surface = lib.cairo_image_surface_create(
        CAIRO_FORMAT_RGB24, (int)(width * scale), (int)(height * scale));
    lib.cairo_surface_set_device_scale(surface, scale, scale);
    return surface;
}

Pen surface_open(FILE *stream, const char *format, double width, double height)
{
    return pen_on(pool_new(), surface_for(stream, format, width, height));
}

bool surface_close(Pen pen, FILE *stream, const char *path, Error *error)
{
    cairo_surface_t *surface = lib.cairo_get_target(pen.cairo);
    cairo_status_t status = lib.cairo_status(pen.cairo);
    lib.cairo_destroy(pen.cairo);
    if (!status && stream && lib.cairo_surface_get_type(surface) == CAIRO_SURFACE_TYPE_IMAGE)
        status = lib.cairo_surface_write_to_png_stream(surface, write_bytes, stream);
    lib.cairo_surface_finish(surface);
    status = status ? status : lib.cairo_surface_status(surface);
    lib.cairo_surface_destroy(surface);
    pool_free(pen.pool);
    return !status || FAIL(error, "cannot write %s: %s", path,
                           status == CAIRO_STATUS_WRITE_ERROR ? strerror(errno)
                                                              : lib.cairo_status_to_string(status));
}
