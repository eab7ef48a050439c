/* Decides what each column is, and turns its cells into numbers or levels. */
#include "table/dates.h"
#include "table/levels.h"
#include "table/sheet.h"
#include "table/vocabulary.h"

#include <ctype.h>

enum {
    FEW_CODES = 6,    /* whole numbers with no more values than this are a category */
    NAMED_CODES = 60, /* or than this, under a name such as RACE */
    MANY_WORDS = 100, /* more different words are free text */
    LONG_WORDS = 60,
};

typedef struct {
    Sheet *sheet;
    Column *column;
    RawColumn *raw;
    NameKind kind;
    size_t numbers, words; /* cells */
    size_t first_word;     /* a row */
} Survey;

static Survey survey_of(Sheet *sheet, size_t index, bool records)
{
    Survey survey = {sheet, &sheet->table.columns[index], &sheet->raw[index]};
    survey.kind = index == sheet->id ? NAME_SUBJECT : name_kind(survey.column->name);
    if (survey.raw->is_dropped && index != sheet->id)
        survey.kind = NAME_TEXT;
    if (survey.kind == NAME_MAYBE_EVENT)
        survey.kind = records ? NAME_EVENT : NAME_UNKNOWN;
    if (survey.kind == NAME_STUDY)
        survey.kind = strcasestr(survey.column->name, "ID") ? NAME_IDENTIFIER : NAME_CATEGORICAL;
    const double *cells = survey.column->values;
    size_t rows = sheet->table.rows;
    size_t numbers = 0;
    size_t words = 0;
    for (size_t row = 0; row < rows; row++) {
        numbers += !isnan(cells[row]);
        words += word_of_cell(cells[row]) != NO_WORD;
    }
    survey.numbers = numbers;
    survey.words = words;
    while (words > 0 && word_of_cell(cells[survey.first_word]) == NO_WORD)
        survey.first_word++;
    return survey;
}

static const char *word_at(const Survey *survey, size_t row)
{
    return survey->raw->words->texts.items[word_of_cell(survey->column->values[row])];
}

/* Whether the words are exceptions among numbers, rather than the numbers among words. */
static bool has_strays(const Survey *survey)
{
    NameKind kind = survey->kind;
    const char *word = word_at(survey, survey->first_word);
    if (kind == NAME_SUBJECT || kind == NAME_IDENTIFIER || kind == NAME_TEXT || kind == NAME_DATE)
        return false;
    if (is_numeral(word))
        return true;
    if (survey->numbers == 0)
        return kind == NAME_CONTINUOUS && isdigit((unsigned char)*word) &&
               word_is_unit(word + strspn(word, "0123456789., "));
    double distinct[FEW_CODES];
    bool varied = distinct_numbers(survey->column->values, survey->sheet->table.rows, distinct,
                                   FEW_CODES) > FEW_CODES ||
                  decimals_needed(survey->column->values, survey->sheet->table.rows) > 0;
    if (kind == NAME_CATEGORICAL)
        return !varied && survey->numbers > 4 * survey->words;
    return kind == NAME_CONTINUOUS || kind == NAME_EVENT || kind == NAME_TIME ||
           survey->numbers >= survey->words || strchr("<>", *word) ||
           (varied && survey->raw->words->texts.count <= FEW_CODES);
}

static void set_strays_aside(Survey *survey)
{
    Sheet *sheet = survey->sheet;
    Column *column = survey->column;
    Pool *pool = sheet->pool;
    const char *word = word_at(survey, survey->first_word);
    const char *name = text_for_shell(pool, column->name);
    const char *remedy = "Give --decimal point or --decimal comma";
    if (!is_numeral(word))
        remedy =
            pool_printf(pool,
                        "Give --missing %.40s, --replace %.50s, --categorical %s or "
                        "--exclude %s",
                        text_for_shell(pool, word),
                        text_for_shell(pool, pool_printf(pool, "%s=NUMBER", word)), name, name);
    const char *more =
        survey->words == 1 ? "" : pool_printf(pool, " (nor are %zu more cells)", survey->words - 1);
    column->fault = pool_printf(pool, "%s, column %s: '%.40s' is not %s number%s. %s",
                                sheet_place(sheet, survey->first_word), column->name, word,
                                is_numeral(word) ? "clearly one" : "a", more, remedy);
    for (size_t row = 0; row < sheet->table.rows; row++) {
        if (isnan(column->values[row]))
            column->values[row] = NAN;
    }
    survey->words = 0;
}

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
static void merge_letter_cases(Sheet *sheet, Column *column)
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

static void make_levels(Survey *survey)
{
    Sheet *sheet = survey->sheet;
    Column *column = survey->column;
    Words *words = survey->raw->words;
    for (size_t row = 0; row < sheet->table.rows; row++) {
        size_t word = word_of_cell(column->values[row]);
        if (!isnan(column->values[row])) {
            char text[NUMBER_SIZE];
            word = words_add(words, text, number_full(text, column->values[row]));
        }
        column->values[row] = word == NO_WORD ? NAN : (double)(int)word;
    }
    column->levels = words->texts;
    column_drop_unused_levels(sheet->pool, column, sheet->table.rows);
    if (column->levels.count <= MAX_LEVELS)
        column_sort_levels(sheet->pool, column, sheet->table.rows);
}

/* Identifiers such as 007 keep their spelling, and still compare as numbers. */
static void find_codes(Pool *pool, Column *column)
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

static Role role_of_words(const Survey *survey)
{
    Texts levels = survey->column->levels;
    size_t subjects = survey->sheet->dataset->subject_count;
    size_t length = 0;
    size_t spaced = 0;
    for (size_t i = 0; i < levels.count; i++) {
        length += strlen(levels.items[i]);
        spaced += strchr(levels.items[i], ' ') != NULL;
    }
    if (survey->kind == NAME_CATEGORICAL && levels.count <= MAX_LEVELS)
        return ROLE_CATEGORICAL;
    if (length > LONG_WORDS * levels.count || is_date_or_time(levels.items[levels.count / 2]))
        return ROLE_TEXT;
    if (levels.count == subjects && subjects > FEW_CODES && !spaced)
        return ROLE_IDENTIFIER;
    bool scattered = 2 * levels.count > subjects || 3 * levels.count > 2 * survey->words;
    return levels.count > MANY_WORDS || (levels.count > FEW_CODES && scattered) ? ROLE_TEXT
                                                                                : ROLE_CATEGORICAL;
}

static bool counts_rows(const Column *column, size_t rows)
{
    for (size_t row = 0; row < rows; row++) {
        if (column->values[row] != (double)row + 1)
            return false;
    }
    return rows > 2 * (size_t)FEW_CODES;
}

static const char *label_of(const RawColumn *raw, double code)
{
    for (size_t i = 0; i < raw->label_count; i++) {
        if (raw->labels[i].code == code)
            return raw->labels[i].text;
    }
    return NULL;
}

/* Labels for a few values, such as 999 "not done", do not make a category of a measurement. */
static bool is_labelled(const Survey *survey)
{
    double codes[MAX_LEVELS];
    if (survey->raw->label_count == 0)
        return false;
    size_t count =
        distinct_numbers(survey->column->values, survey->sheet->table.rows, codes, MAX_LEVELS);
    size_t labelled = 0;
    double example = 0;
    for (size_t i = 0; i < count && i < MAX_LEVELS; i++) {
        if (label_of(survey->raw, codes[i])) {
            labelled++;
            example = codes[i];
        }
    }
    bool most = count <= MAX_LEVELS && 2 * labelled > count;
    if (labelled > 0 && !most)
        sheet_note(survey->sheet,
                   "%s: %g is labelled '%s', and was read as a number; --missing %g "
                   "makes it missing.",
                   survey->column->name, example, label_of(survey->raw, example), example);
    return most;
}

static void apply_labels(const Survey *survey)
{
    Column *column = survey->column;
    for (size_t i = 0; column->codes && i < column->levels.count; i++) {
        const char *label = label_of(survey->raw, column->codes[i]);
        if (label && texts_find(column->levels, label) >= 0)
            label = pool_printf(survey->sheet->pool, "%s (%s)", label, column->levels.items[i]);
        if (label && *label)
            column->levels.items[i] = label;
    }
}

static Role role_of_numbers(const Survey *survey)
{
    const Column *column = survey->column;
    const Sheet *sheet = survey->sheet;
    size_t subjects = sheet->dataset->subject_count;
    if (is_labelled(survey))
        return ROLE_CATEGORICAL;
    if (survey->kind == NAME_CONTINUOUS || column->decimals > 0 || survey->numbers == 0 ||
        (column->unit && word_is_unit(column->unit)))
        return ROLE_CONTINUOUS;
    if (counts_rows(column, sheet->table.rows) && survey->kind == NAME_UNKNOWN &&
        column == sheet->table.columns)
        return ROLE_IDENTIFIER;
    double codes[NAMED_CODES];
    size_t most = survey->kind == NAME_CATEGORICAL ? NAMED_CODES : FEW_CODES;
    size_t count = distinct_numbers(column->values, sheet->table.rows, codes, most);
    if (count > most)
        return ROLE_CONTINUOUS;
    bool binary = codes[0] >= 0 && codes[count - 1] <= 1;
    return survey->kind == NAME_CATEGORICAL || binary || 3 * count <= 2 * subjects
               ? ROLE_CATEGORICAL
               : ROLE_CONTINUOUS;
}

static Role guess_role(const Survey *survey)
{
    switch (survey->kind) {
    case NAME_SUBJECT:
    case NAME_IDENTIFIER:
        return ROLE_IDENTIFIER;
    case NAME_TIME:
    case NAME_EVENT:
        return ROLE_EVENT;
    case NAME_DATE:
        return sheet_holds_records(survey->sheet) ? ROLE_EVENT : ROLE_TEXT;
    case NAME_TEXT:
        return ROLE_TEXT;
    default:
        return survey->words ? role_of_words(survey) : role_of_numbers(survey);
    }
}

/* A word among many numbered subjects may head a row of totals that we do not know the name of. */
static void question_subject(const Survey *survey)
{
    if (survey->words == 0 || survey->numbers < 10 * survey->words)
        return;
    const char *word = word_at(survey, survey->first_word);
    if (!is_numeral(word))
        sheet_note(survey->sheet,
                   "%s: '%.40s' counts as a subject, although the others are numbered.",
                   sheet_place(survey->sheet, survey->first_word), word);
}

static bool assign_role(Survey *survey)
{
    Sheet *sheet = survey->sheet;
    Column *column = survey->column;
    size_t rows = sheet->table.rows;
    bool categorical = texts_find(sheet->options->categorical, column->name) >= 0;
    bool continuous = texts_find(sheet->options->continuous, column->name) >= 0;
    if (continuous && survey->words && !survey->numbers)
        return FAIL(sheet->error, "--continuous: %s holds words, such as '%.40s' at %s",
                    column->name, word_at(survey, survey->first_word),
                    sheet_place(sheet, survey->first_word));
    if (survey->words && !categorical && (continuous || has_strays(survey)))
        set_strays_aside(survey);
    if (survey->words)
        make_levels(survey);
    else
        column->decimals = decimals_needed(column->values, rows);

    column->role = categorical  ? ROLE_CATEGORICAL
                   : continuous ? ROLE_CONTINUOUS
                                : guess_role(survey);
    if (column->role == ROLE_IDENTIFIER && survey->words)
        find_codes(sheet->pool, column);
    if (column->role == ROLE_CATEGORICAL) {
        if (!column_categorise(sheet->pool, column, rows, sheet->error))
            return false;
        if (survey->words)
            merge_letter_cases(sheet, column);
        apply_labels(survey);
    }
    column->used = column->role <= ROLE_CATEGORICAL && survey->numbers + survey->words > 0;
    column->used |= column->role <= ROLE_CATEGORICAL && column->fault;
    return true;
}

bool sheet_assign_roles(Sheet *sheet)
{
    bool records = sheet_holds_records(sheet);
    for (size_t i = 0; i < sheet->table.width; i++) {
        Survey survey = survey_of(sheet, i, records);
        if (i == sheet->id)
            question_subject(&survey);
        if (!assign_role(&survey) || !sheet_carry_on(sheet, 0, 0))
            return false;
    }
    return true;
}
