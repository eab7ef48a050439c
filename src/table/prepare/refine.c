/* Adds derived columns to the records, and checks them against the data. */
#include "table/prepare/refine.h"

#include "table/core/levels.h"
#include "table/prepare/derive.h"

#include <math.h>
#include <string.h>

/* Rounded constants, such as 1.23 in Cockcroft-Gault for umol/L, differ by less. */
#define AGREEMENT 0.005

static bool apply_role(Refiner *refiner, Column *column)
{
    size_t rows = refiner->records->rows;
    if (texts_find(refiner->options->categorical, column->name) >= 0)
        return column_categorise(refiner->pool, column, rows, refiner->error);
    if (texts_find(refiner->options->continuous, column->name) < 0 || column->levels.count == 0)
        return true;
    if (!column->codes)
        return FAIL(refiner->error, "it gives words, so it cannot be {{continuous}}");
    values_recode(column->values, rows, column->codes);
    column->role = ROLE_CONTINUOUS;
    column->levels = (Texts){0};
    column->codes = NULL;
    return true;
}

static Column *add_derived(Refiner *refiner, const char *definition)
{
    Column *column = table_add_derived(refiner->pool, refiner->records, definition, refiner->error);
    if (column && apply_role(refiner, column))
        return column;
    error_prefix(refiner->error, "{{derive %.*s}}: ", (int)strcspn(definition, "="), definition);
    return NULL;
}

/* A bundled set's own column, as "NAME=EXPR | ABOUT | UNIT". It gives way to the user's changes. */
static void add_default(Refiner *refiner, const char *entry, Texts redefined)
{
    Texts parts = text_split(refiner->pool, entry, "|");
    Table before = *refiner->records;
    Column *column = add_derived(refiner, parts.items[0]);
    if (!column)
        return;
    column->about = parts.count > 1 ? parts.items[1] : NULL;
    column->unit = parts.count > 2 ? parts.items[2] : NULL;
    Texts inputs = expression_columns(column->formula);
    for (size_t i = 0; i < inputs.count; i++) {
        if (texts_find(redefined, inputs.items[i]) >= 0)
            *refiner->records = before;
    }
}

static bool derive(Refiner *refiner)
{
    Dataset *dataset = refiner->dataset;
    Texts definitions = refiner->refinement->derive;
    for (size_t i = 0; i < definitions.count; i++) {
        const char *name = definition_name(refiner->pool, definitions.items[i], refiner->error);
        if (!name)
            return FAIL_WITHIN(refiner->error, "{{derive}}: ");
        if (dataset->id && text_same(name, dataset->id->name))
            return FAIL(refiner->error, "{{derive}}: %s is the subject column; choose another name",
                        name);
        texts_add(refiner->pool, &dataset->derived, name);
    }
    for (size_t i = 0; i < dataset->default_derive.count; i++)
        add_default(refiner, dataset->default_derive.items[i], dataset->derived);
    for (size_t i = 0; i < definitions.count; i++) {
        if (!add_derived(refiner, definitions.items[i]))
            return false;
    }
    return true;
}

static void compare_with_file(Refiner *refiner, const Column *column)
{
    const Table *subjects = refiner->subjects;
    const Column *stored =
        table_find(subjects, pool_printf(refiner->pool, "%s_FILE", column->name), NULL);
    if (!stored)
        return;
    size_t compared = 0;
    size_t differing = 0;
    for (size_t row = 0; row < subjects->rows; row++) {
        double ours = column_number(column, row);
        double gap = fabs(column_number(stored, row) - ours);
        compared += !isnan(gap);
        differing += gap > AGREEMENT * fabs(ours) + 0.5 * pow(10, -stored->decimals);
    }
    refiner_note(refiner,
                 "The file's own %s is now %s. It differs from the formula by over %g%% "
                 "in %zu of %zu subjects.",
                 column->name, stored->name, 100 * AGREEMENT, differing, compared);
}

static bool audit(Refiner *refiner, const Column *column)
{
    const Dataset *dataset = refiner->dataset;
    Audit found = expression_audit(refiner->pool, column->formula, refiner->records);
    if (found.impossible)
        return FAIL(refiner->error, "{{derive %s}}: %s %zu: %s, or drop such rows with {{where}}",
                    column->name, dataset->line_word, dataset_line(dataset, found.row),
                    found.impossible);
    if (found.caution)
        refiner_note(refiner, "%s: %s.", column->name, found.caution);
    compare_with_file(refiner, column);
    return true;
}

Dataset *dataset_refine(Pool *pool, const Dataset *read, const ReadOptions *options,
                        const Refinement *refinement, Error *error)
{
    Dataset *dataset = pool_copy(pool, read, 1, sizeof *read);
    Table *records = pool_copy(pool, read->records, 1, sizeof(Table));
    records->columns = pool_copy(pool, records->columns, records->width, sizeof(Column));

    dataset->notes = (Texts){0};
    texts_extend(pool, &dataset->notes, read->notes);

    Refiner refiner = {pool, dataset, records, NULL, options, refinement, error};
    dataset->read = read->records;
    if (!derive(&refiner) || !refiner_assign_meanings(&refiner) || !refiner_filter(&refiner) ||
        !refiner_find_units(&refiner))
        return NULL;
    refiner_question_values(&refiner);
    refiner_take_baselines(&refiner);
    dataset->records = refiner.records;
    dataset->subjects = refiner.subjects;
    if (read->id)
        dataset->id = &refiner.subjects->columns[read->id - read->records->columns];
    for (size_t i = 0; i < records->width; i++) {
        const Column *column = &refiner.subjects->columns[i];
        if (column->formula && !column->fault && !audit(&refiner, column))
            return NULL;
    }
    return refiner_choose_covariates(&refiner) ? dataset : NULL;
}
