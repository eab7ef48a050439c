/* Finds the subject column, and brings each subject's records together. */
#include "table/infer/vocabulary.h"
#include "table/read/sheet.h"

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
        named += name_kind(table->columns[i].name) == NAME_SUBJECT;
    bool records = named > 1 && sheet_holds_records(sheet);
    for (size_t i = 0; i < table->width; i++) {
        Name name = name_read(table->columns[i].name);
        size_t rank = name.kind == NAME_SUBJECT ? name.rank + 1 : 0;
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

/* For each of the first rows, the last one before it with the same value, or the row itself. */
static size_t link_repeats(const Column *column, size_t rows, size_t *earlier)
{
    Pool *scratch = pool_new();
    uint32_t *group = POOL_NEW(scratch, uint32_t, rows);
    size_t *latest = POOL_NEW(scratch, size_t, rows);
    size_t groups = number_distinct(column->values, rows, group);
    for (size_t row = 0, seen = 0; row < rows; row++) {
        earlier[row] = group[row] < seen ? latest[group[row]] : row;
        seen += group[row] == seen;
        latest[group[row]] = row;
    }
    pool_free(scratch);
    return groups;
}

/* Whether a measurement differs between the groups but seldom within them. */
static bool follows_groups(const Sheet *sheet, const Column *column, const size_t *earlier,
                           size_t rows, size_t groups)
{
    size_t between = 0;
    size_t within = 0;
    for (size_t row = 1, last_new = 0; row < rows; row++) {
        bool is_new = earlier[row] == row;
        bool differs =
            !is_same_cell(column->values[row], column->values[is_new ? last_new : earlier[row]]);
        *(is_new ? &between : &within) += differs;
        last_new = is_new ? row : last_new;
    }
    bool measured = kind_is_measured(name_kind(column->name)) || between >= 5 || sheet->headerless;
    return measured && 2 * between >= groups && 3 * within <= rows - groups;
}

static bool looks_like_subjects(const Sheet *sheet, const Column *candidate)
{
    enum {
        ENOUGH_ROWS = 4000
    };
    const Table *table = &sheet->table;
    size_t earlier[ENOUGH_ROWS];
    size_t rows = table->rows < ENOUGH_ROWS ? table->rows : ENOUGH_ROWS;
    if (name_kind(candidate->name) != NAME_UNKNOWN || decimals_needed(candidate->values, rows) > 0)
        return false;
    size_t groups = link_repeats(candidate, rows, earlier);
    if (groups < 2 || 3 * groups > 2 * rows)
        return false;
    /* Many runs, and no value in two of them. */
    if (candidate == table->columns && groups >= 10 && count_runs(candidate, rows) == groups)
        return true;
    for (size_t i = 0; i < table->width; i++) {
        const Column *column = &table->columns[i];
        if (column != candidate && follows_groups(sheet, column, earlier, rows, groups))
            return true;
    }
    return false;
}

/* The columns that the user says tell subjects apart. The last one names them. */
static Texts id_names(const Sheet *sheet)
{
    const char *given = sheet->options->id;
    return text_split(sheet->pool, given,
                      given && table_find(&sheet->table, given, NULL) ? "" : ",");
}

static bool find_id(Sheet *sheet)
{
    enum {
        LEADING_COLUMNS = 4
    };
    const Table *table = &sheet->table;
    const char *given = sheet->options->id;
    if (given) {
        Texts names = id_names(sheet);
        for (size_t i = 0; i < names.count; i++) {
            const Column *column = table_find(table, names.items[i], sheet->error);
            if (!column)
                return text_same(given, "none") || FAIL_WITHIN(sheet->error, "{{id}}: ");
            sheet->id = column - table->columns;
        }
        return true;
    }
    sheet->id = find_by_name(sheet);
    if (sheet->id != NO_COLUMN || sheet->options->id_optional)
        return true;
    const char *likely = NULL;
    for (size_t i = 0; i < table->width && i < LEADING_COLUMNS && !likely; i++) {
        if (looks_like_subjects(sheet, &table->columns[i]))
            likely = table->columns[i].name;
    }
    if (!likely && !sheet_holds_records(sheet))
        return true;
    return FAIL(
        sheet->error,
        "its rows look like several records per subject, but no column is called ID. Name the "
        "subject column, as in {{id %s}}, or give {{id none}} if each row is a subject%s",
        likely ? likely : table->columns[0].name,
        sheet->headerless ? ". There is no header: {{names ID,TIME,...}} supplies one" : "");
}

static void permute(void *array, size_t size, const uint32_t *places, size_t rows, void *spare)
{
    memcpy(spare, array, rows * size);
    for (size_t row = 0; row < rows; row++)
        memcpy((char *)array + places[row] * size, (char *)spare + row * size, size);
}

/* Such as STUDY, within each of which IDs may start again. */
static bool numbers_afresh(const Column *column)
{
    return name_kind(column->name) == NAME_STUDY ||
           word_is_in(column->name, " SITE SITEID CENTER CENTRE REP IREP REPI SIM ");
}

/* Parts subjects by a column: wherever it differs, or only where their runs of rows start. */
static size_t split_subjects(const Column *column, size_t rows, bool within_runs,
                             uint32_t *subjects)
{
    Pool *scratch = pool_new();
    uint32_t *values = POOL_NEW(scratch, uint32_t, rows);
    double *pairs = POOL_NEW(scratch, double, rows);
    number_distinct(column->values, rows, values);
    for (size_t row = 0; row < rows; row++) {
        bool same_run = !within_runs && row > 0 && subjects[row] == subjects[row - 1];
        pairs[row] = same_run ? pairs[row - 1] : (double)values[row] * MAX_ROWS + subjects[row];
    }
    size_t count = number_distinct(pairs, rows, subjects);
    pool_free(scratch);
    return count;
}

/*
 * Numbers the subjects in order of appearance. An ID that comes back is the same subject, unless
 * it does so in another study. Returns the first row that comes back, or 0.
 */
static size_t number_subjects(Sheet *sheet, uint32_t *subjects)
{
    const Table *table = &sheet->table;
    const Column *id = &table->columns[sheet->id];
    size_t runs = count_runs(id, table->rows);
    size_t count = number_distinct(id->values, table->rows, subjects);
    Texts names = id_names(sheet);
    for (size_t i = 0; i + 1 < names.count; i++)
        count =
            split_subjects(table_find(table, names.items[i], NULL), table->rows, true, subjects);
    for (size_t i = 0; i < table->width && count < runs && !text_same(id->name, "USUBJID"); i++) {
        const Column *column = &table->columns[i];
        size_t before = count;
        if (numbers_afresh(column))
            count = split_subjects(column, table->rows, false, subjects);
        if (count > before)
            sheet_note(sheet,
                       "Values of %s recur in another %s, and count as other subjects there.",
                       id->name, column->name);
    }
    sheet->dataset->subject_count = count;
    for (size_t row = 1; row < table->rows; row++) {
        if (subjects[row] < subjects[row - 1])
            return row;
    }
    return 0;
}

static size_t *gather(Sheet *sheet)
{
    Table *table = &sheet->table;
    Pool *scratch = pool_new();
    uint32_t *places = POOL_NEW(scratch, uint32_t, table->rows);
    size_t returning = number_subjects(sheet, places);
    size_t count = sheet->dataset->subject_count;
    /* A counting sort, in which firsts[i + 1] is subject i's next place. */
    size_t *firsts = POOL_NEW(sheet->pool, size_t, count + 2);
    for (size_t row = 0; row < table->rows; row++)
        firsts[places[row] + 2]++;
    for (size_t i = 2; i < count + 2; i++)
        firsts[i] += firsts[i - 1];
    for (size_t row = 0; row < table->rows; row++)
        places[row] = (uint32_t)firsts[places[row] + 1]++;
    sheet->scattered = returning;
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

    for (size_t row = 0; row < sheet->table.rows; row++) {
        if (isnan(id->values[row]) && word_of_cell(id->values[row]) == NO_WORD)
            return FAIL(sheet->error,
                        "%s has no %s; fill it in, remove that %s, or name another subject column "
                        "with {{id}}",
                        sheet_place(sheet, row), id->name, sheet->dataset->line_word);
    }
    return true;
}

bool sheet_group(Sheet *sheet)
{
    if (!find_id(sheet) || (sheet->id != NO_COLUMN && !check_ids(sheet)))
        return false;
    size_t *firsts = id_names(sheet).count > 1 ? NULL : split_if_ordered(sheet);
    sheet->dataset->first_records = firsts ? firsts : gather(sheet);
    if (sheet->id != NO_COLUMN) {
        sheet_decide(sheet, "id", "%s", sheet->table.columns[sheet->id].name);
        return sheet->options->id || sheet_check_identities(sheet);
    }
    sheet_decide(sheet, "id", "none: each row is a subject");
    if (!sheet->options->id && !sheet->options->id_optional)
        sheet_note(
            sheet,
            "No column is called ID, so each row counts as a subject; {{id COL}} groups them.");
    return true;
}
