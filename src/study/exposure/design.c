/* pkcov design: what a planned trial can show. */
#include "study/exposure/design.h"

#include "pkcov/numeric/order.h"
#include "pkcov/numeric/stats.h"
#include "pkcov/study/studies.h"

#include <math.h>

enum {
    NEEDS_POWER = 16,
    NEEDS_PRECISION = 32,

    MOST_TRIALS = 1000000,
};

typedef struct {
    ExposureSettings exposure;
    const char *test, *parameter;
    Reals sizes, times;
    size_t replicates;
    double margin;
} Settings;

#define FIELD(name) .offset = offsetof(Settings, name)
#define SIZES "6|8|10|12|15|20|25|30|40|50|60|80|100|150|200|300|500|1000"

static const Setting trial_settings[] = {
    {"test", .type = SETTING_TEXT, FIELD(test), .argument = "PARAM:COV",
     .unset = "the model's first",
     .help = "The relation that the trial is to show, such as CL:WT. Its size is the model's; "
             "change that with {{value}}, or add one with {{effect}}."},
    {"subjects", .type = SETTING_COUNTS, FIELD(sizes), .unset = "enough for 80%", .min = 3,
     .max = 10000, .stops = SIZES,
     .help = "The sizes of the trials to simulate. The curve is there for every size."},
    {"samples", .type = SETTING_REALS, FIELD(times), .unset = "a few, as in the study", .max = 1e9,
     .help = "The times after the first dose at which every subject is sampled, as in 1,4,12. One "
             "at a later dose's time is a trough."},
    {"doses", .type = SETTING_COUNT, FIELD(exposure.regimen.doses),
     .unset = "1, or steady state with an interval", .max = 1000,
     .stops = "0|1|2|3|4|5|7|10|14|21|28",
     .help = "How many doses are given. 0 is steady state, where the samples count from the last "
             "dose."},
    {"replicates", "trials", .type = SETTING_COUNT, FIELD(replicates), .initial = "200",
     .max = 100000, .stops = "0|50|100|200|500|1000|2000|5000",
     .help = "How many trials of each size are simulated and fitted, with the effect and without. "
             "0 leaves the approximation alone."},
    {"parameter", .type = SETTING_TEXT, FIELD(parameter), .argument = "PARAM", .unset = "CL",
     .help = "The parameter whose mean the table precision wants to know in each subgroup."},
    {"margin", "within %", .type = SETTING_REAL, FIELD(margin), .initial = "40", .min = 1,
     .max = 1000, .stops = "5|10|15|20|25|30|40|50|60|100",
     .help = "How far above that mean its 95% interval may reach, in %. For children the FDA asks "
             "for 60 to 140% of it, which is 40."},
    {0},
};

#define EXPOSURE(name) offsetof(Settings, exposure.name)

static const SettingGroup groups[] = {
    {trial_settings, 0},
    {treatment_settings, EXPOSURE(regimen)},
    {study_settings, EXPOSURE(study)},
    {model_settings, EXPOSURE(model)},
    {data_settings, EXPOSURE(population.data)},
    {method_settings, EXPOSURE(population.draw)},
    {target_settings, EXPOSURE(population.targeting)},
    {tuning_settings, EXPOSURE(population.tuning)},
    {seed_settings, EXPOSURE(seed)},
    {0},
};

static const Column *coded_column(const Analysis *analysis, const char *name)
{
    for (size_t k = 0; k < analysis->coded_count; k++) {
        if (text_same(analysis->coded[k]->name, name))
            return analysis->coded[k];
    }
    return NULL;
}

static void list_testable(Pool *pool, DesignState *state)
{
    const Model *model = &state->exposure.model;
    const Analysis *analysis = &state->exposure.analysis;
    for (size_t i = 0; i < model->effect_count; i++) {
        if (!form_saturates(model->effects[i]->form))
            texts_printf(pool, &state->testable, "%s:%s", model->effects[i]->parameter_name,
                         model->effects[i]->column->name);
    }
    for (size_t p = 0; p < MAX_PARAMETERS; p++) {
        for (size_t k = 0; model_can_relate(model, p) && k < analysis->coded_count; k++) {
            const char *name = analysis->coded[k]->name;
            if (model_relates(model, p, name) && model_find_effect(model, p, name) < 0)
                texts_printf(pool, &state->testable, "%s:%s", model_parameter_name(model, p), name);
        }
    }
}

/* The value at which a THETA takes a covariate off a parameter: 1 for a factor, and else 0. */
static double null_of(const ExposureState *exposure, size_t theta)
{
    const Analysis *analysis = &exposure->analysis;
    for (size_t p = 0; p < MAX_PARAMETERS; p++) {
        for (size_t k = 0; model_has(&exposure->model, p) && k < analysis->coded_count; k++) {
            Hypothesis found;
            if (model_relates(&exposure->model, p, analysis->coded[k]->name) &&
                hypothesis_in_code(&exposure->model, p, analysis->coded[k],
                                   exposure->fitted->dataset->records->rows, &found) &&
                found.slot == theta)
                return found.null;
        }
    }
    return 0;
}

/* A run's THETA by its name, against no effect or against the value after an equals sign. */
static bool test_theta(Pool *pool, const ExposureState *exposure, const char *text,
                       Hypothesis *hypothesis)
{
    const Model *model = &exposure->model;
    Texts parts = text_split(pool, text, "=");
    for (size_t i = 0; model->declared && parts.count > 0 && i < model->declared->theta_count;
         i++) {
        if (!text_same(parts.items[0], model->declared->thetas[i].name) &&
            !text_same(parts.items[0], pool_printf(pool, "THETA%zu", i + 1)))
            continue;
        *hypothesis = (Hypothesis){i, 1, null_of(exposure, i)};
        return parts.count == 1 || number_parse(parts.items[1], &hypothesis->null);
    }
    return false;
}

static bool plan_test(Pool *pool, const char *given, DesignState *state, Error *error)
{
    const Model *model = &state->exposure.model;
    const char *text = state->test = given                   ? given
                                     : state->testable.count ? state->testable.items[0]
                                                             : NULL;
    if (!text)
        return FAIL(error, "the model has no covariate effect to detect; add one with its size, as "
                           "in {{effect CL:WT:power=0.75}}");
    if (test_theta(pool, &state->exposure, text, &state->hypothesis))
        return true;
    Texts parts = text_split(pool, text, ":");
    Parameter parameter;
    if (parts.count < 2 ||
        !parameter_parse(parts.items[0], model_parameters(pool, model), &parameter, &(Error){0}) ||
        texts_find(
            state->testable,
            pool_printf(pool, "%s:%s", model_parameter_name(model, parameter), parts.items[1])) < 0)
        return FAIL(
            error,
            "{{test %s}}: the model has %s to test. Add another with its size, as in {{effect "
            "CL:WT:power=0.75}}",
            text, state->testable.count ? texts_join(pool, state->testable, ", ") : "no relation");
    int index = model_find_effect(model, parameter, parts.items[1]);
    if (index >= 0) {
        state->hypothesis =
            (Hypothesis){model_effect_slot(model, (size_t)index), model->effects[index]->size};
        return true;
    }
    return hypothesis_in_code(model, parameter,
                              coded_column(&state->exposure.analysis, parts.items[1]),
                              state->exposure.fitted->dataset->records->rows, &state->hypothesis) ||
           FAIL(error,
                "no one THETA takes %s off %s. Name the one to test, as in {{test THETA4}}, or "
                "{{test THETA4=1}} for a factor",
                parts.items[1], parts.items[0]);
}

/* Up to four that span the study's times after a dose, or else the interval. */
static Reals usual_times(Pool *pool, const ExposureState *exposure)
{
    static const double shares[] = {0.05, 0.3, 0.6, 0.95}, phases[] = {1.0 / 24, 1.0 / 6, 0.5, 1};
    const PkDesign *design = exposure->fitted->design;
    Regimen regimen = exposure->treatment.regimen;
    double *since = POOL_NEW(pool, double, design ? design->sample_count : 0);
    size_t count = 0;
    for (size_t i = 0; design && i < design->count; i++) {
        for (size_t j = 0; j < design->subjects[i].sample_count; j++) {
            since[count] = design->subjects[i].samples[j].since_dose;
            count += since[count] > 0;
        }
    }
    Reals times = {POOL_NEW(pool, double, COUNT_OF(shares))};
    for (size_t k = 0; k < COUNT_OF(shares); k++) {
        double time = count && regimen.doses == 1 ? stats_quantile(since, count, shares[k])
                                                  : phases[k] * regimen.interval;
        times.items[times.count] =
            number_rounded(time, 2) +
            (regimen.doses ? (double)(regimen.doses - 1) * regimen.interval : 0);
        times.count += k == 0 || times.items[times.count] > times.items[times.count - 1];
    }
    return times;
}

static bool plan_times(Pool *pool, Reals given, DesignState *state, Error *error)
{

    state->times = given.count ? (Reals){order_sorted(pool, given.items, given.count), given.count}
                               : usual_times(pool, &state->exposure);
    const Model *model = &state->exposure.model;
    if (!model->declared && model->values[SLOT_ADDITIVE] == 0 &&
        model->values[SLOT_PROPORTIONAL] == 0)
        return FAIL(error,
                    "the model has no residual error, so any trial would show everything. "
                    "Give one, as in {{value %s=0.2}}",
                    model->residual == RESIDUAL_LOG        ? "sd_log"
                    : model->residual == RESIDUAL_ADDITIVE ? "sd_additive"
                                                           : "sd_proportional");
    return true;
}

static bool enrol(Pool *pool, const DesignState *state, const Model *model, Ticket ticket,
                  Cohort *cohort, Error *error)
{
    const ExposureState *exposure = &state->exposure;
    const Population *population = exposure->outcomes[exposure->method].population;
    const Table *subjects =
        population ? population_draw_first(pool, population, ticket, ticket.subjects, NULL, error)
                   : pool_copy(pool, &(Table){.rows = ticket.subjects}, 1, sizeof(Table));
    return subjects && cohort_enrol(pool, &exposure->treatment, model, subjects, state->times.items,
                                    state->times.count, cohort, error);
}

typedef struct {
    Job *job;
    DesignState *state;
    const Model *model;
    size_t seed;
} Trials;

static void run_trial(void *context, size_t unit, size_t worker)
{
    (void)worker;
    const Trials *trials = context;
    const DesignState *state = trials->state;
    size_t replicate = unit / state->sizes.count;
    Ticket ticket = {trials->seed, replicate + 1,
                     (size_t)state->sizes.items[unit % state->sizes.count], true};
    Pool *pool = pool_new();
    Random random;
    random_start(&random, trials->seed, "trial", replicate);
    Cohort cohort;
    state->results[unit] =
        enrol(pool, state, trials->model, ticket, &cohort, &(Error){0})
            ? trial_simulate(&cohort, state->hypothesis, &random, job_team(trials->job))
            : (TrialResult){NAN, NAN, NAN};
    pool_free(pool);
}

static bool count_trial(void *context, size_t unit, size_t worker)
{
    (void)worker;
    const Trials *trials = context;
    DesignState *state = trials->state;
    state->done = unit + 1;
    job_progress(trials->job, state, state->done, state->replicates * state->sizes.count, "trials");
    return true;
}

static bool simulate(Job *job, DesignState *state, const Model *model, size_t seed, Error *error)
{
    size_t total = state->replicates * state->sizes.count, failed = 0;
    if (total > MOST_TRIALS)
        return FAIL_USAGE(error, "{{subjects}} and {{replicates}} ask for over %d trials",
                          MOST_TRIALS);
    state->results = POOL_NEW(job_pool(job), TrialResult, total);
    job_show(job, state, total, "trials");
    team_run(job_team(job),
             &(Work){total, run_trial, count_trial, &(Trials){job, state, model, seed}});
    for (size_t i = 0; i < state->done; i++)
        failed += isnan(state->results[i].gain + state->results[i].null_gain) != 0;
    if (failed > 0)
        job_note(job, "Trials that could not be fitted, and are left out: %zu of %zu.", failed,
                 total);
    return 2 * failed <= total ||
           FAIL(error,
                "most trials could not be fitted. Check that the model holds without the effect "
                "({{test}}), and that it has an additive error if a sample comes before any drug "
                "({{samples}})");
}

static bool find_power(Job *job, const Settings *settings, DesignState *state, Cohort *cohort,
                       Error *error)
{
    const double fewest = 6, most = 200; /* that are simulated unasked */
    state->outlook = trial_outlook(cohort, state->hypothesis, settings->exposure.seed);
    if (!(state->outlook.variance > 0))
        return FAIL(error,
                    "this trial cannot tell %s from the rest of the model. Widen the population, "
                    "or add {{samples}}",
                    state->test);
    double needed =
        fmin(fmax(trial_size(state->outlook, state->hypothesis.count, ENOUGH_POWER), fewest), most);
    state->sizes = settings->sizes.count
                       ? settings->sizes
                       : (Reals){pool_copy(job_pool(job), &needed, 1, sizeof needed), 1};
    if (!settings->sizes.count && needed == most)
        job_note(job, "Unasked, no more than %g subjects are simulated; set {{subjects}} for more.",
                 most);
    state->replicates = settings->replicates;
    return simulate(job, state, &cohort->model, settings->exposure.seed, error);
}

static bool find_precision(Job *job, const Settings *settings, DesignState *state,
                           const Cohort *cohort, Error *error)
{
    Pool *pool = job_pool(job);
    Texts names = model_parameters(pool, &cohort->model);
    if (!parameter_parse(settings->parameter ? settings->parameter : "CL", names, &state->parameter,
                         error))
        return FAIL_WITHIN(error, "{{parameter}}: ");
    if (!model_has(&cohort->model, state->parameter))
        return FAIL_USAGE(error, "this model has no %s; name another with {{parameter}}",
                          names.items[state->parameter]);
    size_t rows = state->exposure.treatment.groups.count + 1;
    GroupPrecision *found = POOL_NEW(pool, GroupPrecision, rows);
    for (size_t row = 0; row < rows; row++)
        found[row] = trial_precision(cohort, row ? row - 1 : EVERY_GROUP, state->parameter,
                                     settings->exposure.seed);
    for (size_t row = 0; row < rows; row++) {
        const char *group = exposure_group_name(&state->exposure, row);
        if (found[row].count > 0 &&
            isinf(precision_size(found[row].sd, 1 + settings->margin / 100)))
            job_note(job,
                     "In the group %s, these samples cannot tell %s; add one with {{samples}}.",
                     group, names.items[state->parameter]);
    }
    if (model_eta(&cohort->model, state->parameter) < 0)
        job_note(job, "%s has no random effect in this model, so very few subjects seem enough.",
                 names.items[state->parameter]);
    state->groups = found;
    return true;
}

static bool run(Job *job, const void *given, const void **result, Error *error)
{
    Settings settings = *(const Settings *)given;
    Pool *pool = job_pool(job);
    DesignState *state = POOL_NEW(pool, DesignState, 1);
    ExposureState *exposure = &state->exposure;
    TreatmentSettings *regimen = &settings.exposure.regimen;
    *result = state;
    state->margin = settings.margin;
    exposure->method = (MethodKind)settings.exposure.population.draw.method;
    exposure->quiet = exposure->stays_young = true;
    regimen->low = regimen->high = NAN;
    if (!options_given(job_options(job), setting_in(trial_settings, "doses")))
        regimen->doses = isnan(regimen->interval);
    if (!exposure_find_model(job, &settings.exposure.model, exposure, error) ||
        !treatment_plan(job, regimen, true, exposure, error))
        return false;
    list_testable(pool, state);
    Cohort *cohort = &state->cohort;
    if ((job_needs(job, NEEDS_POWER) && !plan_test(pool, settings.test, state, error)) ||
        !plan_times(pool, settings.times, state, error) ||
        !treatment_give(job, &settings.exposure, exposure, exposure->method, error) ||
        !exposure_check(job, exposure, regimen->extrapolate, error) ||
        !enrol(pool, state, &exposure->model, exposure->outcomes[exposure->method].ticket, cohort,
               error))
        return false;
    cohort->model = trial_model(pool, cohort, state->hypothesis, settings.exposure.seed);
    if (exposure->model.censors)
        job_note(job, "The planned samples have no limit of quantification.");
    return (!job_needs(job, NEEDS_PRECISION) ||
            find_precision(job, &settings, state, cohort, error)) &&
           (!state->test || find_power(job, &settings, state, cohort, error));
}

static const char *times_text(Pool *pool, const double *times, size_t count, size_t stride)
{
    Texts texts = {0};
    for (size_t j = count; j > 0; j -= j > stride ? stride : j)
        texts_add(pool, &texts, number_text(pool, times[(count - 1) % stride + count - j], 6));
    return texts_join(pool, texts, ",");
}

static void summarise(const void *data, Result *result)
{
    const DesignState *state = data;
    Pool *pool = result->pool;
    result->headline = design_sentence(pool, state);
    exposure_summarise(&state->exposure, result);
    result_add_hint(result, "test", state->test, state->testable);
    if (state->sizes.count > 0)
        result_add_hint(result, "subjects", number_text(pool, state->sizes.items[0], 6),
                        (Texts){0});
    result_add_hint(result, "doses",
                    pool_printf(pool, "%zu", state->exposure.treatment.regimen.doses), (Texts){0});
    Reals usual = usual_times(pool, &state->exposure);
    Texts schedules = {0};
    for (size_t stride = usual.count; stride > 0; stride /= 2)
        texts_add(pool, &schedules, times_text(pool, usual.items, usual.count, stride));
    result_add_hint(result, "samples", times_text(pool, usual.items, usual.count, 1), schedules);
    Texts parameters = {0};
    for (size_t p = 0; p < MAX_PARAMETERS; p++) {
        if (model_can_relate(&state->exposure.model, p))
            texts_add(pool, &parameters, model_parameter_name(&state->exposure.model, p));
    }
    result_add_hint(result, "parameter", "CL", parameters);
}

static const Output outputs[] = {
    {"power", true, design_power_build,
     "At p = 0.05: the power with its Monte Carlo error, the false-positive rate and the effect's "
     "standard error.",
     NEEDS_POWER},
    {"sizes", true, design_sizes_build,
     "The subjects that each power needs, by the approximation as the trials refine it.",
     NEEDS_POWER},
    {"precision", true, design_precision_build,
     "The subjects that each subgroup needs, to know a parameter within the margin.",
     NEEDS_PRECISION},
    {"curve", false, design_curve_build, "Power against the number of subjects.", NEEDS_POWER},
    {"chances", false, design_chances_build,
     "The chance of meeting the margin, against a subgroup's size.", NEEDS_PRECISION},
    {"sampling", false, design_sampling_build, "The typical curve, with the planned samples."},
    {0},
};

const Study design_study = {
    .name = "design",
    .summary = "the power and size of a planned trial",
    .groups = groups,
    .settings_size = sizeof(Settings),
    .needs_data = true,
    .outputs = outputs,
    .report = "power,sizes",
    .figure = "curve",
    .run = run,
    .summarise = summarise,
};
