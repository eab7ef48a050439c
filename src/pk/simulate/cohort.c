/* Spells a planned trial out as records. Subject i has row i, and one more row describes a sample.
 */
#include "pkcov/pk/trial.h"

#include "pk/simulate/assignment.h"
#include "pkcov/numeric/stats.h"

#include <math.h>

static Layout cohort_layout(Pool *pool, const Model *model, const Assignment *assignment,
                            size_t rows)
{
    Layout layout = model_layout(model);
    const Habit *habit = model->declared ? &model->declared->habit : NULL;
    Item *items = POOL_NEW(pool, Item, layout.item_count);
    for (size_t k = 0; k < layout.item_count; k++) {
        const Column *column = assignment->items[k];
        double *values = POOL_NEW(pool, double, rows + 1);
        for (size_t row = 0; row <= rows; row++)
            values[row] = !habit                       ? 1
                          : row == rows                ? habit->items[k]
                          : layout.items[k].selects    ? habit->dose_items[k]
                          : habit->dose_item == (int)k ? assignment->doses[row]
                          : column                     ? column_number(column, row)
                                                       : habit->items[k];
        items[k] = layout.items[k];
        items[k].values = values;
    }
    layout.items = items;
    return layout;
}

/* A sample at the time of a dose is a trough. */
static Subject schedule(Pool *pool, Record dose, Record sample, Regimen regimen,
                        const double *times, size_t count, Layout layout)
{
    size_t doses = regimen.doses ? regimen.doses : 1, given = 0, size = 0;
    Record *records = POOL_NEW(pool, Record, doses + count);
    for (size_t j = 0; j < count; j++) {
        for (; given < doses &&
               (given == 0 || (double)given * regimen.interval < times[j] * (1 - 1e-9));
             given++) {
            dose.time = (double)given * regimen.interval;
            records[size++] = dose;
        }
        sample.time = times[j];
        records[size++] = sample;
    }
    return subject_new(pool, records, size, layout);
}

bool cohort_enrol(Pool *pool, const Treatment *treatment, const Model *model, const Table *subjects,
                  const double *times, size_t count, Cohort *cohort, Error *error)
{
    Assignment assignment;
    if (!assign(pool, treatment, model, subjects, &assignment, error))
        return false;
    size_t rows = subjects->rows, enrolled = 0;
    cohort->model = assignment.model;
    cohort->model.origin[PK_CL] = NAN;
    for (size_t i = 0; i < model->effect_count; i++) {
        Effect *effect = pool_copy(pool, assignment.model.effects[i], 1, sizeof *effect);
        Moments range = stats_moments(effect->values, rows);
        effect->min = range.min;
        effect->max = range.max;
        effect->varies = false;
        effect->fixed = NULL;
        cohort->model.effects[i] = effect;
    }
    Layout layout = cohort_layout(pool, model, &assignment, rows);
    Subject *list = POOL_NEW(pool, Subject, rows);
    cohort->groups = POOL_NEW(pool, size_t, rows);
    for (size_t row = 0; row < rows; row++) {
        if (!(assignment.doses[row] > 0))
            continue;
        Record dose = regimen_dose(model, treatment->regimen, assignment.doses[row]);
        Record sample = regimen_sample(model);
        dose.row = sample.row = row;
        sample.like = rows;
        sample.observed = NAN;
        cohort->groups[enrolled] = assignment.groups[row];
        list[enrolled++] = schedule(pool, dose, sample, treatment->regimen, times, count, layout);
    }
    cohort->design = design_of(pool, list, enrolled);
    return enrolled > 0 || FAIL(error, "the rules give no subject a dose");
}
