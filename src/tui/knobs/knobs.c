/* The pane of knobs. */
#include "pkcov/study/data.h"
#include "tui/knobs/knob.h"

typedef struct {
    const Setting **items;
    size_t count;
} Knobs;

static void add_knob(Pool *pool, Knobs *knobs, const Setting *setting)
{
    for (size_t i = 0; i < knobs->count; i++) {
        if (knobs->items[i] == setting)
            return;
    }
    if (setting)
        PUSH(pool, knobs->items, knobs->count) = setting;
}

static void add_table(Pool *pool, Knobs *knobs, const Setting *settings)
{
    for (; settings->name; settings++)
        add_knob(pool, knobs, settings);
}

/* Until the view has a result, it goes by the last one of a view that knew. */
static bool is_idle(const Workbench *bench, const char *setting)
{
    const Page *knows = NULL;
    for (const Page *page = bench->pages; page < bench->pages + bench->page_count; page++) {
        if (page->result && page->result->has_records && (!knows || page->visited > knows->visited))
            knows = page;
    }
    const Result *result = bench_result(bench) || !knows ? bench_result(bench) : knows->result;
    return result && result_hint(result, setting).idle;
}

/* The view's own, then on request the study's others, with those for reading data last. */
static Knobs knobs_of(Workbench *bench)
{
    const View *view = bench->page->view;
    Pool *pool = bench->scratch;
    Knobs knobs = {0};
    add_knob(pool, &knobs, view->shows ? &show_setting : NULL);
    Texts names = text_split(pool, view->knobs, ",");
    if (bench_is_large(bench) || bench->all_knobs)
        texts_extend(pool, &names, text_split(pool, view->more_knobs, ","));
    for (size_t i = 0; i < names.count && (knobs_have_pane(bench) || !view->wide); i++) {
        if (!is_idle(bench, names.items[i]))
            add_knob(pool, &knobs, settings_find(view->study->groups, names.items[i], NULL));
    }
    if (!bench->all_knobs)
        return knobs;
    for (const SettingGroup *group = view->study->groups; group->settings; group++) {
        if (group->settings != data_settings)
            add_table(pool, &knobs, group->settings);
    }
    if (settings_find(view->study->groups, data_settings->name, NULL))
        add_table(pool, &knobs, data_settings);
    return knobs;
}

const Setting *knob_current(Workbench *bench)
{
    Knobs knobs = knobs_of(bench);
    if (knobs.count == 0)
        return NULL;
    return knobs.items[clamp_int(bench->page->knob, 0, (int)knobs.count - 1)];
}

typedef struct {
    Knob *knobs;
    int *rows; /* of each */
    int count, height;
    bool compact; /* only the current knob has its control */
} Stack;

static Stack lay_out(Workbench *bench, Area area, bool compact)
{
    Knobs settings = knobs_of(bench);
    Stack stack = {POOL_NEW(bench->scratch, Knob, settings.count),
                   POOL_NEW(bench->scratch, int, settings.count), (int)settings.count,
                   .compact = compact};
    area.height = 0;
    for (int i = 0; i < stack.count; i++) {
        stack.knobs[i] = knob_of(bench, settings.items[i]);
        stack.rows[i] =
            knob_draw(area, &stack.knobs[i], i, false, !compact || i == bench->page->knob);
        stack.height += stack.rows[i];
    }
    return stack;
}

int knobs_height(Workbench *bench, Area area, bool spaced)
{
    area.width -= BOX_MARGINS;
    Stack stack = lay_out(bench, area, false);
    return 2 + stack.height + (spaced ? stack.count - 1 : 0);
}

static void scroll(Page *page, const Stack *stack, int height)
{
    page->knob_top = clamp_int(page->knob_top, 0, page->knob);
    int rows = 0;
    for (int i = page->knob; i >= page->knob_top; i--) {
        rows += stack->rows[i];
        if (rows > height && i < page->knob)
            page->knob_top = i + 1;
    }
    page->knob_top = stack->height <= height ? 0 : page->knob_top;
}

void knobs_draw(Workbench *bench, Area box)
{
    Page *page = bench->page;
    bool focused = page->focus == KNOBS;
    Area area = bench->knob_area = draw_box(box, focused);
    page->knob = clamp_int(page->knob, 0, (int)knobs_of(bench).count - 1);
    Stack stack = lay_out(bench, area, false);
    if (stack.height > area.height)
        stack = lay_out(bench, area, true);
    const char *place = pool_printf(bench->scratch, "%d/%d", page->knob + 1, stack.count);
    draw_heading(box, bench->all_knobs ? "Settings" : "Knobs",
                 stack.height > area.height ? place : NULL, title_style(box.canvas, focused));
    if (stack.count == 0)
        return;
    bool spaced = !stack.compact && stack.height + stack.count - 1 <= area.height;
    scroll(page, &stack, area.height);
    for (int i = page->knob_top; i < stack.count && area.height > 0; i++)
        knob_draw(area_take_top(&area, stack.rows[i] + spaced), &stack.knobs[i], i,
                  focused && i == page->knob, !stack.compact || i == page->knob);
}

void knobs_draw_in_line(Workbench *bench, Area area)
{
    Knobs knobs = knobs_of(bench);
    int width = area.width / max_int(1, (int)knobs.count);
    bench->knob_area = area;
    for (int i = 0; i < (int)knobs.count; i++) {
        Knob knob = knob_of(bench, knobs.items[i]);
        knob_draw_in_line(area_part(area, 2 + i * width, 0, width - 2, 1), &knob, i,
                          bench->page->focus == KNOBS && knobs.items[i] == knob_current(bench));
    }
}

void knobs_move(Workbench *bench, int key)
{
    Page *page = bench->page;
    int count = (int)knobs_of(bench).count;
    if (count == 0)
        return;
    if (key == PRESS_LEFT || key == PRESS_RIGHT) {
        Knob knob = knob_of(bench, knob_current(bench));
        knob_turn(bench, &knob, key == PRESS_LEFT ? -1 : 1);
    } else if (key == PRESS_UP || key == PRESS_DOWN) {
        page->knob = (page->knob + count + (key == PRESS_UP ? -1 : 1)) % count;
    } else if (key == PRESS_PAGE_UP || key == PRESS_PAGE_DOWN) {
        page->knob += (key == PRESS_PAGE_UP ? -1 : 1) * bench->knob_area.height;
    } else if (key == PRESS_HOME || key == PRESS_END) {
        page->knob = key == PRESS_HOME ? 0 : count;
    }
    page->knob = clamp_int(page->knob, 0, count - 1);
}

bool knobs_point_at(Workbench *bench, const Setting *setting)
{
    Knobs knobs = knobs_of(bench);
    for (size_t i = 0; i < knobs.count; i++) {
        if (knobs.items[i] == setting) {
            bench->page->knob = (int)i;
            return true;
        }
    }
    return false;
}

void knobs_go_to(Workbench *bench, const Setting *setting)
{
    bench->zoomed = bench->one_facet = false;
    if (!knobs_point_at(bench, setting)) {
        bench->all_knobs = true;
        knobs_point_at(bench, setting);
    }
    bench->page->focus = KNOBS;
    bench_rerun(bench);
}
