/* From settings to the candidates and rules of a search. */
#include "pkcov/numeric/random.h"
#include "pkcov/numeric/stats.h"
#include "study/search/state.h"

#include <math.h>

enum {
    MAX_CANDIDATES = 4000
};

typedef struct {
    Pool *pool;
    const Analysis *analysis;
    Relation *items;
    size_t count;
} Candidates;

const char *relation_name(Pool *pool, const Effect *effect)
{
    return pool_printf(pool, "%s:%s", effect->parameter_name,
                       column_name_in_list(pool, effect->column));
}

const char *relations_in_words(Pool *pool, Texts names, const char *none)
{

    return names.count == 0           ? none
           : names.count > MOST_NAMED ? pool_printf(pool, "%zu relations", names.count)
                                      : texts_join(pool, names, ", ");
}

const char *coefficient_label(Pool *pool, const Effect *effect, size_t index)
{
    return effect->size == 1 ? effect->name : effect_coefficient_name(pool, effect, index);
}

const char *coefficient_short_label(Pool *pool, const SearchPlan *plan, const Effect *effect,
                                    size_t index)
{
    size_t forms = 0;
    for (size_t i = 0; i < plan->count; i++)
        forms += effects_share_relation(effect, plan->candidates[i].effect);
    return forms == 1 && effect->size == 1 ? relation_name(pool, effect)
                                           : coefficient_label(pool, effect, index);
}

static bool is_in_base(const Analysis *analysis, const Effect *effect)
{
    return model_find_effect(analysis->model, effect->parameter, effect->column->name) >= 0;
}

static void add_candidate(Candidates *list, const Effect *effect, bool decoy)
{
    for (size_t i = 0; i < list->count; i++) {
        if (text_same(list->items[i].effect->name, effect->name))
            return;
    }
    PUSH(list->pool, list->items, list->count) = (Relation){effect, NAN, decoy};
}

static bool add_named(Candidates *list, const char *text, Error *error)
{
    const Analysis *analysis = list->analysis;
    const Effect *effect = effect_parse(
        list->pool, text, model_parameters(list->pool, analysis->model), analysis->dataset, error);
    if (!effect)
        return false;
    if (!model_has(analysis->model, effect->parameter))
        return FAIL_USAGE(error, "%s: this model has no %s", text, effect->parameter_name);
    if (effect->fixed)
        return FAIL_USAGE(error, "%s: a fixed effect cannot be tested; give it with {{effect}}",
                          text);
    if (effect->min == effect->max)
        return FAIL(error, "%s: %s is the same for everyone", text, effect->column->name);
    if (!is_in_base(analysis, effect))
        add_candidate(list, effect, false);
    return true;
}

/* A column that cannot take a power, as it has zeros, is tried in the exponential form. */
static bool add_everywhere(Candidates *list, const Column *column, unsigned forms, bool decoy,
                           Error *error)
{
    const Analysis *analysis = list->analysis;
    forms = column->role == ROLE_CATEGORICAL ? 1U << FORM_CATEGORICAL : forms;
    if (forms & 1U << FORM_POWER &&
        stats_moments(column->values, analysis->dataset->records->rows).min <= 0)
        forms = (forms & ~(1U << FORM_POWER)) | 1U << FORM_EXPONENTIAL;
    Texts parameters = model_parameters(list->pool, analysis->model);
    for (Parameter parameter = 0; parameter < parameters.count; parameter++) {
        if (!model_can_relate(analysis->model, parameter))
            continue;
        for (Form form = 0; form <= FORM_CATEGORICAL && list->count <= MAX_CANDIDATES; form++) {
            if (!(forms & 1U << form))
                continue;
            const Effect *effect = effect_new(list->pool, parameter, parameters, column, form, NULL,
                                              analysis->dataset, error);
            if (!effect)
                return FAIL_WITHIN(
                    error, "%s is a candidate unless {{exclude}} names it, but: ", column->name);
            if (effect->min < effect->max &&
                !model_relates(analysis->model, parameter, column->name))
                add_candidate(list, effect, decoy);
        }
    }
    return true;
}

static const Column *decoy_column(Pool *pool, const Dataset *dataset, size_t seed, size_t number)
{
    Column *column = POOL_NEW(pool, Column, 1);
    *column = (Column){.name = pool_printf(pool, "NOISE%zu", number + 1),
                       .values = POOL_NEW(pool, double, dataset->records->rows)};
    Random random;
    random_start(&random, seed, "decoy", number);
    for (size_t i = 0; i < dataset->subjects->rows; i++) {
        double value = random_normal(&random);
        for (size_t row = dataset->first_records[i]; row < dataset->first_records[i + 1]; row++)
            column->values[row] = value;
    }
    return column;
}

bool search_list_candidates(Pool *pool, const SearchState *state, Relation **candidates,
                            size_t *count, Error *error)
{
    const Analysis *analysis = &state->analysis;
    const SearchSettings *settings = &state->settings;
    Candidates list = {pool, analysis};
    Texts named = setting_pieces(pool, settings->candidates);
    if (named.count == 1 && text_same(named.items[0], "all"))
        named.count = 0;
    for (size_t i = 0; i < named.count && list.count <= MAX_CANDIDATES; i++) {
        if (!add_named(&list, named.items[i], error))
            return FAIL_WITHIN(error, "{{candidates}}: ");
    }
    const Table *records = analysis->dataset->records;
    for (size_t i = 0; i < records->width && named.count == 0; i++) {
        const Column *column = &records->columns[i];
        if (column->used && column->fault)
            return FAIL(error, "%s: %s", analysis->dataset->name, column->fault);
        if (texts_find(analysis->covariates, column->name) >= 0 &&
            !add_everywhere(&list, column, settings->forms, false, error))
            return false;
    }
    for (size_t i = 0; i < settings->decoys; i++)
        add_everywhere(&list, decoy_column(pool, analysis->dataset, state->seed, i),
                       1U << FORM_EXPONENTIAL, true, error);
    if (list.count > MAX_CANDIDATES)
        return FAIL(error,
                    "there are over %d candidates; choose some with {{columns}} or {{candidates}}",
                    MAX_CANDIDATES);
    *candidates = list.items;
    *count = list.count;
    return true;
}

/* Whether CL:WT or CL:WT:linear names the candidate. */
static bool names(Pool *pool, const char *text, const Relation *candidate)
{
    const char *tidy = texts_join(pool, text_split(pool, text, ":"), ":");
    return text_same(tidy, candidate->effect->name) ||
           text_same(tidy, relation_name(pool, candidate->effect));
}

static bool set_prior(Pool *pool, const char *text, Relation *candidates, size_t count,
                      Error *error)
{
    Texts parts = text_split(pool, text, "=");
    double prior;
    if (parts.count != 2 || !number_parse(parts.items[1], &prior) || prior < 0 || prior > 1)
        return FAIL_USAGE(error, "{{prior %s}}: write PARAM:COV=P, with P from 0 to 1", text);
    bool found = false;
    for (size_t i = 0; i < count; i++) {
        if (names(pool, parts.items[0], &candidates[i])) {
            candidates[i].prior = prior;
            found = true;
        }
    }
    return found ||
           FAIL(error, "{{prior %s}}: %s is not among the candidates", text, parts.items[0]);
}

static bool read_groups(Pool *pool, SearchState *state, Error *error)
{
    Texts given = state->settings.competing;
    Texts *groups = POOL_NEW(pool, Texts, given.count);
    for (size_t i = 0; i < given.count; i++) {
        groups[i] = text_split(pool, given.items[i], ",");
        if (groups[i].count < 2)
            return FAIL_USAGE(error, "{{competing %s}}: name two or more covariates",
                              given.items[i]);
        for (size_t j = 0; j < groups[i].count; j++) {
            if (!table_find(state->analysis.dataset->records, groups[i].items[j], error))
                return FAIL_WITHIN(error, "{{competing}}: ");
        }
    }
    state->plan.competing = groups;
    state->plan.group_count = given.count;
    return true;
}

static bool read_overrulings(Pool *pool, Texts texts, SearchPlan *plan, Error *error)
{
    Overruling *rulings = POOL_NEW(pool, Overruling, texts.count);
    for (size_t i = 0; i < texts.count; i++) {
        Texts parts = text_split(pool, texts.items[i], "=");
        double step;
        if (parts.count != 2 || !number_parse(parts.items[0], &step) || step < 1 || step > 1e6 ||
            step != floor(step))
            return FAIL_USAGE(error, "{{overrule %s}}: write STEP=RELATION, as 2=CL:AGE or 2=none",
                              texts.items[i]);
        rulings[i] = (Overruling){(size_t)step, NO_CANDIDATE};
        for (size_t j = plan->count; j-- > 0;) {
            if (names(pool, parts.items[1], &plan->candidates[j]))
                rulings[i].candidate = (int)j;
        }
        if (rulings[i].candidate == NO_CANDIDATE && !text_same(parts.items[1], "none"))
            return FAIL(error, "{{overrule}}: %s is not among the candidates", parts.items[1]);
    }
    plan->overrulings = rulings;
    plan->overruling_count = texts.count;
    return true;
}

bool search_plan_method(Pool *pool, const SearchState *state, SearchMethod method, SearchPlan *plan,
                        Error *error)
{
    Relation *candidates =
        pool_copy(pool, state->plan.candidates, state->plan.count, sizeof *candidates);
    *plan = state->plan;
    plan->candidates = candidates;
    plan->method = method;
    for (size_t i = 0; i < plan->count; i++)
        candidates[i].prior = NAN;
    Texts priors = setting_pieces(pool, state->settings.priors);
    for (size_t i = 0; i < priors.count && (method == SEARCH_PACS || method == SEARCH_FFEM); i++) {
        if (!set_prior(pool, priors.items[i], candidates, plan->count, error))
            return false;
    }
    const Model *base = state->analysis.model;
    return method == SEARCH_FFEM ? search_preselect(pool, plan, base, candidates, error)
                                 : method < SEARCH_FREM ||
                                       findings_check(method, base, candidates, plan->count, error);
}

bool search_make_plan(Job *job, SearchState *state, Error *error)
{
    Pool *pool = job_pool(job);
    const SearchSettings *settings = &state->settings;
    SearchPlan *plan = &state->plan;
    plan->forward = settings->forward;
    plan->backward = settings->backward;
    plan->most_steps = settings->steps;
    plan->fits_all = settings->fits_all;
    bool has_priors = setting_pieces(pool, settings->priors).count > 0;
    SearchMethod method = settings->method >= 0 ? (SearchMethod)settings->method
                          : has_priors          ? SEARCH_PACS
                                                : SEARCH_SCM;
    if (has_priors && method != SEARCH_PACS && method != SEARCH_FFEM)
        job_note(job, "%s does not use priors; pacs does.", search_method_names[method]);
    return read_groups(pool, state, error) &&
           read_overrulings(pool, setting_pieces(pool, settings->overrulings), plan, error) &&
           search_plan_method(pool, state, method, plan, error);
}
