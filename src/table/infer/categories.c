/* Levels from a sheet's words and value labels. */
#include "table/core/levels.h"
#include "table/infer/census.h"

#include <ctype.h>

/* Aa is not AA. */
static bool has_genotypes(Texts levels)
{
    for (size_t i = 0; i < levels.count; i++) {
        const char *level = levels.items[i];
        for (const char *c = level; *c && strlen(level) <= 4; c++) {
            if (isupper((unsigned char)*c) && c[1 + (c[1] == '/')] == tolower((unsigned char)*c))
                return true;
        }
    }
    return false;
}

/* Male and MALE are one level, spelled as most rows have it. The levels are in sorted order. */
void merge_letter_cases(Sheet *sheet, Column *column)
{
    Texts levels = column->levels;
    size_t counts[MAX_LEVELS] = {0};
    double map[MAX_LEVELS];
    size_t other = 1;
    while (other < levels.count && !text_same(levels.items[other], levels.items[other - 1]))
        other++;
    if (other >= levels.count || has_genotypes(levels))
        return;
    for (size_t row = 0; row < sheet->table.rows; row++) {
        if (!isnan(column->values[row]))
            counts[(size_t)column->values[row]]++;
    }
    for (size_t first = 0, end; first < levels.count; first = end) {
        size_t commonest = first;
        for (end = first; end < levels.count && text_same(levels.items[first], levels.items[end]);
             end++)
            commonest = counts[end] > counts[commonest] ? end : commonest;
        for (size_t i = first; i < end; i++)
            map[i] = (double)commonest;
    }
    sheet_note(sheet,
               "%s: levels that differ only in letter case, such as %s and %s, count as one.",
               column->name, levels.items[other - 1], levels.items[other]);
    values_recode(column->values, sheet->table.rows, map);
    column_drop_unused_levels(sheet->pool, column, sheet->table.rows);
}

void make_word_levels(Census *census)
{
    Sheet *sheet = census->sheet;
    Column *column = census->column;
    Interner *words = census->raw->words;
    for (size_t row = 0; row < sheet->table.rows; row++) {
        size_t word = word_of_cell(column->values[row]);
        if (!isnan(column->values[row])) {
            char text[NUMBER_SIZE];
            word = intern(words, text, number_full(text, column->values[row]));
        }
        column->values[row] = word == NO_WORD ? NAN : (double)(int)word;
    }
    column->levels = words->texts;
    column_drop_unused_levels(sheet->pool, column, sheet->table.rows);
    if (column->levels.count <= MAX_LEVELS)
        column_sort_levels(sheet->pool, column, sheet->table.rows);
}

/* Identifiers such as 007 keep their spelling, and still compare as numbers. */
void find_level_codes(Pool *pool, Column *column)
{
    double number;
    for (size_t i = 0; i < column->levels.count; i++) {
        if (!numeral_parse_loosely(column->levels.items[i], '.', &number))
            return;
    }
    double *codes = POOL_NEW(pool, double, column->levels.count);
    for (size_t i = 0; i < column->levels.count; i++)
        numeral_parse_loosely(column->levels.items[i], '.', &codes[i]);
    column->codes = codes;
}

static const char *label_of(const RawColumn *raw, double code, const char *word)
{
    for (const ValueLabel *label = raw->labels; label && label < raw->labels + raw->label_count;
         label++) {
        if (label->code == code || (label->word && word && strcmp(label->word, word) == 0))
            return label->text;
    }
    return NULL;
}

bool has_value_labels(const Census *census)
{
    double codes[MAX_LEVELS];
    const Sheet *sheet = census->sheet;
    Column *column = census->column;
    if (census->raw->label_count == 0)
        return false;
    size_t count = distinct_numbers(column->values, sheet->table.rows, codes, MAX_LEVELS);
    size_t labelled = 0;
    for (size_t i = 0; i < count && i < MAX_LEVELS; i++)
        labelled += label_of(census->raw, codes[i], NULL) != NULL;
    if (count <= MAX_LEVELS && 2 * labelled > count)
        return true;
    /* A few labels, such as 999 "not done", neither make a category nor are measurements. */
    for (size_t row = 0; row < sheet->table.rows && labelled > 0 && !column->fault; row++) {
        double code = column->values[row];
        const char *label = label_of(census->raw, code, NULL);
        if (label && code != 0)
            column->fault =
                pool_printf(sheet->pool,
                            "%s, column %s: %g is labelled '%s', so it may be no measurement. Give "
                            "{{missing %s=%g}}, or {{continuous %s}} to keep it",
                            sheet_place(sheet, row), column->name, code, label, column->name, code,
                            column->name);
    }
    return false;
}

void apply_value_labels(const Census *census)
{
    Column *column = census->column;
    for (size_t i = 0; i < column->levels.count; i++) {
        const char *label =
            label_of(census->raw, column->codes ? column->codes[i] : NAN, column->levels.items[i]);
        if (label && texts_find(column->levels, label) >= 0)
            label = pool_printf(census->sheet->pool, "%s (%s)", label, column->levels.items[i]);
        if (label && *label)
            column->levels.items[i] = label;
    }
}
