#include "table/infer/census.h"

#include "table/core/levels.h"

#include <ctype.h>

Census census_of(Sheet *sheet, size_t index, bool records)
{
    Census census = {sheet, &sheet->table.columns[index], &sheet->raw[index]};
    census.kind = index == sheet->id ? NAME_SUBJECT : name_kind(census.column->name);
    if (census.column->dropped && index != sheet->id)
        census.kind = NAME_TEXT;
    if (census.kind == NAME_RECORD || census.kind == NAME_DOUBTFUL)
        census.kind = records && census.kind == NAME_RECORD ? NAME_EVENT : NAME_UNKNOWN;
    if (census.kind == NAME_SIZE)
        census.kind = NAME_CONTINUOUS;
    if (census.kind == NAME_STUDY)
        census.kind = text_find(census.column->name, "ID") ? NAME_IDENTIFIER : NAME_CATEGORICAL;
    const double *cells = census.column->values;
    size_t rows = sheet->table.rows;
    size_t numbers = 0;
    size_t words = 0;
    for (size_t row = 0; row < rows; row++) {
        numbers += !isnan(cells[row]);
        words += word_of_cell(cells[row]) != NO_WORD;
    }
    census.numbers = numbers;
    census.words = words;
    while (words > 0 && word_of_cell(cells[census.first_word]) == NO_WORD)
        census.first_word++;
    return census;
}

const char *census_word(const Census *census, size_t row)
{
    return census->raw->words->texts.items[word_of_cell(census->column->values[row])];
}

/* Whether the words are exceptions among numbers, rather than the numbers among words. */
bool census_has_strays(const Census *census)
{
    NameKind kind = census->kind;
    const char *word = census_word(census, census->first_word);
    if (kind == NAME_SUBJECT || kind == NAME_IDENTIFIER || kind == NAME_TEXT || kind == NAME_DATE)
        return false;
    if (is_numeral(word))
        return true;
    /* Codes and names may mix, as in a CMT of 2 and "depot". */
    Meaning meaning = name_read(census->column->name).meaning;
    if (meaning == MEANING_CMT || meaning == MEANING_CENS || meaning == MEANING_DVID)
        return false;
    if (census->numbers == 0)
        return kind == NAME_CONTINUOUS && isdigit((unsigned char)*word) &&
               word_is_unit(word + strspn(word, "0123456789., "));
    double distinct[FEW_CODES];
    bool varied = distinct_numbers(census->column->values, census->sheet->table.rows, distinct,
                                   FEW_CODES) > FEW_CODES ||
                  decimals_needed(census->column->values, census->sheet->table.rows) > 0;
    if (kind == NAME_CATEGORICAL)
        return !varied && census->numbers > 4 * census->words;
    return kind == NAME_CONTINUOUS || kind == NAME_EVENT || kind == NAME_TIME ||
           census->numbers >= census->words || strchr("<>", *word) ||
           (varied && census->raw->words->texts.count <= FEW_CODES);
}

/* The first few different words, as --missing takes them. */
static const char *list_strays(const Census *census)
{
    Texts words = census->raw->words->texts;
    words.count = words.count < FEW_CODES ? words.count : FEW_CODES;
    return texts_join(census->sheet->pool, words, ",");
}

void census_set_strays_aside(Census *census)
{
    Sheet *sheet = census->sheet;
    Column *column = census->column;
    Pool *pool = sheet->pool;
    const char *word = census_word(census, census->first_word);
    const char *name = column->name;
    const char *missing = list_strays(census);
    const char *replace = pool_printf(pool, "%s=NUMBER", word);
    Meaning meaning = meaning_of_name(column->name);
    const char *remedy =
        is_numeral(word)        ? "Give {{decimal point}} or {{decimal comma}}"
        : meaning == MEANING_DV ? pool_printf(pool,
                                              "Give {{lloq X}} to fit censored values by M3, or "
                                              "{{missing %.80s}} to leave such samples out",
                                              missing)
        : meaning == MEANING_TIME
            ? pool_printf(pool, "Give {{replace %.50s}}", replace)
            : pool_printf(
                  pool,
                  "Give {{missing %.80s}}, {{replace %.50s}}, {{categorical %s}} or {{exclude %s}}",
                  missing, replace, name, name);
    for (size_t i = 0; i < census->raw->words->texts.count; i++)
        texts_add(pool, &column->strays, pool_strdup(pool, census->raw->words->texts.items[i]));
    const char *more = census->words == 1
                           ? ""
                           : pool_printf(pool, " (the first of %zu such cells)", census->words);
    column->fault = pool_printf(pool, "%s, column %s: '%.40s' is not %s number%s. %s",
                                sheet_place(sheet, census->first_word), column->name, word,
                                is_numeral(word) ? "clearly one" : "a", more, remedy);
    for (size_t row = 0; row < sheet->table.rows; row++) {
        if (isnan(column->values[row]))
            column->values[row] = NAN;
    }
    census->words = 0;
}

/* A word among many numbered subjects may head a row of totals that we do not know the name of. */
void census_question_subject(const Census *census)
{
    if (census->words == 0 || census->numbers < 10 * census->words)
        return;
    const char *word = census_word(census, census->first_word);
    if (!is_numeral(word))
        sheet_note(census->sheet,
                   "%s: '%.40s' counts as a subject, although the others are numbered.",
                   sheet_place(census->sheet, census->first_word), word);
}
