/* The remedies that an error names, as a menu. */
#include "tui/core/workbench.h"

#include <string.h>

/* The message's value may be only an example, so it is offered rather than set. */
static void try_remedy(Workbench *bench, const char *remedy)
{
    size_t length = strcspn(remedy, " ");
    const Setting *setting = bench_setting(bench, pool_strndup(bench->scratch, remedy, length));
    if (!setting) {
        bench_undo(bench);
        return;
    }
    knobs_go_to(bench, setting);
    if (setting->type == SETTING_FLAG && !remedy[length])
        bench_set(bench, setting->name, bench_is_on(bench, setting->name) ? "no" : "yes");
    else
        bench_edit_with(bench, setting->name, remedy[length] ? remedy + length + 1 : NULL);
}

void remedies_open(Workbench *bench)
{
    Pool *pool = bench->scratch;
    Overlay *overlay = overlay_open(bench);
    overlay->choose = try_remedy;
    overlay->hotkeys = true;
    Grid *grid = figure_table(&overlay->figure, "Remedies", "key,what it does");
    Texts remedies = text_split(pool, bench->error.remedies, "\n");
    for (size_t i = 0; i < remedies.count && grid->rows < 9; i++) {
        const char *remedy = remedies.items[i];
        if (bench_setting(bench, pool_strndup(pool, remedy, strcspn(remedy, " "))))
            overlay_add(overlay, pool_printf(pool, "%zu", grid->rows + 1),
                        pool_printf(pool, "Set {{%s}}", remedy), remedy);
    }
    overlay_add(overlay, "u", "Undo the last change", "");
}
