/* From settings to a treatment. What they leave open follows the study that was fitted. */
#include "pkcov/numeric/stats.h"
#include "study/pk/exposure_state.h"

#include <math.h>
#include <string.h>

enum {
    TYPICAL_SUBJECTS = 101 /* whose median stands for the study */
};

static double rounded(Pool *pool, double value, int digits)
{
    number_parse(pool_printf(pool, "%.*g", digits, value), &value);
    return value;
}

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
            rounded(pool, source_quantile(pool, treatment->by, subjects, quarter / 4.0), 3);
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
    for (size_t i = 0; i < state->model.effect_count && !by; i++) {
        const char *name = state->model.effects[i]->column->name;
        by = table_find(subjects, name, NULL) ? name : NULL;
    }
    if (!by || text_same(by, "none"))
        return true;
    if (!(treatment->by = parse(pool, by, subjects, treatment, error)))
        return FAIL_WITHIN(error, "--by: ");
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
        return FAIL_WITHIN(error, "--by: ");
    if (values->levels.count > MAX_GROUPS)
        return FAIL(error, "--by: %s has over %d levels", by, MAX_GROUPS);
    if (values->levels.count == 0 || (!column && values->codes)) {
        cut_into_quarters(pool, column ? column->name : by, subjects, treatment);
    } else if (column) {
        treatment->category = column->name;
        for (size_t i = 0; i < column->levels.count; i++)
            texts_printf(pool, &treatment->groups, "%s %s", column->name, column->levels.items[i]);
    } else {
        treatment->groups = values->levels;
    }
    return true;
}

static bool plan_rules(Pool *pool, Texts texts, const Table *subjects, Treatment *treatment,
                       Error *error)
{
    for (size_t i = 0; i < texts.count; i++) {
        const char *text = texts.items[i];
        const char *colon = strrchr(text, ':');
        DoseRule rule = {0};
        if (!colon || !number_parse(text_trimmed(pool, colon + 1, strlen(colon + 1)), &rule.dose) ||
            rule.dose < 0 || rule.dose > 1e15)
            return FAIL_USAGE(error, "--dose-if %s: write CONDITION:DOSE, as in 'CRCL < 60: 50'",
                              text);
        rule.condition =
            condition_parse(pool, pool_strndup(pool, text, colon - text), subjects, error);
        if (!rule.condition)
            return FAIL_WITHIN(error, "--dose-if: ");
        need(pool, treatment, expression_columns(rule.condition));
        PUSH(pool, treatment->rules, treatment->rule_count) = rule;
    }
    return true;
}

/* Per unit dose. */
static double typical_metric(const ExposureState *state, const Regimen *regimen)
{
    const Dataset *dataset = state->analysis.dataset;
    double values[TYPICAL_SUBJECTS];
    for (size_t i = 0; i < TYPICAL_SUBJECTS; i++) {
        double logs[PK_PARAMETERS];
        size_t subject = i * dataset->subjects->rows / TYPICAL_SUBJECTS;
        model_log_typical(&state->model, dataset->first_records[subject], logs);
        values[i] =
            exposure_of(&state->model, logs, regimen, NULL, 0).metrics[state->treatment.metric];
    }
    return stats_quantile(values, stats_present(values, TYPICAL_SUBJECTS, values), 0.5);
}

static bool plan_regimen(Pool *pool, const TreatmentSettings *settings, ExposureState *state,
                         Error *error)
{
    Treatment *treatment = &state->treatment;
    double amount = 100;
    Regimen usual = state->analysis.design ? regimen_of(state->analysis.design, &amount)
                                           : (Regimen){.doses = 1};
    if (usual.doses == 1)
        usual = (Regimen){fmax(24, usual.duration), usual.duration};
    Regimen *regimen = &treatment->regimen;
    regimen->interval = isnan(settings->interval) ? usual.interval : settings->interval;
    regimen->duration =
        isnan(settings->duration) ? fmin(usual.duration, regimen->interval) : settings->duration;
    regimen->doses = settings->doses;
    if (regimen->duration > regimen->interval)
        return FAIL_USAGE(error, "the infusion of %g outlasts the interval of %g",
                          regimen->duration, regimen->interval);

    const Table *subjects = state->analysis.dataset->subjects;
    double size = treatment->per ? source_quantile(pool, treatment->per, subjects, 0.5) : 1;
    if (!(size > 0))
        return FAIL(error, "--per: %s must be above 0 to scale a dose", settings->per);
    treatment->usual_dose = rounded(pool, amount / size, 3);
    treatment->dose = isnan(settings->dose) ? treatment->usual_dose : settings->dose;

    /* The default window stays where it is while the regimen is changed. */
    treatment->typical = amount * typical_metric(state, &usual);
    bool given = !isnan(settings->low) || !isnan(settings->high);
    treatment->low = given ? fmax(settings->low, 0) : rounded(pool, treatment->typical / 1.5, 2);
    treatment->high =
        given ? fmin(settings->high, INFINITY) : rounded(pool, treatment->typical * 1.5, 2);
    return !(treatment->low > treatment->high) ||
           FAIL_USAGE(error, "the window's low end, %g, is above its high end", treatment->low);
}

bool treatment_plan(Job *job, const TreatmentSettings *settings, ExposureState *state, Error *error)
{
    Pool *pool = job_pool(job);
    const Table *subjects = state->analysis.dataset->subjects;
    Treatment *treatment = &state->treatment;
    treatment->metric = (Metric)settings->metric;
    for (size_t i = 0; i < state->model.effect_count; i++) {
        const Column *column = state->model.effects[i]->column;
        const char *name = column->name;
        /* The model file may derive a column that the data set lacks. */
        need(pool, treatment,
             table_find(subjects, name, NULL) ? (Texts){&name, 1}
                                              : expression_columns(column->formula));
    }
    if (settings->per && !(treatment->per = parse(pool, settings->per, subjects, treatment, error)))
        return FAIL_WITHIN(error, "--per: ");
    const Column *size = settings->per ? table_find(subjects, settings->per, NULL) : NULL;
    if (size && size->levels.count > 0 && !size->codes)
        return FAIL(error, "--per: %s is a category; use --dose-if for subgroups", size->name);
    return plan_rules(pool, settings->rules, subjects, treatment, error) &&
           plan_groups(pool, settings->by, state, error) &&
           plan_regimen(pool, settings, state, error);
}
