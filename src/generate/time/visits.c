/* Turns repeated measurements into a row for each subject, with a column for each time. */
#include "pkcov/generate/trajectory.h"

#include "generate/columns.h"
#include "pkcov/expr/expression.h"

#include <math.h>

static bool changes(const Column *column)
{
    return column->used && column->varies && !column->formula;
}

bool visits_exist(const Dataset *dataset)
{
    for (size_t c = 0; c < dataset->subjects->width; c++) {
        if (changes(&dataset->subjects->columns[c]))
            return true;
    }
    return false;
}

const char *visit_column_name(Pool *pool, const char *covariate, double time)
{
    return pool_printf(pool, "%s@%s", covariate, number_text(pool, time, 10));
}

/* Within every subject, whatever the order of the rows, as the clock of their visits must. */
static bool tells_visits_apart(const Dataset *dataset, const Column *column)
{
    size_t steps = 0, rises = 0, falls = 0;
    for (size_t i = 0; i < dataset->subject_count; i++) {
        for (size_t row = dataset->first_records[i] + 1; row < dataset->first_records[i + 1];
             row++, steps++) {
            rises += column_number(column, row) > column_number(column, row - 1);
            falls += column_number(column, row) < column_number(column, row - 1);
        }
    }
    return 20 * (rises + falls) >= 19 * steps &&
           (20 * falls <= steps ||
            text_mentions(column->name, " day days week weeks month months year years "));
}

/* A named time comes before an age, and that before a visit's number. */
static const Column *find_clock(const Dataset *dataset)
{
    const Table *records = dataset->records;
    const Column *best = table_meant(records, MEANING_TIME);
    for (int rank = 0; rank < 3; rank++) {
        for (const Column *column = records->columns;
             !best && column < records->columns + records->width; column++) {
            bool named = rank == 0   ? text_mentions(column->name,
                                                     " day days week weeks month months year years ")
                         : rank == 1 ? column->meaning == MEANING_AGE
                                     : column->role == ROLE_EVENT;
            best = named && tells_visits_apart(dataset, column) ? column : NULL;
        }
    }
    return best;
}

/*
 * The nearest measurement, if it is within `reach`. A line between two would be smoother than real
 * values are, so it serves only where none is near, and never beyond a subject's last.
 */
static double value_at(const Column *column, const Column *clock, size_t first, size_t end,
                       double time, double reach)
{
    double gaps[2] = {INFINITY, INFINITY}, values[2] = {NAN, NAN};
    for (size_t row = first; row < end; row++) {
        double gap = column_number(clock, row) - time;
        if (!isnan(column->values[row]) && fabs(gap) < gaps[gap > 0]) {
            gaps[gap > 0] = fabs(gap);
            values[gap > 0] = column->values[row];
        }
    }
    bool later = gaps[1] < gaps[0];
    if (gaps[later] <= reach && isfinite(gaps[later]))
        return values[later];
    if (isinf(gaps[0] + gaps[1]))
        return NAN;
    double scale = pow(10, column->decimals),
           line = values[0] + (values[1] - values[0]) * gaps[0] / (gaps[0] + gaps[1]);
    return is_category(column) ? values[later] : rint(line * scale) / scale;
}

/* The median time from one visit to the next. */
static double usual_gap(const Dataset *dataset, const Column *clock)
{
    Pool *pool = pool_new();
    double *gaps = POOL_NEW(pool, double, dataset->records->rows);
    size_t count = 0;
    for (size_t i = 0; i < dataset->subject_count; i++) {
        for (size_t row = dataset->first_records[i] + 1; row < dataset->first_records[i + 1];
             row++) {
            gaps[count] = fabs(column_number(clock, row) - column_number(clock, row - 1));
            count += gaps[count] > 0;
        }
    }
    double gap = stats_quantile(gaps, count, 0.5);
    pool_free(pool);
    return gap;
}

/* Half the way to the nearest other time, or to the next visit. */
static double reach_of(const Visits *visits, size_t k)
{
    return fmin(visits->gap,
                fmin(k > 0 ? visits->times[k] - visits->times[k - 1] : INFINITY,
                     k + 1 < visits->count ? visits->times[k + 1] - visits->times[k] : INFINITY)) /
           2;
}

static bool add_visit(Pool *pool, const Dataset *dataset, const Column *clock, size_t k,
                      Visits *visits, Table *wide, Error *error)
{
    const size_t fewest = 5;
    double time = visits->times[k];
    size_t seen = 0;
    for (size_t c = 0; c < dataset->subjects->width; c++) {
        const Column *measured = &dataset->records->columns[c];
        Column column = dataset->subjects->columns[c];
        if (!changes(&column) || (measured == clock && column.meaning != MEANING_AGE))
            continue;
        column.values = POOL_NEW(pool, double, wide->rows);
        for (size_t i = 0; i < wide->rows; i++)
            column.values[i] = value_at(measured, clock, dataset->first_records[i],
                                        dataset->first_records[i + 1], time, reach_of(visits, k));
        size_t count = stats_moments(column.values, wide->rows).count;
        Moments range =
            stats_moments(clock->values, is_category(clock) ? 0 : dataset->records->rows);
        if (count < fewest && count < wide->rows)
            return FAIL(error,
                        "{{times}}: only %zu subjects have %s near %s %g%s. Choose times that the "
                        "source covers, in its own unit",
                        count, column.name, clock->name, time,
                        range.count
                            ? pool_printf(pool, ", which runs from %g to %g", range.min, range.max)
                            : "");
        seen = count > seen ? count : seen;
        if (k == 0) {
            wide->columns[c] = column;
            continue;
        }
        column.name = visit_column_name(pool, column.name, time);
        column.meaning = MEANING_NONE;
        PUSH(pool, wide->columns, wide->width) = column;
    }
    if (k + 1 == visits->count && seen < wide->rows)
        texts_printf(pool, &visits->notes,
                     "%zu of %zu subjects were followed to %s %g. Unless dropped or noted as "
                     "missing, the others are filled in as if they had stayed.",
                     seen, wide->rows, clock->name, time);
    return true;
}

const Visits *visits_new(Pool *pool, const Dataset *dataset, const double *times, size_t count,
                         Error *error)
{
    const Column *clock = find_clock(dataset);
    if (!clock) {
        error_set(error, false,
                  "covariates change within subjects, but no column says when; name it with {{map "
                  "TIME=COL}}");
        return NULL;
    }
    Table *wide = pool_copy(pool, dataset->subjects, 1, sizeof *wide);
    *wide = (Table){.rows = wide->rows, wide->weights};
    for (size_t c = 0; c < dataset->subjects->width; c++) {
        Column *column = &PUSH(pool, wide->columns, wide->width);
        *column = dataset->subjects->columns[c];
        column->used &= &dataset->records->columns[c] != clock || column->meaning == MEANING_AGE;
        column->values = column->formula ? POOL_NEW(pool, double, wide->rows) : column->values;
    }
    Visits *visits = POOL_NEW(pool, Visits, 1);
    *visits = (Visits){wide, pool_copy(pool, times, count, sizeof *times), count,
                       usual_gap(dataset, clock)};
    if (count > 1 && 10 * (times[count - 1] - times[0]) < visits->gap) {
        error_set(error, false,
                  "{{times}} are in the unit of the source's %s, where visits are about %g apart; "
                  "these all lie within one",
                  clock->name, visits->gap);
        return NULL;
    }
    texts_printf(
        pool, &visits->notes,
        "The times are those of the source's %s, and each takes a subject's nearest visit.",
        clock->name);
    for (size_t k = 0; k < count; k++) {
        if (!add_visit(pool, dataset, clock, k, visits, wide, error))
            return NULL;
    }
    table_derive(wide);
    return visits;
}
