/* The notes and knobs that every study of a treatment has. */
#include "study/exposure/state.h"

#include <math.h>

void add_number_hint(Result *result, const char *setting, double value, double scale,
                     const char *unit)
{
    Pool *pool = result->pool;
    result_add_hint(result, setting, isfinite(value) ? number_text(pool, value, 4) : "none",
                    numbers_around(pool, scale, 15))
        ->unit = unit;
}

void exposure_summarise(const ExposureState *state, Result *result)
{
    const Treatment *treatment = &state->treatment;
    const Table *subjects = state->analysis.dataset->subjects;
    Pool *pool = result->pool;
    analysis_summarise(state->fitted, result);
    if (state->fitted != &state->analysis)
        texts_printf(pool, &result->notes,
                     "The model is fitted to the study %s, and the subjects are drawn from %s.",
                     state->fitted->dataset->name, state->analysis.dataset->name);
    if (state->source)
        population_add_target_hints(state->source, result);
    double dose = treatment->usual_dose;
    number_parse(expression_text(treatment->rules[treatment->rule_count - 1].dose), &dose);
    Units units = state->analysis.units;
    /* The slider keeps still, unless a typed dose lies off it. */
    bool usual = fabs(log10(dose / treatment->usual_dose)) < 2;
    add_number_hint(result, "dose", treatment->usual_dose, usual ? treatment->usual_dose : dose,
                    treatment->per ? NULL : units.amount);
    add_number_hint(result, "interval", treatment->regimen.interval, 0, units.time);
    add_number_hint(result, "infusion", treatment->regimen.duration, 0, units.time);
    Texts by = {0}, per = {0};
    texts_add(pool, &by, "");
    texts_add(pool, &by, "none");
    texts_add(pool, &per, "");
    for (size_t i = 0; i < state->analysis.covariates.count; i++) {
        const Column *column = table_find(subjects, state->analysis.covariates.items[i], NULL);
        if (column)
            texts_add(pool, &by, column->name);
        if (column && column->role == ROLE_CONTINUOUS)
            texts_add(pool, &per, column->name);
    }
    const char *grouped =
        treatment->by ? texts_join(pool, expression_columns(treatment->by), ",") : "none";
    result_add_hint(result, "by", treatment->category ? treatment->category : grouped, by);
    result_add_hint(result, "per", NULL, per);
}
