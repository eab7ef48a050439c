/* The subgroups of a treatment, and their names. */
#include "pkcov/numeric/order.h"
#include "study/exposure/state.h"

#include <math.h>

void groups_quarter(Pool *pool, const Table *subjects, ExposureState *state)
{
    Treatment *treatment = &state->treatment;
    const char *name = state->grouped;
    state->quartered = true;
    treatment->groups = (Texts){0};
    treatment->cut_count = 0;
    double most = source_quantile(pool, treatment->by, subjects, 1);
    const char *last = NULL;
    for (int quarter = 1; quarter <= 3; quarter++) {
        double cut =
            number_rounded(source_quantile(pool, treatment->by, subjects, quarter / 4.0), 3);
        if (!(cut < most) || (last && cut == treatment->cuts[treatment->cut_count - 1]))
            continue;
        const char *text = number_text(pool, cut, 3);
        texts_add(pool, &treatment->groups,
                  last ? pool_printf(pool, "%s %s-%s", name, last, text)
                       : pool_printf(pool, "%s <= %s", name, text));
        treatment->cuts[treatment->cut_count++] = cut;
        last = text;
    }
    if (last)
        texts_printf(pool, &treatment->groups, "%s > %s", name, last);
}

void groups_cut_at(Pool *pool, ExposureState *state, const double *cuts, size_t count)
{
    Treatment *treatment = &state->treatment;
    const char *name = state->grouped, *last = NULL;
    treatment->groups = (Texts){0};
    treatment->cut_count = count;
    for (size_t i = 0; i < count; i++) {
        const char *text = number_text(pool, cuts[i], 6);
        texts_add(pool, &treatment->groups,
                  last ? pool_printf(pool, "%s %s to <%s", name, last, text)
                       : pool_printf(pool, "%s < %s", name, text));
        treatment->cuts[i] = nextafter(cuts[i], -INFINITY);
        last = text;
    }
    if (last)
        texts_printf(pool, &treatment->groups, "%s >= %s", name, last);
}

static bool cut_as_given(Pool *pool, Reals given, ExposureState *state, Error *error)
{
    if (given.count >= MAX_GROUPS)
        return FAIL_USAGE(error, "{{cuts}}: give fewer than %d", MAX_GROUPS);
    groups_cut_at(pool, state, order_sorted(pool, given.items, given.count), given.count);
    return true;
}

static void take_levels(Pool *pool, const Column *values, bool own, Treatment *treatment)
{
    if (!own) {
        treatment->codes = expression_gives_levels(treatment->by) ? NULL : values->codes;
        treatment->groups = values->levels;
        return;
    }
    treatment->category = values->name;
    for (size_t i = 0; i < values->levels.count; i++)
        texts_printf(pool, &treatment->groups, "%s %s", values->name, values->levels.items[i]);
}

bool groups_plan(Pool *pool, const TreatmentSettings *settings, ExposureState *state, Error *error)
{
    const Table *subjects = state->analysis.dataset->subjects;
    Treatment *treatment = &state->treatment;
    const char *by = settings->by;
    bool cut = settings->cuts.count > 0 || settings->bands > 0;
    if (!by && state->model.effect_count > 0)
        by = state->model.effects[0]->column->name;
    if (!by && state->analysis.coded_count > 0 &&
        table_find(subjects, state->analysis.coded[0]->name, NULL))
        by = state->analysis.coded[0]->name;
    if (!by || text_same(by, "none"))
        return !cut || FAIL_USAGE(error, "name the covariate to cut with {{by}}");
    if (!(treatment->by = treatment_parse(pool, by, subjects, treatment, error)))
        return FAIL_WITHIN(error, "{{by}}: ");
    const Column *column = table_find(subjects, by, NULL);
    bool condition = !column && condition_parse(pool, by, subjects, NULL);
    if (cut && (condition || (column && column->levels.count > 0 && !column->codes) ||
                (!column && expression_gives_levels(treatment->by))))
        return FAIL_USAGE(error, "%s is no number to cut; name one with {{by}}, or clear {{%s}}",
                          by, settings->bands ? "bands" : "cuts");
    if (condition) {
        texts_add(pool, &treatment->groups, "the others");
        texts_add(pool, &treatment->groups, by);
        return true;
    }
    state->grouped = column ? column->name : by;
    if (cut)
        return cut_as_given(pool, settings->cuts, state, error);
    Table wider = *subjects;
    const Column *values =
        column ? column
               : table_add_derived(pool, &wider, pool_printf(pool, "SUBGROUP_=%s", by), error);
    if (!values)
        return FAIL_WITHIN(error, "{{by}}: ");
    if (values->levels.count > MAX_GROUPS)
        return FAIL(error, "{{by}}: %s has over %d levels", by, MAX_GROUPS);
    if (values->levels.count == 0)
        groups_quarter(pool, subjects, state);
    else
        take_levels(pool, values, column, treatment);
    return true;
}
