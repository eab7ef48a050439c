/* A list or a text over the view: menus, help and messages. */
#include "tui/core/workbench.h"

void overlay_close(Workbench *bench)
{
    if (!bench->overlay.pool)
        return;
    /* The chosen row's key stays valid to the end of the key press. */
    pool_keep(bench->scratch, bench->overlay.pool);
    pool_free(bench->overlay.pool);
    bench->overlay = (Overlay){0};
}

Overlay *overlay_open(Workbench *bench)
{
    overlay_close(bench);
    bench->overlay.pool = bench->overlay.figure.pool = pool_new();
    return &bench->overlay;
}

void overlay_tell(Workbench *bench, const char *title, const char *text)
{
    Overlay *overlay = overlay_open(bench);
    figure_prose(&overlay->figure, pool_strdup(overlay->pool, title));
    figure_add_paragraph(&overlay->figure, "%s",
                         remedy_worded(overlay->pool, text, wording_as_knob));
}

void overlay_add(Overlay *overlay, const char *label, const char *description, const char *key)
{
    Grid *grid = overlay->figure.grid;
    Cell text = cell_text(remedy_worded(overlay->pool, description, wording_as_knob));
    text.spans = true;
    grid_add(grid, cell_inked(cell_text(pool_strdup(overlay->pool, label)), INK_ACCENT));
    grid_add(grid, text);
    grid_tag(grid, key ? pool_strdup(overlay->pool, key) : NULL, NULL);
}

/* It takes the whole width and has no sides, so that its text can be copied. */
