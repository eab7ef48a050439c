/* From settings to a model. */
#include "study/pk/model_settings.h"

#include <math.h>
#include <string.h>

typedef struct {
    const char *name;
    double value;
    bool fixed;
} Given;

typedef struct {
    Given *items;
    size_t count;
} Givens;

static bool parse_givens(Pool *pool, Texts texts, bool fixed, Givens *givens, Error *error)
{
    for (size_t i = 0; i < texts.count; i++) {
        /* A comma separates values only after a number, as a level's name may hold one. */
        const char *pending = "";
        Texts pieces = text_split(pool, texts.items[i], ",");
        for (size_t j = 0; j < pieces.count; j++) {
            const char *text = pool_printf(pool, "%s%s", pending, pieces.items[j]);
            const char *equals = strrchr(text, '=');
            Given given = {equals ? text_trimmed(pool, text, equals - text) : NULL, .fixed = fixed};
            bool whole = equals && number_parse(text_trimmed(pool, equals + 1, strlen(equals + 1)),
                                                &given.value);
            pending = whole ? "" : pool_printf(pool, "%s, ", text);
            if (whole)
                PUSH(pool, givens->items, givens->count) = given;
        }
        if (*pending)
            return FAIL_USAGE(error, "--%s %s: write NAME=NUMBER, as in KA=1.5",
                              fixed ? "fix" : "value", texts.items[i]);
    }
    return true;
}

static bool is_given(Givens givens, const char *name)
{
    for (size_t i = 0; i < givens.count; i++) {
        if (text_same(givens.items[i].name, name))
            return true;
    }
    return false;
}

static Model choose_structure(const ModelSettings *settings, Givens givens, const Dataset *dataset,
                              const Items *items)
{
    int compartments = (int)settings->compartments;
    if (compartments == 0)
        compartments = is_given(givens, "V3") ? 3 : is_given(givens, "V2") ? 2 : 1;
    bool absorbed = settings->absorption == ABSORPTION_FIRST_ORDER;
    if (settings->absorption < 0)
        absorbed = is_given(givens, "KA") || texts_find(settings->iiv, "KA") >= 0 ||
                   (items && (settings->lag || design_looks_absorbed(dataset, items)));
    return model_new(compartments, absorbed, settings->lag,
                     settings->error < 0 ? RESIDUAL_COMBINED : (Residual)settings->error);
}

static bool check_parameter(const Model *model, Parameter parameter, Error *error)
{
    const char *remedy = parameter == PK_KA    ? "--absorption first-order"
                         : parameter == PK_LAG ? "--lag"
                         : parameter >= PK_Q3  ? "--compartments 3"
                                               : "--compartments 2";
    return model_has(model, parameter) || FAIL_USAGE(error, "this model has no %s; that needs %s",
                                                     parameter_names[parameter], remedy);
}

static bool add_etas(Model *model, Texts names, int block, Error *error)
{
    for (size_t i = 0; i < names.count; i++) {
        Parameter parameter;
        if (!parameter_parse(names.items[i], &parameter, error) ||
            !check_parameter(model, parameter, error))
            return false;
        if (block > 0 && model->blocks[parameter] > 0)
            return FAIL_USAGE(error, "%s is listed twice; it can be in one block", names.items[i]);
        model_add_eta(model, parameter);
        model->blocks[parameter] = block;
    }
    return true;
}

static bool choose_etas(Pool *pool, const ModelSettings *settings, Givens givens, Model *model,
                        Error *error)
{
    bool none = settings->iiv.count == 1 && text_same(settings->iiv.items[0], "none");
    if (!none && !add_etas(model, settings->iiv, 0, error))
        return FAIL_WITHIN(error, "--iiv: ");
    for (Parameter parameter = 0; parameter < PK_PARAMETERS && !settings->iiv.count; parameter++) {
        bool usual = parameter == PK_CL || parameter == PK_V || parameter == PK_KA;
        if (model_has(model, parameter) &&
            (usual || is_given(givens, pool_printf(pool, "omega2_%s", parameter_names[parameter]))))
            model_add_eta(model, parameter);
    }
    for (size_t i = 0; i < settings->blocks.count; i++) {
        size_t eta_count = model->eta_count;
        Texts names = text_split(pool, settings->blocks.items[i], ", ");
        if (names.count == 1 && text_same(names.items[0], "none"))
            continue;
        if (!add_etas(model, names, (int)i + 1, error))
            return FAIL_WITHIN(error, "--block: ");
        if (names.count < 2 || (settings->iiv.count > 0 && model->eta_count > eta_count))
            return FAIL_USAGE(error, "--block %s: name two or more of the parameters in --iiv",
                              settings->blocks.items[i]);
    }
    return true;
}

static bool add_effect(Pool *pool, const char *text, const Dataset *dataset, Model *model,
                       Error *error)
{
    const Effect *effect = effect_parse(pool, text, dataset, error);
    if (!effect || !check_parameter(model, effect->parameter, error))
        return false;
    if (model_find_effect(model, effect->parameter, effect->column->name) >= 0)
        return FAIL_USAGE(error, "%s: %s already acts on %s; keep one form", text,
                          effect->column->name, parameter_names[effect->parameter]);
    size_t slot = model_effect_slot(model, model->effect_count);
    if (!model_add_effect(model, effect, error))
        return false;
    for (size_t i = 0; i < effect->size && !effect->fixed; i++)
        model->values[slot + i] = NAN;
    return true;
}

static bool set_value(Model *model, Term term, Given given, Error *error)
{
    bool may_be_zero = term.kind == TERM_VARIANCE || term.kind == TERM_RESIDUAL;
    if (term.kind == TERM_TYPICAL ? given.value <= 0 : may_be_zero && given.value < 0)
        return FAIL_USAGE(error, "%s must be %s", given.name,
                          may_be_zero ? "0 or more" : "above 0");
    if (term.kind != TERM_COEFFICIENT && given.value != 0 &&
        (fabs(given.value) < 1e-30 || fabs(given.value) > 1e30))
        return FAIL_USAGE(error, "%s must lie between 1e-30 and 1e30", given.name);
    bool is_random = term.kind == TERM_VARIANCE || term.kind == TERM_COVARIANCE;
    if (given.fixed && is_random && model->blocks[term.parameter] > 0)
        return FAIL_USAGE(error, "%s is in a block, whose values cannot be fixed", given.name);
    if (!model->fixed[term.slot])
        model->values[term.slot] = given.value;
    model->fixed[term.slot] |= given.fixed;
    return true;
}

static bool set_values(Pool *pool, Givens givens, Model *model, Texts *notes, Error *error)
{
    Term terms[MODEL_SLOTS];
    size_t count = model_terms(model, terms);
    Texts names = {0}, unused = {0};
    for (size_t i = 0; i < count; i++)
        texts_add(pool, &names, term_name(pool, model, terms[i]));
    for (size_t i = 0; i < givens.count; i++) {
        Given given = givens.items[i];
        int index = texts_find(names, given.name);
        if (index < 0 && given.fixed)
            return FAIL_USAGE(error, "--fix: this model has no %s; it has %s", given.name,
                              texts_join(pool, names, ", "));
        if (index < 0)
            texts_add(pool, &unused, given.name);
        else if (!set_value(model, terms[index], given, error))
            return false;
    }
    if (unused.count > 0)
        texts_printf(pool, notes, "This model has no %s, so the given value is not used.",
                     texts_join(pool, unused, " or "));
    return true;
}

bool model_build(Pool *pool, const ModelSettings *settings, const Dataset *dataset,
                 const Items *items, Model *model, Texts *notes, Error *error)
{
    Givens givens = {0};
    if (!parse_givens(pool, settings->values, false, &givens, error) ||
        !parse_givens(pool, settings->fixes, true, &givens, error))
        return false;
    *model = choose_structure(settings, givens, dataset, items);
    if (!choose_etas(pool, settings, givens, model, error))
        return false;
    Texts effects = setting_pieces(pool, settings->effects);
    for (size_t i = 0; i < effects.count; i++) {
        if (!text_same(effects.items[i], "none") &&
            !add_effect(pool, effects.items[i], dataset, model, error))
            return FAIL_WITHIN(error, "--effect: ");
    }
    return set_values(pool, givens, model, notes, error);
}
