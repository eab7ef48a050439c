/* The page: a 16:9 slide, which grows if its figures need more room. */
#include "pkcov/render/picture.h"

#include "pkcov/base/files.h"
#include "render/cairo/surface.h"

#include <math.h>

enum {
    SLIDE_WIDTH = 960,
    SLIDE_HEIGHT = 540,
    MARGIN = 28,
    TITLE_HEIGHT = 38,
    FIGURE_GAP = 20
};

static const Font title_font = {20, .bold = true};
static const Font caption_font = {SMALL_SIZE, INK_MUTED};

typedef struct {
    double width, height;
    double *heights; /* of each figure's own drawing */
} Page;

static Page lay_out(const Pen *pen, const Picture *picture)
{
    Page page = {SLIDE_WIDTH - 2 * MARGIN, 2 * MARGIN - FIGURE_GAP,
                 POOL_NEW(pen->pool, double, picture->count)};
    for (size_t i = 0; i < picture->count; i++) {
        const PictureDrawer *drawer = drawer_of(&picture->figures[i]);
        page.width = fmax(page.width, drawer->width ? drawer->width(pen, &picture->figures[i]) : 0);
    }
    page.height +=
        LINE_HEIGHT * (double)pen_wrap(pen, picture->scenario, page.width, (Font){0}).count;
    double stretching = 0;
    for (size_t i = 0; i < picture->count; i++) {
        const Figure *figure = &picture->figures[i];
        Texts caption = pen_wrap(pen, figure->caption, page.width, caption_font);
        page.heights[i] = drawer_of(figure)->height(pen, figure, page.width);
        page.height +=
            TITLE_HEIGHT + page.heights[i] + LINE_HEIGHT * (double)caption.count + FIGURE_GAP;
        stretching += drawer_of(figure)->stretches;
    }
    double spare = stretching > 0 ? fmax(0, SLIDE_HEIGHT - page.height) : 0;
    for (size_t i = 0; i < picture->count; i++)
        page.heights[i] += drawer_of(&picture->figures[i])->stretches ? spare / stretching : 0;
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
        pen_lines(pen, scenario, heading, (Font){.ink = INK_MUTED});
        drawer_of(figure)->draw(pen, figure, box_take_top(&box, page.heights[i]));
        Texts caption = pen_wrap(pen, figure->caption, box.width, caption_font);
        pen_lines(pen, caption,
                  box_take_top(&box, LINE_HEIGHT * (double)caption.count + FIGURE_GAP),
                  caption_font);
    }
    pen_text(pen, page.width - MARGIN, page.height - 14, picture->credit,
             (Font){10, INK_MUTED, .align = 1, .room = box.width});
}

bool picture_check_path(const char *path, Error *error)
{
    return list_holds("svg,png,pdf", path_extension(path)) ||
           FAIL_USAGE(error, "%s must end in .svg, .png or .pdf", path);
}

bool picture_write(FILE *stream, const char *path, const Picture *picture, Error *error)
{
    if (!library_load(error))
        return false;
    Pen ruler = surface_open(NULL, "png", 1, 1);
    Page page = lay_out(&ruler, picture);
    Pen pen = surface_open(stream, path_extension(path), page.width, page.height);
    draw_page(&pen, picture, page);
    surface_close(ruler, NULL, path, NULL);
    return surface_close(pen, stream, path, error);
}
