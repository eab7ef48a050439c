/* How the file was read, and how to change that. */
#include "pkcov/expr/expression.h"
#include "study/data/description.h"

void describe_reading(const void *state, Figure *figure)
{
    const Dataset *dataset = ((const Description *)state)->dataset;
    const char *title = pool_printf(figure->pool, "Read as %s", dataset->format);
    Grid *grid = figure_table(figure, title, "option,decision");
    for (size_t i = 0; i < dataset->decision_count; i++) {
        Decision decision = dataset->decisions[i];
        const Setting *setting =
            settings_find((const SettingGroup[]){{data_settings, 0}, {0}}, decision.setting, NULL);
        grid_add(grid, cell_inked(cell_text(decision.setting), INK_ACCENT));
        grid_add(grid, cell_text(decision.value));
        grid_tag(grid, decision.setting, setting->help);
    }
    for (size_t i = 0; i < dataset->records->width; i++) {
        const Column *column = &dataset->records->columns[i];
        if (!column->meaning)
            continue;
        grid_add(grid, cell_inked(cell_text("map"), INK_ACCENT));
        grid_add(grid,
                 cell_text(pool_printf(figure->pool, "%s=%s, %s", meaning_names[column->meaning],
                                       column->name, column->reason)));
        grid_tag(grid, "map", setting_in(data_settings, "map")->help);
    }
}

void describe_notes(const void *state, Figure *figure)
{
    const Dataset *dataset = ((const Description *)state)->dataset;
    figure_prose(figure, "Notes");
    if (dataset->credit)
        figure_add_paragraph(figure, "%s", dataset->credit);
    else
        figure_add_paragraph(figure, "%s: %zu rows.", dataset->name, dataset->rows_read);
    for (size_t i = 0; i < dataset->notes.count; i++)
        figure_add_paragraph(figure, "%s", dataset->notes.items[i]);
}

void describe_functions(const void *state, Figure *figure)
{
    (void)state;
    Grid *grid = figure_table(figure, "Functions", "function,result");
    figure->caption = "Years, kg, cm; \"mg/dL\" or \"umol/L\". If sex is coded: female = SEX == 2";
    for (size_t i = 0; function_help(i).usage; i++) {
        FunctionHelp function = function_help(i);
        grid_add(grid, cell_inked(cell_text(function.usage), INK_ACCENT));
        grid_add(grid, cell_text(function.help));
        grid_tag(grid, function.usage,
                 pool_printf(figure->pool, "%s: %s.", function.usage, function.help));
    }
}
