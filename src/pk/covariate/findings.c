#include "pk/covariate/inquiry.h"
#include "pkcov/numeric/stats.h"
#include "pkcov/numeric/vector.h"

#include <math.h>

static bool came_before(const Relation *candidates, size_t index)
{
    for (size_t i = 0; i < index; i++) {
        if (effects_share_relation(candidates[i].effect, candidates[index].effect))
            return true;
    }
    return false;
}

bool findings_check(SearchMethod method, const Model *base, const Relation *candidates,
                    size_t count, Error *error)
{
    Model full = *base;
    bool fits = method != SEARCH_FREM ||
                base->effect_count + frem_effect_count(base, candidates, count) <= MAX_EFFECTS;
    for (size_t i = 0; i < count; i++) {
        const Effect *effect = candidates[i].effect;
        if (form_saturates(effect->form))
            return FAIL_USAGE(error, "%s has no coefficient of zero to test; use {{method scm}}",
                              effect->name);
        fits &= method == SEARCH_GAM || came_before(candidates, i) ||
                model_add_effect(&full, effect, NULL);
    }
    return fits ||
           FAIL(error,
                "this method puts all relations into one model, which holds %d; choose some "
                "with {{columns}} or {{candidates}}",
                MAX_EFFECTS);
}

static double *unknowns(Pool *pool, size_t count)
{
    double *numbers = POOL_NEW(pool, double, count);
    vector_fill(numbers, count, NAN);
    return numbers;
}

static void take_candidate(const Inquiry *inquiry, size_t index)
{
    static const double zeros[MAX_EFFECT_LEVELS];
    const Effect *effect = inquiry->candidates[index].effect;
    const PkDesign *design = inquiry->design;
    Finding *finding = &inquiry->findings->of[index];
    *finding = (Finding){.coefficients = unknowns(inquiry->pool, effect->size),
                         .errors = unknowns(inquiry->pool, effect->size),
                         .spreads = POOL_NEW(inquiry->pool, double, effect->size)};
    inquiry->regressors[index] = POOL_NEW(inquiry->scratch, Centred, effect->size);
    for (size_t k = 0; k < effect->size; k++) {
        double *values = POOL_NEW(inquiry->scratch, double, design->count);
        for (size_t i = 0; i < design->count; i++) {
            double value = effect->values[design->subjects[i].first_row];
            values[i] = isnan(value) ? NAN : effect_log_slope(effect, zeros, k, value);
        }
        inquiry->regressors[index][k] =
            (Centred){values, stats_moments(values, design->count).mean};
        finding->spreads[k] = effect_spread(effect, k, design);
        finding->tried |= finding->spreads[k] > 0;
    }
    finding->tried &= !came_before(inquiry->candidates, index);
}

const Findings *findings_of(Pool *pool, SearchMethod method, const Relation *candidates,
                            size_t count, const Fit *base, const PkDesign *design, Team *team)
{
    static void (*const methods[SEARCH_METHODS])(const Inquiry *) = {[SEARCH_FREM] = frem_find,
                                                                     [SEARCH_LASSO] = lasso_find,
                                                                     [SEARCH_GAM] = gam_find,
                                                                     [SEARCH_WALD] = wald_find};
    Inquiry inquiry = {pool, pool_new(), candidates, count, base, design, team, base->model};
    inquiry.regressors = POOL_NEW(inquiry.scratch, Centred *, count);
    inquiry.findings = POOL_NEW(pool, Findings, 1);
    inquiry.findings->of = POOL_NEW(pool, Finding, count);
    bool any = false;
    for (size_t i = 0; i < count; i++) {
        take_candidate(&inquiry, i);
        any |= inquiry.findings->of[i].tried;
        if (inquiry.findings->of[i].tried)
            model_add_effect(&inquiry.full, candidates[i].effect, NULL);
    }
    if (any)
        methods[method](&inquiry);
    pool_free(inquiry.scratch);
    return inquiry.findings;
}
