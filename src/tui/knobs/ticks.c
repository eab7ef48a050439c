/* The tick list of the current knob. Each tick takes effect at once. */
#include "tui/knobs/knob.h"

static void tick(Workbench *bench, const char *item)
{
    Knob knob = knob_of(bench, knob_current(bench));
    knob_tick(bench, &knob, item);
}

static void type_instead(Workbench *bench)
{
    overlay_close(bench);
    bench_edit(bench, knob_current(bench)->name);
    if (bench->key != 't')
        editor_press(bench, bench->key);
}

static void fill(Workbench *bench, Overlay *overlay)
{
    Knob knob = knob_of(bench, knob_current(bench));
    Pool *pool = overlay->pool;
    Texts ticked = knob_ticked(bench->scratch, &knob), items = {0};
    texts_extend(bench->scratch, &items, knob.ticks);
    for (size_t i = 0; i < ticked.count; i++) {
        if (texts_find(items, ticked.items[i]) < 0)
            texts_add(bench->scratch, &items, ticked.items[i]);
    }
    Grid *grid = figure_table(&overlay->figure, pool_strdup(pool, knob.label), NULL);
    grid_add_heading(grid, "", NULL);
    for (size_t i = 0; i < items.count; i++) {
        bool on = texts_find(ticked, items.items[i]) >= 0;
        const char *word = knob_word(bench->scratch, &knob, items.items[i]);
        grid_add(grid, cell_inked(cell_text(pool_printf(pool, "[%s] %s", on ? "✓" : " ", word)),
                                  on ? INK_PLAIN : INK_MUTED));
        grid_tag(grid, pool_strdup(pool, items.items[i]), NULL);
    }
}

void ticks_open(Workbench *bench)
{
    static const Binding keys[] = {{'t', "type", NULL, type_instead}, {0}};
    Overlay *overlay = overlay_open(bench);
    overlay->choose = tick;
    overlay->refill = fill;
    overlay->keys = keys;
    overlay->type = type_instead;
    fill(bench, overlay);
}
