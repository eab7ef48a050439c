#include "table/survey.h"

#include "table/levels.h"

#include <ctype.h>

Survey survey_of(Sheet *sheet, size_t index, bool records)
{
    Survey survey = {sheet, &sheet->table.columns[index], &sheet->raw[index]};
    survey.kind = index == sheet->id ? NAME_SUBJECT : name_kind(survey.column->name);
    if (survey.column->dropped && index != sheet->id)
        survey.kind = NAME_TEXT;
    if (survey.kind == NAME_RECORD || survey.kind == NAME_DOUBTFUL)
        survey.kind = records && survey.kind == NAME_RECORD ? NAME_EVENT : NAME_UNKNOWN;
    if (survey.kind == NAME_SIZE)
        survey.kind = NAME_CONTINUOUS;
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

const char *survey_word(const Survey *survey, size_t row)
{
    return survey->raw->words->texts.items[word_of_cell(survey->column->values[row])];
}

/* Whether the words are exceptions among numbers, rather than the numbers among words. */
bool survey_has_strays(const Survey *survey)
{
    NameKind kind = survey->kind;
    const char *word = survey_word(survey, survey->first_word);
    if (kind == NAME_SUBJECT || kind == NAME_IDENTIFIER || kind == NAME_TEXT || kind == NAME_DATE)
        return false;
    if (is_numeral(word))
        return true;
    /* Codes and names may mix, as in a CMT of 2 and "depot". */
    Meaning meaning = name_read(survey->column->name).meaning;
    if (meaning == MEANING_CMT || meaning == MEANING_CENS || meaning == MEANING_DVID)
        return false;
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

/* The first few different words, as --missing takes them. */
static const char *list_strays(const Survey *survey)
{
    Texts words = survey->raw->words->texts;
    words.count = words.count < FEW_CODES ? words.count : FEW_CODES;
    return texts_join(survey->sheet->pool, words, ",");
}

void survey_set_strays_aside(Survey *survey)
{
    Sheet *sheet = survey->sheet;
    Column *column = survey->column;
    Pool *pool = sheet->pool;
    const char *word = survey_word(survey, survey->first_word);
    const char *name = text_for_shell(pool, column->name);
    const char *missing = text_for_shell(pool, list_strays(survey));
    const char *replace = text_for_shell(pool, pool_printf(pool, "%s=NUMBER", word));
    Meaning meaning = meaning_of_name(column->name);
    const char *remedy =
        is_numeral(word)        ? "Give --decimal point or --decimal comma"
        : meaning == MEANING_DV ? pool_printf(pool,
                                              "Censored values are not modelled; give --missing "
                                              "%.80s to leave such samples out",
                                              missing)
        : meaning == MEANING_TIME
            ? pool_printf(pool, "Give --replace %.50s", replace)
            : pool_printf(pool,
                          "Give --missing %.80s, --replace %.50s, --categorical %s or --exclude %s",
                          missing, replace, name, name);
    const char *more = survey->words == 1
                           ? ""
                           : pool_printf(pool, " (the first of %zu such cells)", survey->words);
    column->fault = pool_printf(pool, "%s, column %s: '%.40s' is not %s number%s. %s",
                                sheet_place(sheet, survey->first_word), column->name, word,
                                is_numeral(word) ? "clearly one" : "a", more, remedy);
    for (size_t row = 0; row < sheet->table.rows; row++) {
        if (isnan(column->values[row]))
            column->values[row] = NAN;
    }
    survey->words = 0;
}

/* A word among many numbered subjects may head a row of totals that we do not know the name of. */
void survey_question_subject(const Survey *survey)
{
    if (survey->words == 0 || survey->numbers < 10 * survey->words)
        return;
    const char *word = survey_word(survey, survey->first_word);
    if (!is_numeral(word))
        sheet_note(survey->sheet,
                   "%s: '%.40s' counts as a subject, although the others are numbered.",
                   sheet_place(survey->sheet, survey->first_word), word);
}
