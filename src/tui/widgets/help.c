/* The overlays that explain: keys, notes and terms. */
#include "tui/lesson/course.h"

static const Binding search_keys[] = {{'/', "search", NULL, overlay_search}, {0}};

void help_open(Workbench *bench, const Binding **bindings, size_t count)
{
    Overlay *overlay = overlay_open(bench);
    figure_table(&overlay->figure, "Help", "key,what it does here");
    overlay->figure.caption = bench->page->view->about;
    overlay_add(overlay, "1 to 6", "choose a tab", NULL);
    overlay_add(overlay, "arrows", "move; left and right turn a setting. Also h j k l", NULL);
    for (size_t i = 0; i < count; i++) {
        if (bindings[i]->help)
            overlay_add(overlay, key_name(bench->scratch, bindings[i]->key), bindings[i]->help,
                        NULL);
    }
    overlay_add(overlay, "PgUp, PgDn", "move by a page; Home and End go to the ends", NULL);
    overlay_add(overlay, "Ctrl-L", "redraw the screen", NULL);
}

const char *focus_text(Workbench *bench)
{
    const Page *page = bench->page;
    const Setting *knob = page->focus == KNOBS ? knob_current(bench) : NULL;
    const char *text = page->view->about ? page->view->about : "";
    Figure figure;
    if (bench->editor.accept && bench->editor.help) {
        text = bench->editor.help;
    } else if (bench->greeting) {
        text = "Welcome. Press 2 to make virtual patients, 3 to compare selection methods, 6 for "
               "lessons, o to open your data, or / to find anything.";
    } else if (knob && knob->help) {
        text = pool_printf(bench->scratch, "%s: %s", setting_label(knob), knob->help);
    } else if (!knob && pane_figure(bench, pane_current(bench), &figure)) {
        Tag tag = cursor_tag(&page->cursors[pane_current(bench)], &figure);
        text = tag.readout ? tag.readout : text;
    }
    return remedy_worded(bench->scratch, text, wording_as_knob);
}

const char *bench_headline(const Workbench *bench)
{
    const Result *result = bench->flipped ? bench->page->pinned : bench->page->result;
    const Figure *first = bench->pane_count ? result_figure(result, bench->panes[0].name) : NULL;
    return first && first->finding ? first->finding : result ? result->headline : NULL;
}

void notes_open(Workbench *bench)
{
    const Result *result = bench->page->result;
    Pool *pool = bench->scratch;
    Texts parts = {0};
    if (*bench->error.message)
        texts_add(pool, &parts, bench->error.message);
    if (result && bench_headline(bench) != result->headline)
        texts_add(pool, &parts, bench_headline(bench));
    if (result && result->headline)
        texts_add(pool, &parts, result->headline);
    for (size_t i = 0; result && i < result->notes.count; i++)
        texts_add(pool, &parts, result->notes.items[i]);
    texts_add(pool, &parts, focus_text(bench));
    Figure figure;
    for (int i = 0; i < bench->pane_count; i++) {
        if (pane_figure(bench, i, &figure) && figure.title)
            texts_printf(pool, &parts, "%s%s%s", figure.title, figure.caption ? ": " : "",
                         figure.caption ? figure.caption : "");
    }
    if (course_step(bench) && bench->course->lesson->source)
        texts_printf(pool, &parts, "Source: %s", bench->course->lesson->source);
    overlay_tell(bench, "Notes", texts_join(pool, parts, "\n\n"));
}

void glossary_open(Workbench *bench)
{
    Overlay *overlay = overlay_open(bench);

    overlay->keys = search_keys;
    Grid *grid = figure_table(&overlay->figure, "Glossary", "term,meaning");
    Entries terms = bundled_terms(overlay->pool);
    for (const Entry *term = terms.items; term < terms.items + terms.count; term++) {
        overlay_add(overlay, term->name, term->about, NULL);
        grid_tag(grid, term->name, pool_printf(overlay->pool, "%s: %s", term->name, term->about));
    }
}
