/*
 * Cairo and Pango bring twenty libraries, which take longer to load than most commands take to run.
 * So they are loaded when the first picture is drawn, and called through this table.
 */
#ifndef PKCOV_RENDER_CAIRO_LIBRARY_H
#define PKCOV_RENDER_CAIRO_LIBRARY_H

#include "pkcov/base/text.h"

#include <cairo-pdf.h>
#include <cairo-svg.h>
#include <pango/pangocairo.h>

// clang-format off
#define LIBRARY_FUNCTIONS(X) \
    X(cairo_arc) X(cairo_clip) X(cairo_create) X(cairo_destroy) X(cairo_fill) \
    X(cairo_font_options_create) X(cairo_font_options_destroy) \
    X(cairo_font_options_set_antialias) X(cairo_font_options_set_hint_metrics) \
    X(cairo_font_options_set_hint_style) X(cairo_get_target) X(cairo_image_surface_create) \
    X(cairo_line_to) X(cairo_move_to) X(cairo_new_path) X(cairo_new_sub_path) \
    X(cairo_pdf_surface_create_for_stream) X(cairo_rectangle) X(cairo_restore) X(cairo_rotate) \
    X(cairo_save) X(cairo_scale) X(cairo_set_dash) X(cairo_set_line_join) \
    X(cairo_set_line_width) X(cairo_set_source_rgba) X(cairo_show_page) X(cairo_status) \
    X(cairo_status_to_string) X(cairo_stroke) X(cairo_surface_destroy) X(cairo_surface_finish) \
    X(cairo_surface_get_type) X(cairo_surface_set_device_scale) X(cairo_surface_status) \
    X(cairo_surface_write_to_png_stream) X(cairo_svg_surface_create_for_stream) \
    X(cairo_translate) X(g_object_unref) X(pango_cairo_context_set_font_options) \
    X(pango_cairo_font_map_get_default) X(pango_cairo_show_layout_line) \
    X(pango_context_set_round_glyph_positions) X(pango_font_description_free) \
    X(pango_font_description_from_string) X(pango_font_description_set_absolute_size) \
    X(pango_font_map_create_context) X(pango_layout_get_line_readonly) X(pango_layout_get_size) \
    X(pango_layout_new) X(pango_layout_set_auto_dir) X(pango_layout_set_font_description) \
    X(pango_layout_set_single_paragraph_mode) X(pango_layout_set_text) X(pango_units_to_double)
// clang-format on

/* NOLINTNEXTLINE(bugprone-macro-parentheses): a member's name cannot stand in brackets */
#define LIBRARY_MEMBER(name) __typeof__(name) *name;
extern struct Library {
    LIBRARY_FUNCTIONS(LIBRARY_MEMBER)
} lib;

bool library_load(Error *error);

#endif
