/*
 * A group is a level of a category, or everyone below or above some value of a number. It lacks a
 * column if none of its subjects has a value, and the gaps would hardly fall so by chance.
 */
#include "generate/source/absence.h"

#include "generate/columns.h"
#include "pkcov/expr/expression.h"
#include "pkcov/numeric/order.h"

#include <gsl/gsl_sf_gamma.h>
#include <math.h>

/* That any of the groups that are tried for a column is empty by luck. */
static const double false_alarms = 0.001;

/* Those who have `by` from `low` to `high`. */
struct Absence {
    size_t column, by;
    double low, high;
};

typedef struct {
    const Table *table;
    size_t column;
    bool *explained;      /* the rows of the groups found so far */
    size_t rows, missing; /* among the others */
    Absence best;
    size_t best_size;
} Search;

static bool is_member(const Absence *absence, const Table *table, size_t row)
{
    double value = table->columns[absence->by].values[row];
    return value >= absence->low && value <= absence->high;
}

static void offer(Search *search, Absence absence, size_t size)
{
    if (size > search->best_size) {
        search->best = absence;
        search->best_size = size;
    }
}

static void try_levels(Search *search, size_t by)
{
    Pool *pool = pool_new();
    const Column *column = &search->table->columns[by];
    const double *values = search->table->columns[search->column].values;
    size_t *sizes = POOL_NEW(pool, size_t, column->levels.count);
    bool *seen = POOL_NEW(pool, bool, column->levels.count);
    for (size_t row = 0; row < search->table->rows; row++) {
        if (!isnan(column->values[row]) && !search->explained[row]) {
            sizes[(size_t)column->values[row]]++;
            seen[(size_t)column->values[row]] |= !isnan(values[row]);
        }
    }
    for (size_t level = 0; level < column->levels.count; level++)
        offer(search, (Absence){search->column, by, (double)level, (double)level},
              seen[level] ? 0 : sizes[level]);
    pool_free(pool);
}

static void try_tails(Search *search, size_t by)
{
    const double *numbers = search->table->columns[by].values;
    const double *values = search->table->columns[search->column].values;
    double least = INFINITY, most = -INFINITY;
    for (size_t row = 0; row < search->table->rows; row++) {
        least = numbers[row] < least && !isnan(values[row]) ? numbers[row] : least;
        most = numbers[row] > most && !isnan(values[row]) ? numbers[row] : most;
    }
    size_t below = 0, above = 0;
    for (size_t row = 0; row < search->table->rows && least <= most; row++) {
        below += numbers[row] < least && !search->explained[row];
        above += numbers[row] > most && !search->explained[row];
    }
    offer(search, (Absence){search->column, by, -INFINITY, nextafter(least, -INFINITY)}, below);
    offer(search, (Absence){search->column, by, nextafter(most, INFINITY), INFINITY}, above);
}

/* The largest group is the least likely by chance. Returns whether it is unlikely enough. */
static bool find_next(Search *search)
{
    const Table *table = search->table;
    double groups = 0;
    search->best_size = 0;
    for (size_t by = 0; by < table->width; by++) {
        const Column *column = &table->columns[by];
        if (by == search->column || column->formula)
            continue;
        (is_category(column) ? try_levels : try_tails)(search, by);
        groups += is_category(column) ? (double)column->levels.count : 2;
    }
    unsigned size = (unsigned)search->best_size;
    double log_luck = gsl_sf_lnchoose((unsigned)search->missing, size) -
                      gsl_sf_lnchoose((unsigned)search->rows, size);
    return size > 0 && log_luck + log(groups) < log(false_alarms);
}

static const char *group_name(Pool *pool, const Absence *absence, const Table *table)
{
    const Column *by = &table->columns[absence->by];
    if (is_category(by))
        return pool_printf(pool, "%s is %s", by->name, by->levels.items[(size_t)absence->low]);
    bool below = isinf(absence->low);
    return pool_printf(pool, "%s is %s %g", by->name, below ? "under" : "over",
                       below ? absence->high : absence->low);
}

Absences absences_find(Pool *pool, const Table *table, Texts *notes)
{
    const size_t most_notes = 6;
    Absences absences = {0};
    Texts sentences = {0};
    for (size_t c = 0; c < table->width; c++) {
        const Column *column = &table->columns[c];
        size_t present = stats_moments(column->values, table->rows).count;
        if (column->formula || present == 0 || present == table->rows)
            continue;
        Pool *scratch = pool_new();
        Search search = {table, c, POOL_NEW(scratch, bool, table->rows), table->rows,
                         table->rows - present};
        while (search.missing > 0 && find_next(&search)) {
            PUSH(pool, absences.items, absences.count) = search.best;
            texts_printf(pool, &sentences, "%s is missing wherever %s, and stays missing there.",
                         column->name, group_name(pool, &search.best, table));
            for (size_t row = 0; row < table->rows; row++)
                search.explained[row] |= is_member(&search.best, table, row);
            search.rows -= search.best_size;
            search.missing -= search.best_size;
        }
        pool_free(scratch);
    }
    bool many = sentences.count > most_notes;
    texts_extend(pool, notes, (Texts){sentences.items, many ? 2 : sentences.count});
    if (many)
        texts_printf(pool, notes, "Likewise for %zu more columns or groups.", sentences.count - 2);
    return absences;
}

bool absences_cover(Absences absences, const Table *table, size_t column, size_t row)
{
    for (size_t i = 0; i < absences.count; i++) {
        if (absences.items[i].column == column && is_member(&absences.items[i], table, row))
            return true;
    }
    return false;
}

void absences_apply(Absences absences, Table *table)
{
    for (size_t i = 0; i < absences.count; i++) {
        for (size_t row = 0; row < table->rows; row++) {
            if (is_member(&absences.items[i], table, row))
                table->columns[absences.items[i].column].values[row] = NAN;
        }
    }
}

const Table *absences_taken_out(Pool *pool, Absences absences, const Table *filled)
{
    if (absences.count == 0)
        return filled;
    Table *real =
        table_take(pool, filled, order_sample(pool, filled->rows, filled->rows), filled->rows);
    absences_apply(absences, real);
    table_derive(real);
    return real;
}
