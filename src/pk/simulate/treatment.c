#include "pkcov/pk/treatment.h"

#include "pkcov/pk/diagnose.h"

#include <math.h>

static double *evaluated(Pool *pool, const Expression *expression, const Table *block)
{
    double *values = POOL_NEW(pool, double, block->rows);
    expression_evaluate(expression, block, values);
    return values;
}

static void assign_doses(Pool *pool, const Treatment *treatment, const Table *block,
                         Treated *treated)
{
    for (const DoseRule *rule = treatment->rules + treatment->rule_count;
         rule-- > treatment->rules;) {
        const double *holds = rule->condition ? evaluated(pool, rule->condition, block) : NULL;
        const double *doses = evaluated(pool, rule->dose, block);
        for (size_t i = 0; i < block->rows; i++)
            treated[i].dose = !holds || holds[i] == 1 ? doses[i] : treated[i].dose;
    }
    const double *sizes = treatment->per ? evaluated(pool, treatment->per, block) : NULL;
    for (size_t i = 0; i < block->rows; i++) {
        treated[i].dose *= sizes ? sizes[i] : 1;
        treated[i].dose = treated[i].dose >= 0 ? treated[i].dose : NAN;
    }
}

static void assign_groups(Pool *pool, const Treatment *treatment, const Table *block,
                          Treated *treated)
{
    const Column *category =
        treatment->category ? table_find(block, treatment->category, NULL) : NULL;
    const double *values = category        ? category->values
                           : treatment->by ? evaluated(pool, treatment->by, block)
                                           : NULL;
    for (size_t i = 0; i < block->rows; i++) {
        treated[i].group = NO_GROUP;
        if (!values || isnan(values[i]) || treatment->groups.count == 0)
            continue;
        treated[i].group = treatment->cut_count > 0 || treatment->codes ? 0 : (size_t)values[i];
        for (size_t k = 1; treatment->codes && k < treatment->groups.count; k++)
            treated[i].group += values[i] >= treatment->codes[k];
        for (size_t cut = 0; cut < treatment->cut_count; cut++)
            treated[i].group += values[i] > treatment->cuts[cut];
    }
}

static int effect_outside(const double limits[][2], const Model *model, size_t row)
{
    int outside = -1;
    for (size_t i = 0; i < model->effect_count; i++) {
        double value = model->effects[i]->values[row];
        outside = value < limits[i][0] || value > limits[i][1] ? (int)i : outside;
    }
    return outside;
}

/* The columns that a control stream's items stand for; NULL for those that keep the study's value.
 */
static const Column **item_columns(Pool *pool, const Treatment *treatment, Layout layout,
                                   const Table *block)
{
    const Column **columns = POOL_NEW(pool, const Column *, layout.item_count);
    for (size_t i = 0; treatment->item_names && i < layout.item_count; i++)
        columns[i] =
            treatment->item_names[i] ? table_find(block, treatment->item_names[i], NULL) : NULL;
    return columns;
}

bool treatment_apply(Pool *pool, const Treatment *treatment, const Model *model, const Table *block,
                     Random *random, Treated *treated, double (*curves)[CURVE_POINTS], Error *error)
{
    Model bound = *model;
    for (size_t i = 0; i < model->effect_count; i++) {
        if (!(bound.effects[i] = effect_rebind(pool, model->effects[i], block, error)))
            return false;
    }
    assign_doses(pool, treatment, block, treated);
    assign_groups(pool, treatment, block, treated);
    double *root = POOL_NEW(pool, double, model->eta_count * model->eta_count);
    model_omega_root(model, root);
    Recipient *recipient = recipient_new(pool, &bound, treatment->regimen);
    Layout layout = model_layout(model);
    const Column **columns = item_columns(pool, treatment, layout, block);
    for (size_t row = 0; row < block->rows; row++) {
        double etas[MAX_ETAS];
        draw_etas(model->eta_count, root, random, etas);
        for (size_t i = 0; i < model->effect_count; i++)
            recipient->effects[i] = bound.effects[i]->values[row];
        for (size_t i = 0; i < layout.item_count; i++)
            recipient->items[i] = columns[i] ? column_number(columns[i], row) : recipient->items[i];
        treated[row].unseen = effect_outside(treatment->seen, &bound, row);
        treated[row].beyond = effect_outside(treatment->reach, &bound, row);
        treated[row].exposure =
            recipient_expose(recipient, treated[row].dose, etas, curves ? curves[row] : NULL,
                             curves ? CURVE_POINTS : 0);
    }
    return true;
}
