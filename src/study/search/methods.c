/* What a method makes of each relation, and all the methods side by side. */
#include "study/search/state.h"

#include <math.h>

static const char *const method_labels[] = {"SCM", "PACS", "FFEM", "FREM", "lasso", "GAM", "Wald"};

const char *search_method_label(SearchMethod method)
{
    return method_labels[method];
}

typedef struct {
    double value, error;
    bool chosen;
} Coefficient;

/* A stepwise method's is that of the last model that had the relation. */
static Coefficient coefficient_of(const Search *search, const Covariance *covariance,
                                  const Relation *candidates, size_t candidate, size_t index)
{
    Coefficient own = {search_estimate(search, candidates, candidate, index), NAN,
                       search->included[candidate]};
    if (search->findings)
        own.error = search->findings->of[candidate].errors[index];
    if (search->findings || !own.chosen || !covariance || !covariance->matrix)
        return own;
    const Effect *effect = candidates[candidate].effect;
    const Model *model = &search->fit->model;
    int place = model_find_effect(model, effect->parameter, effect->column->name);
    size_t slot = model_effect_slot(model, (size_t)place) + index;
    for (size_t t = 0; t < covariance->count; t++) {
        double variance = covariance->matrix[t * covariance->count + t];
        own.error = covariance->terms[t].slot == slot && variance > 0 ? sqrt(variance) : own.error;
    }
    return own;
}

void relations_build(const void *data, Figure *figure)
{
    static const char *const captions[SEARCH_METHODS] = {
        [SEARCH_FREM] = "Log slopes, given all other covariates. Chosen: 95% interval without 0.",
        [SEARCH_LASSO] = "Shrunk towards 0, and so without a standard error.",
        [SEARCH_GAM] = "Straight slopes of the etas, beside the chosen covariates.",
        [SEARCH_WALD] = "In the full model. Chosen: in the submodel with the lowest SBC."};
    const SearchState *state = data;
    Grid *grid = figure_table(
        figure,
        pool_printf(figure->pool, "The relations, by %s", method_labels[state->plan.method]),
        "relation,coefficient,se,chosen");
    grid->frozen = 1;
    figure->caption = captions[state->plan.method];
    for (size_t i = 0; state->search && i < state->plan.count; i++) {
        const Effect *effect = state->plan.candidates[i].effect;
        for (size_t k = 0; k < effect->size; k++) {
            Coefficient own = coefficient_of(state->search, state->analysis.covariance,
                                             state->plan.candidates, i, k);
            Ink ink = own.chosen ? INK_GOOD : INK_PLAIN;
            grid_add(grid, cell_inked(cell_text(coefficient_label(figure->pool, effect, k)), ink));
            grid_add(grid, cell_number(own.value, 3));
            grid_add(grid, cell_number(own.error, 2));
            grid_add(grid, cell_inked(cell_count(own.chosen), ink));
        }
    }
}

void methods_run(Job *job, SearchState *state, FitStore *store, unsigned wanted)
{
    Pool *pool = job_pool(job);
    for (SearchMethod method = 0; method < SEARCH_METHODS; method++) {
        SearchPlan plan;
        Error refusal;
        if (!(wanted >> method & 1))
            continue;
        job_progress(job, state, method, SEARCH_METHODS, "methods");
        if (!search_plan_method(pool, state, method, &plan, &refusal)) {
            job_note(job, "%s is left out: %s.", method_labels[method], refusal.message);
            continue;
        }
        plan.most_steps = plan.overruling_count = 0;
        const Search *search =
            search_run(pool, &plan, store, (SearchOptions){job_team(job), .thorough = true});
        state->by_method[method] = search->finished ? search : NULL;
    }
    job_progress(job, NULL, SEARCH_METHODS, SEARCH_METHODS, "methods");
}

static Coefficient compared(const SearchState *state, SearchMethod method, size_t candidate,
                            size_t index)
{
    const Search *search = state->by_method[method];
    return search ? coefficient_of(search, NULL, state->plan.candidates, candidate, index)
                  : (Coefficient){NAN, NAN};
}

static bool takes_relation(const SearchState *state, SearchMethod method, size_t candidate)
{
    const Relation *candidates = state->plan.candidates;
    for (size_t i = 0; i < state->plan.count; i++) {
        if (state->by_method[method]->included[i] &&
            effects_share_relation(candidates[i].effect, candidates[candidate].effect))
            return true;
    }
    return false;
}

/*
 * For the relation, in any form. FFEM takes every candidate, and PACS without priors is SCM again,
 * so those have no vote. Returns the voters too.
 */
static size_t votes_for(const SearchState *state, size_t candidate, size_t *voters)
{
    size_t votes = *voters = 0;
    for (SearchMethod method = 0; method < SEARCH_METHODS; method++) {
        bool votes_here = method != SEARCH_FFEM && state->by_method[method] &&
                          (method != SEARCH_PACS || state->settings.priors.count > 0);
        *voters += votes_here;
        votes += votes_here && takes_relation(state, method, candidate);
    }
    return votes;
}

const char *methods_sentence(Pool *pool, const SearchState *state)
{
    Texts agreed = {0}, disputed = {0};
    for (size_t i = 0; i < state->plan.count; i++) {
        size_t voters, votes = votes_for(state, i, &voters);
        const char *name = relation_name(pool, state->plan.candidates[i].effect);
        Texts *list = votes == voters ? &agreed : &disputed;
        if (votes > 0 && texts_find(*list, name) < 0)
            texts_add(pool, list, name);
    }
    return pool_printf(pool, "The methods that choose agree on %s, and differ on %s.",
                       relations_in_words(pool, agreed, "no relation"),
                       relations_in_words(pool, disputed, "none"));
}

void methods_table_build(const void *data, Figure *figure)
{
    const SearchState *state = data;
    Grid *grid = figure_table(figure, "The coefficients that each method chooses", "relation");
    grid->frozen = 1;
    for (SearchMethod method = 0; method < SEARCH_METHODS; method++)
        grid_add_heading(grid, search_method_names[method], NULL)->label = method_labels[method];
    grid_add_heading(grid, "votes", NULL);
    figure->caption =
        "A blank is not chosen. FFEM has no vote, nor PACS without priors. FREM's and GAM's "
        "are slopes of the logarithm.";
    for (size_t i = 0; i < state->plan.count; i++) {
        const Effect *effect = state->plan.candidates[i].effect;
        for (size_t k = 0; k < effect->size; k++) {
            grid_add(grid, cell_text(coefficient_label(figure->pool, effect, k)));
            for (SearchMethod method = 0; method < SEARCH_METHODS; method++) {
                Coefficient own = compared(state, method, i, k);
                grid_add(grid, own.chosen ? cell_number(own.value, 2) : cell_blank());
            }
            size_t voters;
            grid_add(grid, cell_count(votes_for(state, i, &voters)));
        }
    }
}

static HeatCell method_cell(Pool *pool, const SearchState *state, SearchMethod method,
                            size_t candidate, size_t index, double spread)
{
    const Effect *effect = state->plan.candidates[candidate].effect;
    Coefficient own = compared(state, method, candidate, index);
    const char *name = coefficient_label(pool, effect, index);
    double change = 100 * own.value * spread;
    return (HeatCell){
        .filled = true,
        .value = own.chosen && isfinite(change) ? change : 0,
        .ink = change < 0 ? INK_NEGATIVE : INK_POSITIVE,
        .text = own.chosen ? number_text(pool, own.value, 2) : ".",
        .tag = {pool_printf(pool, "%s=%s", search_method_names[method], name),
                isnan(own.value)
                    ? pool_printf(pool, "%s has no estimate of %s.", method_labels[method], name)
                    : pool_printf(pool, "%s %s %s: %s, or about %+.0f%% for an SD of %s.",
                                  method_labels[method], own.chosen ? "takes" : "leaves out", name,
                                  number_text(pool, own.value, 3), change, effect->column->name)}};
}

void methods_map_build(const void *data, Figure *figure)
{
    const SearchState *state = data;
    const SearchPlan *plan = &state->plan;
    Pool *pool = figure->pool;
    if (plan->count == 0) {
        figure_prose(figure, "Relation by method");
        figure_add_paragraph(figure, "%s",
                             state->search ? "There is no relation to try."
                                           : "The methods start once the base model is fitted.");
        return;
    }
    /* The most votes first, so that a long list shows what matters. */
    size_t *order = POOL_NEW(pool, size_t, plan->count), placed = 0, voters;
    Texts rows = {0};
    size_t *tally = POOL_NEW(pool, size_t, plan->count);
    for (size_t i = 0; i < plan->count; i++)
        tally[i] = votes_for(state, i, &voters);
    for (size_t votes = SEARCH_METHODS; votes-- > 0;) {
        for (size_t i = 0; i < plan->count; i++) {
            const Effect *effect = plan->candidates[i].effect;
            if (tally[i] != votes)
                continue;
            order[placed++] = i;
            for (size_t k = 0; k < effect->size; k++)
                texts_add(pool, &rows, coefficient_short_label(pool, plan, effect, k));
        }
    }
    Heat *heat = figure_heat(figure, "The coefficients that each method chooses", rows,
                             (Texts){(const char **)method_labels, SEARCH_METHODS});
    heat->keys[0] = (HeatKey){INK_NEGATIVE, "lowers"};
    heat->keys[1] = (HeatKey){INK_POSITIVE, "raises"};
    heat->unit = "% per SD";
    heat->limit = 30;
    heat->root_scale = true;
    HeatCell *cell = figure_add_heat_facet(figure, NULL);
    for (size_t i = 0; i < plan->count; i++) {
        const Effect *effect = plan->candidates[order[i]].effect;
        for (size_t k = 0; k < effect->size; k++) {
            double spread = effect_spread(effect, k, state->analysis.design);
            for (SearchMethod method = 0; method < SEARCH_METHODS; method++)
                *cell++ = method_cell(pool, state, method, order[i], k, spread);
        }
    }
    figure->caption = "A dot is not chosen. FFEM takes every candidate.";
}
