#include "pkcov/pk/model.h"

#include "pkcov/numeric/cholesky.h"
#include "pkcov/numeric/factor.h"

#include <math.h>
#include <string.h>

const char *const residual_names[] = {"additive",    "proportional", "combined",
                                      "combined-sd", "log",          NULL};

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
    for (size_t slot = SLOT_OMEGA; slot < SLOT_COEFFICIENTS; slot++)
        model.values[slot] = NAN;
    return model;
}

void model_add_bioavailability(Model *model)
{
    model->bioavailable = true;
    model->pace = PACE_EITHER;
    model->values[PK_F] = NAN;
}

bool model_has(const Model *model, Parameter parameter)
{
    if (parameter == PK_F)
        return model->bioavailable;
    if (parameter == PK_KA)
        return model->absorbed;
    if (parameter == PK_LAG)
        return model->lagged;
    return (int)parameter < 2 * model->compartments;
}

bool model_combines_errors(const Model *model)
{
    return model->residual == RESIDUAL_COMBINED || model->residual == RESIDUAL_COMBINED_SD;
}

int model_eta(const Model *model, Parameter parameter)
{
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
    for (; place > 0 && model->etas[place - 1] > parameter; place--)
        model->etas[place] = model->etas[place - 1];
    model->etas[place] = parameter;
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
        model->values[slot + i] = effect->fixed ? effect->fixed[i] : 0;
        model->fixed[slot + i] = effect->fixed;
    }
    return true;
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

size_t omega_slot(Parameter a, Parameter b)
{
    return a < b ? omega_slot(b, a) : SLOT_OMEGA + (size_t)a * (a + 1) / 2 + b;
}

static bool are_correlated(const Model *model, Parameter a, Parameter b)
{
    return model->blocks[a] > 0 && model->blocks[a] == model->blocks[b];
}

size_t model_terms(const Model *model, ModelTerm terms[MODEL_SLOTS])
{
    size_t count = 0;
    for (Parameter parameter = 0; parameter < PK_PARAMETERS; parameter++) {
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
        Parameter a = model->etas[i];
        for (size_t j = 0; j < i; j++) {
            if (are_correlated(model, a, model->etas[j]))
                terms[count++] =
                    (ModelTerm){TERM_COVARIANCE, a, omega_slot(a, model->etas[j]), i, j};
        }
        terms[count++] = (ModelTerm){TERM_VARIANCE, a, omega_slot(a, a), i, i};
    }
    if (model->residual != RESIDUAL_PROPORTIONAL)
        terms[count++] = (ModelTerm){TERM_RESIDUAL, .slot = SLOT_ADDITIVE};
    if (model->residual != RESIDUAL_ADDITIVE && model->residual != RESIDUAL_LOG)
        terms[count++] = (ModelTerm){TERM_RESIDUAL, .slot = SLOT_PROPORTIONAL};
    return count;
}

const char *term_name(Pool *pool, const Model *model, ModelTerm term)
{
    const char *parameter = parameter_names[term.parameter];
    switch (term.kind) {
    case TERM_TYPICAL:
        return parameter;
    case TERM_COEFFICIENT:
        return effect_coefficient_name(pool, model->effects[term.first], term.second);
    case TERM_VARIANCE:
        return pool_printf(pool, "omega2_%s", parameter);
    case TERM_COVARIANCE:
        return pool_printf(pool, "omega_%s_%s", parameter_names[model->etas[term.second]],
                           parameter);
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
            blank.values[terms[i].slot] = terms[i].kind == TERM_COEFFICIENT ? 0 : NAN;
    }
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

bool model_omega_root(const Model *model, double root[PK_PARAMETERS][PK_PARAMETERS])
{
    const double rounding = 1e-7; /* a saved model has ten digits */
    double rows[PK_PARAMETERS * PK_PARAMETERS];
    Factor factor = {rows};
    memset(root, 0, PK_PARAMETERS * sizeof root[0]);
    for (size_t i = 0; i < model->eta_count; i++) {
        double omega[PK_PARAMETERS];
        Parameter a = model->etas[i];
        for (size_t j = 0; j <= i; j++)
            omega[j] = j == i || are_correlated(model, a, model->etas[j])
                           ? model->values[omega_slot(a, model->etas[j])]
                           : 0;
        factor_append(&factor, omega);
        memcpy(root[i], rows + packed_row(i), (i + 1) * sizeof(double));
        if (!(dot(root[i], root[i], i) <= (1 + rounding) * omega[i]) ||
            (omega[i] == 0 && dot(omega, omega, i) > 0))
            return false;
    }
    return true;
}
