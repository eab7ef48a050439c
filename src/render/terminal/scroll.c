/* Windows on what does not fit. */
#include "render/kinds.h"

void scroll_to(int at, int count, int shown, int *first)
{
    *first = clamp_int(clamp_int(*first, at - shown + 1, at), 0, count - shown);
}

const char *window_label(Area area, const char *what, int first, int shown, int count)
{
    if (shown >= count)
        return NULL;
    return pool_printf(area.canvas->pool, "%s %d-%d of %d", what, first + 1,
                       min_int(first + shown, count), count);
}
