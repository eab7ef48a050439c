/* What each key does. The footer and the help are made from the same tables. */
#include "pkcov/render/palette.h"
#include "tui/knobs/knob.h"
#include "tui/lesson/course.h"

#include <string.h>

static void step_view(Workbench *bench, int direction)
{
    size_t at = bench->page - bench->pages;
    do
        at = (at + bench->page_count + direction) % bench->page_count;
    while (bench->pages[at].tab != bench->page->tab);
    bench_show_page(bench, &bench->pages[at]);
}

static void step_title(Workbench *bench)
{
    size_t at = bench->page - bench->pages, by = bench->key == ']' ? 1 : bench->page_count - 1;
    for (size_t i = 1; i < bench->page_count; i++) {
        const Page *page = &bench->pages[(at + i * by) % bench->page_count];
        if (page->tab == bench->page->tab && !pages_share_title(page, bench->page)) {
            bench_show_title(bench, page);
            return;
        }
    }
}

static void next_view(Workbench *bench)
{
    step_view(bench, 1);
}

static void previous_view(Workbench *bench)
{
    step_view(bench, -1);
}

static void step_focus(Workbench *bench, int direction)
{
    int first = knobs_shown(bench) ? KNOBS : 0;
    int count = max_int(1, bench->pane_count - first);
    bench->one_facet = false;
    bench->page->focus = first + (bench->page->focus - first + count + direction) % count;
}

static void next_pane(Workbench *bench)
{
    step_focus(bench, 1);
}

static void previous_pane(Workbench *bench)
{
    step_focus(bench, -1);
}

static void toggle_all_knobs(Workbench *bench)
{
    int panes = bench->pane_count;
    bench->all_knobs = !bench->all_knobs;
    bench->zoomed = false;
    bench->page->focus = KNOBS;
    panes_arrange(bench);
    if (bench->pane_count > panes)
        bench_rerun(bench);
}

static void toggle_zoom(Workbench *bench)
{
    bench->zoomed = !bench->zoomed && bench->pane_count > 0;
    bench->page->focus = bench->zoomed ? pane_current(bench) : bench->page->focus;
}

static void enter(Workbench *bench)
{
    Figure figure;
    const Setting *setting = bench->page->focus == KNOBS ? knob_current(bench) : NULL;
    if (setting == &show_setting)
        knobs_move(bench, PRESS_RIGHT);
    else if (setting && knob_of(bench, setting).kind == KNOB_TICKS)
        ticks_open(bench);
    else if (setting)
        bench_edit(bench, setting->name);
    else if (pane_figure(bench, pane_current(bench), &figure) && figure_facets(&figure) > 1)
        bench->one_facet = !bench->one_facet;
    else
        toggle_zoom(bench);
}

static void reset_knob(Workbench *bench)
{
    if (bench->page->focus != KNOBS || !knob_current(bench))
        return;
    Knob knob = knob_of(bench, knob_current(bench));
    knob_set(bench, &knob, "");
}

static void go_back(Workbench *bench)
{
    if (bench->one_facet)
        bench->one_facet = false;
    else if (bench->zoomed)
        bench->zoomed = false;
    else if (bench->all_knobs)
        toggle_all_knobs(bench);
    else if (knobs_shown(bench))
        bench->page->focus = KNOBS;
}

static void toggle_pin(Workbench *bench)
{
    Page *page = bench->page;
    bool pinning = !page->pinned;
    if (pinning && (!page->result || bench->stale)) {
        bench_say(bench, "There is no result to pin yet.");
        return;
    }
    result_free(page->pinned);
    page->pinned = pinning ? page->result : NULL;
    bench->flipped = false;
    if (!pinning)
        return;
    page->pinned_options = options_copy(pool_share(page->result->pool), bench->options);
    bench_say(bench, "Pinned. Change a setting to compare; P flips between the two, p unpins.");
}

static void flip(Workbench *bench)
{
    bench->flipped = !bench->flipped && bench->page->pinned;
    if (!bench->page->pinned)
        bench_say(bench, "Pin a result first, with p.");
}

static void toggle_mouse(Workbench *bench)
{
    bench->mouse = !bench->mouse;
    bench_say(bench, bench->mouse ? "Mouse on: click, drag and scroll."
                                  : "Mouse off: select and copy as usual.");
}

static void next_theme(Workbench *bench)
{
    bench->look.theme = (bench->look.theme + 1) % THEME_COUNT;
    bench_say(bench, "Theme: %s", theme_names[bench->look.theme]);
}

static void toggle_braille(Workbench *bench)
{
    bench->look.blocks = !bench->look.blocks;
    bench_say(bench, "Plots in %s", bench->look.blocks ? "blocks" : "braille");
}

static void refit_scales(Workbench *bench)
{
    bench_rerun(bench);
    bench->refit = true;
}

static void quit(Workbench *bench)
{
    if (bench_is_writing(bench))
        bench_say(bench, "Still %s. Wait, or press x to stop it and then q.", bench->chore.doing);
    else
        bench->quit = true;
}

static void help(Workbench *bench)
{
    size_t count;
    const Binding **bindings = bench_bindings(bench, &count);
    help_open(bench, bindings, count);
}

static void find(Workbench *bench)
{
    size_t count;
    const Binding **bindings = bench_bindings(bench, &count);
    finder_open(bench, bindings, count);
}

static const Binding error_keys[] = {
    {'r', "remedies", "the remedies for this error", remedies_open},
    {'u', "undo", "undo the last change of settings", bench_undo},
    {0},
};

static const Binding running_keys[] = {{'x', "stop", "stop the run", bench_stop}, {0}};

static const Binding settings_keys[] = {{PRESS_ESCAPE, "fewer knobs", "go back", go_back}, {0}};

static const Binding tick_keys[] = {{'\n', "tick", "tick items in a list", enter}, {0}};

static const Binding knob_keys[] = {
    {'\n', NULL, "type or pick a value for the setting", enter},
    {PRESS_BACKSPACE, NULL, "restore the setting's default", reset_knob},
    {0},
};

static const Binding general_keys[] = {
    {']', "view", "next view of this tab; [ goes back", step_title},
    {'[', NULL, NULL, step_title},
    {'\t', "pane", "next pane; Shift-Tab goes back", next_pane},
    {'e', "export", "export a figure, a table, the scenario or the command", export_menu_open},
    {'s', "settings", "show every setting, or only this view's", toggle_all_knobs},
    {'o', "open", "open a data set or a scenario", picker_open},
    {'p', "pin", "pin this result, to see the next against it; again to unpin", toggle_pin},
    {'P', NULL, "flip between the pinned result and the current one", flip},
    {'z', "full", "fill the window with one figure", toggle_zoom},
    {'v', NULL, "next figure of this tab, view after view; V goes back", next_view},
    {'V', NULL, NULL, previous_view},
    {'=', NULL, "fit the axes to the data again", refit_scales},
    {'T', "theme", "dark, light, or the terminal's own colours", next_theme},
    {'D', NULL, "dots or blocks, for a font without braille", toggle_braille},
    {'u', "undo", "undo the last change of settings; U does it again", bench_undo},
    {'U', NULL, NULL, bench_redo},
    {'\n', NULL, "enlarge the panel under the cursor; { and } pick another", enter},
    {'g', NULL, "glossary", glossary_open},
    {'/', NULL, "find a view, a setting, a data set, a lesson, a term, or text in this pane", find},
    {'!', NULL, "read the notes and the finding in full", notes_open},
    {'x', NULL, "stop the run", bench_stop},
    {CONTROL('R'), NULL, "run again, rereading a file that has changed", bench_rerun},
    {'m', NULL, "mouse on or off", toggle_mouse},
    {PRESS_BACK_TAB, NULL, NULL, previous_pane},
    {PRESS_ESCAPE, NULL, "go back", go_back},
    {'?', NULL, "this help", help},
    {'q', NULL, "quit; Ctrl-C stops a run first", quit},
    {0},
};

const Binding **bench_bindings(Workbench *bench, size_t *count)
{
    const Page *page = bench->page;
    const LessonStep *step = course_step(bench);
    const Setting *setting = page->focus == KNOBS ? knob_current(bench) : NULL;
    const Binding *tables[] = {
        !course_is_asking(bench) ? NULL
        : step->question.number  ? number_keys
                                 : choice_keys,
        step && (step->goal || step->move_count)
            ? step->hint && !bench->course->hinted ? task_keys : solution_keys
            : NULL,
        step && page->view->time && list_holds(page->view->knobs, page->view->time) ? stepping_keys
                                                                                    : NULL,
        step ? step_keys : NULL,
        *bench->error.message ? error_keys : NULL,
        bench_busy(bench) && !bench->stale ? running_keys : NULL,
        setting && knob_of(bench, setting).kind == KNOB_TICKS ? tick_keys : NULL,
        setting ? knob_keys : NULL,
        bench->all_knobs ? settings_keys : NULL,
        page->view->time && !step ? time_keys : NULL,
        page->tab->keys,
        general_keys};
    const Binding **bindings = NULL;
    *count = 0;
    for (size_t i = 0; i < COUNT_OF(tables); i++) {
        for (const Binding *binding = tables[i]; binding && binding->key; binding++) {
            bool applies = !binding->views || list_holds(binding->views, page->view->name);
            applies &= course_allows(bench, binding->key);
            for (size_t j = 0; j < *count; j++)
                applies &= bindings[j]->key != binding->key;
            if (applies)
                PUSH(bench->scratch, bindings, *count) = binding;
        }
    }
    return bindings;
}

static void press_in_view(Workbench *bench, Key key)
{
    size_t count;
    const Binding **bindings = bench_bindings(bench, &count);
    for (size_t i = 0; i < count; i++) {
        if (bindings[i]->key == (key.code == PRESS_DELETE ? PRESS_BACKSPACE : key.code)) {
            bindings[i]->act(bench);
            return;
        }
    }
    if (key.code <= PRESS_CLICK && key.code >= PRESS_WHEEL_DOWN)
        mouse_use(bench, key);
    else if (key_motion(key.code))
        bench_move(bench, key_motion(key.code));
    else if (key.code >= '1' && key.code <= '9')
        bench_show_tab(bench, tab_at(key.code - '1'));
}

static void interrupt(Workbench *bench)
{
    if (bench->editor.accept)
        editor_cancel(bench);
    else if (bench_busy(bench))
        bench_stop(bench);
    else
        bench->quit = true;
}

void workbench_press(Workbench *bench, Key key)
{
    if (key.code == PRESS_NOTHING)
        return;
    bench->message[0] = '\0';
    bench->greeting = bench->remembered = false;
    bench->key = key.code;
    bench->was_playing = bench->next_step > 0;
    bench->next_step = 0;
    if (course_step(bench) && bench->course->automatic)
        course_explore(bench);
    else if (key.code == CONTROL('L'))
        bench->repaint = true;
    else if (key.code == CONTROL('C'))
        interrupt(bench);
    else if (bench->editor.accept)
        editor_press(bench, key.code);
    else if (bench->overlay.pool)
        overlay_press(bench, key);
    else if (course_allows(bench, key.code))
        press_in_view(bench, key);
    else
        course_ask_first(bench);
    bench->remembered = false;
}
