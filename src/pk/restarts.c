/*
 * Guards the fit that a user asks for against local optima. A model that may have several also
 * starts from the optimum of each simpler model within it, so that it does not end above them.
 */
#include "pkcov/pk/fit.h"

#include <math.h>
#include <string.h>

typedef enum {
    PART_EFFECTS,    /* those that are estimated */
    PART_BLOCKS,     /* the correlations */
    PART_EXTRA_ETAS, /* on anything but CL, V and KA */
    PART_ADDITIVE,   /* of a combined error */
    PART_PROPORTIONAL,
    PART_LAG,         /* from here on, the structure */
    PART_COMPARTMENT, /* the last */
    PART_COUNT,
} Part;

/* A simpler model that is this far behind has nothing to teach. */
static const double far_behind = 8;
static const double negligible = 0.005;

typedef struct {
    Pool *pool;
    const PkDesign *design;
    Fit *structures[3][2]; /* fitted so far, by compartments and lag */
} Family;

static bool is_lost(const Model *simpler, Part part, Parameter parameter)
{
    bool usual = parameter == PK_CL || parameter == PK_V || parameter == PK_KA;
    return !model_has(simpler, parameter) || (part == PART_EXTRA_ETAS && !usual);
}

static size_t fixed_count(const Model *model)
{
    Term terms[MODEL_SLOTS];
    return model_terms(model, terms) - model_estimated_count(model);
}

/* False if the model lacks the part, or a fixed value keeps it from vanishing. */
static bool simplify(const Model *model, Part part, Model *simpler)
{
    *simpler = *model;
    simpler->lagged &= part != PART_LAG;
    simpler->compartments -= part == PART_COMPARTMENT && model->compartments > 1;
    if (part == PART_BLOCKS)
        memset(simpler->blocks, 0, sizeof simpler->blocks);
    if ((part == PART_ADDITIVE || part == PART_PROPORTIONAL) && model_combines_errors(model)) {
        simpler->residual = part == PART_ADDITIVE ? RESIDUAL_PROPORTIONAL : RESIDUAL_ADDITIVE;
        simpler->values[part == PART_ADDITIVE ? SLOT_ADDITIVE : SLOT_PROPORTIONAL] = 0;
    }
    for (size_t i = model->effect_count; i-- > 0;) {
        const Effect *effect = model->effects[i];
        if (!model_has(simpler, effect->parameter) || (part == PART_EFFECTS && !effect->fixed))
            model_remove_effect(simpler, i);
    }
    simpler->eta_count = 0;
    for (size_t a = 0; a < model->eta_count; a++) {
        if (!is_lost(simpler, part, model->etas[a]))
            model_add_eta(simpler, model->etas[a]);
    }
    return model_estimated_count(simpler) < model_estimated_count(model) &&
           fixed_count(simpler) == fixed_count(model);
}

/* The simpler fit as a start for the larger model, with a `share` of the parts that it lacks. */
static Model enlarged(const Model *larger, const Model *simpler, double share)
{
    Model start = *larger;
    Term terms[MODEL_SLOTS];
    size_t count = model_terms(larger, terms);
    for (const Term *term = terms; term < terms + count; term++) {
        if (term->kind != TERM_TYPICAL && !larger->fixed[term->slot])
            start.values[term->slot] = term->kind == TERM_VARIANCE ? share * share : 0;
    }
    count = model_terms(simpler, terms);
    for (const Term *term = terms; term < terms + count; term++) {
        size_t slot = term->slot;
        if (term->kind == TERM_COEFFICIENT) {
            const Effect *effect = simpler->effects[term->first];
            int index = model_find_effect(larger, effect->parameter, effect->column->name);
            slot = model_effect_slot(larger, (size_t)index) + term->second;
        }
        start.values[slot] = simpler->values[term->slot];
        if (term->kind == TERM_TYPICAL)
            start.origin[slot] = simpler->origin[slot];
    }
    for (Parameter parameter = 0; parameter < PK_PARAMETERS; parameter++) {
        if (model_has(larger, parameter) && !model_has(simpler, parameter))
            start.values[parameter] *= share * exp(-model_drift(&start, parameter));
    }
    return start;
}

static const double *enlarged_etas(const Family *family, const Model *larger, const Fit *simpler)
{
    size_t n = larger->eta_count;
    size_t fewer = simpler->model.eta_count;
    double *etas = POOL_NEW(family->pool, double, family->design->count *n);
    for (size_t a = 0; a < fewer; a++) {
        size_t place = (size_t)model_eta(larger, simpler->model.etas[a]);
        for (size_t i = 0; i < family->design->count; i++)
            etas[i * n + place] = simpler->etas[i * fewer + a];
    }
    return etas;
}

/* First with enough of the new part for it to grow; then, if need be, with next to none. */
static Fit *grow(const Family *family, Fit *best, const Fit *simpler, FitOptions options)
{
    static const double shares[] = {0.2, 1e-4};
    options.etas = enlarged_etas(family, &best->model, simpler);
    for (size_t i = 0; i < COUNT_OF(shares); i++) {
        /* Behind a simpler model, a fit cannot stand on being the usual solution of a flip-flop. */
        bool behind = simpler->ofv < best->ofv - negligible;
        if (i > 0 && !behind)
            break;
        Model start = enlarged(&best->model, &simpler->model, shares[i]);
        options.incumbent = behind ? NULL : best;
        Fit *fit = fit_model(family->pool, &start, family->design, options);
        if (!behind || (fit->ofv < best->ofv && fit->unbounded == best->unbounded))
            best = fit;
    }
    return best;
}

/* Many samples leave a plain model one optimum. Absorption trades off against a lag or a second
 * compartment however many there are. */
static bool may_be_local(const Fit *fit, const PkDesign *design)
{
    const size_t many = 1000;
    const Model *model = &fit->model;
    return design->sample_count < many || fit->status != FIT_CONVERGED || model->lagged ||
           (model->absorbed && model->compartments > 1);
}

/* The proportional error alone is no model for a zero. */
static bool has_zero(const PkDesign *design)
{
    for (size_t i = 0; i < design->count; i++) {
        for (size_t j = 0; j < design->subjects[i].sample_count; j++) {
            if (design->subjects[i].observed[j] == 0)
                return true;
        }
    }
    return false;
}

/*
 * Tries the model without each part from `first` on. Simpler structures that come within reach are
 * simplified further in structure only, as all combinations would take a hundred fits.
 */
static Fit *fit_member(Family *family, const Model *model, Part first, FitOptions options)
{
    Fit *best = fit_model(family->pool, model, family->design, options);
    if (best->status == FIT_FAILED || (options.ceiling && best->ofv > *options.ceiling) ||
        !may_be_local(best, family->design))
        return best;
    options.ceiling = NULL;
    for (Part part = first; part < PART_COUNT && !team_cancelled(options.team); part++) {
        Model smaller;
        if (!simplify(model, part, &smaller) || (part == PART_ADDITIVE && has_zero(family->design)))
            continue;
        double ceiling = best->ofv + far_behind;
        FitOptions quiet = {options.team, .ceiling = &ceiling};
        Fit **known = &family->structures[smaller.compartments - 1][smaller.lagged];
        if (part >= PART_LAG && !*known)
            *known = fit_member(family, &smaller, PART_LAG, quiet);
        const Fit *simpler =
            part >= PART_LAG ? *known : fit_model(family->pool, &smaller, family->design, quiet);
        bool same = fabs(simpler->ofv - best->ofv) < negligible; /* the part has vanished already */
        if (simpler->ofv < ceiling && !same && (!simpler->unbounded || best->unbounded))
            best = grow(family, best, simpler, options);
    }
    return best;
}

static Fit *fit_from_data(Pool *pool, const Model *blank, const PkDesign *design,
                          FitOptions options)
{
    Family family = {pool_new(), design};
    Fit *fit = fit_copy(pool, fit_member(&family, blank, PART_EFFECTS, options), design);
    pool_free(family.pool);
    return fit;
}

Fit *fit_from_given(Pool *pool, const Model *model, const PkDesign *design, FitOptions options)
{
    Model blank = model_without_values(model);
    Term terms[MODEL_SLOTS];
    size_t count = model_terms(model, terms);
    bool any_given = false;
    for (size_t i = 0; i < count; i++) {
        double value = model->values[terms[i].slot];
        any_given |= !isnan(value) && value != blank.values[terms[i].slot];
    }
    if (options.evaluate)
        return fit_model(pool, model, design, options);
    if (!any_given)
        return fit_from_data(pool, &blank, design, options);
    Fit *own = fit_model(pool, model, design, options);
    options.watch = NULL;
    Fit *other = fit_from_data(pool, &blank, design, options);
    if (own->unbounded != other->unbounded && fit_succeeded(own->unbounded ? other : own))
        return own->unbounded ? other : own;
    bool chosen = !isnan(model->values[PK_KA]) &&
                  fit_is_flipped(own, design) != fit_is_flipped(other, design);
    if (!chosen || !fit_succeeded(own) || !fit_succeeded(other))
        return other->ofv < own->ofv - 0.01 ? other : own;
    own->rival_ofv = other->ofv;
    own->rival_ka = other->model.values[PK_KA];
    return own;
}
