/* The Data tab: what was read, and the keys that correct it. */
#include "pkcov/study/studies.h"
#include "tui/core/view.h"

#include <string.h>

/* A cell of the table of columns on the screen. */
static Cell shown_cell(const Grid *grid, size_t row, const char *heading)
{
    size_t column = 0;
    while (strcmp(grid->headings[column].name, heading) != 0)
        column++;
    return grid_cell(grid, row, column);
}

static bool shown_in_use(const Grid *grid, size_t row)
{
    return strcmp(shown_cell(grid, row, "use").text, "yes") == 0;
}

typedef struct {
    const Grid *grid;
    size_t row;
    const char *name;
} Selected;

static bool find_selected(Workbench *bench, Selected *selected)
{
    const Figure *figure = result_figure(bench_result(bench), "summary");
    const char *key = bench_selection(bench);
    for (size_t row = 0; figure && key && row < figure->grid->rows; row++) {
        if (strcmp(grid_row_tag(figure->grid, row).key, key) != 0)
            continue;
        *selected = (Selected){figure->grid, row, pool_strdup(bench_scratch(bench), key)};
        return true;
    }
    bench_say(bench, "Move the cursor to a column in the table first.");
    return false;
}

static bool is_listed(Workbench *bench, const char *setting, const char *name)
{
    return texts_find(text_split(bench_scratch(bench), bench_get(bench, setting), ","), name) >= 0;
}

static void set_listed(Workbench *bench, const char *setting, const char *name, bool listed)
{
    Pool *pool = bench_scratch(bench);
    Texts before = text_split(pool, bench_get(bench, setting), ",");
    Texts after = {0};
    for (size_t i = 0; i < before.count; i++) {
        if (!text_same(before.items[i], name))
            texts_add(pool, &after, before.items[i]);
    }
    if (listed)
        texts_add(pool, &after, name);
    bench_set(bench, setting, texts_join(pool, after, ","));
}

/* A second press takes the change back, whatever the role was. */
static void change_role(Workbench *bench)
{
    const char *name = bench_selection(bench);
    Selected selected;
    if (name && (is_listed(bench, "categorical", name) || is_listed(bench, "continuous", name))) {
        name = pool_strdup(bench_scratch(bench), name);
        set_listed(bench, "categorical", name, false);
        set_listed(bench, "continuous", name, false);
    } else if (find_selected(bench, &selected)) {
        bool grouped =
            cell_is_number(shown_cell(selected.grid, selected.row, "mean")) ||
            list_holds("text,identifier", shown_cell(selected.grid, selected.row, "role").text);
        set_listed(bench, grouped ? "categorical" : "continuous", selected.name, true);
    }
}

static void toggle_use(Workbench *bench)
{
    Selected selected;
    if (!find_selected(bench, &selected))
        return;
    if (shown_in_use(selected.grid, selected.row) || is_listed(bench, "exclude", selected.name)) {
        set_listed(bench, "exclude", selected.name, !is_listed(bench, "exclude", selected.name));
        return;
    }
    /* What is not a covariate by default has to be named, and then so do the others. */
    Texts names = {0};
    for (size_t row = 0; row < selected.grid->rows; row++) {
        const char *name = grid_row_tag(selected.grid, row).key;
        if (shown_in_use(selected.grid, row) || is_listed(bench, "exclude", name) ||
            strcmp(name, selected.name) == 0)
            texts_add(bench_scratch(bench), &names, name);
    }
    bench_set(bench, "columns", texts_join(bench_scratch(bench), names, ","));
}

static void edit_filter(Workbench *bench)
{
    bench_edit(bench, "where");
}

static void edit_derive(Workbench *bench)
{
    bench_edit(bench, "derive");
}

static void show_rows(Workbench *bench)
{
    bench_show(bench, "rows");
}

static void show_reading(Workbench *bench)
{
    bench_show(bench, "reading");
}

static void correct_decision(Workbench *bench)
{
    const char *setting = bench_selection(bench);
    if (setting)
        bench_edit(bench, setting);
}

static void step_sort(Workbench *bench, size_t steps)
{
    const Result *result = bench_result(bench);
    Texts columns = result ? result_hint(result, "sort").stops : (Texts){0};
    int now = texts_find(columns, bench_get(bench, "sort"));
    if (columns.count > 0)
        bench_set(bench, "sort",
                  columns.items[((size_t)now + columns.count + steps) % columns.count]);
}

static void sort_by_next(Workbench *bench)
{
    step_sort(bench, 1);
}

static void sort_by_previous(Workbench *bench)
{
    step_sort(bench, (size_t)-1);
}

static void toggle(Workbench *bench, const char *flag)
{
    bench_set(bench, flag, bench_is_on(bench, flag) ? "" : "yes");
}

static void reverse_order(Workbench *bench)
{
    toggle(bench, "descending");
}

static void toggle_baselines(Workbench *bench)
{
    toggle(bench, "baselines");
}

static const Binding keys[] = {
    {'\n', "rows", "list the rows", show_rows, "data"},
    {' ', "use", "use this column as a covariate, or leave it out", toggle_use, "data"},
    {'t', "role", "switch this column between continuous and categorical", change_role, "data"},
    {'>', "sort", "sort by the next column", sort_by_next, "rows"},
    {'<', NULL, "sort by the previous column", sort_by_previous, "rows"},
    {'r', "reverse", "reverse the order of the rows", reverse_order, "rows"},
    {'a', "baselines", "list all records, or one baseline row per subject", toggle_baselines,
     "rows"},
    {'\n', "correct", "correct this decision", correct_decision, "reading"},
    {'f', "filter", "keep the rows for which a condition holds", edit_filter},
    {'d', "derive", "add a computed column; Columns can show the formulas", edit_derive},
    {'r', "reading", "see and correct how the file was read", show_reading, "data"},
    {0},
};

#define COLUMNS .title = "Columns", .study = &describe_study

static const View views[] = {
    {
        COLUMNS,
        .name = "data",
        .shows = "table",
        .about = "One baseline value per subject. Check that each column has the right role, and "
                 "that the numbers look like your study.",
        .knobs = "data,columns,where,derive,categorical,continuous,id",
        .aside = "notes",
        .small = {{"summary", 1}, {"histogram,correlation", 1}},
        .large = {{"summary", 0}, {"histogram,correlation", 1}},
        .table = "columns",
        .follows = "column",
        .wide = true,
    },
    {
        COLUMNS,
        .name = "histograms",
        .shows = "histograms",
        .about = "Look for skew, outliers and second humps, which one bell curve cannot reproduce.",
        .knobs = "by,columns,where,derive",
        .small = {{"histograms", 1}},
        .table = "columns",
    },
    {
        COLUMNS,
        .name = "formulas",
        .shows = "formulas",
        .about = "Press d and type a name, =, and a formula such as bmi(WT, HT). Expressions read "
                 "as in R.",
        .knobs = "derive,where",
        .small = {{"functions", 1}},
        .large = {{"functions", 2}, {"summary", 1}},
        .table = "functions",
        .wide = true,
    },
    {
        .title = "Pairs",
        .study = &describe_study,
        .name = "pairs",
        .about = "The generation paper's Fig. 1b. A bent loess line is a relation that one "
                 "correlation, and so MVND, cannot reproduce.",
        .knobs = "by,log-scale,columns,where,derive",
        .aside = "correlation",
        .small = {{"scatter", 1}},
        .table = "correlations",
        .wide = true,
    },
    {
        .title = "Rows",
        .study = &describe_study,
        .name = "rows",
        .about = "The records as they were understood, each with its line in the file. Press / to "
                 "find text.",
        .knobs = "sort,descending,find,baselines,where,derive",
        .small = {{"rows", 1}},
        .table = "rows",
        .search = "find",
        .wide = true,
    },
    {
        .title = "Reading",
        .study = &describe_study,
        .name = "reading",
        .about = "What the reader decided about this file. Each decision is a setting that you can "
                 "correct.",
        .knobs =
            "data,sheet,encoding,separator,decimal,header,names,units,comments,missing,replace,id",
        .small = {{"reading", 0}, {"notes", 1}},
        .table = "reading",
    },
    {0},
};

const Tab data_tab = {"Data", views, keys};
