/* From settings to a treatment. What they leave open follows the study that was fitted. */
#include "pkcov/numeric/stats.h"
#include "pkcov/table/unit.h"
#include "study/exposure/state.h"

#include <math.h>
#include <string.h>

/* For a model that knows no regimen, or only a single dose. */
static const double usual_amount = 100;
static const double usual_hours = 24;

static void need(Pool *pool, Treatment *treatment, Texts columns)
{
    for (size_t i = 0; i < columns.count; i++) {
        if (texts_find(treatment->needed, columns.items[i]) < 0)
            texts_add(pool, &treatment->needed, columns.items[i]);
    }
}

/* A column's name may not be a valid expression as it stands. */
static const Expression *parse(Pool *pool, const char *text, const Table *table,
                               Treatment *treatment, Error *error)
{
    const char *quoted = table_find(table, text, NULL) ? pool_printf(pool, "`%s`", text) : text;
    const Expression *expression = expression_parse(pool, quoted, table, error);
    if (expression)
        need(pool, treatment, expression_columns(expression));
    return expression;
}

static double source_quantile(Pool *pool, const Expression *expression, const Table *subjects,
                              double probability)
{
    double *values = POOL_NEW(pool, double, subjects->rows);
    expression_evaluate(expression, subjects, values);
    return stats_quantile(values, stats_present(values, subjects->rows, values), probability);
}

static void cut_into_quarters(Pool *pool, const char *name, const Table *subjects,
                              Treatment *treatment)
{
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

static bool plan_groups(Pool *pool, const char *by, ExposureState *state, Error *error)
{
    const Table *subjects = state->analysis.dataset->subjects;
    Treatment *treatment = &state->treatment;
    if (!by && state->model.effect_count > 0)
        by = state->model.effects[0]->column->name;
    if (!by && state->analysis.coded_count > 0 &&
        table_find(subjects, state->analysis.coded[0]->name, NULL))
        by = state->analysis.coded[0]->name;
    if (!by || text_same(by, "none"))
        return true;
    if (!(treatment->by = parse(pool, by, subjects, treatment, error)))
        return FAIL_WITHIN(error, "{{by}}: ");
    const Column *column = table_find(subjects, by, NULL);
    if (!column && condition_parse(pool, by, subjects, NULL)) {
        texts_add(pool, &treatment->groups, "the others");
        texts_add(pool, &treatment->groups, by);
        return true;
    }
    Table wider = *subjects;
    const Column *values =
        column ? column
               : table_add_derived(pool, &wider, pool_printf(pool, "SUBGROUP_=%s", by), error);
    if (!values)
        return FAIL_WITHIN(error, "{{by}}: ");
    if (values->levels.count > MAX_GROUPS)
        return FAIL(error, "{{by}}: %s has over %d levels", by, MAX_GROUPS);
    if (values->levels.count == 0) {
        cut_into_quarters(pool, column ? column->name : by, subjects, treatment);
    } else if (column) {
        treatment->category = column->name;
        for (size_t i = 0; i < column->levels.count; i++)
            texts_printf(pool, &treatment->groups, "%s %s", column->name, column->levels.items[i]);
    } else {
        treatment->codes = expression_gives_levels(treatment->by) ? NULL : values->codes;
        treatment->groups = values->levels;
    }
    return true;
}

static bool add_rule(Pool *pool, const Expression *condition, const char *dose,
                     const Table *subjects, Treatment *treatment, Error *error)
{
    double number;
    if (number_parse(dose, &number) && (number > 1e15 || number < (condition ? 0 : 1e-12)))
        return FAIL_USAGE(error, "a dose must lie above 0 and up to 1e15");
    DoseRule rule = {condition, parse(pool, dose, subjects, treatment, error)};
    PUSH(pool, treatment->rules, treatment->rule_count) = rule;
    return rule.dose &&
           (!expression_gives_levels(rule.dose) || FAIL(error, "%s is no amount", dose));
}

static bool plan_rules(Pool *pool, Texts texts, const Table *subjects, Treatment *treatment,
                       Error *error)
{
    for (size_t i = 0; i < texts.count; i++) {
        const char *text = texts.items[i];
        const char *colon = strrchr(text, ':');
        if (!colon)
            return FAIL_USAGE(error, "{{dose-if %s}}: write CONDITION:DOSE, as in 'CRCL < 60: 50'",
                              text);
        const Expression *condition =
            condition_parse(pool, text_trimmed(pool, text, colon - text), subjects, error);
        if (!condition ||
            !add_rule(pool, condition, text_trimmed(pool, colon + 1, strlen(colon + 1)), subjects,
                      treatment, error))
            return FAIL_WITHIN(error, "{{dose-if}}: ");
        need(pool, treatment, expression_columns(condition));
    }
    return true;
}

/* In a subject with the study's median covariates. */
static double typical_metric(Pool *pool, const ExposureState *state, Regimen regimen, double dose)
{
    const Model *model = &state->studied;
    Recipient *recipient = recipient_new(pool, model, regimen);
    for (size_t i = 0; i < model->effect_count; i++) {
        const Fact *range = origin_range(state->origin, model->effects[i]->column->name);
        recipient->effects[i] =
            range && model->effects[i]->form != FORM_CATEGORICAL ? range->numbers[1] : NAN;
    }
    return recipient_expose(recipient, dose, NULL, NULL, 0).metrics[state->treatment.metric];
}

static bool plan_window(const TreatmentSettings *settings, Treatment *treatment, Error *error)
{
    bool given = !isnan(settings->low) || !isnan(settings->high);
    bool usual = !given && treatment->typical > 0;
    treatment->judged = given || usual;
    treatment->usual_window = usual;
    treatment->low = usual ? number_rounded(treatment->typical / 1.5, 2) : fmax(settings->low, 0);
    treatment->high =
        usual ? number_rounded(treatment->typical * 1.5, 2) : fmin(settings->high, INFINITY);
    return !(treatment->low > treatment->high) ||
           FAIL_USAGE(error, "the window's low end, %g, is above its high end", treatment->low);
}

/* An estimated effect holds to the width of its data beyond them, and to half their least. */
static void plan_reach(const ExposureState *state, bool extrapolate, Treatment *treatment)
{
    const Model *model = &state->studied;
    for (size_t i = 0; i < model->effect_count; i++) {
        const Effect *effect = model->effects[i];
        const Fact *range = origin_range(state->origin, effect->column->name);
        double least = range ? range->numbers[0] : effect->reference / 1.5;
        double most = range ? range->numbers[2] : effect->reference * 1.5;
        bool free = extrapolate || effect->form == FORM_CATEGORICAL || effect->fixed ||
                    state->analysis.typed[model_effect_slot(model, i)] || !(least < most);
        treatment->seen[i][0] = free || !range ? -INFINITY : least;
        treatment->seen[i][1] = free || !range ? INFINITY : most;
        double low = least - (most - least);
        treatment->reach[i][0] = free ? -INFINITY : 4 * least > most ? fmax(low, least / 2) : low;
        treatment->reach[i][1] = free ? INFINITY : most + (most - least);
    }
}

static bool plan_regimen(Pool *pool, const TreatmentSettings *settings, ExposureState *state,
                         Error *error)
{
    Treatment *treatment = &state->treatment;
    Regimen usual;
    double amount;
    bool known = origin_regimen(state->origin, &usual, &amount);
    const char *unit = state->analysis.units.time;
    double day = unit_ratio("h", unit) > 0 ? usual_hours * unit_ratio("h", unit) : usual_hours;
    /* What saturates may have no steady state, so it follows a study of single doses. */
    const PkDesign *design = state->fitted->design;
    if (design && !(usual.interval > 0) &&
        !program_facts(model_program(pool, &state->model))->linear)
        usual = regimen_of(design, &amount);
    amount = known ? amount : usual_amount;
    usual.interval = fmax(usual.interval > 0 ? usual.interval : day, usual.duration);
    Regimen *regimen = &treatment->regimen;
    regimen->interval = isnan(settings->interval) ? usual.interval : settings->interval;
    regimen->duration =
        isnan(settings->duration) ? fmin(usual.duration, regimen->interval) : settings->duration;
    regimen->doses = options_given(state->analysis.options, setting_in(treatment_settings, "doses"))
                         ? settings->doses
                         : usual.doses;
    if (regimen->duration > regimen->interval)
        return FAIL_USAGE(error, "the infusion of %g outlasts the interval of %g",
                          regimen->duration, regimen->interval);

    const Table *subjects = state->analysis.dataset->subjects;
    double size = treatment->per ? source_quantile(pool, treatment->per, subjects, 0.5) : 1;
    if (!(size > 0))
        return FAIL(error, "{{per}}: %s must be above 0 to scale a dose", settings->per);
    treatment->usual_dose = number_rounded(amount / size, 3);
    if (!add_rule(pool, NULL,
                  settings->dose ? settings->dose : number_text(pool, treatment->usual_dose, 3),
                  subjects, treatment, error))
        return FAIL_WITHIN(error, "{{dose}}: ");
    /* A model of doses per kg has its volumes per kg too, so the size would count twice. */
    const char *dosed_in = state->analysis.units.amount;
    const Expression *dose = treatment->rules[treatment->rule_count - 1].dose;
    if (dosed_in && strchr(dosed_in, '/') &&
        (treatment->per || (expression_columns(dose).count > 0 &&
                            source_quantile(pool, dose, subjects, 0.5) > 5 * amount)))
        return FAIL(
            error,
            "this model takes its doses in %s already; give {{dose}} in that unit, without {{per}}",
            dosed_in);
    /* The default window stays where it is while the regimen or a value is changed. */
    treatment->typical = known ? typical_metric(pool, state, usual, amount) : NAN;
    return plan_window(settings, treatment, error);
}

static bool keeps_to_codes(const Column *column, size_t rows, const Column *coded)
{
    for (size_t row = 0; coded->codes && row < rows; row++) {
        double number = column_number(column, row);
        if (number < coded->codes[0] || number > coded->codes[coded->levels.count - 1])
            return false;
    }
    return true;
}

/* The population gives the covariates that a run's code reads. Any other item keeps the study's
 * usual value. */
static bool plan_items(Job *job, bool extrapolate, ExposureState *state, Error *error)
{
    Pool *pool = job_pool(job);
    const Table *subjects = state->analysis.dataset->subjects;
    Layout layout = model_layout(&state->model);
    state->treatment.item_names = POOL_NEW(pool, const char *, layout.item_count);
    for (size_t k = 0; k < state->analysis.coded_count; k++) {
        const Column *coded = state->analysis.coded[k],
                     *column = table_find(subjects, coded->name, NULL);
        const Column *like = coded->meaning ? table_meant(subjects, coded->meaning) : NULL;
        size_t item = 0;
        while (!text_same(layout.items[item].name, coded->name))
            item++;
        if (column ? (column->levels.count > 0 && !column->codes) ||
                         (coded->levels.count == 2 && !extrapolate &&
                          !keeps_to_codes(column, subjects->rows, coded))
                   : like != NULL)
            return FAIL(
                error,
                "the model reads %s as a number, %s. Make that from %s with {{derive %s=%s}}",
                coded->name,
                coded->codes ? pool_printf(pool, "which its study codes as %s",
                                           texts_join(pool, coded->levels, ", "))
                             : "in the units of its study",
                state->analysis.dataset->name, coded->name, column ? "EXPR" : like->name);
        if (!column) {
            job_note(job, "%s has no %s, so everyone has the study's usual %g.",
                     state->analysis.dataset->name, coded->name,
                     state->model.declared->habit.items[item]);
            continue;
        }
        state->treatment.item_names[item] = column->name;
        need(pool, &state->treatment, (Texts){&state->treatment.item_names[item], 1});
        const Fact *range = origin_range(state->origin, coded->name);
        Moments moments = stats_moments(column->values, subjects->rows);
        if (range && column->levels.count == 0 &&
            (moments.mean < range->numbers[0] || moments.mean > range->numbers[2]))
            job_note(job,
                     "The study had %s from %g to %g, and these subjects mostly lie outside that.",
                     coded->name, range->numbers[0], range->numbers[2]);
    }
    return true;
}

bool treatment_plan(Job *job, const TreatmentSettings *settings, ExposureState *state, Error *error)
{
    Pool *pool = job_pool(job);
    const Table *subjects = state->analysis.dataset->subjects;
    Treatment *treatment = &state->treatment;
    treatment->metric = (Metric)settings->metric;
    for (size_t i = 0; i < state->model.effect_count; i++)
        need(pool, treatment, (Texts){(const char *[]){state->model.effects[i]->column->name}, 1});
    plan_reach(state, settings->extrapolate, treatment);
    if (!plan_items(job, settings->extrapolate, state, error))
        return false;
    if (settings->per && !(treatment->per = parse(pool, settings->per, subjects, treatment, error)))
        return FAIL_WITHIN(error, "{{per}}: ");
    const Column *size = settings->per ? table_find(subjects, settings->per, NULL) : NULL;
    if (size && size->levels.count > 0 && !size->codes)
        return FAIL(error, "{{per}}: %s is a category; use {{dose-if}} for subgroups", size->name);
    return plan_rules(pool, settings->rules, subjects, treatment, error) &&
           plan_groups(pool, settings->by, state, error) &&
           plan_regimen(pool, settings, state, error);
}
