#include "pk/simulate/assignment.h"

#include <math.h>

static double *evaluated(Pool *pool, const Expression *expression, const Table *block)
{
    double *values = POOL_NEW(pool, double, block->rows);
    expression_evaluate(expression, block, values);
    return values;
}

static void assign_doses(Pool *pool, const Treatment *treatment, const Table *block,
                         Assignment *assignment)
{
    double *doses = assignment->doses = POOL_NEW(pool, double, block->rows);
    for (const DoseRule *rule = treatment->rules + treatment->rule_count;
         rule-- > treatment->rules;) {
        const double *holds = rule->condition ? evaluated(pool, rule->condition, block) : NULL;
        const double *own = evaluated(pool, rule->dose, block);
        for (size_t i = 0; i < block->rows; i++)
            doses[i] = !holds || holds[i] == 1 ? own[i] : doses[i];
    }
    assignment->sizes = treatment->per ? evaluated(pool, treatment->per, block) : NULL;
    for (size_t i = 0; i < block->rows; i++) {
        doses[i] *= assignment->sizes ? assignment->sizes[i] : 1;
        doses[i] = doses[i] >= 0 ? doses[i] : NAN;
    }
}

size_t treatment_group(const Treatment *treatment, double value)
{
    if (isnan(value) || treatment->groups.count == 0)
        return NO_GROUP;
    size_t group = treatment->cut_count > 0 || treatment->codes ? 0 : (size_t)value;
    for (size_t k = 1; treatment->codes && k < treatment->groups.count; k++)
        group += value >= treatment->codes[k];
    for (size_t cut = 0; cut < treatment->cut_count; cut++)
        group += value > treatment->cuts[cut];
    return group;
}

bool assign(Pool *pool, const Treatment *treatment, const Model *model, const Table *block,
            Assignment *assignment, Error *error)
{
    size_t items = model_layout(model).item_count;
    *assignment = (Assignment){*model, POOL_NEW(pool, const Column *, items)};
    for (size_t i = 0; i < model->effect_count; i++) {
        if (!(assignment->model.effects[i] = effect_rebind(pool, model->effects[i], block, error)))
            return false;
    }
    for (size_t i = 0; treatment->item_names && i < items; i++)
        assignment->items[i] =
            treatment->item_names[i] ? table_find(block, treatment->item_names[i], NULL) : NULL;
    assign_doses(pool, treatment, block, assignment);
    const Column *category =
        treatment->category ? table_find(block, treatment->category, NULL) : NULL;
    assignment->values = category        ? category->values
                         : treatment->by ? evaluated(pool, treatment->by, block)
                                         : NULL;
    assignment->groups = POOL_NEW(pool, size_t, block->rows);
    for (size_t i = 0; i < block->rows; i++)
        assignment->groups[i] =
            treatment_group(treatment, assignment->values ? assignment->values[i] : NAN);
    return true;
}
