#include "study/model/settings.h"

#include "pkcov/numeric/stats.h"

#define FIELD(name) .offset = offsetof(ModelSettings, name)

const char *const absorption_names[] = {"none", "first-order", "zero-order", "transit", NULL};
const char *const elimination_names[] = {"first-order", "michaelis-menten", NULL};
const char *const estimation_names[] = {"focei", "foce", "laplace", "fo", NULL};

const Setting model_settings[] = {
    {"compartments", .type = SETTING_COUNT, FIELD(compartments), .unset = "1", .min = 1, .max = 3,
     .step = 1,
     .help = "How many compartments the drug spreads into. Add one if log concentrations "
             "fall in two slopes, and keep it if the BIC drops."},
    {"absorption", .type = SETTING_CHOICE, FIELD(absorption), .choices = absorption_names,
     .unset = "from the data",
     .help = "none puts doses into the blood; first-order absorbs them at the rate KA, zero-order "
             "evenly over D, and transit after a delay of mean MTT."},
    {"transits", .type = SETTING_COUNT, FIELD(transits), .initial = "3", .min = 1, .max = 25,
     .step = 1,
     .help = "How many compartments a dose passes under transit absorption. More make the delay "
             "sharper, like a lag."},
    {"elimination", .type = SETTING_CHOICE, FIELD(elimination), .choices = elimination_names,
     .unset = "first-order",
     .help = "michaelis-menten saturates: VMAX and KM take the place of CL, and exposure rises "
             "faster than the dose."},
    {"lag", .type = SETTING_FLAG, FIELD(lag), .unset = "no, unless LAG is given",
     .help = "Estimates a delay, LAG, between a dose and the start of its absorption."},
    {"flip-flop", .type = SETTING_FLAG, FIELD(flip_flop),
     .help = "Takes absorption to be slower than elimination. Oral data fit both ways about as "
             "well, with very different V and KA."},
    {"iiv", "variability", .type = SETTING_NAMES, FIELD(iiv), .argument = "CL,V",
     .unset = "CL, V and any KA",
     .help = "The parameters that differ between subjects, by log-normal random effects: any "
             "of the model's, or none."},
    {"iov", "by occasion", .type = SETTING_NAMES, FIELD(iov), .argument = "CL,KA", .unset = "none",
     .help = "The parameters that also differ from one {{occasion}} to the next within a subject, "
             "with the variances kappa2."},
    {"occasion", .type = SETTING_TEXT, FIELD(occasion), .argument = "COL", .unset = "OCC",
     .help = "The column that tells a subject's occasions apart, such as visits or periods."},
    {"block", "correlated", .type = SETTING_REPEATED, FIELD(blocks), .argument = "CL,V",
     .help = "Random effects that are correlated. CL and V often are, when both follow body "
             "size and the model does not say so."},
    {"error", .type = SETTING_CHOICE, FIELD(error), .choices = residual_names, .unset = "combined",
     .help = "The scatter about a subject's curve: constant, proportional, both (variances "
             "add; with -sd the SDs do), or constant on the log scale."},
    {"lloq", "LLOQ", .type = SETTING_REAL, FIELD(lloq), .unset = "none", .min = 1e-30, .max = 1e30,
     .help = "The limit of quantification. A sample below it, or flagged as censored, counts by "
             "its chance of being there: Beal's M3."},
    {"estimation", .type = SETTING_CHOICE, FIELD(estimation), .choices = estimation_names,
     .unset = "focei, or the run's",
     .help = "How the random effects are integrated out. fo is the roughest and laplace the "
             "closest; censored samples need laplace."},
    {"effect", "effects", .type = SETTING_REPEATED, FIELD(effects),
     .argument = "PARAM:COV:FORM[:REFERENCE][=FIXED]",
     .help = "Such as CL:WT:power:70=0.75; or usual, for weight on CL and V. "
             "Forms: linear, hockey, exponential, power, categorical, emax, sigmoid."},
    {"fix", .type = SETTING_REPEATED, FIELD(fixes), .argument = "NAME=VALUE",
     .help = "Holds a value that the data cannot tell, such as KA=1.5. Names are those of the "
             "table of estimates."},
    {"value", .type = SETTING_REPEATED, FIELD(values), .argument = "NAME=VALUE",
     .help = "Types a value in, as CL=5,V=50,omega2_CL=0.09. A fit starts there; exposure uses "
             "it as it is, and fits only the rest."},
    {"evaluate", .type = SETTING_FLAG, FIELD(evaluate),
     .help = "Takes the given values as they are and finds only each subject's random "
             "effects, to try a saved model on new data."},
    {"initial", .type = SETTING_FLAG, FIELD(initial),
     .help = "Starts a NONMEM run from the values in its control stream, and not from the final "
             "ones beside it."},
    {"keep", "keep NONMEM's", .type = SETTING_FLAG, FIELD(keep),
     .help = "Leaves a run at its final values while they give NONMEM's OFV, and estimates once "
             "anything is changed. The workbench opens a run so."},
    {"endpoint", .type = SETTING_TEXT, FIELD(endpoint), .argument = "ITEM=CODE",
     .unset = "the first",
     .help = "For a run with several kinds of sample, the one to draw and to find the exposure of, "
             "such as DVID=2. All are fitted."},
    {"model", .type = SETTING_PATH, FIELD(file),
     .help = "A control stream, or a model saved with {{table model}}. It brings its structure, "
             "effects, values and units; other settings add to it."},
    {"dv-scale", "DV scale", .type = SETTING_CHOICE, FIELD(dv_scale),
     .choices = (const char *const[]){"plain", "log", "log10", NULL},
     .unset = "plain, if the values look so",
     .help = "Whether DV holds concentrations or their logarithms. Logarithms are turned back, "
             "and fitted with the log error."},
    {"dosing", .type = SETTING_CHOICE, FIELD(dosing),
     .choices = (const char *const[]){"once", "each-row", NULL}, .unset = "from the data",
     .help = "What an amount on every row means: one dose at time 0, as in R's Theoph, or a "
             "dose with its trough on each row."},
    {"fitted", .type = SETTING_REPEATED, FIELD(fitted), .argument = "FACT",
     .help = "What a saved model knows of its study, such as 'dose=100 mg' or 'range "
             "WT=40:70:102 kg': its units, regimen and covariate ranges."},
    {0},
};

Texts setting_pieces(Pool *pool, Texts values)
{
    return text_split(pool, texts_join(pool, values, ","), ",");
}

const char *model_eta_names(Pool *pool, const Model *model, int block)
{
    Texts names = {0};
    for (size_t a = 0; a < model->eta_count; a++) {
        if (model->etas[a] < PK_PARAMETERS &&
            (block == 0 || model->blocks[model->etas[a]] == block))
            texts_add(pool, &names, parameter_names[model->etas[a]]);
    }
    return names.count > 0 || block > 0 ? texts_join(pool, names, ",") : "none";
}

const char *model_kappa_names(Pool *pool, const Model *model)
{
    Texts names = {0};
    for (size_t a = 0; a < model->eta_count; a++) {
        if (model->etas[a] >= PK_PARAMETERS && model->occasions[a] == 0)
            texts_add(pool, &names, model_omega_name(model, a));
    }
    return names.count > 0 ? texts_join(pool, names, ",") : "none";
}

const char *model_absorption(const Model *model)
{
    if (model->zero_order || model->transits > 0)
        return absorption_names[model->zero_order ? ABSORPTION_ZERO_ORDER : ABSORPTION_TRANSIT];
    return absorption_names[model->absorbed];
}

Texts model_effect_texts(Pool *pool, const Model *model)
{
    Texts texts = {0};
    for (size_t i = 0; i < model->effect_count; i++)
        texts_add(pool, &texts, effect_text(pool, model->effects[i]));
    return texts;
}

bool asks_usual_effects(Texts effects)
{
    return effects.count == 1 && text_same(effects.items[0], "usual");
}

Texts usual_effects(Pool *pool, const Table *subjects, Texts covariates)
{
    Texts effects = {0};
    for (size_t i = 0; i < covariates.count; i++) {
        const Column *column = table_find(subjects, covariates.items[i], NULL);
        Moments moments = column ? stats_moments(column->values, subjects->rows) : (Moments){0};
        if (!column || !(moments.sd > 0))
            continue;
        const char *name = column_name_in_list(pool, column);
        if (column->meaning == MEANING_WEIGHT && moments.min > 0)
            return text_split(pool, pool_printf(pool, "CL:%s:power\nV:%s:power", name, name), "\n");
        if (effects.count == 0)
            texts_printf(pool, &effects, "CL:%s", name);
    }
    return effects;
}

static void add_stop(Pool *pool, Texts *stops, const char *stop)
{
    if (texts_find(*stops, stop) < 0)
        texts_add(pool, stops, stop);
}

/* Each covariate on each parameter that varies, and as a power too where it can be one. */
static Texts effect_ticks(Pool *pool, const Model *model, const Table *subjects, Texts covariates)
{
    Texts ticks = {0}, names = model_parameters(pool, model);
    for (size_t i = 0; i < covariates.count; i++) {
        const Column *column = table_find(subjects, covariates.items[i], NULL);
        bool positive = column && column->role == ROLE_CONTINUOUS &&
                        stats_moments(column->values, subjects->rows).min > 0;
        for (Parameter parameter = 0; column && parameter < names.count; parameter++) {
            if (!*names.items[parameter] || !model_has(model, parameter) ||
                (parameter > PK_V && model_eta(model, parameter) < 0))
                continue;
            const char *relation = pool_printf(pool, "%s:%s", names.items[parameter],
                                               column_name_in_list(pool, column));
            texts_add(pool, &ticks, relation);
            if (positive)
                texts_printf(pool, &ticks, "%s:power", relation);
        }
    }
    return ticks;
}

static void add_structure_hints(const Model *model, Texts covariates, Result *result)
{
    Pool *pool = result->pool;
    Texts none = {0};
    result_add_hint(result, "initial", NULL, none)->idle = true;
    result_add_hint(result, "keep", NULL, none)->idle = true;
    result_add_hint(result, "transits", NULL, none)->idle = model->transits == 0;
    result_add_hint(result, "elimination", elimination_names[model->saturable], none);
    result_add_hint(result, "occasion", NULL, covariates)->idle =
        text_same(model_kappa_names(pool, model), "none");
    result_add_hint(result, "compartments", pool_printf(pool, "%d", model->compartments), none);
    result_add_hint(result, "absorption", model_absorption(model), none);
    result_add_hint(result, "error", residual_names[model->residual], none);

    Texts parameters = {0}, iiv = {0}, blocks = {0};
    add_stop(pool, &iiv, "");
    for (Parameter parameter = 0; parameter < PK_PARAMETERS; parameter++) {
        if (!model_has(model, parameter))
            continue;
        texts_add(pool, &parameters, parameter_names[parameter]);
        add_stop(pool, &iiv, texts_join(pool, parameters, ","));
    }
    add_stop(pool, &iiv, "none");
    result_add_hint(result, "iiv", model_eta_names(pool, model, 0), iiv)->ticks = parameters;

    result_add_hint(result, "iov", model_kappa_names(pool, model), none)->ticks = parameters;

    add_stop(pool, &blocks, "");
    if (model_eta(model, PK_CL) >= 0 && model_eta(model, PK_V) >= 0)
        add_stop(pool, &blocks, "CL,V");
    if (model->eta_count > 1)
        add_stop(pool, &blocks, model_eta_names(pool, model, 0));
    result_add_hint(result, "block", NULL, blocks);
}

Hint *model_add_hints(const Model *model, const Dataset *dataset, Texts covariates, Result *result)
{
    Pool *pool = result->pool;
    Texts effects = {0}, structural = text_split(pool, model->declared ? STRUCTURAL : NULL, ",");
    if (!model->declared)
        add_structure_hints(model, covariates, result);
    for (size_t i = 0; i < structural.count; i++)
        result_add_hint(result, structural.items[i], NULL, (Texts){0})->idle = true;
    result_add_hint(
        result, "estimation",
        estimation_names[model->method.kind == METHOD_FOCE ? (int)model->method.typical_variance
                                                           : 1 + (int)model->method.kind],
        (Texts){0});
    add_stop(pool, &effects, "");
    for (size_t i = 0; i < covariates.count && !model->declared && !model->saturable; i++) {
        const char *name = covariates.items[i];
        texts_printf(pool, &effects, "CL:%s", name);
        texts_printf(pool, &effects, "V:%s", name);
        texts_printf(pool, &effects, "CL:%s\nV:%s", name, name);
    }
    Hint *hint = result_add_hint(result, "effect", NULL, effects);
    hint->ticks = effect_ticks(pool, model, dataset->subjects, covariates);
    hint->one_form = true;
    return hint;
}
