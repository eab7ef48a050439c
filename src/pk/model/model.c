#include "pkcov/pk/model.h"

#include "pkcov/numeric/cholesky.h"
#include "pkcov/numeric/factor.h"

#include <math.h>
#include <string.h>

const char *const residual_names[] = {"additive",    "proportional", "combined",
                                      "combined-sd", "log",          NULL};

const char *approximation_name(Approximation method)
{
    static const char *const names[][2] = {
        [METHOD_FOCE] = {"FOCE-I", "FOCE"},
        [METHOD_LAPLACE] = {"Laplace with interaction", "Laplace"},
        [METHOD_FO] = {"FO", "FO"}};
    return names[method.kind][method.typical_variance];
}

Model model_new(int compartments, bool absorbed, bool lagged, Residual residual)
{
    Model model = {.compartments = compartments,
                   .absorbed = absorbed,
                   .lagged = lagged,
                   .scale = 1,
                   .residual = residual};
    model.origin[PK_CL] = NAN;
    ModelTerm terms[MODEL_SLOTS];
    size_t count = model_terms(&model, terms);
    for (size_t i = 0; i < count; i++)
        model.values[terms[i].slot] = NAN;
    for (size_t slot = SLOT_OMEGA; slot < SLOT_SIGMA; slot++)
        model.values[slot] = NAN;
    return model;
}

void model_add_bioavailability(Model *model)
{
    model->program = NULL;
    model->bioavailable = true;
    model->pace = PACE_EITHER;
    model->values[PK_F] = NAN;
}

void model_reshape(Model *model, bool zero_order, size_t transits, bool saturable)
{
    model->zero_order = zero_order;
    model->transits = transits;
    model->saturable = saturable;
    for (Parameter parameter = 0; parameter < PK_PARAMETERS; parameter++)
        model->values[parameter] = model_has(model, parameter) ? NAN : 0;
}

bool model_has(const Model *model, Parameter parameter)
{
    const bool has[PK_PARAMETERS] = {
        [PK_CL] = !model->saturable,       [PK_V] = true,
        [PK_Q] = model->compartments > 1,  [PK_V2] = model->compartments > 1,
        [PK_Q3] = model->compartments > 2, [PK_V3] = model->compartments > 2,
        [PK_KA] = model->absorbed,         [PK_LAG] = model->lagged,
        [PK_F] = model->bioavailable,      [PK_D] = model->zero_order,
        [PK_MTT] = model->transits > 0,    [PK_VMAX] = model->saturable,
        [PK_KM] = model->saturable,
    };
    return model->declared ? parameter < program_facts(model->program)->parameter_count
                           : parameter < PK_PARAMETERS && has[parameter];
}

bool model_combines_errors(const Model *model)
{
    return model->residual == RESIDUAL_COMBINED || model->residual == RESIDUAL_COMBINED_SD;
}

int model_eta(const Model *model, Parameter parameter)
{
    if (model->declared)
        return program_facts(model->program)->parameters[parameter].eta;
    for (size_t i = 0; i < model->eta_count; i++) {
        if (model->etas[i] == parameter)
            return (int)i;
    }
    return -1;
}

void model_add_eta(Model *model, Parameter parameter)
{
    if (model_eta(model, parameter) >= 0)
        return;
    size_t place = model->eta_count++;
    for (; place > 0 && model->etas[place - 1] > parameter; place--) {
        model->etas[place] = model->etas[place - 1];
        model->occasions[place] = model->occasions[place - 1];
    }
    model->etas[place] = (uint8_t)parameter;
    model->occasions[place] = 0;
    model->program = NULL;
}

void model_add_kappa(Model *model, Parameter parameter, size_t occasions)
{
    for (size_t k = 0; k < occasions; k++) {
        model->etas[model->eta_count] = (uint8_t)kappa_of(parameter);
        model->occasions[model->eta_count++] = (uint8_t)k;
    }
    model->program = NULL;
}

size_t model_effect_slot(const Model *model, size_t index)
{
    size_t slot = SLOT_COEFFICIENTS;
    for (size_t i = 0; i < index; i++)
        slot += model->effects[i]->size;
    return slot;
}

bool model_add_effect(Model *model, const Effect *effect, Error *error)
{
    size_t slot = model_effect_slot(model, model->effect_count);
    if (model->effect_count == MAX_EFFECTS || slot + effect->size > MODEL_SLOTS)
        return FAIL(error, "%s is one too many: a model holds %d effects and %d coefficients",
                    effect->name, MAX_EFFECTS, MAX_COEFFICIENTS);
    model->effects[model->effect_count++] = effect;
    for (size_t i = 0; i < effect->size; i++) {
        model->values[slot + i] = effect->fixed ? effect->fixed[i] : effect_start(effect, i, 1);
        model->fixed[slot + i] = effect->fixed;
    }
    return true;
}

void model_start_effects(Model *model)
{
    double *value = &model->values[SLOT_COEFFICIENTS];
    for (size_t i = 0; i < model->effect_count; i++) {
        for (size_t k = 0; k < model->effects[i]->size; k++, value++)
            *value = isnan(*value) ? effect_start(model->effects[i], k, 1) : *value;
    }
}

void model_remove_effect(Model *model, size_t index)
{
    size_t slot = model_effect_slot(model, index);
    size_t next = slot + model->effects[index]->size;
    memmove(&model->values[slot], &model->values[next], (MODEL_SLOTS - next) * sizeof(double));
    memmove(&model->fixed[slot], &model->fixed[next], (MODEL_SLOTS - next) * sizeof(bool));
    model->effect_count--;
    for (size_t i = index; i < model->effect_count; i++)
        model->effects[i] = model->effects[i + 1];
}

int model_find_effect(const Model *model, Parameter parameter, const char *covariate)
{
    for (size_t i = 0; i < model->effect_count; i++) {
        const Effect *effect = model->effects[i];
        if (effect->parameter == parameter && text_same(effect->column->name, covariate))
            return (int)i;
    }
    return -1;
}

bool model_relates(const Model *model, Parameter parameter, const char *covariate)
{
    for (size_t i = 0; model->declared && i < program_facts(model->program)->source.item_count;
         i++) {
        if (text_same(model->items[i].name, covariate) &&
            program_facts(model->program)->parameters[parameter].items_read[i])
            return true;
    }
    return model_find_effect(model, parameter, covariate) >= 0;
}

bool model_can_relate(const Model *model, Parameter parameter)
{
    return model_has(model, parameter) && model_eta(model, parameter) >= 0 &&
           (!model->declared || program_facts(model->program)->parameters[parameter].line > 0);
}

size_t omega_slot(size_t a, size_t b)
{
    return a < b ? omega_slot(b, a) : SLOT_OMEGA + a * (a + 1) / 2 + b;
}

size_t sigma_slot(size_t a, size_t b)
{
    return omega_slot(a, b) - SLOT_OMEGA + SLOT_SIGMA;
}

static bool are_correlated(const Model *model, size_t a, size_t b)
{
    int block = model->blocks[model->etas[a]];
    return block > 0 && block == model->blocks[model->etas[b]] &&
           model->occasions[a] == model->occasions[b];
}

double model_omega(const Model *model, size_t a, size_t b)
{
    return a == b || are_correlated(model, a, b)
               ? model->values[omega_slot(model->etas[a], model->etas[b])]
               : 0;
}

static size_t add_residual_terms(const Model *model, ModelTerm *terms, size_t count)
{
    const Declarations *declared = model->declared;
    for (size_t i = 0; declared && i < declared->sigma_count; i++) {
        for (size_t j = 0; j <= i; j++) {
            if (j == i || (declared->sigma_blocks[i] > 0 &&
                           declared->sigma_blocks[i] == declared->sigma_blocks[j]))
                terms[count++] = (ModelTerm){j == i ? TERM_SIGMA : TERM_SIGMA_COVARIANCE, 0,
                                             sigma_slot(i, j), i, j};
        }
    }
    if (!declared && model->residual != RESIDUAL_PROPORTIONAL)
        terms[count++] = (ModelTerm){TERM_RESIDUAL, .slot = SLOT_ADDITIVE};
    if (!declared && model->residual != RESIDUAL_ADDITIVE && model->residual != RESIDUAL_LOG)
        terms[count++] = (ModelTerm){TERM_RESIDUAL, .slot = SLOT_PROPORTIONAL};
    return count;
}

size_t model_terms(const Model *model, ModelTerm terms[MODEL_SLOTS])
{
    size_t count = 0;
    for (size_t i = 0; model->declared && i < model->declared->theta_count; i++)
        terms[count++] = (ModelTerm){TERM_THETA, .slot = i};
    for (Parameter parameter = 0; !model->declared && parameter < PK_PARAMETERS; parameter++) {
        if (model_has(model, parameter))
            terms[count++] = (ModelTerm){TERM_TYPICAL, parameter, parameter};
    }
    size_t slot = SLOT_COEFFICIENTS;
    for (size_t i = 0; i < model->effect_count; i++) {
        for (size_t j = 0; j < model->effects[i]->size; j++)
            terms[count++] =
                (ModelTerm){TERM_COEFFICIENT, model->effects[i]->parameter, slot++, i, j};
    }
    for (size_t i = 0; i < model->eta_count; i++) {
        for (size_t j = 0; j <= i && model->occasions[i] == 0; j++) {
            if (j == i || are_correlated(model, i, j))
                terms[count++] =
                    (ModelTerm){j == i ? TERM_VARIANCE : TERM_COVARIANCE, model->etas[i],
                                omega_slot(model->etas[i], model->etas[j]), i, j};
        }
    }
    return add_residual_terms(model, terms, count);
}

const char *model_omega_name(const Model *model, size_t eta)
{
    size_t row = model->etas[eta];
    return model->declared ? model->declared->omega_names[row]
                           : parameter_names[row % PK_PARAMETERS];
}

bool model_eta_repeats(const Model *model, size_t eta)
{
    for (size_t a = 0; a < model->eta_count; a++) {
        if (model->etas[a] == model->etas[eta] && model->occasions[a] > 0)
            return true;
    }
    return !model->declared && model->etas[eta] >= PK_PARAMETERS;
}

const char *model_eta_name(Pool *pool, const Model *model, size_t eta)
{
    const char *name = model_omega_name(model, eta);
    return model_eta_repeats(model, eta)
               ? pool_printf(pool, "%s_%d", name, model->occasions[eta] + 1)
               : name;
}

const char *model_parameter_name(const Model *model, Parameter parameter)
{
    return model->declared ? program_facts(model->program)->parameters[parameter].name
                           : parameter_names[parameter];
}

Texts model_parameters(Pool *pool, const Model *model)
{
    if (!model->declared)
        return texts_of(parameter_names);
    Texts names = {0};
    const ProgramFacts *facts = program_facts(model->program);
    for (size_t p = 0; p < facts->parameter_count; p++)
        texts_add(pool, &names, facts->parameters[p].line ? facts->parameters[p].name : "");
    return names;
}

const char *term_name(Pool *pool, const Model *model, ModelTerm term)
{
    const char *matrix = term.kind >= TERM_VARIANCE && term.kind <= TERM_COVARIANCE &&
                                 model_eta_repeats(model, term.first)
                             ? "kappa"
                             : "omega";
    switch (term.kind) {
    case TERM_TYPICAL:
        return parameter_names[term.parameter];
    case TERM_THETA:
        return model->declared->thetas[term.slot].name;
    case TERM_COEFFICIENT:
        return effect_coefficient_name(pool, model->effects[term.first], term.second);
    case TERM_VARIANCE:
        return pool_printf(pool, "%s2_%s", matrix, model_omega_name(model, term.first));
    case TERM_COVARIANCE:
        return pool_printf(pool, "%s_%s_%s", matrix, model_omega_name(model, term.second),
                           model_omega_name(model, term.first));
    case TERM_SIGMA:
        return pool_printf(pool, "sigma2_%s", model->declared->sigma_names[term.first]);
    case TERM_SIGMA_COVARIANCE:
        return pool_printf(pool, "sigma_%s_%s", model->declared->sigma_names[term.second],
                           model->declared->sigma_names[term.first]);
    case TERM_RESIDUAL:
        break;
    }
    if (term.slot == SLOT_PROPORTIONAL)
        return "sd_proportional";
    return model->residual == RESIDUAL_LOG ? "sd_log" : "sd_additive";
}

size_t model_estimated_count(const Model *model)
{
    ModelTerm terms[MODEL_SLOTS];
    size_t count = model_terms(model, terms);
    size_t estimated = 0;
    for (size_t i = 0; i < count; i++)
        estimated += !model->fixed[terms[i].slot];
    return estimated;
}

bool model_is_complete(const Model *model)
{
    ModelTerm terms[MODEL_SLOTS];
    size_t count = model_terms(model, terms);
    for (size_t i = 0; i < count; i++) {
        if (isnan(model->values[terms[i].slot]))
            return false;
    }
    return true;
}

Model model_without_values(const Model *model)
{
    Model blank = *model;
    blank.origin[PK_CL] = NAN;
    ModelTerm terms[MODEL_SLOTS];
    size_t count = model_terms(model, terms);
    for (size_t i = 0; i < count; i++) {
        if (!model->fixed[terms[i].slot])
            blank.values[terms[i].slot] = NAN;
    }
    model_start_effects(&blank);
    return blank;
}

void model_log_at(const Model *model, const double *values, double logs[PK_PARAMETERS])
{
    for (Parameter parameter = 0; parameter < PK_PARAMETERS; parameter++)
        logs[parameter] = model_has(model, parameter) ? log(model->values[parameter]) : 0;
    const double *coefficients = &model->values[SLOT_COEFFICIENTS];
    for (size_t i = 0; i < model->effect_count; i++) {
        const Effect *effect = model->effects[i];
        logs[effect->parameter] += effect_log_factor(effect, coefficients, values[i]);
        coefficients += effect->size;
    }
}

void model_log_typical(const Model *model, size_t row, double logs[PK_PARAMETERS])
{
    double values[MAX_EFFECTS];
    for (size_t i = 0; i < model->effect_count; i++)
        values[i] = model->effects[i]->values[row];
    model_log_at(model, values, logs);
}

double model_drift(const Model *model, Parameter parameter)
{
    double logs[PK_PARAMETERS];
    model_log_typical(model, 0, logs);
    return logs[parameter] - model->origin[parameter];
}

bool model_omega_root(const Model *model, double *root)
{
    const double rounding = 1e-7; /* a saved model has ten digits */
    size_t n = model->eta_count;
    double rows[MAX_ETAS * (MAX_ETAS + 1) / 2];
    Factor factor = {rows};
    memset(root, 0, n * n * sizeof *root);
    for (size_t i = 0; i < n; i++) {
        double omega[MAX_ETAS], *row = &root[i * n];
        for (size_t j = 0; j <= i; j++)
            omega[j] = model_omega(model, i, j);
        factor_append(&factor, omega);
        memcpy(row, rows + packed_row(i), (i + 1) * sizeof(double));
        if (!(dot(row, row, i) <= (1 + rounding) * omega[i]) ||
            (omega[i] == 0 && dot(omega, omega, i) > 0))
            return false;
    }
    return true;
}
