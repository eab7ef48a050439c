/* A treatment in words. */
#include "study/exposure/state.h"

#include <math.h>
#include <string.h>

const char *const metric_labels[] = {"AUC", "Cmax", "trough"};

const char *exposure_group_name(const ExposureState *state, size_t row)
{
    return row ? state->treatment.groups.items[row - 1] : "all";
}

static const char *with_unit(Pool *pool, const char *number, const char *unit)
{
    return unit ? pool_printf(pool, "%s %s", number, unit) : number;
}

const char *exposure_metric_unit(Pool *pool, const ExposureState *state)
{
    Units units = state->analysis.units;
    if (state->treatment.metric != METRIC_AUC || !units.concentration)
        return units.concentration;
    return units.time ? pool_printf(pool, "%s*%s", units.time, units.concentration) : NULL;
}

const char *exposure_window(Pool *pool, const ExposureState *state)
{
    const Treatment *treatment = &state->treatment;
    const char *low = number_text(pool, treatment->low, 4);
    const char *metric = metric_labels[treatment->metric];
    return with_unit(pool,
                     isinf(treatment->high) ? pool_printf(pool, "%s from %s", metric, low)
                                            : pool_printf(pool, "%s %s to %s", metric, low,
                                                          number_text(pool, treatment->high, 4)),
                     exposure_metric_unit(pool, state));
}

const char *exposure_dose_text(Pool *pool, const ExposureState *state, const char *amount)
{
    const Treatment *treatment = &state->treatment;
    const char *per = "", *unit = state->analysis.units.amount;
    if (treatment->per) {
        Texts names = expression_columns(treatment->per);
        const Column *size =
            names.count == 1 && strchr(expression_text(treatment->per), '`')
                ? table_find(state->analysis.dataset->subjects, names.items[0], NULL)
                : NULL;
        per = size && size->unit ? pool_printf(pool, "%s%s", unit ? "/" : " per ", size->unit)
                                 : pool_printf(pool, " per %s",
                                               size ? size->name : expression_text(treatment->per));
    }
    return pool_printf(pool, "%s%s",
                       with_unit(pool,
                                 amount ? amount
                                 : unit ? " in"
                                        : "",
                                 unit),
                       per);
}

const char *exposure_doses(Pool *pool, const ExposureState *state)
{
    const Treatment *treatment = &state->treatment;
    Texts rules = {0};
    for (size_t i = 0; i < treatment->rule_count; i++) {
        const DoseRule *rule = &treatment->rules[i];
        texts_printf(pool, &rules, "%s%s%s%s", i > 0 && !rule->condition ? "else " : "",
                     exposure_dose_text(pool, state, expression_text(rule->dose)),
                     rule->condition ? " if " : "",
                     rule->condition ? expression_text(rule->condition) : "");
    }
    return texts_join(pool, rules, ", ");
}

const char *exposure_schedule(Pool *pool, const ExposureState *state)
{
    Regimen regimen = state->treatment.regimen;
    const char *unit = state->analysis.units.time;
    const char *every = pool_printf(pool, "every %s",
                                    with_unit(pool, number_text(pool, regimen.interval, 4), unit));
    return regimen.duration > 0
               ? pool_printf(pool, "%s, infused over %s", every,
                             with_unit(pool, number_text(pool, regimen.duration, 4), unit))
               : every;
}
