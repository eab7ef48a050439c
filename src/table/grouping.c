/* Finds the subject column, and brings each subject's records together. */
#include "table/sheet.h"
#include "table/vocabulary.h"

static bool is_same_cell(double a, double b)
{
    return a == b || (isnan(a) && isnan(b) && word_of_cell(a) == word_of_cell(b));
}

static size_t count_runs(const Column *column, size_t rows)
{
    size_t runs = 1;
    for (size_t row = 1; row < rows; row++)
        runs += !is_same_cell(column->values[row], column->values[row - 1]);
    return runs;
}

static size_t find_by_name(const Sheet *sheet)
{
    const Table *table = &sheet->table;
    size_t best = NO_COLUMN;
    size_t best_rank = SIZE_MAX;
    size_t named = 0;
    for (size_t i = 0; i < table->width; i++)
        named += name_subject_rank(table->columns[i].name) > 0;
    bool records = named > 1 && sheet_holds_records(sheet);
    for (size_t i = 0; i < table->width; i++) {
        size_t rank = name_subject_rank(table->columns[i].name);
        /* An ID that numbers the records yields to a SUBJECT that groups them. */
        if (rank && records && count_runs(&table->columns[i], table->rows) == table->rows)
            rank += 10000;
        if (rank && rank < best_rank) {
            best = i;
            best_rank = rank;
        }
    }
    return best;
}

/* A column whose runs leave some measurement unchanged, as a subject's records do. */
static bool looks_like_subjects(const Table *table, const Column *candidate)
{
    size_t runs = count_runs(candidate, table->rows);
    NameKind kind = name_kind(candidate->name);
    if (runs < 2 || 3 * runs > 2 * table->rows || (kind != NAME_UNKNOWN && kind != NAME_IDENTIFIER))
        return false;
    for (size_t i = 0; i < table->width; i++) {
        const Column *column = &table->columns[i];
        size_t changes = 0;
        size_t changes_within = 0;
        for (size_t row = 1; row < table->rows && column != candidate; row++) {
            bool changed = !is_same_cell(column->values[row], column->values[row - 1]);
            changes += changed;
            changes_within +=
                changed && is_same_cell(candidate->values[row], candidate->values[row - 1]);
        }
        bool measured = name_kind(column->name) == NAME_CONTINUOUS || changes >= 5;
        if (measured && 2 * changes >= runs && 3 * changes_within < table->rows - runs &&
            changes_within < changes * 3)
            return true;
    }
    return false;
}

static bool find_id(Sheet *sheet)
{
    enum {
        LEADING_COLUMNS = 4
    };
    const Table *table = &sheet->table;
    const char *given = sheet->options->id;
    if (given) {
        const Column *column = table_find(table, given, sheet->error);
        if (column)
            sheet->id = column - table->columns;
        return column || text_same(given, "none") || FAIL_WITHIN(sheet->error, "--id: ");
    }
    sheet->id = find_by_name(sheet);
    if (sheet->id != NO_COLUMN || sheet->options->id_optional)
        return true;
    const char *likely = NULL;
    for (size_t i = 0; i < table->width && i < LEADING_COLUMNS && !likely; i++) {
        if (looks_like_subjects(table, &table->columns[i]))
            likely = table->columns[i].name;
    }
    if (!likely && !sheet_holds_records(sheet))
        return true;
    return FAIL(sheet->error,
                "its rows look like several records per subject, but no column is called ID. Name "
                "the subject column, as in --id %s, or give --id none if each row is a subject%s",
                text_for_shell(sheet->pool, likely ? likely : table->columns[0].name),
                sheet->headerless ? ". There is no header: --names ID,TIME,... supplies one" : "");
}

static void permute(void *array, size_t size, const uint32_t *places, size_t rows, void *spare)
{
    memcpy(spare, array, rows * size);
    for (size_t row = 0; row < rows; row++)
        memcpy((char *)array + places[row] * size, (char *)spare + row * size, size);
}

static const Column *find_study(const Table *table)
{
    for (size_t i = 0; i < table->width; i++) {
        if (name_kind(table->columns[i].name) == NAME_STUDY)
            return &table->columns[i];
    }
    return NULL;
}

/*
 * Numbers the subjects in order of appearance. An ID that comes back is the same subject, unless
 * it does so in another study. Returns the first row that comes back, or 0.
 */
static size_t number_subjects(Sheet *sheet, Pool *scratch, uint32_t *subjects)
{
    const Table *table = &sheet->table;
    const Column *id = &table->columns[sheet->id];
    const Column *study = text_same(id->name, "USUBJID") ? NULL : find_study(table);
    Words *ids = words_new(scratch);
    Words *studies = words_new(scratch);
    Words *pairs = words_new(scratch);
    size_t returning = 0;
    size_t count = 0;
    for (size_t row = 0; row < table->rows; row++) {
        if (row > 0 && is_same_cell(id->values[row], id->values[row - 1])) {
            subjects[row] = subjects[row - 1];
            continue;
        }
        size_t subject = words_add_number(ids, id->values[row]);
        if (study)
            subject = words_add_number(
                pairs, (double)words_add_number(studies, study->values[row]) * MAX_ROWS + subject);
        subjects[row] = (uint32_t)subject;
        if (subject == count)
            count++;
        else if (!returning)
            returning = row;
    }
    if (study && count > ids->texts.count)
        sheet_note(sheet, "Values of %s recur in another %s, and count as other subjects there.",
                   id->name, study->name);
    sheet->dataset->subject_count = count;
    return returning;
}

static size_t *gather(Sheet *sheet)
{
    Table *table = &sheet->table;
    Pool *scratch = pool_new();
    uint32_t *places = POOL_NEW(scratch, uint32_t, table->rows);
    size_t returning = number_subjects(sheet, scratch, places);
    size_t count = sheet->dataset->subject_count;
    /* A counting sort, in which firsts[i + 1] is subject i's next place. */
    size_t *firsts = POOL_NEW(sheet->pool, size_t, count + 2);
    for (size_t row = 0; row < table->rows; row++)
        firsts[places[row] + 2]++;
    for (size_t i = 2; i < count + 2; i++)
        firsts[i] += firsts[i - 1];
    for (size_t row = 0; row < table->rows; row++)
        places[row] = (uint32_t)firsts[places[row] + 1]++;
    if (returning) {
        sheet_note(sheet,
                   "A subject's rows are not all together (first at %s); rows with one %s "
                   "count as one subject.",
                   sheet_place(sheet, returning), table->columns[sheet->id].name);
        double *spare = POOL_NEW(scratch, double, table->rows);
        for (size_t i = 0; i < table->width; i++)
            permute(table->columns[i].values, sizeof(double), places, table->rows, spare);
        permute(sheet->lines, sizeof *sheet->lines, places, table->rows, spare);
    }
    pool_free(scratch);
    return firsts;
}

/* Rising numbers, or words in order of appearance, need no look-up. Else NULL. */
static size_t *split_if_ordered(Sheet *sheet)
{
    const double *ids = sheet->id == NO_COLUMN ? NULL : sheet->table.columns[sheet->id].values;
    size_t rows = sheet->table.rows;
    size_t count = 1;
    for (size_t row = 1; row < rows; row++) {
        if (ids && is_same_cell(ids[row], ids[row - 1]))
            continue;
        bool words = ids && isnan(ids[row]) && isnan(ids[row - 1]);
        if (ids && !(words ? word_of_cell(ids[row]) > word_of_cell(ids[row - 1])
                           : ids[row] > ids[row - 1]))
            return NULL;
        count++;
    }
    size_t *firsts = POOL_NEW(sheet->pool, size_t, count + 1);
    for (size_t row = 1, subject = 1; row < rows; row++) {
        if (!ids || !is_same_cell(ids[row], ids[row - 1]))
            firsts[subject++] = row;
    }
    firsts[count] = rows;
    sheet->dataset->subject_count = count;
    return firsts;
}

static bool check_ids(Sheet *sheet)
{
    const Column *id = &sheet->table.columns[sheet->id];
    bool rounded = false;
    for (size_t row = 0; row < sheet->table.rows; row++) {
        if (isnan(id->values[row]) && word_of_cell(id->values[row]) == NO_WORD)
            return FAIL(sheet->error,
                        "%s has no %s; fill it in, remove that %s, or name another "
                        "subject column with --id",
                        sheet_place(sheet, row), id->name, sheet->dataset->line_word);
        rounded |= id->values[row] >= 1e5 && sheet->raw[sheet->id].has_exponents;
    }
    if (rounded)
        sheet_note(sheet,
                   "%s has six digits or more but is written with five, so subjects may "
                   "have merged. Write the $TABLE again with FORMAT=s1PE15.8.",
                   id->name);
    return true;
}

bool sheet_group(Sheet *sheet)
{
    if (!find_id(sheet) || (sheet->id != NO_COLUMN && !check_ids(sheet)))
        return false;
    size_t *firsts = split_if_ordered(sheet);
    sheet->dataset->first_records = firsts ? firsts : gather(sheet);
    if (sheet->id != NO_COLUMN) {
        sheet_decide(sheet, "id", "%s", sheet->table.columns[sheet->id].name);
        return true;
    }
    sheet_decide(sheet, "id", "none: each row is a subject");
    if (!sheet->options->id && !sheet->options->id_optional)
        sheet_note(sheet, "No column is called ID, so each row counts as a subject; --id COL "
                          "groups them.");
    return true;
}
