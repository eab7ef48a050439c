/* screenshot OUT.png [light] draws the terminal output on standard input, as from tmux capture-pane
 * -e. */
#include "pkcov/render/palette.h"

#include <cairo.h>
#include <limits.h>
#include <math.h>
#include <stdio.h>
#include <string.h>
#include <vterm.h>

enum {
    CELL_WIDTH = 10,
    CELL_HEIGHT = 20,
    MARGIN = 12,
    MOST_ROWS = 100,
    MOST_COLUMNS = 250
};

static void set_colour(cairo_t *cairo, const VTermScreen *screen, VTermColor colour)
{
    /* libvterm's colour cube is not that of real terminals. */
    if (VTERM_COLOR_IS_INDEXED(&colour) && colour.indexed.idx >= 16) {
        Rgb rgb = palette_xterm(colour.indexed.idx);
        cairo_set_source_rgb(cairo, rgb.red, rgb.green, rgb.blue);
        return;
    }
    vterm_screen_convert_color_to_rgb(screen, &colour);
    cairo_set_source_rgb(cairo, colour.rgb.red / 255.0, colour.rgb.green / 255.0,
                         colour.rgb.blue / 255.0);
}

static void fill(cairo_t *cairo, double left, double top, double width, double height)
{
    cairo_rectangle(cairo, left * CELL_WIDTH, top * CELL_HEIGHT, width * CELL_WIDTH,
                    height * CELL_HEIGHT);
    cairo_fill(cairo);
}

/* Terminals draw blocks and braille to fill the cell exactly, which the font's own do not. */
static bool draw_block(cairo_t *cairo, wchar_t glyph)
{
    static const wchar_t quarters[] = L" ▘▝▀▖▌▞▛▗▚▐▜▄▙▟█";
    const wchar_t *quartered = wcschr(quarters, glyph);
    if (glyph >= L'▁' && glyph <= L'█') {
        fill(cairo, 0, (L'█' - glyph) / 8.0, 1, 1 - (L'█' - glyph) / 8.0);
    } else if (glyph >= L'▉' && glyph <= L'▏') {
        fill(cairo, 0, 0, 1 - (glyph - L'█') / 8.0, 1);
    } else if (glyph >= 0x2800 && glyph <= 0x28ff) {
        static const int rows[] = {0, 1, 2, 0, 1, 2, 3, 3}, columns[] = {0, 0, 0, 1, 1, 1, 0, 1};
        for (int dot = 0; dot < 8; dot++) {
            if (glyph >> dot & 1)
                cairo_arc(cairo, (0.5 + columns[dot]) * CELL_WIDTH / 2,
                          (0.5 + rows[dot]) * CELL_HEIGHT / 4, 1.6, 0, 2 * M_PI);
            cairo_fill(cairo);
        }
    } else if (quartered) {
        for (int bit = 0; bit < 4; bit++) {
            if ((quartered - quarters) & (1 << bit))
                fill(cairo, bit & 1 ? 0.5 : 0, bit & 2 ? 0.5 : 0, 0.5, 0.5);
        }
    } else {
        return false;
    }
    return true;
}

static void draw_cell(cairo_t *cairo, const VTermScreen *screen, const VTermScreenCell *cell)
{
    set_colour(cairo, screen, cell->attrs.reverse ? cell->fg : cell->bg);
    fill(cairo, 0, 0, cell->width, 1);
    set_colour(cairo, screen, cell->attrs.reverse ? cell->bg : cell->fg);
    if (!cell->chars[0] || draw_block(cairo, (wchar_t)cell->chars[0]))
        return;
    char text[MB_LEN_MAX + 1] = "";
    wcrtomb(text, (wchar_t)cell->chars[0], &(mbstate_t){0});
    cairo_select_font_face(cairo, "DejaVu Sans Mono", CAIRO_FONT_SLANT_NORMAL,
                           cell->attrs.bold ? CAIRO_FONT_WEIGHT_BOLD : CAIRO_FONT_WEIGHT_NORMAL);
    cairo_set_font_size(cairo, 16.6);
    cairo_move_to(cairo, 0, 15.5);
    cairo_show_text(cairo, text);
}

/* Returns the row and column after the last that hold anything. */
static VTermPos feed(VTerm *emulator)
{
    VTermPos end = {0, 80};
    for (char line[1 << 15]; end.row < MOST_ROWS - 1 && fgets(line, sizeof line, stdin);
         end.row++) {
        VTermPos at;
        vterm_input_write(emulator, line, strcspn(line, "\n"));
        vterm_state_get_cursorpos(vterm_obtain_state(emulator), &at);
        end.col = at.col > end.col ? at.col : end.col;
        vterm_input_write(emulator, "\r\n", 2);
    }
    return end;
}

int main(int count, char **arguments)
{
    if (count < 2)
        return 2;
    text_start();
    VTermColor light;
    VTermColor dark;
    vterm_color_rgb(&light, count > 2 ? 255 : 222, count > 2 ? 255 : 224, count > 2 ? 255 : 228);
    vterm_color_rgb(&dark, 22, 24, 29);
    VTerm *emulator = vterm_new(MOST_ROWS, MOST_COLUMNS);
    vterm_set_utf8(emulator, true);
    VTermScreen *screen = vterm_obtain_screen(emulator);
    vterm_state_set_default_colors(vterm_obtain_state(emulator), count > 2 ? &dark : &light,
                                   count > 2 ? &light : &dark);
    vterm_screen_reset(screen, true);
    VTermPos end = feed(emulator);

    cairo_surface_t *surface = cairo_image_surface_create(
        CAIRO_FORMAT_RGB24, end.col * CELL_WIDTH + 2 * MARGIN, end.row * CELL_HEIGHT + 2 * MARGIN);
    cairo_t *cairo = cairo_create(surface);
    VTermScreenCell corner;
    vterm_screen_get_cell(screen, (VTermPos){1, 0}, &corner);
    set_colour(cairo, screen, corner.bg);
    cairo_paint(cairo);
    for (int y = 0; y < end.row; y++) {
        VTermScreenCell cell;
        for (int x = 0; x < end.col; x += cell.width) {
            vterm_screen_get_cell(screen, (VTermPos){y, x}, &cell);
            cairo_identity_matrix(cairo);
            cairo_translate(cairo, MARGIN + x * CELL_WIDTH, MARGIN + y * CELL_HEIGHT);
            draw_cell(cairo, screen, &cell);
        }
    }
    bool written = cairo_surface_write_to_png(surface, arguments[1]) == CAIRO_STATUS_SUCCESS;
    cairo_destroy(cairo);
    cairo_surface_destroy(surface);
    vterm_free(emulator);
    return written ? 0 : 1;
}
