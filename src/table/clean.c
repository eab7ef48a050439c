/* Resolves the cells that stand for something else: missing codes, and unusual numbers. */
#include "table/sheet.h"
#include "table/vocabulary.h"

#include <ctype.h>

/* Missing by custom, where no real value comes near. */
static const double customary_codes[] = {-9999, -999, -99};

typedef struct {
    const char *word;
    bool is_number;
    double number;           /* of the word */
    const char *replacement; /* NULL for a missing value */
} Rule;

typedef struct {
    Sheet *sheet;
    Rule *rules;
    size_t rule_count;
    bool keeps_na;
    Texts codes_used; /* for the report */
} Cleaner;

static void add_rule(Cleaner *cleaner, const char *word, const char *replacement)
{
    Rule rule = {.word = word, .replacement = replacement};
    rule.is_number = numeral_parse(word, '.', &rule.number);
    PUSH(cleaner->sheet->pool, cleaner->rules, cleaner->rule_count) = rule;
}

static bool read_rules(Cleaner *cleaner)
{
    Sheet *sheet = cleaner->sheet;
    const ReadOptions *options = sheet->options;
    for (size_t i = 0; i < options->missing.count; i++) {
        if (strcmp(options->missing.items[i], "none") == 0)
            cleaner->keeps_na = true;
        else
            add_rule(cleaner, options->missing.items[i], NULL);
    }
    for (size_t i = 0; i < options->replace.count; i++) {
        const char *text = options->replace.items[i];
        const char *equals = strrchr(text, '=');
        if (!equals || equals == text || !equals[1])
            return FAIL_USAGE(sheet->error, "--replace takes WORD=VALUE, as in '<5=2.5', not '%s'",
                              text);
        add_rule(cleaner, text_trimmed(sheet->pool, text, equals - text),
                 text_trimmed(sheet->pool, equals + 1, strlen(equals + 1)));
    }
    return true;
}

static double cell_of_rule(const Rule *rule, Words *words)
{
    double number = NAN;
    if (!rule->replacement || numeral_parse(rule->replacement, '.', &number))
        return number;
    return cell_of_word(words_add_text(words, rule->replacement));
}

/* Spreadsheets pad with no-break spaces, and guard text with an apostrophe or ="...". */
static const char *unwrapped(Pool *pool, const char *word)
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

/* NM-TRAN reads 2-1 as 0.2. Outside its own columns that is more likely a range or a name. */
static bool parse_short_exponent(Pool *pool, const char *word, double *number)
{
    const char *sign = strpbrk(word + 1, "+-");
    return sign &&
           numeral_parse(pool_printf(pool, "%.*se%s", (int)(sign - word), word, sign), '.', number);
}

static bool parse_unusual(const Sheet *sheet, const char *name, const char *word, double *number)
{
    if (!isdigit((unsigned char)*word) && !strchr("+-.,\xe2", *word))
        return false;
    if (!sheet->mark_known && numeral_is_ambiguous(word))
        return false;
    bool stated = sheet->options->decimal != DECIMAL_AUTO;
    return numeral_parse_loosely(word, sheet->mark, number) ||
           (!stated && numeral_parse_loosely(word, sheet->mark == '.' ? ',' : '.', number)) ||
           (word_is_in(name, " AMT DV RATE TIME II ") &&
            parse_short_exponent(sheet->pool, word, number));
}

static double resolve_word(Cleaner *cleaner, size_t column, size_t index, bool is_name)
{
    Sheet *sheet = cleaner->sheet;
    Words *words = sheet->raw[column].words;
    const char *word = unwrapped(sheet->pool, words->texts.items[index]);
    for (size_t i = 0; i < cleaner->rule_count; i++) {
        if (text_same(word, cleaner->rules[i].word))
            return cell_of_rule(&cleaner->rules[i], words);
    }
    if (cleaner->keeps_na ? word_is_blank(word) : word_is_missing(word)) {
        if (*word && texts_find(cleaner->codes_used, word) < 0)
            texts_add(sheet->pool, &cleaner->codes_used, word);
        return NAN;
    }
    double number;
    if (numeral_parse(word, sheet->mark, &number) ||
        (!is_name && parse_unusual(sheet, sheet->table.columns[column].name, word, &number)))
        return number;
    return cell_of_word(word == words->texts.items[index] ? index : words_add_text(words, word));
}

static void resolve_words(Cleaner *cleaner, size_t column, bool is_name)
{
    Sheet *sheet = cleaner->sheet;
    size_t count = sheet->raw[column].words->texts.count;
    if (count == 0)
        return;
    Pool *scratch = pool_new();
    double *cells = POOL_NEW(scratch, double, count);
    bool changes = false;
    for (size_t i = 0; i < count; i++) {
        cells[i] = resolve_word(cleaner, column, i, is_name);
        changes |= word_of_cell(cells[i]) != i;
    }
    double *values = sheet->table.columns[column].values;
    for (size_t row = 0; changes && row < sheet->table.rows; row++) {
        size_t word = word_of_cell(values[row]);
        if (word != NO_WORD)
            values[row] = cells[word];
    }
    pool_free(scratch);
}

static size_t replace_number(double *values, size_t rows, double number, double cell)
{
    size_t count = 0;
    for (size_t row = 0; row < rows; row++) {
        if (values[row] == number) {
            values[row] = cell;
            count++;
        }
    }
    return count;
}

static void drop_customary_codes(Cleaner *cleaner, Column *column)
{
    Sheet *sheet = cleaner->sheet;
    size_t counts[COUNT_OF(customary_codes)] = {0};
    double lowest = 0;
    for (size_t row = 0; row < sheet->table.rows; row++) {
        double value = column->values[row];
        if (!(value < 0))
            continue;
        size_t code = 0;
        while (code < COUNT_OF(counts) && value != customary_codes[code])
            code++;
        if (code < COUNT_OF(counts))
            counts[code]++;
        else if (value < lowest)
            lowest = value;
    }
    for (size_t i = 0; i < COUNT_OF(counts); i++) {
        double code = customary_codes[i];
        if (counts[i] && lowest < code / 3) {
            sheet_note(sheet,
                       "%s: %g is kept as a value, since others reach %g; --missing %g "
                       "makes it missing.",
                       column->name, code, lowest, code);
        } else if (counts[i]) {
            replace_number(column->values, sheet->table.rows, code, NAN);
            texts_printf(sheet->pool, &cleaner->codes_used, "%g in %s", code, column->name);
            sheet_note(sheet,
                       "%s: %g was read as missing (%zu of %zu rows); --missing none keeps "
                       "it.",
                       column->name, code, counts[i], sheet->table.rows);
        }
    }
}

bool sheet_clean(Sheet *sheet)
{
    Cleaner cleaner = {.sheet = sheet};
    const ReadOptions *options = sheet->options;
    if (!read_rules(&cleaner))
        return false;
    bool customary = !cleaner.keeps_na;
    for (size_t i = 0; i < cleaner.rule_count; i++)
        customary &= cleaner.rules[i].replacement || cleaner.rules[i].number != -99;

    for (size_t i = 0; i < sheet->table.width; i++) {
        Column *column = &sheet->table.columns[i];
        bool is_name = name_kind(column->name) == NAME_SUBJECT ||
                       (options->id && text_same(options->id, column->name));
        resolve_words(&cleaner, i, is_name);
        for (size_t j = 0; j < cleaner.rule_count && !is_name; j++) {
            const Rule *rule = &cleaner.rules[j];
            size_t count = !rule->is_number
                               ? 0
                               : replace_number(column->values, sheet->table.rows, rule->number,
                                                cell_of_rule(rule, sheet->raw[i].words));
            if (count)
                sheet_note(sheet, "%s: %s was read as %s (%zu of %zu rows).", column->name,
                           rule->word, rule->replacement ? rule->replacement : "missing", count,
                           sheet->table.rows);
        }
        if (customary && !is_name)
            drop_customary_codes(&cleaner, column);
        if (!sheet_carry_on(sheet, 0, 0))
            return false;
    }
    Texts codes = {0};
    texts_add(sheet->pool, &codes, "blanks and dots");
    for (size_t i = 0; i < options->missing.count + cleaner.codes_used.count; i++) {
        size_t given = options->missing.count;
        texts_add(sheet->pool, &codes,
                  i < given ? options->missing.items[i] : cleaner.codes_used.items[i - given]);
    }
    sheet_decide(sheet, "missing", "%s", texts_join(sheet->pool, codes, ", "));
    return true;
}
