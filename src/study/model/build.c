/* From settings to a model. */
#include "study/model/settings.h"

#include <math.h>
#include <string.h>

static bool parse_givens(Pool *pool, Texts texts, Given kind, Outline *outline, Error *error)
{
    bool fixed = kind.fixed;
    for (size_t i = 0; i < texts.count; i++) {
        /* A comma separates values only after a number, as a level's name may hold one. */
        const char *pending = "";
        Texts pieces = text_split(pool, texts.items[i], ",");
        for (size_t j = 0; j < pieces.count; j++) {
            const char *text = pool_printf(pool, "%s%s", pending, pieces.items[j]);
            const char *equals = strrchr(text, '=');
            Given given = {equals ? text_trimmed(pool, text, equals - text) : NULL, .fixed = fixed,
                           .typed = kind.typed};
            bool whole = equals && number_parse(text_trimmed(pool, equals + 1, strlen(equals + 1)),
                                                &given.value);
            pending = whole ? "" : pool_printf(pool, "%s, ", text);
            if (whole)
                PUSH(pool, outline->givens, outline->given_count) = given;
        }
        if (*pending)
            return FAIL_USAGE(error, "{{%s %s}}: write NAME=NUMBER, as in KA=1.5",
                              fixed ? "fix" : "value", texts.items[i]);
    }
    return true;
}

static bool is_given(const Outline *outline, const char *names)
{
    for (size_t i = 0; i < outline->given_count; i++) {
        if (list_holds(names, outline->givens[i].name))
            return true;
    }
    return false;
}

static bool list_givens(Pool *pool, const ModelSettings *settings, Outline *outline, Error *error)
{
    return parse_givens(pool, settings->saved_values, (Given){0}, outline, error) &&
           parse_givens(pool, settings->saved_fixes, (Given){.fixed = true}, outline, error) &&
           parse_givens(pool, settings->values, (Given){.typed = true}, outline, error) &&
           parse_givens(pool, settings->fixes, (Given){.fixed = true, .typed = true}, outline,
                        error);
}

bool model_outline(Pool *pool, const ModelSettings *settings, const Options *options,
                   Outline *outline, Error *error)
{
    *outline = (Outline){(int)settings->compartments,
                         .etas_open = !options_given(options, setting_in(model_settings, "iiv")),
                         .scale = 1};
    if (!list_givens(pool, settings, outline, error))
        return false;
    int implied = is_given(outline, "Q3,V3") ? 3 : is_given(outline, "Q,V2") ? 2 : 1;
    if (!options_given(options, setting_in(model_settings, "compartments")) &&
        implied > outline->compartments)
        outline->compartments = implied;
    outline->lagged =
        settings->lag || (!options_given(options, setting_in(model_settings, "lag")) &&
                          (is_given(outline, "LAG") || texts_find(settings->iiv, "LAG") >= 0));
    outline->bioavailable = is_given(outline, "F") || texts_find(settings->iiv, "F") >= 0;
    bool absorbs = is_given(outline, "KA") || texts_find(settings->iiv, "KA") >= 0 ||
                   settings->flip_flop || outline->bioavailable;
    bool open = !options_given(options, setting_in(model_settings, "absorption"));
    outline->zero_order =
        open && is_given(outline, "D") ? true : settings->absorption == ABSORPTION_ZERO_ORDER;
    bool transits =
        (open && is_given(outline, "MTT")) || settings->absorption == ABSORPTION_TRANSIT;
    outline->transits = transits && !outline->zero_order ? settings->transits : 0;
    outline->saturable =
        settings->elimination > 0 || (settings->elimination < 0 && is_given(outline, "VMAX,KM"));
    if (settings->absorption > ABSORPTION_NONE || outline->zero_order || transits ||
        (absorbs && open))
        outline->route = ROUTE_ABSORBED;
    else if (settings->absorption == ABSORPTION_NONE)
        outline->route = ROUTE_INTRAVENOUS;
    return true;
}

static bool check_parameter(const Model *model, Parameter parameter, Error *error)
{
    static const char *const remedies[PK_PARAMETERS] = {
        [PK_CL] = "{{elimination first-order}}",
        [PK_Q] = "{{compartments 2}}",
        [PK_V2] = "{{compartments 2}}",
        [PK_Q3] = "{{compartments 3}}",
        [PK_V3] = "{{compartments 3}}",
        [PK_KA] = "{{absorption first-order}}",
        [PK_LAG] = "{{lag}}",
        [PK_F] = "absorbed and intravenous doses, or {{fix F=VALUE}}",
        [PK_D] = "{{absorption zero-order}}",
        [PK_MTT] = "{{absorption transit}}",
        [PK_VMAX] = "{{elimination michaelis-menten}}",
        [PK_KM] = "{{elimination michaelis-menten}}"};
    return model_has(model, parameter) ||
           FAIL_USAGE(error, "this model has no %s; that needs %s", parameter_names[parameter],
                      remedies[parameter]);
}

static bool add_etas(Model *model, Texts names, int block, Error *error)
{
    for (size_t i = 0; i < names.count; i++) {
        Parameter parameter;
        if (!parameter_parse(names.items[i], texts_of(parameter_names), &parameter, error) ||
            !check_parameter(model, parameter, error))
            return false;
        if (block > 0 && model->blocks[parameter] > 0)
            return FAIL_USAGE(error, "%s is listed twice; it can be in one block", names.items[i]);
        model_add_eta(model, parameter);
        model->blocks[parameter] = block;
    }
    return true;
}

static bool choose_etas(Pool *pool, const ModelSettings *settings, const Outline *outline,
                        Model *model, Error *error)
{
    bool none = settings->iiv.count == 1 && text_same(settings->iiv.items[0], "none");
    if (!none && !add_etas(model, settings->iiv, 0, error))
        return FAIL_WITHIN(error, "{{iiv}}: ");
    for (Parameter parameter = 0; parameter < PK_PARAMETERS && outline->etas_open; parameter++) {
        bool usual = parameter_usually_varies(parameter) && !settings->iiv.count;
        if (model_has(model, parameter) &&
            (usual ||
             is_given(outline, pool_printf(pool, "omega2_%s", parameter_names[parameter]))))
            model_add_eta(model, parameter);
    }
    for (size_t i = 0; i < settings->blocks.count; i++) {
        size_t eta_count = model->eta_count;
        Texts names = text_split(pool, settings->blocks.items[i], ", ");
        if (names.count == 1 && text_same(names.items[0], "none"))
            continue;
        if (!add_etas(model, names, (int)i + 1, error))
            return FAIL_WITHIN(error, "{{block}}: ");
        if (names.count < 2 || (settings->iiv.count > 0 && model->eta_count > eta_count))
            return FAIL_USAGE(error, "{{block %s}}: name two or more of the parameters in {{iiv}}",
                              settings->blocks.items[i]);
    }
    return true;
}

/* Each subject's are numbered from 1 as they appear. A row without one goes with the last. */
static size_t number_occasions(const Dataset *dataset, const Column *column, double *occasions)
{
    size_t most = 1;
    for (size_t i = 0; i < dataset->subject_count && most <= MAX_ETAS; i++) {
        double seen[MAX_ETAS + 1];
        size_t count = 0, place = 0;
        for (size_t row = dataset->first_records[i];
             row < dataset->first_records[i + 1] && count <= MAX_ETAS; row++) {
            double value = column ? column->values[row] : NAN;
            for (place = isnan(value) ? place : 0;
                 !isnan(value) && place < count && seen[place] != value;)
                place++;
            if (place == count && !isnan(value))
                seen[count++] = value;
            occasions[row] = (double)place + 1;
        }
        most = count > most ? count : most;
    }
    return most;
}

static bool choose_kappas(Pool *pool, const ModelSettings *settings, const Dataset *dataset,
                          Built *built, Error *error)
{
    Model *model = &built->model;
    Texts names = settings->iov;
    bool saved = settings->saved_values.count > 0;
    if (names.count == 0 || (names.count == 1 && text_same(names.items[0], "none")))
        return true;
    const Column *column = settings->occasion
                               ? table_find(dataset->records, settings->occasion, error)
                               : table_meant(dataset->records, MEANING_OCC);
    double *occasions = POOL_NEW(pool, double, dataset->records->rows);
    size_t count = number_occasions(dataset, column, occasions);
    if (!column && !saved && records_present(dataset->records))
        return settings->occasion
                   ? false
                   : FAIL_USAGE(
                         error,
                         "say which column tells the occasions apart, with {{occasion COL}}");
    if (column && count == 1 && !saved && records_present(dataset->records))
        return FAIL(
            error,
            "no subject has two values of %s, so the data cannot tell occasions from subjects",
            column->name);
    if (model->eta_count + names.count * count > MAX_ETAS)
        return FAIL(error,
                    "these occasions make over %d random effects; group them with {{derive}}",
                    MAX_ETAS);
    for (size_t i = 0; i < names.count; i++) {
        Parameter parameter;
        if (!parameter_parse(names.items[i], texts_of(parameter_names), &parameter, error) ||
            !check_parameter(model, parameter, error))
            return false;
        if (texts_find(names, names.items[i]) == (int)i)
            model_add_kappa(model, parameter, count);
    }
    model->items = model_items(pool, occasions);
    return true;
}

static bool add_effect(Pool *pool, const char *text, const Dataset *dataset, Model *model,
                       Error *error)
{
    const Effect *effect = effect_parse(pool, text, model_parameters(pool, model), dataset, error);
    if (!effect || !check_parameter(model, effect->parameter, error))
        return false;
    for (size_t i = 0; i < model->effect_count; i++) {
        const Effect *other = model->effects[i];
        bool copy = other->form != FORM_CATEGORICAL && other->min < other->max &&
                    memcmp(other->column->values, effect->column->values,
                           dataset->records->rows * sizeof(double)) == 0;
        if (other->parameter == effect->parameter && (other->column == effect->column || copy))
            return FAIL_USAGE(error, "%s: %s already acts on %s; keep one form", text,
                              other->column->name, effect->parameter_name);
    }
    if (model_relates(model, effect->parameter, effect->column->name))
        return FAIL_USAGE(
            error,
            "%s: the run's code already has %s on %s. Change its THETA with {{value}} "
            "or {{fix}}, or edit the file",
            text, effect->column->name, effect->parameter_name);
    size_t slot = model_effect_slot(model, model->effect_count);
    if (!model_add_effect(model, effect, error))
        return false;
    for (size_t i = 0; i < effect->size && !effect->fixed; i++)
        model->values[slot + i] = NAN;
    return true;
}

static bool set_value(Model *model, ModelTerm term, Given given, Error *error)
{
    bool may_be_zero =
        term.kind == TERM_VARIANCE || term.kind == TERM_RESIDUAL || term.kind == TERM_SIGMA;
    const Theta *theta = term.kind == TERM_THETA ? &model->declared->thetas[term.slot] : NULL;
    if (theta && (given.value < theta->low || given.value > theta->high))
        return FAIL_USAGE(error, "%s must lie within its bounds, %g and %g", given.name, theta->low,
                          theta->high);
    if (term.kind == TERM_TYPICAL ? given.value <= 0 : may_be_zero && given.value < 0)
        return FAIL_USAGE(error, "%s must be %s", given.name,
                          may_be_zero ? "0 or more" : "above 0");
    if (term.kind != TERM_COEFFICIENT && given.value != 0 &&
        (fabs(given.value) < 1e-30 || fabs(given.value) > 1e30))
        return FAIL_USAGE(error, "%s must lie between 1e-30 and 1e30", given.name);
    bool is_random = term.kind == TERM_VARIANCE || term.kind == TERM_COVARIANCE;
    if (given.fixed && is_random && !model->fixed[term.slot] && model->blocks[term.parameter] > 0)
        return FAIL_USAGE(error, "%s is in a block, whose values cannot be fixed", given.name);
    if (given.typed || term.kind != TERM_COEFFICIENT || !model->fixed[term.slot])
        model->values[term.slot] = given.value;
    model->fixed[term.slot] |= given.fixed;
    return true;
}

/* Whether some model could have a value of that name, as against a slip of the keys. */
static bool is_known_name(Pool *pool, const char *name)
{
    Texts parts = text_split(pool, name, "_:");
    bool omega = parts.count > 1 && list_holds("omega,omega2,kappa2", parts.items[0]);
    return list_holds("sd_additive,sd_proportional,sd_log", name) ||
           (parts.count > 0 && texts_find(texts_of(parameter_names), parts.items[omega]) >= 0 &&
            (omega || parts.count == 1 || strchr(name, ':')));
}

static bool set_values(Pool *pool, const Outline *outline, Model *model, bool typed[MODEL_SLOTS],
                       Texts *notes, Error *error)
{
    ModelTerm terms[MODEL_SLOTS];
    size_t count = model_terms(model, terms);
    Texts names = {0}, unused = {0};
    for (size_t i = 0; i < count; i++)
        texts_add(pool, &names, term_name(pool, model, terms[i]));
    for (size_t i = 0; i < outline->given_count; i++) {
        Given given = outline->givens[i];
        int index = texts_find(names, given.name);
        for (size_t k = 0; index < 0 && k < count && terms[k].kind == TERM_THETA; k++)
            index = list_holds(pool_printf(pool, "THETA%zu,THETA(%zu)", k + 1, k + 1), given.name)
                        ? (int)k
                        : -1;
        if (index < 0 && given.typed &&
            (given.fixed || model->declared || !is_known_name(pool, given.name)))
            return FAIL_USAGE(error, "{{%s}}: this model has no %s; it has %s",
                              given.fixed ? "fix" : "value", given.name,
                              texts_join(pool, names, ", "));
        if (index < 0 && given.typed)
            texts_add(pool, &unused, given.name);
        if (index >= 0 && !set_value(model, terms[index], given, error))
            return false;
        if (index >= 0)
            typed[terms[index].slot] = given.typed && !given.fixed;
    }
    if (unused.count > 0)
        texts_printf(pool, notes, "The settings leave %s out of the model, with the given value.",
                     texts_join(pool, unused, " and "));
    return true;
}

static bool choose_method(int choice, Model *model, Error *error)
{
    static const Approximation methods[] = {
        {METHOD_FOCE}, {METHOD_FOCE, true}, {METHOD_LAPLACE}, {METHOD_FO, true}};
    bool likelihood =
        model->declared ? program_facts(model->program)->has_likelihood : model->censors;
    model->method = choice >= 0 ? methods[choice] : model->method;
    return !likelihood || model->method.kind == METHOD_LAPLACE ||
           FAIL_USAGE(error, "censored samples and other likelihoods need {{estimation laplace}}");
}

bool model_amend(Pool *pool, const ModelSettings *settings, const Dataset *dataset, Built *built,
                 Error *error)
{
    Texts effects = setting_pieces(pool, settings->effects);
    for (size_t i = 0; i < effects.count; i++) {
        if (!text_same(effects.items[i], "none") &&
            !add_effect(pool, effects.items[i], dataset, &built->model, error))
            return FAIL_WITHIN(error, "{{effect}}: ");
    }
    Outline givens = {0};
    return list_givens(pool, settings, &givens, error) &&
           set_values(pool, &givens, &built->model, built->typed, &built->notes, error) &&
           choose_method(settings->estimation, &built->model, error);
}

bool model_build(Pool *pool, const ModelSettings *settings, const Outline *outline,
                 const Dataset *dataset, Built *built, Error *error)
{
    Model *model = &built->model;
    Residual residual = settings->error >= 0            ? (Residual)settings->error
                        : settings->dv_scale > DV_PLAIN ? RESIDUAL_LOG
                                                        : RESIDUAL_COMBINED;
    *model =
        model_new(outline->compartments, outline->route == ROUTE_ABSORBED && !outline->zero_order,
                  outline->lagged, residual);
    model->scale = outline->scale;
    model_reshape(model, outline->zero_order, outline->transits, outline->saturable);
    if (outline->route == ROUTE_ABSORBED && (outline->bioavailable || outline->both_routes))
        model_add_bioavailability(model);
    if (settings->lloq > 0) {
        model->censors = true;
        model->items = model_items(pool, NULL);
        model->method.kind = METHOD_LAPLACE;
    }
    if (!choose_etas(pool, settings, outline, model, error))
        return false;
    if (!choose_kappas(pool, settings, dataset, built, error))
        return FAIL_WITHIN(error, "{{iov}}: ");
    if (!model_amend(pool, settings, dataset, built, error))
        return false;
    /* Without intravenous doses nothing tells F, or the twins of a flip-flop apart. */
    if (model->bioavailable && !outline->both_routes) {
        model->values[PK_F] = isnan(model->values[PK_F]) ? 1 : model->values[PK_F];
        model->fixed[PK_F] = true;
    }
    model->pace = outline->both_routes || model->fixed[PK_KA] || model->fixed[PK_V] ? PACE_EITHER
                  : settings->flip_flop                                             ? PACE_SLOWER
                                                                                    : PACE_FASTER;
    model->program = model_program(pool, model);
    model->lasting = true;
    return true;
}
