/*
 * Guards the fit that a user asks for against local optima. A model that may have several also
 * starts from the optimum of each simpler model within it, so that it does not end above them.
 */
#include "pkcov/pk/fit.h"

#include "pk/model/flip_flop.h"
#include "pkcov/numeric/random.h"

#include <assert.h>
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
static const double negligible = 0.005; /* in OFV */
static const size_t many_samples = 1000;

enum {
    PATIENCE = 10,
    MOST_SHAKES = 40,
};

typedef struct {
    Pool *pool;
    const PkDesign *design, *pilot;
    Fit *structures[3][2]; /* fitted so far, by compartments and lag */
} Family;

static bool is_lost(const Model *simpler, Part part, Parameter parameter)
{
    return !model_has(simpler, parameter) ||
           (part == PART_EXTRA_ETAS && !parameter_usually_varies(parameter));
}

static size_t fixed_count(const Model *model)
{
    ModelTerm terms[MODEL_SLOTS];
    return model_terms(model, terms) - model_estimated_count(model);
}

/* False if the model lacks the part, or a fixed value keeps it from vanishing. */
static bool simplify(const Model *model, Part part, Model *simpler)
{
    *simpler = *model;
    simpler->program = NULL;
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
        if (is_lost(simpler, part, model->etas[a] % PK_PARAMETERS))
            continue;
        simpler->etas[simpler->eta_count] = model->etas[a];
        simpler->occasions[simpler->eta_count++] = model->occasions[a];
    }
    return model_estimated_count(simpler) < model_estimated_count(model) &&
           fixed_count(simpler) == fixed_count(model);
}

/* The simpler fit as a start for the larger model, with a `share` of the parts that it lacks. */
static Model enlarged(const Model *larger, const Model *simpler, double share)
{
    Model start = *larger;
    ModelTerm terms[MODEL_SLOTS];
    size_t count = model_terms(larger, terms);
    for (const ModelTerm *term = terms; term < terms + count; term++) {
        if (term->kind != TERM_TYPICAL && !larger->fixed[term->slot])
            start.values[term->slot] =
                term->kind == TERM_VARIANCE ? share * share
                : term->kind == TERM_COEFFICIENT
                    ? effect_start(larger->effects[term->first], term->second, share)
                    : 0;
    }
    count = model_terms(simpler, terms);
    for (const ModelTerm *term = terms; term < terms + count; term++) {
        size_t slot = term->slot;
        if (term->kind == TERM_COEFFICIENT) {
            const Effect *effect = simpler->effects[term->first];
            int index = model_find_effect(larger, effect->parameter, effect->column->name);
            assert(index >= 0); /* the simpler model is nested in the larger */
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
        size_t place =
            (size_t)model_eta(larger, simpler->model.etas[a]) + simpler->model.occasions[a];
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
        if (i > 0 && !(simpler->ofv < best->ofv - negligible))
            break;
        Model start = enlarged(&best->model, &simpler->model, shares[i]);
        options.incumbent = best;
        best = fit_model(family->pool, &start, family->design, options);
    }
    return best;
}

/* Many samples leave a plain model one optimum. Absorption trades off against a lag or a second
 * compartment however many there are. */
static bool may_be_local(const Fit *fit, const PkDesign *design)
{
    const Model *model = &fit->model;
    return design->sample_count < many_samples || fit->status != FIT_CONVERGED || model->lagged ||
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

/* Whether a simpler model is out of reach on the pilot already. `own` is the larger one's OFV
 * there. */
static bool is_ruled_out(const Family *family, const Model *smaller, double own, Team *team)
{
    double ceiling = own + far_behind;
    if (!isfinite(own))
        return false;
    double ofv = fit_model(family->pool, smaller, family->pilot,
                           (FitOptions){team, .ceiling = &ceiling, .hasty = true})
                     ->ofv;
    return ofv > ceiling;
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
    double own = family->pilot ? fit_model(family->pool, &best->model, family->pilot,
                                           (FitOptions){options.team, .hasty = true})
                                     ->ofv
                               : INFINITY;
    for (Part part = first; part < PART_COUNT && !team_cancelled(options.team); part++) {
        Model smaller;
        if (!simplify(model, part, &smaller) ||
            (part == PART_ADDITIVE && has_zero(family->design)) ||
            is_ruled_out(family, &smaller, own, options.team))
            continue;
        double ceiling = best->ofv + far_behind;
        FitOptions quiet = {options.team, .ceiling = &ceiling};
        Fit **known = &family->structures[smaller.compartments - 1][smaller.lagged];
        if (part >= PART_LAG && !*known)
            *known = fit_member(family, &smaller, PART_LAG, quiet);
        const Fit *simpler =
            part >= PART_LAG ? *known : fit_model(family->pool, &smaller, family->design, quiet);
        bool same = fabs(simpler->ofv - best->ofv) < negligible; /* the part has vanished already */
        if (simpler->ofv < ceiling && !same)
            best = grow(family, best, simpler, options);
    }
    return best;
}

/* Where the data say little about some part of a model, optima lie about in any direction. */
static bool is_delicate(const Fit *fit, const PkDesign *design)
{
    const Model *model = &fit->model;
    size_t parameters = 2 * (size_t)model->compartments + model->absorbed + model->lagged;
    bool sparse = design->sample_count < 3 * parameters * design->count / 2;
    return design->sample_count < many_samples && fit->status != FIT_FAILED &&
           (model_eta(model, PK_LAG) >= 0 || model->transits > 0 ||
            (model->compartments > 1 &&
             (sparse || parameters > 4 || fit->status != FIT_CONVERGED)));
}

/* The same structure with its estimates scattered, and no variance left near zero. A lag's corners
 * also make optima that lie close together, which only a gentle shake finds. */
static Model shaken(const Model *model, bool gently, Random *random)
{
    const double scatter = gently ? 0.25 : 0.6, runaway = 3; /* on the log scale */
    const double usual_variance = 0.1;
    Model start = *model;
    ModelTerm terms[MODEL_SLOTS];
    size_t count = model_terms(model, terms);
    for (const ModelTerm *term = terms; term < terms + count; term++) {
        double *value = &start.values[term->slot], noise = random_normal(random);
        if (model->fixed[term->slot])
            continue;
        if (term->kind == TERM_TYPICAL)
            *value *= exp(scatter * noise - (fabs(model_drift(model, term->parameter)) > runaway
                                                 ? model_drift(model, term->parameter)
                                                 : 0));
        else if (term->kind == TERM_VARIANCE)
            *value = (gently ? fmax(*value, usual_variance / 4) : usual_variance) * exp(noise);
        else if (term->kind == TERM_COVARIANCE)
            *value = 0;
    }
    return start;
}

/* Random starts about the best and its rivals, until several in a row bring nothing. */
static Fit *shake(const Family *family, Fit *best, FitOptions options)
{
    const double progress = 0.1; /* in OFV */
    Random random;
    random_start(&random, 0, "restarts", 0);
    size_t kinds = model_eta(&best->model, PK_LAG) >= 0 ? 2 : 1;
    for (size_t idle = 0, turn = 0;
         idle < kinds * PATIENCE && turn < kinds * MOST_SHAKES && !team_cancelled(options.team);
         turn++) {
        bool gently = turn % kinds;
        size_t index = gently ? 0 : turn / kinds % (best->rival_count + 1);
        const Model *model = index ? &best->rivals[index - 1].model : &best->model;
        Model start = shaken(model, gently, &random);
        /* Absorption can also swap with distribution, and there the OFV decides. */
        if (model->absorbed && model->compartments > 1 && !gently && turn / kinds % 3 == 1)
            start = model_twin(&start, family->design);
        if (model_is_wrong_twin(&start, family->design))
            start = model_twin(&start, family->design);
        options.incumbent = best;
        best = fit_model(family->pool, &start, family->design, options);
        idle = best->ofv < options.incumbent->ofv - progress ? 0 : idle + 1;
    }
    /* Where optima are this many, a lower one may well have been missed. */
    if (best->status == FIT_CONVERGED && best->rival_count == MAX_RIVALS)
        best->status = FIT_ONE_OF_MANY;
    return best;
}

static Fit *fit_from_data(Pool *pool, const Model *blank, const PkDesign *design,
                          FitOptions options)
{
    Family family = {pool_new(), design};
    family.pilot = design_pilot(family.pool, design);
    Fit *best = fit_member(&family, blank, PART_EFFECTS, options);
    options.etas = NULL;
    Fit *fit =
        fit_copy(pool, is_delicate(best, design) ? shake(&family, best, options) : best, design);
    pool_free(family.pool);
    return fit;
}

Fit *fit_thoroughly(Pool *pool, const Fit *fit, const PkDesign *design, FitOptions options)
{
    if (fit->model.declared || !may_be_local(fit, design))
        return fit_copy(pool, fit, design);
    Model blank = model_without_values(&fit->model);
    options.incumbent = fit;
    return fit_from_data(pool, &blank, design, options);
}

/* How far a model's KA and V lie from those that were given. */
static double distance_from(const Model *given, const Model *model)
{
    double sum = 0;
    for (Parameter parameter = PK_V; parameter <= PK_KA; parameter += PK_KA - PK_V) {
        double gap = log(given->values[parameter] / model->values[parameter]);
        sum += isnan(gap) ? 0 : gap * gap;
    }
    return sum;
}

static bool has_given_values(const Model *model, const Model *blank)
{
    ModelTerm terms[MODEL_SLOTS];
    size_t count = model_terms(model, terms);
    for (size_t i = 0; i < count; i++) {
        double value = model->values[terms[i].slot];
        if (!isnan(value) && value != blank->values[terms[i].slot])
            return true;
    }
    return false;
}

/* Wide residual variances keep any one sample from steering the first steps. */
static Model widened(const Model *model, double scatter, Random *random)
{
    const double wider = 100;
    Model start = *model;
    ModelTerm terms[MODEL_SLOTS];
    size_t count = model_terms(model, terms);
    for (const ModelTerm *term = terms; term < terms + count; term++) {
        double *value = &start.values[term->slot], noise = scatter * random_normal(random);
        if (term->kind == TERM_THETA && !model->fixed[term->slot])
            *value +=
                *value * (model->declared->thetas[term->slot].low >= 0 ? expm1(noise) : noise / 2);
        if (term->kind == TERM_SIGMA && !model->fixed[term->slot])
            *value *= wider;
    }
    return start;
}

/* A control stream's own start counts, unless its way was long or led nowhere. Further starts then
 * go on while they cost little. */
static Fit *fit_declared(Pool *pool, const Model *model, const PkDesign *design, FitOptions options)
{
    const size_t long_way = 60, patience = 3, most_starts = 8;
    const double scatter = 0.7, progress = 0.1, affordable = 5e6; /* events times iterations */
    Fit *best = fit_model(pool, model, design, options);
    double cost = (double)design->event_count * (program_facts(model->program)->linear ? 1 : 20);
    if (fit_succeeded(best) && best->iterations < long_way)
        return best;
    Random random;
    random_start(&random, 0, "restarts", 0);
    options.etas = NULL;
    for (size_t turn = 0, idle = 0;
         turn < most_starts && idle < patience && cost * (double)best->iterations < affordable &&
         !team_cancelled(options.team);
         turn++) {
        Model start = widened(model, turn ? scatter : 0, &random);
        options.incumbent = best;
        best = fit_model(pool, &start, design, options);
        idle = best->ofv < options.incumbent->ofv - progress ? 0 : idle + 1;
    }
    return best;
}

Fit *fit_from_given(Pool *pool, const Model *model, const PkDesign *design, FitOptions options)
{
    if (options.evaluate || model->declared)
        return (options.evaluate ? fit_model : fit_declared)(pool, model, design, options);
    Model given = *model, blank = model_without_values(model);
    Fit *fit = fit_from_data(pool, &blank, design, options);
    if (!has_given_values(model, &blank))
        return fit;
    if (model->absorbed && model->pace == PACE_FASTER && fit->status != FIT_FAILED) {
        Model twin = model_twin(&fit->model, design);
        if (distance_from(model, &twin) < distance_from(model, &fit->model) &&
            model_is_flipped(&twin, design)) {
            given.pace = blank.pace = PACE_SLOWER;
            fit = fit_from_data(pool, &blank, design, options);
        }
    }
    options.incumbent = fit;
    return fit_model(pool, &given, design, options);
}
