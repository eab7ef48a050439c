/* Gives every column a name of its own, and drops those that are not data. */
#include "table/infer/spelling.h"
#include "table/infer/vocabulary.h"

#include <ctype.h>
#include <stdlib.h>

static bool is_empty(const Column *column, size_t rows)
{
    for (size_t row = 0; row < rows; row++) {
        if (!isnan(column->values[row]) || word_of_cell(column->values[row]) != NO_WORD)
            return false;
    }
    return true;
}

/* Spreadsheets leave unnamed empty columns around a table. */
static void drop_margins(Sheet *sheet)
{
    Table *table = &sheet->table;
    size_t kept = 0;
    for (size_t i = 0; i < table->width; i++) {
        Column *column = &table->columns[i];
        bool counted = sheet->headerless && i + 1 < table->width; /* its place is its name */
        if (!*column->name && !counted && is_empty(column, table->rows)) {
            free(column->values);
            continue;
        }
        sheet->raw[kept] = sheet->raw[i];
        table->columns[kept++] = *column;
    }
    table->width = kept;
}

static const char *on_one_line(Pool *pool, const char *text)
{
    char *copy = pool_strdup(pool, text_composed(pool, text));
    for (char *space = copy; (space = strstr(space, "\u00a0"));)
        memset(space, ' ', strlen("\u00a0"));
    return texts_join(pool, text_split(pool, copy, " \t\r\n"), " ");
}

/* "WT (kg)" is WT, in kg. */
static void split_unit(Pool *pool, Column *column)
{
    size_t length = strcspn(column->name, "([{");
    const char *bracket = column->name + length;
    if (length > 0 && *bracket && strchr(")]}", bracket[strlen(bracket) - 1]) &&
        word_is_unit(bracket)) {
        column->unit = bracket;
        column->name = text_trimmed(pool, column->name, length);
    }
    const char *unit = column->unit;
    if (unit && strlen(unit) > 2 && strchr("([{", *unit) && strchr(")]}", unit[strlen(unit) - 1]))
        column->unit = text_trimmed(pool, unit + 1, strlen(unit) - 2);
    if (column->unit && strcmp(column->unit, "-") == 0)
        column->unit = NULL;
    if (!column->unit && name_read(column->name).unit)
        column->unit = texts_join(pool, text_split(pool, name_read(column->name).unit, "_. "), "/");
}

/* As in $INPUT: DV=CONC is DV, and SITE=DROP is SITE but no covariate. */
static void split_synonyms(Pool *pool, Column *column)
{
    Texts names = text_split(pool, column->name, "=");
    if (names.count == 0 || names.count > 2)
        return;
    for (size_t i = 0; i < names.count; i++) {
        if (word_is_in(names.items[i], " DROP SKIP ")) {
            column->dropped = true;
            column->name = names.items[names.count - 1 - i];
        } else if (!column->dropped &&
                   word_is_in(names.items[i], " ID TIME DV AMT RATE EVID MDV CMT SS II ADDL ")) {
            column->name = names.items[i];
        }
    }
}

static bool is_new(Interner *seen, const char *name)
{
    char *folded = pool_strdup(seen->pool, name);
    for (char *c = folded; *c; c++)
        *c = (char)toupper((unsigned char)*c);
    size_t known = seen->texts.count;
    return intern_text(seen, folded) == known;
}

static void make_distinct(Sheet *sheet)
{
    Table *table = &sheet->table;
    Pool *scratch = pool_new();
    Interner *seen = interner_new(scratch);
    Interner *repeats = interner_new(scratch);
    bool *repeated = POOL_NEW(scratch, bool, table->width);
    size_t *copies = POOL_NEW(scratch, size_t, table->width);
    for (size_t i = 0; i < table->width; i++)
        repeated[i] = !is_new(seen, table->columns[i].name);
    size_t renamed = 0;
    for (size_t i = 0; i < table->width; i++) {
        Column *column = &table->columns[i];
        const char *name = column->name;
        if (!repeated[i])
            continue;
        size_t *copy = &copies[intern_text(repeats, name)];
        do
            column->name = pool_printf(sheet->pool, "%s_%zu", name, ++*copy + 1);
        while (!is_new(seen, column->name));
        column->about = pool_printf(sheet->pool, "another column named %s", name);
        if (!column->dropped && renamed++ < 5)
            sheet_note(sheet, "The name %s occurs again in column %zu, which is now %s.", name,
                       i + 1, column->name);
    }
    pool_free(scratch);
}

bool sheet_name_columns(Sheet *sheet)
{
    Table *table = &sheet->table;
    Texts names = sheet->options->names;
    drop_margins(sheet);
    if (names.count == 1 && table->width > 1)
        names = text_split(sheet->pool, names.items[0], " \t");
    if (names.count > table->width)
        return FAIL(sheet->error, "{{names}} gives %zu names for %zu columns", names.count,
                    table->width);
    for (size_t i = 0; i < table->width; i++) {
        Column *column = &table->columns[i];
        column->name =
            on_one_line(sheet->pool, i < names.count ? names.items[i]
                                                     : word_unwrapped(sheet->pool, column->name));
        split_unit(sheet->pool, column);
        split_synonyms(sheet->pool, column);
        /* As R and pandas head their row names. */
        bool unnamed = !*column->name || text_same(column->name, "Unnamed: 0");
        if (unnamed && i == 0 && !sheet->headerless)
            column->name = "ROW";
        else if (unnamed)
            column->name = pool_printf(sheet->pool, "V%zu", i + 1);
    }
    make_distinct(sheet);
    if (sheet->headerless && names.count < table->width)
        sheet_note(sheet, "There is no header, so columns are called V1, V2 and so on; {{names "
                          "A,B,...}} names them.");
    return table->width > 0 || FAIL(sheet->error, "it has no columns");
}
