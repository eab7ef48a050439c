/* A published table's own lines, to read, to change and to save. */
#include "pkcov/generate/published.h"
#include "study/generation/generate.h"

enum {
    WIDEST_VALUE = 14 /* a formula is longer; the readout has all of it */
};

static const Ini *lines_of(const Generation *generation, Figure *figure)
{
    if (generation->source->published)
        return published_lines(generation->source->published);
    figure_prose(figure, "No published table");
    figure_add_paragraph(figure,
                         "Name one with {{published}}, such as the bundled hypertension.ini.");
    return NULL;
}

void generate_stated(const void *state, Figure *figure)
{
    const Ini *ini = lines_of(state, figure);
    if (!ini)
        return;
    Grid *grid = figure_table(figure, "The paper's table", "of,figure,value");
    grid->frozen = 2;
    for (const IniSection *section = ini->sections; section < ini->sections + ini->count;
         section++) {
        for (size_t i = 0; i < section->count && !text_same(section->name, "table"); i++) {
            const IniEntry *entry = &section->entries[i];
            const char *line =
                pool_printf(figure->pool, "%s/%s=%s", section->name, entry->key, entry->value);
            Cell value = cell_text(text_abridged(figure->pool, entry->value, WIDEST_VALUE));
            grid_add(grid, cell_inked(cell_text(section->name), i ? INK_MUTED : INK_PLAIN));
            grid_add(grid, cell_text(entry->key));
            grid_add(grid, cell_inked(value, entry->line ? INK_PLAIN : INK_ACCENT));
            grid_tag(
                grid, line,
                pool_printf(figure->pool, "[%s] %s = %s", section->name, entry->key, entry->value));
        }
    }
}

void generate_table_file(const void *state, Figure *figure)
{
    const Ini *ini = lines_of(state, figure);
    if (!ini)
        return;
    figure_prose(figure, "The table, as a file");
    for (const IniSection *section = ini->sections; section < ini->sections + ini->count;
         section++) {
        figure_add_paragraph(figure, "%s[%s]", section > ini->sections ? "\n" : "", section->name);
        for (const IniEntry *entry = section->entries; entry < section->entries + section->count;
             entry++)
            figure_add_paragraph(figure, "%s = %s", entry->key, entry->value);
    }
}
