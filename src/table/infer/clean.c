/* Resolves the cells that stand for something else, such as missing codes. */
#include "table/infer/spelling.h"
#include "table/infer/vocabulary.h"
#include "table/read/sheet.h"

/* Missing by custom, where no real value comes near. */
static const double customary_codes[] = {-9999, -999, -99};

typedef struct {
    const char *word;
    bool is_number;
    double number;           /* of the word */
    const char *replacement; /* NULL for a missing value */
    const Column *column;    /* the only one that it is for, or NULL */
} Rule;

typedef struct {
    Sheet *sheet;
    Rule *rules;
    size_t rule_count;
    bool keeps_na;
    /* For the report: words such as NA, and the columns that each rule and code changed. */
    Texts codes_used, *changes, customary[COUNT_OF(customary_codes)];
} Cleaner;

static void add_rule(Cleaner *cleaner, const char *word, const char *replacement)
{
    Rule rule = {.word = word, .replacement = replacement};
    const char *equals = strchr(word, '=');
    if (equals && !replacement)
        rule.column = table_find(&cleaner->sheet->table,
                                 pool_strndup(cleaner->sheet->pool, word, equals - word), NULL);
    rule.word = rule.column ? equals + 1 : word;
    rule.is_number = numeral_parse(rule.word, '.', &rule.number);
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
            return FAIL_USAGE(sheet->error,
                              "{{replace}} takes WORD=VALUE, as in '<5=2.5', not '%s'", text);
        add_rule(cleaner, text_trimmed(sheet->pool, text, equals - text),
                 text_trimmed(sheet->pool, equals + 1, strlen(equals + 1)));
    }
    return true;
}

static double cell_of_rule(const Rule *rule, Interner *words)
{
    double number = NAN;
    if (!rule->replacement || numeral_parse(rule->replacement, '.', &number))
        return number;
    return cell_of_word(intern_text(words, rule->replacement));
}

static bool applies(const Rule *rule, const Column *column)
{
    return !rule->column || rule->column == column;
}

/*
 * Whether NA is a level here, as for North America. It is among words if the file marks it as text.
 * Where the file marks nothing, it is among the capitals of other places.
 */
static bool has_na_level(const Sheet *sheet, size_t index)
{
    const Column *column = &sheet->table.columns[index];
    Texts words = sheet->raw[index].words->texts;
    size_t others = 0, codes = 0;
    for (size_t i = 0; i < words.count && words.count <= MAX_LEVELS; i++) {
        const char *word = words.items[i];
        others += !word_is_missing(word) && !is_numeral(word);
        codes += !word_is_missing(word) && !word[strspn(word, "ABCDEFGHIJKLMNOPQRSTUVWXYZ")];
    }
    for (size_t row = 0; others > 0 && row < sheet->table.rows; row++) {
        if (!isnan(column->values[row]))
            return false;
    }
    bool places = text_mentions(column->name, " REGION REG CONTINENT COUNTRY GEO ");
    return others > 0 &&
           (texts_find(words, TEXT_NA) >= 0 || (places && codes == others && !sheet->quotes_text));
}

static bool apply_word_rules(Cleaner *cleaner, size_t index, const char *word, bool is_level,
                             double *cell)
{
    const Sheet *sheet = cleaner->sheet;
    for (const Rule *rule = cleaner->rules; rule && rule < cleaner->rules + cleaner->rule_count;
         rule++) {
        if (text_same(word, rule->word) && applies(rule, &sheet->table.columns[index])) {
            *cell = cell_of_rule(rule, sheet->raw[index].words);
            return true;
        }
    }
    if (cleaner->keeps_na || is_level ? !word_is_blank(word) : !word_is_missing(word))
        return false;
    if (*word && texts_find(cleaner->codes_used, word) < 0)
        texts_add(cleaner->sheet->pool, &cleaner->codes_used, word);
    *cell = NAN;
    return true;
}

static void resolve_words(Cleaner *cleaner, size_t column)
{
    Sheet *sheet = cleaner->sheet;
    Interner *words = sheet->raw[column].words;
    size_t count = words->texts.count;
    if (count == 0)
        return;
    Pool *scratch = pool_new();
    double *cells = POOL_NEW(scratch, double, count);
    Texts open = {POOL_NEW(scratch, const char *, count), count};
    const char *level = !has_na_level(sheet, column)             ? ""
                        : texts_find(words->texts, TEXT_NA) >= 0 ? TEXT_NA
                                                                 : "NA";
    for (size_t i = 0; i < count; i++) {
        const char *spelt = words->texts.items[i];
        const char *word = text_composed(sheet->pool, word_unwrapped(sheet->pool, spelt));
        if (apply_word_rules(cleaner, column, word, strcmp(spelt, level) == 0, &cells[i]))
            continue;
        open.items[i] = word;

        cells[i] = cell_of_word(word == spelt ? i : intern_text(words, word));
    }
    find_numbers_in_words(sheet, column, open, cells);
    bool changes = false;
    for (size_t i = 0; i < count; i++)
        changes |= word_of_cell(cells[i]) != i;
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
                       "%s: %g is kept as a value, since others reach %g; {{missing %g}} makes it "
                       "missing.",
                       column->name, code, lowest, code);
        } else if (counts[i]) {
            replace_number(column->values, sheet->table.rows, code, NAN);
            texts_printf(sheet->pool, &cleaner->customary[i], "%s (%zu)", column->name, counts[i]);
        }
    }
}

/* $TABLE writes 0 for a dot, and nobody weighs nothing. */
static void drop_zero_sizes(Sheet *sheet, Column *column)
{
    if (!sheet->is_output || name_kind(column->name) != NAME_SIZE)
        return;
    bool measured = false;
    for (size_t row = 0; row < sheet->table.rows; row++) {
        if (column->values[row] < 0)
            return;
        measured |= column->values[row] > 1;
    }
    size_t zeros = measured ? replace_number(column->values, sheet->table.rows, 0, NAN) : 0;
    if (zeros > 0)
        sheet_note(sheet,
                   "0 was read as missing in %s (%zu), as $TABLE writes it for a dot; {{missing "
                   "none}} keeps it.",
                   column->name, zeros);
}

static void apply_number_rules(const Cleaner *cleaner, size_t index)
{
    Sheet *sheet = cleaner->sheet;
    Column *column = &sheet->table.columns[index];
    for (size_t i = 0; i < cleaner->rule_count; i++) {
        const Rule *rule = &cleaner->rules[i];
        if (!rule->is_number || !applies(rule, column))
            continue;
        double cell = cell_of_rule(rule, sheet->raw[index].words);
        size_t count = replace_number(column->values, sheet->table.rows, rule->number, cell);
        if (count)
            texts_printf(sheet->pool, &cleaner->changes[i], "%s (%zu)", column->name, count);
    }
}

static void report(const Cleaner *cleaner)
{
    Sheet *sheet = cleaner->sheet;
    Pool *pool = sheet->pool;
    Texts codes = {0};
    texts_add(pool, &codes, "blanks, dots");
    for (size_t i = 0; i < cleaner->rule_count; i++) {
        const Rule *rule = &cleaner->rules[i];
        if (!rule->replacement)
            texts_add(pool, &codes, rule->word);
        if (cleaner->changes[i].count)
            sheet_note(sheet, "%s was read as %s in %s.", rule->word,
                       rule->replacement ? rule->replacement : "missing",
                       names_brief(pool, cleaner->changes[i]));
    }
    texts_extend(pool, &codes, cleaner->codes_used);
    for (size_t i = 0; i < COUNT_OF(customary_codes); i++) {
        if (cleaner->customary[i].count == 0)
            continue;
        texts_printf(pool, &codes, "%g", customary_codes[i]);
        sheet_note(sheet, "%g was read as missing in %s; {{missing none}} keeps it.",
                   customary_codes[i], names_brief(pool, cleaner->customary[i]));
    }
    sheet_decide(sheet, "missing", "%s", texts_join(pool, codes, ", "));
}

bool sheet_clean(Sheet *sheet)
{
    Cleaner cleaner = {.sheet = sheet};
    if (!read_rules(&cleaner))
        return false;
    cleaner.changes = POOL_NEW(sheet->pool, Texts, cleaner.rule_count);
    for (size_t i = 0; i < sheet->table.width; i++) {
        Column *column = &sheet->table.columns[i];
        sheet->raw[i].is_name = sheet_names_subjects(sheet, column->name);
        resolve_words(&cleaner, i);
        if (!sheet->raw[i].is_name)
            apply_number_rules(&cleaner, i);
        if (!sheet->raw[i].is_name && !cleaner.keeps_na) {
            drop_customary_codes(&cleaner, column);
            drop_zero_sizes(sheet, column);
        }
        if (!sheet_carry_on(sheet, 0, 0))
            return false;
    }
    report(&cleaner);
    return true;
}
