/* The borders of panes. */
#include "tui/core/workbench.h"

#include <string.h>

void draw_heading(Area area, const char *title, const char *remark, Style style)
{
    Pool *pool = area.canvas->pool;
    int end = area.width - 2;
    if (remark && title && text_width(title) + text_width(remark) + 8 > area.width &&
        strchr(remark, ' '))
        remark = text_width(title) + 14 > area.width ? "▾" : "more ▾";
    if (remark && text_width(remark) + 14 < area.width) {
        area_text_right(area, end, 0, pool_printf(pool, " %s ", remark), (Style){INK_MUTED});
        end -= text_width(remark) + 2;
    }
    if (title)
        area_text(area_part(area, 0, 0, end + 1, 1), 1 + (text_width(title) + 4 <= end), 0,
                  pool_printf(pool, " %s ", title), style);
}

Area draw_box(Area area, bool focused)
{
    Style border = {focused ? INK_ACCENT : INK_FRAME, .bold = focused};
    int right = area.width - 1, bottom = area.height - 1;
    for (int x = 0; x <= right; x++) {
        area_put(area, x, 0, x == 0 ? L'╭' : x == right ? L'╮' : L'─', border);
        area_put(area, x, bottom, x == 0 ? L'╰' : x == right ? L'╯' : L'─', border);
    }
    for (int y = 1; y < bottom; y++) {
        area_put(area, 0, y, L'│', border);
        area_put(area, right, y, L'│', border);
    }
    return area_part(area, 2, 1, area.width - BOX_MARGINS, area.height - 2);
}

Style title_style(const Canvas *canvas, bool focused)
{
    return (Style){focused ? INK_ACCENT : INK_PLAIN, .bold = true,
                   .reverse = focused && canvas->look.colours == 0};
}

Style chip_style(const Canvas *canvas, Ink ink)
{
    bool quiet = ink == INK_MUTED && look_is_graded(canvas->look);
    return quiet ? (Style){.band = INK_MUTED, .deep = true, .bold = true}
                 : (Style){ink, .bold = true, .reverse = true};
}
