/* From settings to a treatment. What they leave open follows the study that was fitted. */
#include "pkcov/numeric/stats.h"
#include "pkcov/table/unit.h"
#include "study/exposure/state.h"

#include <math.h>
#include <string.h>

/* For a model that knows no regimen, or only a single dose. */
static const double usual_amount = 100;
static const double usual_hours = 24;

static bool add_rule(Pool *pool, const Expression *condition, const char *dose,
                     const Table *subjects, Treatment *treatment, Error *error)
{
    double number;
    if (number_parse(dose, &number) && (number > 1e15 || number < (condition ? 0 : 1e-12)))
        return FAIL_USAGE(error, "a dose must lie above 0 and up to 1e15");
    DoseRule rule = {condition, treatment_parse(pool, dose, subjects, treatment, error)};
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
        treatment_need(pool, treatment, expression_columns(condition));
    }
    return true;
}

Recipient *study_recipient(Pool *pool, const ExposureState *state, Regimen regimen)
{
    const Model *model = &state->studied;
    Recipient *recipient = recipient_new(pool, model, regimen);
    for (size_t i = 0; i < model->effect_count; i++) {
        const Fact *range = origin_range(state->origin, model->effects[i]->column->name);
        recipient->effects[i] =
            range && model->effects[i]->form != FORM_CATEGORICAL ? range->numbers[1] : NAN;
    }
    return recipient;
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

/* An estimated relation holds to the width of its data beyond them, and to half their least. */
static void add_support(Pool *pool, Support support, double least, double most, bool seen,
                        Treatment *treatment)
{
    double low = least - (most - least);
    support.seen[0] = seen ? least : -INFINITY;
    support.seen[1] = seen ? most : INFINITY;
    support.reach[0] = 4 * least > most ? fmax(low, least / 2) : low;
    support.reach[1] = most + (most - least);
    if (least < most)
        PUSH(pool, treatment->supports, treatment->support_count) = support;
}

static void support_effects(Pool *pool, ExposureState *state)
{
    const Model *model = &state->studied;
    for (size_t i = 0; i < model->effect_count; i++) {
        const Effect *effect = model->effects[i];
        const Fact *range = origin_range(state->origin, effect->column->name);
        if (effect->form != FORM_CATEGORICAL && !effect->fixed &&
            !state->analysis.typed[model_effect_slot(model, i)])
            add_support(pool, (Support){effect->column->name, effect->name, false, i},
                        range ? range->numbers[0] : effect->reference / 1.5,
                        range ? range->numbers[2] : effect->reference * 1.5, range,
                        &state->treatment);
    }
}

static void support_item(Pool *pool, size_t item, const Fact *range, ExposureState *state)
{
    const Model *model = &state->model;
    bool known[MODEL_SLOTS];
    for (size_t slot = 0; slot < MODEL_SLOTS; slot++)
        known[slot] = model->fixed[slot] || state->analysis.typed[slot];
    int theta = theta_shaping(model, item, range->numbers[0], range->numbers[2], known);
    if (theta >= 0)
        add_support(
            pool,
            (Support){model->items[item].name, model->declared->thetas[theta].name, true, item},
            range->numbers[0], range->numbers[2], true, &state->treatment);
}

/* Of the study's median subject, where it has the columns; else the population's median. */
static double usual_size(Pool *pool, const ExposureState *state)
{
    const Expression *per = state->treatment.per;
    const Table *subjects = state->analysis.dataset->subjects;
    Table median = {pool_copy(pool, subjects->columns, subjects->width, sizeof(Column)),
                    subjects->width, 1};
    Texts names = expression_columns(per);
    for (size_t i = 0; i < names.count; i++) {
        Column *column =
            &median.columns[table_find(subjects, names.items[i], NULL) - subjects->columns];
        const Fact *range = origin_range(state->origin, column->name);
        if (!range || (range->unit && column->unit && !text_same(range->unit, column->unit)))
            return source_quantile(pool, per, subjects, 0.5);
        column->values = pool_copy(pool, &range->numbers[1], 1, sizeof(double));
    }
    return source_quantile(pool, per, &median, 0.5);
}

static bool plan_regimen(Pool *pool, const TreatmentSettings *settings, bool counted,
                         ExposureState *state, Error *error)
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
    regimen->doses = counted ? settings->doses : usual.doses;
    if (regimen->duration > regimen->interval)
        return FAIL_USAGE(error, "the infusion of %g outlasts the interval of %g",
                          regimen->duration, regimen->interval);

    const Table *subjects = state->analysis.dataset->subjects;
    double size = treatment->per ? usual_size(pool, state) : 1;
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
    treatment->typical =
        known ? recipient_expose(study_recipient(pool, state, usual), amount, NULL, NULL, 0)
                    .metrics[treatment->metric]
              : NAN;
    state->usual = usual;
    state->usual_amount = known ? amount : NAN;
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
        treatment_need(pool, &state->treatment, (Texts){&state->treatment.item_names[item], 1});
        const Fact *range = origin_range(state->origin, coded->name);
        if (range && column->levels.count == 0 && !extrapolate)
            support_item(pool, item, range, state);
    }
    return true;
}

bool treatment_plan(Job *job, const TreatmentSettings *settings, bool counted, ExposureState *state,
                    Error *error)
{
    Pool *pool = job_pool(job);
    const Table *subjects = state->analysis.dataset->subjects;
    Treatment *treatment = &state->treatment;
    treatment->metric = (Metric)settings->metric;
    for (size_t i = 0; i < state->model.effect_count; i++)
        treatment_need(pool, treatment,
                       (Texts){(const char *[]){state->model.effects[i]->column->name}, 1});
    if (!settings->extrapolate)
        support_effects(pool, state);
    if (!plan_items(job, settings->extrapolate, state, error))
        return false;
    if (settings->per &&
        !(treatment->per = treatment_parse(pool, settings->per, subjects, treatment, error)))
        return FAIL_WITHIN(error, "{{per}}: ");
    const Column *size = settings->per ? table_find(subjects, settings->per, NULL) : NULL;
    if (size && size->levels.count > 0 && !size->codes)
        return FAIL(error, "{{per}}: %s is a category; use {{dose-if}} for subgroups", size->name);
    return plan_rules(pool, settings->rules, subjects, treatment, error) &&
           groups_plan(pool, settings, state, error) &&
           plan_regimen(pool, settings, counted, state, error);
}
