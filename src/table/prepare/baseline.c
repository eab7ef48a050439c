/* Keeps some of the records, and takes one row per subject from them. */
#include "table/core/levels.h"
#include "table/prepare/derive.h"
#include "table/prepare/refine.h"

#include <math.h>

static void keep_rows(Refiner *refiner, const size_t *rows, size_t count)
{
    Pool *pool = refiner->pool;
    Dataset *dataset = refiner->dataset;
    uint32_t *lines = POOL_NEW(pool, uint32_t, count);
    size_t *firsts = POOL_NEW(pool, size_t, dataset->subject_count + 1);
    size_t subjects = 0;
    for (size_t i = 0, next = 0; i < count; i++) {
        lines[i] = dataset->lines[rows[i]];
        if (dataset->first_records[next] <= rows[i])
            firsts[subjects++] = i;
        while (dataset->first_records[next] <= rows[i])
            next++;
    }
    firsts[subjects] = count;
    dataset->lines = lines;
    dataset->first_records = firsts;
    dataset->subject_count = subjects;
    refiner->records = table_take(pool, refiner->records, rows, count);
    for (size_t i = 0; i < refiner->records->width; i++) {
        Column *column = &refiner->records->columns[i];
        if (!column->formula)
            column_drop_unused_levels(pool, column, count);
    }
}

static bool filter(Refiner *refiner, Pool *scratch)
{
    const Table *records = refiner->records;
    const Dataset *dataset = refiner->dataset;
    const Expression *condition =
        condition_parse(scratch, refiner->refinement->where, records, refiner->error);
    if (!condition)
        return false;
    Audit audit = expression_audit(scratch, condition, records);
    if (audit.impossible)
        return FAIL(refiner->error, "%s %zu: %s", dataset->line_word,
                    dataset_line(dataset, audit.row), audit.impossible);
    double *holds = POOL_NEW(scratch, double, records->rows);
    size_t *rows = POOL_NEW(scratch, size_t, records->rows);
    size_t count = 0;
    size_t undecided = 0;
    expression_evaluate(condition, records, holds);
    for (size_t row = 0; row < records->rows; row++) {
        undecided += isnan(holds[row]) != 0;
        if (holds[row] == 1)
            rows[count++] = row;
    }
    if (count == 0)
        return FAIL(refiner->error, "none of the %zu rows has %.200s", records->rows,
                    expression_text(condition));
    if (undecided)
        refiner_note(refiner, "Rows dropped because {{where}} meets a missing value: %zu.",
                     undecided);
    if (count < records->rows)
        keep_rows(refiner, rows, count);
    return true;
}

bool refiner_filter(Refiner *refiner)
{
    if (!refiner->refinement->where)
        return true;
    Pool *scratch = pool_new();
    bool filtered = filter(refiner, scratch);
    pool_free(scratch);
    return filtered || FAIL_WITHIN(refiner->error, "{{where}}: ");
}

/* The first value that is not missing. Returns how many were not on a subject's first row. */
static size_t take_first_values(const Dataset *dataset, Column *column, double *baselines)
{
    size_t late = 0;
    for (size_t subject = 0; subject < dataset->subject_count; subject++) {
        size_t first = dataset->first_records[subject];
        size_t end = dataset->first_records[subject + 1];
        size_t row = first;
        while (row < end && isnan(column->values[row]))
            row++;
        baselines[subject] = row < end ? column->values[row] : NAN;
        late += row > first && row < end;
        for (; row < end && !column->varies; row++)
            column->varies = islessgreater(column->values[row], baselines[subject]);
    }
    return late;
}

/* The inputs of a formula may be known, although never on one row. */
static void derive_from_baselines(Column *column, const Table *subjects)
{
    Pool *scratch = pool_new();
    double *computed = POOL_NEW(scratch, double, subjects->rows);
    column_derive(column, subjects, computed);
    for (size_t row = 0; row < subjects->rows; row++) {
        if (isnan(column->values[row]))
            column->values[row] = computed[row];
    }
    pool_free(scratch);
}

void refiner_take_baselines(Refiner *refiner)
{
    Table *records = refiner->records;
    size_t count = refiner->dataset->subject_count;
    refiner->late = POOL_NEW(refiner->pool, size_t, records->width);
    refiner->subjects = records;
    if (count == records->rows)
        return;
    Table *subjects = refiner->subjects = table_like(refiner->pool, records, count);
    for (size_t i = 0; i < records->width; i++) {
        Column *column = &subjects->columns[i];
        refiner->late[i] =
            take_first_values(refiner->dataset, &records->columns[i], column->values);
        column->varies = records->columns[i].varies;
        if (column->formula)
            derive_from_baselines(column, subjects);
    }
}
