/* The key /: finds a view, a setting, a data set, a lesson, a term, or text in the pane. */
#include "pkcov/base/files.h"
#include "tui/lesson/course.h"

#include <string.h>

enum {
    NAMED, /* the text starts its name */
    IN_NAME,
    MENTIONED, /* in what it is about */
    RANKS
};

typedef struct {
    Workbench *bench;
    const char *text;
    int rank;
} Search;

/* Its key is its kind's initial, and then what `choose` needs. */
static void offer(const Search *search, const char *kind, const char *key, const char *name,
                  const char *about)
{
    Overlay *overlay = &search->bench->overlay;
    Pool *pool = overlay->pool;
    const char *found = text_find(name, search->text);
    int rank = found == name || text_same(key, search->text) ? NAMED
               : found                                       ? IN_NAME
               : text_find(about, search->text)              ? MENTIONED
                                                             : RANKS;
    if (rank != search->rank)
        return;
    Grid *grid = overlay->figure.grid;
    Cell text = cell_text(remedy_worded(pool, about, wording_as_knob));
    text.spans = true;
    grid_add(grid, cell_text(pool_strdup(pool, name)));
    grid_add(grid, cell_inked(cell_text(kind), INK_MUTED));
    grid_add(grid, text);
    grid_tag(grid, pool_printf(pool, "%c%s", *kind, key), text.text);
}

static void offer_views(const Search *search)
{
    Workbench *bench = search->bench;
    for (const Page *page = bench->pages; page < bench->pages + bench->page_count; page++) {
        const View *view = page->view;
        if (bench_page(bench, view->name) != page)
            continue;
        offer(search, "view", view->name,
              pool_printf(bench->scratch, "%s: %s%s%s", page->tab->name, view->title,
                          view->shows ? ", " : "", view->shows ? view->shows : ""),
              view->about);
    }
}

/* Each setting once, with the current view if that has it. */
static void offer_settings(const Search *search)
{
    Workbench *bench = search->bench;
    const Setting **seen = NULL;
    size_t count = 0;
    for (size_t i = 0; i <= bench->page_count; i++) {
        const Page *page = i ? &bench->pages[i - 1] : bench->page;
        for (const SettingGroup *group = page->view->study->groups; group->settings; group++) {
            bool known = false;
            for (size_t j = 0; j < count; j++)
                known |= seen[j] == group->settings;
            PUSH(bench->scratch, seen, count) = group->settings;
            for (const Setting *setting = group->settings; !known && setting->name; setting++)
                offer(
                    search, "setting",
                    pool_printf(bench->scratch, "%s %s", setting->name, i ? page->view->name : ""),
                    i ? pool_printf(bench->scratch, "%s, in %s", setting_label(setting),
                                    page->tab->name)
                      : setting_label(setting),
                    setting->help);
        }
    }
}

static void offer_keys(const Search *search)
{
    Pool *pool = search->bench->scratch;
    const Binding **bindings = search->bench->editor.keys;
    for (size_t i = 0; bindings[i] && *search->text; i++) {
        if (bindings[i]->label && bindings[i]->help)
            offer(search, "key", key_name(pool, bindings[i]->key),
                  pool_printf(pool, "%s, by %s", bindings[i]->label,
                              key_name(pool, bindings[i]->key)),
                  bindings[i]->help);
    }
}

static void offer_bundled(const Search *search, Entries sets, Entries lessons, Entries terms)
{
    for (const Entry *set = sets.items; set < sets.items + sets.count; set++)
        offer(search, "data set", set->key, set->name, set->about);

    for (const Entry *term = terms.items; term < terms.items + terms.count; term++)
        offer(search, "term", term->about, term->name, term->about);
    for (const Entry *lesson = lessons.items; lesson < lessons.items + lessons.count; lesson++)
        offer(search, "lesson", lesson->key, lesson->name, lesson->about);
}

static bool pane_holds(Workbench *bench, const char *text)
{
    Figure figure;
    int pane = bench->page->focus;
    if (pane == KNOBS || !*text || !pane_figure(bench, pane, &figure))
        return false;
    Cursor cursor = bench->page->cursors[pane];
    return bench->page->view->search || cursor_find(&cursor, &figure, text, false);
}

static void suggest(Workbench *bench, const char *text)
{
    Overlay *overlay = overlay_open(bench);
    figure_table(&overlay->figure, "Find", "name,kind,about");
    if (pane_holds(bench, text))
        offer(&(Search){bench, text, NAMED}, "here", text, text, "Finds this text in the pane.");
    Entries sets = bundled_sets(bench->scratch), lessons = bundled_lessons(bench->scratch),
            terms = bundled_terms(bench->scratch);
    for (Search search = {bench, text}; search.rank < RANKS; search.rank++) {
        offer_views(&search);
        offer_settings(&search);
        offer_bundled(&search, sets, lessons, terms);
        offer_keys(&search);
    }
}

static void go_to_setting(Workbench *bench, const char *key)
{
    Texts parts = text_split(bench->scratch, key, " ");
    if (parts.count > 1)
        bench_show(bench, parts.items[1]);
    if (bench_setting(bench, parts.items[0]))
        knobs_go_to(bench, bench_setting(bench, parts.items[0]));
}

static bool choose(Workbench *bench, const char *text, Error *error)
{
    const char *key =
        bench->overlay.pool ? cursor_tag(&bench->overlay.cursor, &bench->overlay.figure).key : NULL;
    if (!key)
        return FAIL(error, "Nothing holds '%s'.", text);
    const char *name = grid_cell(bench->overlay.figure.grid, bench->overlay.cursor.row, 0).text;
    overlay_close(bench);
    if (*key == 'h')
        bench_find_text(bench, text);
    else if (*key == 'v')
        bench_show(bench, key + 1);
    else if (*key == 's')
        go_to_setting(bench, key + 1);
    else if (*key == 'k')
        bench_say(bench, "Press %s.", key + 1);
    else if (*key == 't')
        overlay_tell(bench, name, key + 1);
    else
        bench_open_path(bench, key + 1);
    return true;
}

void finder_open(Workbench *bench, const Binding **bindings, size_t count)
{
    Editor *editor = editor_open(bench, "find", "", choose);
    editor->suggest = suggest;
    for (size_t i = 0; i < count && i + 1 < COUNT_OF(editor->keys); i++)
        editor->keys[i] = bindings[i];
    editor->help = "Type part of a view, a setting, a data set, a lesson or a term.";
    suggest(bench, "");
}
