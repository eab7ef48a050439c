/* IDs that start again in each cohort would merge strangers. Their baselines give them away. */
#include "table/infer/vocabulary.h"
#include "table/read/sheet.h"

#include <math.h>

enum {
    FEWEST_PAIRS = 5 /* for numbers to show anything */
};

/* Rows of one ID that may be of two people: apart in the file, or with no time between them. */
typedef struct {
    const Sheet *sheet;
    size_t *rows; /* each is compared with the one before it */
    size_t count;
} Seams;

static Seams find_seams(Pool *pool, const Sheet *sheet)
{
    const Dataset *dataset = sheet->dataset;
    Seams seams = {sheet};
    bool timed = sheet_holds_records(sheet);
    for (size_t i = 0; i < dataset->subject_count && (sheet->scattered || !timed); i++) {
        for (size_t row = dataset->first_records[i] + 1; row < dataset->first_records[i + 1];
             row++) {
            if (!timed || sheet->lines[row] > sheet->lines[row - 1] + 1)
                PUSH(pool, seams.rows, seams.count) = row;
        }
    }
    return seams;
}

static bool differs(const Column *column, size_t row)
{
    double a = column->values[row - 1], b = column->values[row];
    return islessgreater(a, b) || (word_of_cell(a) != word_of_cell(b) &&
                                   word_of_cell(a) != NO_WORD && word_of_cell(b) != NO_WORD);
}

static size_t count_changes(const Seams *seams, const Column *column, size_t *first)
{
    size_t changes = 0;
    for (size_t i = seams->count; i-- > 0;) {
        if (differs(column, seams->rows[i])) {
            changes++;
            *first = seams->rows[i];
        }
    }
    return changes;
}

/* The mean change across the seams, as a share of that from one subject to the next. */
static double relative_change(const Seams *seams, const Column *column)
{
    const Dataset *dataset = seams->sheet->dataset;
    const double *values = column->values;
    double sums[2] = {0}, counts[2] = {0};
    for (size_t i = 0; i < seams->count + dataset->subject_count - 1; i++) {
        bool between = i >= seams->count;
        const size_t *firsts = &dataset->first_records[between ? i - seams->count : 0];
        double change = between ? values[firsts[1]] - values[firsts[0]]
                                : values[seams->rows[i]] - values[seams->rows[i] - 1];
        sums[between] += isnan(change) ? 0 : fabs(change);
        counts[between] += !isnan(change);
    }
    return counts[0] < FEWEST_PAIRS ? NAN : sums[0] / counts[0] / (sums[1] / counts[1]);
}

/* The column that shows different people, with its first such row; else NULL. */
static const Column *find_witness(const Seams *seams, size_t *row)
{
    const double like_strangers = 0.6; /* a person's own measurements change far less */
    const Table *table = &seams->sheet->table;
    const Column *witness = NULL;
    bool steady = false;
    for (const Column *column = table->columns; column < table->columns + table->width; column++) {
        Name name = name_read(column->name);
        bool is_body = name.meaning == MEANING_AGE || name.meaning == MEANING_WEIGHT ||
                       name.meaning == MEANING_HEIGHT;
        /* One slip in a long file is a slip. */
        if (name.meaning == MEANING_SEX && 10 * count_changes(seams, column, row) > seams->count)
            return column;
        if (!is_body || !seams->sheet->scattered)
            continue;
        double change = relative_change(seams, column);
        steady |= change < like_strangers;
        witness = change >= like_strangers && !witness ? column : witness;
    }
    if (!witness || steady)
        return NULL;
    count_changes(seams, witness, row);
    return witness;
}

/* A column such as COHORT, which changes at every seam that the witness does. */
static const char *find_cohort(const Seams *seams, size_t row)
{
    const Table *table = &seams->sheet->table;
    for (const Column *column = table->columns; column < table->columns + table->width; column++) {
        Name name = name_read(column->name);
        size_t first;
        if ((name.kind == NAME_UNKNOWN || name.kind == NAME_CATEGORICAL) && !name.meaning &&
            differs(column, row) && count_changes(seams, column, &first) == seams->count)
            return column->name;
    }
    return NULL;
}

bool sheet_check_identities(Sheet *sheet)
{
    Pool *pool = pool_new();
    Seams seams = find_seams(pool, sheet);
    size_t row = 0;
    const Column *witness = seams.count ? find_witness(&seams, &row) : NULL;
    if (witness) {
        const char *id = sheet->table.columns[sheet->id].name;
        const char *cohort = find_cohort(&seams, row);
        error_set(sheet->error, false,
                  "%s has the %s of %s but another %s, so they seem to be different people. Give "
                  "{{id %s}} if they are, or {{id %s}} if they are one",
                  sheet_place(sheet, row), id, sheet_place(sheet, row - 1), witness->name,
                  cohort ? pool_printf(pool, "%s,%s", cohort, id) : "none", id);
    }
    pool_free(pool);
    return !witness;
}
