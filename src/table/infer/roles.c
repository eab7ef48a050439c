/* Decides what each column is, and turns its cells into numbers or levels. */
#include "table/core/levels.h"
#include "table/infer/census.h"
#include "table/infer/dates.h"

enum {
    NAMED_CODES = 60, /* whole numbers that make a category under a name such as RACE */
    MANY_WORDS = 100, /* more different words are free text */
    LONG_WORDS = 60,
};

static Role role_of_words(const Census *census)
{
    Texts levels = census->column->levels;
    size_t subjects = census->sheet->dataset->subject_count;
    size_t length = 0;
    size_t spaced = 0;
    for (size_t i = 0; i < levels.count; i++) {
        length += strlen(levels.items[i]);
        spaced += strchr(levels.items[i], ' ') != NULL;
    }
    if (census->kind == NAME_CATEGORICAL && levels.count <= MAX_LEVELS)
        return ROLE_CATEGORICAL;
    if (length > LONG_WORDS * levels.count || is_date_or_time(levels.items[levels.count / 2]))
        return ROLE_TEXT;
    if (levels.count == subjects && subjects > FEW_CODES && !spaced)
        return ROLE_IDENTIFIER;
    bool scattered = 2 * levels.count > subjects || 3 * levels.count > 2 * census->words;
    return levels.count > MANY_WORDS || (levels.count > FEW_CODES && scattered) ? ROLE_TEXT
                                                                                : ROLE_CATEGORICAL;
}

/* 1, 2, 3 in the first column; or, among records, any column that rises through them all. */
static bool numbers_rows(const Census *census)
{
    const Sheet *sheet = census->sheet;
    const double *values = census->column->values;
    size_t rows = sheet->table.rows, subjects = sheet->dataset->subject_count;
    bool counts = census->column == sheet->table.columns && values[0] == 1;
    bool rises = subjects > 1 && subjects < rows;
    for (size_t row = 1; row < rows && (counts || rises); row++) {
        counts &= values[row] == values[row - 1] + 1;
        rises &= values[row] > values[row - 1];
    }
    return (counts || rises) && rows > 2 * (size_t)FEW_CODES;
}

static Role role_of_numbers(const Census *census)
{
    const Column *column = census->column;
    const Sheet *sheet = census->sheet;
    size_t subjects = sheet->dataset->subject_count;
    if (has_value_labels(census))
        return ROLE_CATEGORICAL;
    if (census->kind == NAME_CONTINUOUS || column->decimals > 0 || census->numbers == 0 ||
        (column->unit && word_is_unit(column->unit)))
        return ROLE_CONTINUOUS;
    if (census->kind == NAME_UNKNOWN && numbers_rows(census))
        return ROLE_IDENTIFIER;
    double codes[NAMED_CODES];
    size_t most = census->kind == NAME_CATEGORICAL ? NAMED_CODES : FEW_CODES;
    size_t count = distinct_numbers(column->values, sheet->table.rows, codes, most);
    if (count > most)
        return ROLE_CONTINUOUS;
    bool binary = codes[0] >= 0 && codes[count - 1] <= 1;
    return census->kind == NAME_CATEGORICAL || binary || 3 * count <= 2 * subjects
               ? ROLE_CATEGORICAL
               : ROLE_CONTINUOUS;
}

static Role guess_role(const Census *census)
{
    switch (census->kind) {
    case NAME_SUBJECT:
    case NAME_IDENTIFIER:
        return ROLE_IDENTIFIER;
    case NAME_TIME:
    case NAME_EVENT:
        return ROLE_EVENT;
    case NAME_DATE:
        return sheet_holds_records(census->sheet) ? ROLE_EVENT : ROLE_TEXT;
    case NAME_TEXT:
        return ROLE_TEXT;
    default:
        return census->words ? role_of_words(census) : role_of_numbers(census);
    }
}

static bool assign_role(Census *census)
{
    Sheet *sheet = census->sheet;
    Column *column = census->column;
    size_t rows = sheet->table.rows;
    bool categorical = texts_find(sheet->options->categorical, column->name) >= 0;
    bool continuous = texts_find(sheet->options->continuous, column->name) >= 0;
    if (continuous && census->words && !census->numbers)
        return FAIL(sheet->error, "{{continuous}}: %s holds words, such as '%.40s' at %s",
                    column->name, census_word(census, census->first_word),
                    sheet_place(sheet, census->first_word));
    if (census->words && !categorical && (continuous || census_has_strays(census)))
        census_set_strays_aside(census);
    if (census->words)
        make_word_levels(census);
    else
        column->decimals = decimals_needed(column->values, rows);

    column->role = categorical  ? ROLE_CATEGORICAL
                   : continuous ? ROLE_CONTINUOUS
                                : guess_role(census);
    if (column->role == ROLE_IDENTIFIER && census->words)
        find_level_codes(sheet->pool, column);
    if (column->role == ROLE_CATEGORICAL) {
        if (!column_categorise(sheet->pool, column, rows, sheet->error))
            return false;
        if (census->words)
            merge_letter_cases(sheet, column);
        apply_value_labels(census);
    }
    column->used = column->role <= ROLE_CATEGORICAL && census->numbers + census->words > 0;
    column->used |= column->role <= ROLE_CATEGORICAL && column->fault;
    return true;
}

bool sheet_assign_roles(Sheet *sheet)
{
    bool records =
        sheet_holds_records(sheet) || 3 * sheet->dataset->subject_count <= 2 * sheet->table.rows;
    for (size_t i = 0; i < sheet->table.width; i++) {
        Census census = census_of(sheet, i, records);
        if (i == sheet->id)
            census_question_subject(&census);
        if (!assign_role(&census) || !sheet_carry_on(sheet, 0, 0))
            return false;
    }
    return true;
}
