#include "table/infer/spelling.h"

#include "table/infer/vocabulary.h"

#include <ctype.h>

/* Spreadsheets pad with no-break spaces, and guard text with an apostrophe or ="...". */
const char *word_unwrapped(Pool *pool, const char *word)
{
    static const char space[] = "\u00a0";
    const char *start = word;
    const char *end = word + strlen(word);
    while (strncmp(start, space, 2) == 0 || *start == ' ')
        start += *start == ' ' ? 1 : 2;
    while (end > start && (end[-1] == ' ' || (end - start > 1 && memcmp(end - 2, space, 2) == 0)))
        end -= end[-1] == ' ' ? 1 : 2;
    if (end - start > 3 && strncmp(start, "=\"", 2) == 0 && end[-1] == '"')
        return pool_strndup(pool, start + 2, end - start - 3);
    if (end - start > 1 && start[0] == '\'' && (end[-1] == '\'' || strchr("=+-@", start[1])))
        return pool_strndup(pool, start + 1, end - start - 1 - (end[-1] == '\''));
    return start == word && !*end ? word : pool_strndup(pool, start, end - start);
}

/* Only whole numbers, such as NONMEM's 1.0100E+02, which may have lost digits on the way. */
static void find_subject_numbers(Sheet *sheet, size_t column, Texts words, double *cells)
{
    const char *rounded = NULL;
    for (size_t i = 0; i < words.count; i++) {
        const char *word = words.items[i];
        double number;
        if (!word || !numeral_parse(word, sheet->raw[column].mark.sign, &number) ||
            number != floor(number))
            continue;
        cells[i] = number;
        const char *exponent = strstr(word, "E+");
        if (exponent && number >= pow(10, (double)(exponent - word - 1)))
            rounded = word;
    }
    if (rounded)
        sheet_note(sheet,
                   "%s has values such as %s, which lack their last digits, so subjects may "
                   "have merged. Write them in full; in $TABLE, with FORMAT=s1PE15.8.",
                   sheet->table.columns[column].name, rounded);
}

/* NM-TRAN reads 2-1 as 0.2. Outside its own columns that is more likely a range or a name. */
static bool parse_short_exponent(const char *word, double *number)
{
    char spelled[NUMBER_SIZE];
    const char *sign = strpbrk(word + 1, "+-");
    return sign &&
           snprintf(spelled, sizeof spelled, "%.*se%s", (int)(sign - word), word, sign) <
               NUMBER_SIZE &&
           numeral_parse(spelled, '.', number);
}

static bool parse_with_unit(const char *word, char mark, double *number, const char **unit)
{
    char digits[NUMBER_SIZE] = "";
    size_t length = strspn(word, "0123456789.,-");
    if (length >= sizeof digits)
        return false;
    memcpy(digits, word, length);
    *unit = word + length + strspn(word + length, " ");
    return word_is_unit(*unit) && !strchr(*unit, ' ') && numeral_parse(digits, mark, number);
}

/* "70 kg" is a number if no other word of a measurement has another unit, or none. */
static void find_numbers_with_unit(Column *column, char mark, Texts words, double *cells)
{
    const char *common = column->unit;
    const char *unit = NULL;
    double number;
    for (size_t i = 0; i < words.count; i++) {
        if (!words.items[i] || !isnan(cells[i]))
            continue;
        if (!parse_with_unit(words.items[i], mark, &number, &unit) ||
            (common && !text_same(common, unit)))
            return;
        common = unit;
    }
    for (size_t i = 0; i < words.count; i++) {
        if (words.items[i] && isnan(cells[i]))
            parse_with_unit(words.items[i], mark, &cells[i], &unit);
    }
    column->unit = common;
}

static bool may_be_number(const char *word)
{
    return word && !isalpha((unsigned char)*word);
}

void find_numbers_in_words(Sheet *sheet, size_t index, Texts words, double *cells)
{
    if (sheet->raw[index].is_name) {
        find_subject_numbers(sheet, index, words, cells);
        return;
    }
    Column *column = &sheet->table.columns[index];
    Mark mark = sheet->raw[index].mark;
    char other = sheet->options->decimal != DECIMAL_AUTO ? mark.sign : mark.sign == '.' ? ',' : '.';
    double number;
    for (size_t i = 0; i < words.count; i++) {
        if (may_be_number(words.items[i]) &&
            !numeral_parse_loosely(words.items[i], mark.sign, &number) &&
            numeral_parse_loosely(words.items[i], other, &cells[i]))
            mark.known = false;
    }
    bool nonmem = word_is_in(column->name, " AMT DV RATE II ");
    const char *grouped = NULL;
    for (size_t i = 0; i < words.count; i++) {
        const char *word = words.items[i];
        if (!may_be_number(word) || !isnan(cells[i]))
            continue;
        bool doubtful = numeral_is_ambiguous(word);
        if ((mark.known || !doubtful) && (numeral_parse_loosely(word, mark.sign, &number) ||
                                          (nonmem && parse_short_exponent(word, &number)))) {
            cells[i] = number;
            grouped = doubtful && other != mark.sign && !strchr(word, mark.sign) ? word : grouped;
        }
    }
    if (grouped)
        sheet_note(sheet, "%s: %s was read as thousands, since the file's decimal mark is '%c'.",
                   column->name, grouped, mark.sign);
    NameKind kind = name_kind(column->name);
    if (kind_is_measured(kind) || kind == NAME_EVENT || kind == NAME_TIME ||
        (kind == NAME_RECORD && sheet_holds_records(sheet)))
        find_numbers_with_unit(column, mark.sign, words, cells);
}
