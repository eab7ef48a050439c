/* The lines between panes. */
#include "tui/core/workbench.h"

#include <string.h>

static const Style muted = {.ink = INK_MUTED};

void draw_rule(Area area, const char *title, const char *remark, bool focused)
{
    Style heading = {.ink = focused ? INK_ACCENT : INK_PLAIN, .bold = true};
    Pool *pool = area.canvas->pool;
    area_fill(area, focused ? L'━' : L'─', focused ? (Style){.ink = INK_ACCENT} : muted);
    int end = area.width - 1;
    if (remark && title && text_width(title) + text_width(remark) + 7 > area.width &&
        strchr(remark, ' '))
        remark = "more ▾";
    if (remark && text_width(remark) + 14 < area.width) {
        area_text_right(area, end, 0, pool_printf(pool, " %s ", remark), muted);
        end -= text_width(remark) + 2;
    }
    if (title)
        area_text(area_part(area, 0, 0, end, 1), 1, 0, pool_printf(pool, " %s ", title), heading);
}

void draw_upright(Area area, int x)
{
    area_fill(area_part(area, x, 0, 1, area.height), L'│', muted);
    area_put(area, x, 0, L'┬', muted);
}
