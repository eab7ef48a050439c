#include "table/read/sheet.h"

#include "table/infer/vocabulary.h"

#include <stdlib.h>

static void release(void *resource)
{
    Sheet *sheet = resource;
    for (size_t i = 0; i < sheet->table.width; i++)
        free(sheet->table.columns[i].values);
    free(sheet->table.columns);
    free(sheet->raw);
    free(sheet->lines);
}

Sheet *sheet_new(Pool *pool, const ReadOptions *options, const Monitor *monitor, Error *error)
{
    Sheet *sheet = POOL_NEW(pool, Sheet, 1);
    *sheet = (Sheet){
        .pool = pool,
        .options = options,
        .monitor = monitor,
        .error = error,
        .dataset = POOL_NEW(pool, Dataset, 1),
        .mark = {options->decimal == DECIMAL_COMMA ? ',' : '.', options->decimal != DECIMAL_AUTO},
        .id = NO_COLUMN,
    };
    sheet->dataset->line_word = "row";
    pool_defer(pool, release, sheet);
    return sheet;
}

bool sheet_names_subjects(const Sheet *sheet, const char *name)
{
    const char *id = sheet->options->id;
    return name_kind(name) == NAME_SUBJECT || (id && text_same(id, name));
}

bool sheet_add_column(Sheet *sheet, const char *name)
{
    Table *table = &sheet->table;
    if (table->width == MAX_COLUMNS)
        return FAIL(sheet->error, "it has more than %d columns, which is the limit", MAX_COLUMNS);
    if ((table->width & (table->width - 1)) == 0) {
        size_t room = 2 * table->width + 1;
        table->columns = must_have(realloc(table->columns, room * sizeof(Column)));
        sheet->raw = must_have(realloc(sheet->raw, room * sizeof(RawColumn)));
    }
    sheet->raw[table->width] = (RawColumn){.words = interner_new(sheet->pool),
                                           .mark = sheet->mark,
                                           .is_name = sheet_names_subjects(sheet, name)};
    table->columns[table->width++] = (Column){.name = pool_strdup(sheet->pool, name)};
    return true;
}

/* With realloc, which moves a large array without holding two copies. */
static bool grow(Sheet *sheet)
{
    Table *table = &sheet->table;
    size_t most = MAX_CELLS / (table->width ? table->width : 1);
    most = most < MAX_ROWS ? most : MAX_ROWS;
    if (table->rows == most)
        return FAIL(sheet->error, "it has more than %zu rows, which is the limit for %zu columns",
                    most, table->width);
    sheet->capacity = 2 * table->rows + 64 < most ? 2 * table->rows + 64 : most;
    sheet->lines = must_have(realloc(sheet->lines, sheet->capacity * sizeof *sheet->lines));
    for (size_t i = 0; i < table->width; i++) {
        Column *column = &table->columns[i];
        column->values = must_have(realloc(column->values, sheet->capacity * sizeof(double)));
    }
    return true;
}

bool sheet_add_row(Sheet *sheet, size_t line)
{
    if (sheet->table.rows == sheet->capacity && !grow(sheet))
        return false;
    sheet->lines[sheet->table.rows++] = (uint32_t)line;
    return true;
}

Sheet *sheet_branch(Pool *pool, const Sheet *sheet)
{
    Sheet *branch = sheet_new(pool, sheet->options, sheet->monitor, NULL);
    for (size_t i = 0; i < sheet->table.width; i++) {
        sheet_add_column(branch, sheet->table.columns[i].name);
        branch->raw[i].mark = sheet->raw[i].mark;
    }
    return branch;
}

/* Words are numbered as they come, so in the order that one thread would have met them. */
static bool merge_words(Sheet *sheet, const Sheet *branch, size_t column, size_t first)
{
    RawColumn *raw = &branch->raw[column];
    Texts words = raw->words->texts;
    double *cells = sheet->table.columns[column].values;
    while (raw->merged_count < words.count)
        PUSH(branch->pool, raw->merged, raw->merged_count) = 0;
    for (size_t row = first; row < sheet->table.rows && words.count > 0; row++) {
        size_t word = word_of_cell(cells[row]);
        if (word == NO_WORD)
            continue;
        if (raw->merged[word] == 0) {
            if (!sheet_check_text(sheet, words.items[word], sheet->lines[row]))
                return false;
            raw->merged[word] =
                cell_of_word(intern_text(sheet->raw[column].words, words.items[word]));
        }
        cells[row] = raw->merged[word];
    }
    return true;
}

bool sheet_append(Sheet *sheet, const Sheet *branch, size_t lines)
{
    size_t first = sheet->table.rows, count = branch->table.rows;
    for (size_t row = 0; row < count; row++) {
        if (!sheet_add_row(sheet, lines + branch->lines[row]))
            return false;
    }
    for (size_t i = 0; i < sheet->table.width && count > 0; i++) {
        memcpy(&sheet->table.columns[i].values[first], branch->table.columns[i].values,
               count * sizeof(double));
        if (!merge_words(sheet, branch, i, first))
            return false;
    }
    return true;
}

bool sheet_check_text(Sheet *sheet, const char *text, size_t line)
{
    return mbstowcs(NULL, text, 0) != (size_t)-1 ||
           FAIL(sheet->error,
                "%s %zu is not UTF-8 text; name the file's encoding, as in {{encoding "
                "windows-1252}}",
                sheet->dataset->line_word, line);
}

bool sheet_set_word(Sheet *sheet, size_t column, const char *text, size_t length)
{
    if (text[0] == '.' && length == 1) {
        sheet_set_number(sheet, column, NAN);
        return true;
    }
    size_t line = sheet->lines[sheet->table.rows - 1];
    if (length > MAX_FIELD_BYTES)
        return FAIL(sheet->error, "%s %zu, column %zu: a field is over the limit of %d bytes",
                    sheet->dataset->line_word, line, column + 1, MAX_FIELD_BYTES);
    Interner *words = sheet->raw[column].words;
    size_t known = words->texts.count;
    size_t index = intern(words, text, length);
    sheet_set_number(sheet, column, cell_of_word(index));
    return index < known || sheet_check_text(sheet, words->texts.items[index], line);
}

bool sheet_carry_on(Sheet *sheet, size_t done, size_t total)
{
    const Monitor *monitor = sheet->monitor;
    if (monitor->progress && total > 0)
        monitor->progress(monitor->context, done, total);
    return !team_cancelled(monitor->team) || FAIL(sheet->error, "the reading was stopped");
}

void sheet_note(Sheet *sheet, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    texts_add(sheet->pool, &sheet->dataset->notes, pool_vprintf(sheet->pool, format, arguments));
    va_end(arguments);
}

Decision *sheet_decide(Sheet *sheet, const char *setting, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    Decision decision = {.setting = setting, .value = pool_vprintf(sheet->pool, format, arguments)};
    va_end(arguments);
    Dataset *dataset = sheet->dataset;
    PUSH(sheet->pool, dataset->decisions, dataset->decision_count) = decision;
    return &dataset->decisions[dataset->decision_count - 1];
}

const char *sheet_place(const Sheet *sheet, size_t row)
{
    return pool_printf(sheet->pool, "%s %u", sheet->dataset->line_word, sheet->lines[row]);
}

bool sheet_holds_records(const Sheet *sheet)
{
    for (size_t i = 0; i < sheet->table.width; i++) {
        NameKind kind = name_kind(sheet->table.columns[i].name);
        if (kind == NAME_TIME || kind == NAME_EVENT)
            return true;
    }
    return false;
}
