/* The tables of a fit. */
#include "pkcov/base/files.h"
#include "pkcov/pk/diagnose.h"
#include "study/fit/outputs.h"

#include <math.h>
#include <string.h>
#include <strings.h>

static const char *term_label(Pool *pool, const Model *model, ModelTerm term)
{
    if (term.kind == TERM_VARIANCE)
        return pool_printf(pool, "%s %s",
                           model_eta_repeats(model, term.first) ? "occasion var." : "variance",
                           model_omega_name(model, term.first));
    if (term.kind == TERM_COVARIANCE)
        return pool_printf(pool, "cov. %s, %s", model_omega_name(model, term.second),
                           model_omega_name(model, term.first));
    if (term.kind == TERM_SIGMA)
        return pool_printf(pool, "error var. %s", model->declared->sigma_names[term.first]);
    if (term.kind == TERM_RESIDUAL)
        return model->residual == RESIDUAL_LOG ? "log error"
               : term.slot == SLOT_ADDITIVE    ? "add. error"
                                               : "prop. error";
    return NULL;
}

static const char *term_meaning(Pool *pool, const Model *model, ModelTerm term)
{
    static const char *const typical[] = {
        "clearance",
        "central volume",
        "clearance between the central and the second compartment",
        "volume of the second compartment",
        "clearance between the central and the third compartment",
        "volume of the third compartment",
        "rate constant of absorption",
        "delay before a dose starts to act",
        "share of an absorbed dose that reaches the blood",
        "time over which a dose enters the blood",
        "time that a dose takes through the transit compartments",
        "highest rate of elimination",
        "concentration at which elimination runs at half that rate",
    };
    bool random = term.kind == TERM_VARIANCE || term.kind == TERM_COVARIANCE;
    if (model->declared && term.kind != TERM_COEFFICIENT)
        return term.kind == TERM_THETA
                   ? pool_printf(pool, "THETA(%zu) of the control stream.", term.slot + 1)
                   : pool_printf(pool, "%s(%zu,%zu) of the control stream.",
                                 random ? "OMEGA" : "SIGMA", term.first + 1, term.second + 1);
    const char *parameter =
        random ? model_omega_name(model, term.first) : model_parameter_name(model, term.parameter);
    if (term.kind == TERM_VARIANCE && model_eta_repeats(model, term.first))
        return pool_printf(pool, "The variance of log %s between a subject's occasions.",
                           parameter);
    if (term.kind == TERM_TYPICAL)
        return pool_printf(pool, "The typical %s.", typical[term.parameter]);
    if (term.kind == TERM_VARIANCE)
        return pool_printf(pool,
                           "The variance of log %s between subjects. High shrinkage means that "
                           "the data say little about each one.",
                           parameter);
    if (term.kind == TERM_COVARIANCE)
        return pool_printf(pool, "The covariance of log %s and log %s between subjects.",
                           model_omega_name(model, term.second), parameter);
    if (term.kind == TERM_RESIDUAL)
        return term.slot == SLOT_ADDITIVE && model->residual != RESIDUAL_LOG
                   ? "The SD of an observation about the subject's curve, in units of "
                     "concentration."
                   : "The SD of an observation about the subject's curve, as a share of it.";

    const Effect *effect = model->effects[term.first];
    const char *name = effect->column->name;
    const char *value = number_text(pool, model->values[term.slot], 3);
    const char *reference = number_text(pool, effect->reference, 5);
    if (effect->form == FORM_CATEGORICAL)
        return pool_printf(pool, "%s is %+.1f%% at %s = %s, against %s.", parameter,
                           100 * model->values[term.slot], name,
                           effect->levels.items[term.second + 1], effect->levels.items[0]);
    if (form_saturates(effect->form))
        return term.second ? pool_printf(pool, "Hill's coefficient: how steeply %s rises with %s.",
                                         parameter, name)
                           : pool_printf(pool, "%s is half of its plateau at %s %s.", parameter,
                                         name, value);
    if (effect->form == FORM_POWER)
        return pool_printf(pool, "%s is multiplied by (%s / %s)^%s.", parameter, name, reference,
                           value);
    if (effect->form == FORM_EXPONENTIAL)
        return pool_printf(pool, "%s is multiplied by exp(%s (%s - %s)).", parameter, value, name,
                           reference);
    return pool_printf(pool, "%s is multiplied by 1 + %s (%s - %s)%s.", parameter, value, name,
                       reference,
                       effect->form == FORM_LINEAR ? ""
                       : term.second               ? ", above that value"
                                                   : ", up to that value");
}

/* What a coefficient is measured from, or NULL. */
static const char *term_reference(Pool *pool, const Model *model, ModelTerm term)
{
    if (term.kind != TERM_COEFFICIENT)
        return NULL;
    const Effect *effect = model->effects[term.first];
    if (isinf(effect->reference))
        return "at the plateau";
    return effect->levels.count ? effect->levels.items[0] : number_text(pool, effect->reference, 6);
}

static const char *term_unit(Pool *pool, const Analysis *analysis, ModelTerm term)
{
    const Model *model = &analysis->fit->model;
    if (term.kind == TERM_THETA)
        return model->declared->thetas[term.slot].unit;
    if (term.kind == TERM_TYPICAL)
        return units_of_parameter(pool, analysis->units, term.parameter);
    if (term.kind == TERM_RESIDUAL && term.slot == SLOT_ADDITIVE && model->residual != RESIDUAL_LOG)
        return analysis->units.concentration;
    const Effect *effect = term.kind == TERM_COEFFICIENT ? model->effects[term.first] : NULL;
    if (!effect || !effect->column->unit || effect->form >= FORM_POWER)
        return NULL;
    return pool_printf(pool, strchr(effect->column->unit, '/') ? "1/(%s)" : "1/%s",
                       effect->column->unit);
}

static Cell term_remark(Pool *pool, const Fit *fit, const Diagnostics *diagnostics, ModelTerm term)
{
    const Model *model = &fit->model;
    double value = model->values[term.slot];
    if (fit->at_boundary[term.slot])
        return cell_inked(cell_text("boundary"), INK_BAD);
    const char *remark = model->fixed[term.slot] ? "fixed" : NULL;
    const char *reference = term_reference(pool, model, term);
    if (reference)
        remark = pool_printf(pool, "%sreference %s", remark ? "fixed; " : "", reference);
    /* A control stream's eta need not be that of a logarithm, and a CV in thousands says nothing.
     */
    if (!remark && term.kind == TERM_VARIANCE && (model->declared || value > 5) &&
        isfinite(diagnostics->eta_shrinkage[term.first]))
        remark = pool_printf(pool, "SD %s; shrinkage %.0f%%", number_text(pool, sqrt(value), 2),
                             fmax(0, 100 * diagnostics->eta_shrinkage[term.first]));
    if (!remark && term.kind == TERM_SIGMA)
        remark = pool_printf(pool, "SD %s", number_text(pool, sqrt(value), 2));
    if (!remark && term.kind == TERM_VARIANCE && isfinite(diagnostics->eta_shrinkage[term.first]))
        remark = pool_printf(pool, "CV %s%%; shrinkage %.0f%%",
                             number_text(pool, 100 * sqrt(expm1(value)), 2),
                             fmax(0, 100 * diagnostics->eta_shrinkage[term.first]));
    if (!remark && term.kind == TERM_COVARIANCE && value != 0) {
        double product = model_omega(model, term.first, term.first) *
                         model_omega(model, term.second, term.second);
        remark = pool_printf(pool, "correlation %.2f", value / sqrt(product));
    }
    if (!remark && term.kind == TERM_RESIDUAL && isfinite(diagnostics->residual_shrinkage))
        remark =
            pool_printf(pool, "shrinkage %.0f%%", fmax(0, 100 * diagnostics->residual_shrinkage));
    return remark ? cell_inked(cell_text(remark), INK_MUTED) : cell_blank();
}

static Cell truth_cell(Texts truths, const char *name)
{
    double value = NAN;
    size_t length = strlen(name);
    for (size_t i = 0; i < truths.count; i++) {
        if (strncasecmp(truths.items[i], name, length) == 0 && truths.items[i][length] == '=')
            number_parse(truths.items[i] + length + 1, &value);
    }
    return cell_inked(cell_number(value, 4), INK_GOOD);
}

static void add_criterion(Grid *grid, const char *name, double value, Cell remark,
                          const char *about)
{
    grid_add(grid, cell_text(name));
    grid_add(grid, cell_rounded(value, 3));
    while ((grid->cell_count + 2) % grid->width != 0)
        grid_add(grid, cell_blank());
    grid_add(grid, remark);
    grid_add(grid, cell_blank());
    grid_tag(grid, name, about);
}

static Cell status_cell(const Analysis *analysis)
{
    const char *status = analysis_status(analysis);
    bool good = text_same(status, fit_status_name(FIT_CONVERGED));
    return cell_inked(cell_text(status), good                                  ? INK_GOOD
                                         : analysis->fit->status < FIT_RUNNING ? INK_BAD
                                                                               : INK_MUTED);
}

void estimates_build(const void *state, Figure *figure)
{
    const Analysis *analysis = state;
    const Fit *fit = analysis->fit;
    Pool *pool = figure->pool;
    const Diagnostics *diagnostics = diagnose(pool, fit, analysis->design);
    const double *matrix = analysis->covariance ? analysis->covariance->matrix : NULL;
    Grid *grid = figure_table(figure, "Estimates, with 95% intervals",
                              pool_printf(pool, "parameter,estimate,%sse=SE,low,high,remark,unit=",
                                          analysis->truths.count ? "truth," : ""));
    grid->frozen = 1;
    ModelTerm terms[MODEL_SLOTS];
    size_t count = model_terms(&fit->model, terms);
    if (analysis->truths.count)
        figure->caption = "By chance, one interval in 20 misses its truth.";
    for (size_t i = 0; i < count; i++) {
        const char *name = term_name(pool, &fit->model, terms[i]);
        double value = fit->model.values[terms[i].slot];
        double variance = matrix && !fit->at_boundary[terms[i].slot] ? matrix[i * count + i] : 0;
        const char *label = term_label(pool, &fit->model, terms[i]);
        const char *unit = term_unit(pool, analysis, terms[i]);
        grid_add(grid, cell_code(name, pool_printf(pool, "%s%s%s", label ? label : name,
                                                   unit ? ", " : "", unit ? unit : "")));
        grid_add(grid, cell_number(value, 4));
        if (analysis->truths.count)
            grid_add(grid, truth_cell(analysis->truths, name));
        double se = variance > 0 ? sqrt(variance) : NAN;
        grid_add(grid, cell_number(se, 3));
        grid_add(grid, cell_number(term_limit(&fit->model, terms[i], se, -1), 3));
        grid_add(grid, cell_number(term_limit(&fit->model, terms[i], se, 1), 3));
        Cell remark = term_remark(pool, fit, diagnostics, terms[i]);
        grid_add(grid, remark);
        grid_add(grid, cell_code(unit ? unit : "", ""));
        grid_tag(grid, name,
                 pool_printf(pool, "%s%s%s", remark.text ? remark.text : "",
                             remark.text ? ". " : "", term_meaning(pool, &fit->model, terms[i])));
    }
    add_criterion(grid, "OFV", fit->ofv, status_cell(analysis),
                  "-2 log likelihood, as NONMEM reports it. One more value is worth having at "
                  "p = 0.05 if this drops by 3.84.");
    add_criterion(grid, "AIC", diagnostics->aic, cell_blank(),
                  "The OFV plus 2 for each estimated value. Lower is better, also between error "
                  "models.");
    add_criterion(grid, "BIC", diagnostics->bic, cell_blank(),
                  "The OFV plus ln(observations) for each estimated value. It asks more of an "
                  "added value than the AIC.");
}

void covariance_build(const void *state, Figure *figure)
{
    const Analysis *analysis = state;
    const Covariance *covariance = analysis->covariance;
    ModelTerm terms[MODEL_SLOTS];
    size_t count = model_terms(&analysis->fit->model, terms);
    Grid *grid = figure_table(figure, "Covariance of the estimates", "parameter");
    grid->frozen = 1;
    for (size_t i = 0; i < count; i++)
        grid_add_heading(grid, term_name(figure->pool, &analysis->fit->model, terms[i]), NULL);
    for (size_t i = 0; i < count * count; i++) {
        if (i % count == 0)
            grid_add(grid,
                     cell_text(term_name(figure->pool, &analysis->fit->model, terms[i / count])));
        grid_add(grid,
                 cell_number(covariance && covariance->matrix ? covariance->matrix[i] : NAN, 3));
    }
}

void overview_build(const void *state, Figure *figure)
{
    const Analysis *analysis = state;
    const Diagnostics *diagnostics = diagnose(figure->pool, analysis->fit, analysis->design);
    Grid *grid = figure_table(figure, "Fit", "item=,value=");
    const Cell cells[] = {
        cell_text("OFV"),      cell_rounded(analysis->fit->ofv, 3),
        cell_text("AIC"),      cell_rounded(diagnostics->aic, 3),
        cell_text("BIC"),      cell_rounded(diagnostics->bic, 3),
        cell_text("status"),   status_cell(analysis),
        cell_text("subjects"), cell_count(analysis->design->count),
        cell_text("samples"),  cell_count(analysis->design->sample_count),
    };
    const NonmemRun *run = analysis->run;
    for (size_t i = 0; i < COUNT_OF(cells); i++) {
        grid_add(grid, cells[i]);
        if (i == 1 && run && run->own_data && isfinite(run->results.ofv) &&
            !run->control->sampled && analysis->dataset->records->rows == run->data->rows) {
            if (fabs(run->results.ofv - analysis->fit->ofv) > 0.5)
                figure->caption =
                    pool_printf(figure->pool, "NONMEM's is from %s, before any change.",
                                path_name(run->results.path));
            grid_add(grid, cell_text("NONMEM"));
            grid_add(grid, cell_inked(cell_rounded(run->results.ofv, 3), INK_MUTED));
        }
    }
    if (run && run->control->sampled)
        figure->caption =
            pool_printf(figure->pool, "Not comparable with that of %s.", run->control->method);
    if (analysis->fit->model.residual == RESIDUAL_LOG)
        figure->caption = "The OFV is of log levels; AIC and BIC are of levels.";
}

void individuals_build(const void *state, Figure *figure)
{
    const Analysis *analysis = state;
    const Model *model = &analysis->fit->model;
    Pool *pool = figure->pool;
    Grid *grid = figure_table(figure, "Each subject's random effects and first parameters", NULL);
    grid->frozen = 1;
    grid_add_heading(grid, "ID", NULL);
    for (size_t a = 0; a < model->eta_count; a++)
        grid_add_heading(grid, pool_printf(pool, "eta_%s", model_eta_name(pool, model, a)), NULL)
            ->label = pool_printf(pool, "eta %s", model_eta_name(pool, model, a));
    for (size_t p = 0; p < MAX_PARAMETERS; p++) {
        if (model_has(model, p))
            grid_add_heading(grid, model_parameter_name(model, p), NULL);
    }
    const double *parameters = diagnose_parameters(pool, analysis->fit, analysis->design);
    for (size_t i = 0; i < analysis->design->count; i++) {
        grid_add(grid,
                 cell_text(analysis_subject_name(pool, analysis, &analysis->design->subjects[i])));
        for (size_t a = 0; a < model->eta_count; a++)
            grid_add(grid, cell_rounded(analysis->fit->etas[i * model->eta_count + a], 3));
        for (size_t p = 0; p < MAX_PARAMETERS; p++) {
            if (model_has(model, p))
                grid_add(grid, cell_number(parameters[i * MAX_PARAMETERS + p], 4));
        }
    }
}

void predictions_build(const void *state, Figure *figure)
{
    const Analysis *analysis = state;
    const Diagnostics *diagnostics = diagnose(figure->pool, analysis->fit, analysis->design);
    Grid *grid =
        figure_table(figure, "Predictions and residuals", "ID,TIME,TAD,DV,PRED,IPRED,IWRES,CWRES");
    grid->frozen = 1;
    const double *cwres = diagnose_cwres(figure->pool, analysis->fit, analysis->design);
    size_t j = 0;
    for (size_t i = 0; i < analysis->design->count; i++) {
        const Subject *subject = &analysis->design->subjects[i];
        const char *name = analysis_subject_name(figure->pool, analysis, subject);
        for (size_t end = j + subject->sample_count; j < end; j++) {
            grid_add(grid, cell_text(name));
            grid_add(grid, cell_rounded(diagnostics->time[j], 2));
            grid_add(grid, cell_rounded(diagnostics->since_dose[j], 2));
            grid_add(grid, cell_number(diagnostics->observed[j], 4));
            grid_add(grid, cell_number(diagnostics->population[j], 4));
            grid_add(grid, cell_number(diagnostics->individual[j], 4));
            grid_add(grid, cell_rounded(diagnostics->iwres[j], 2));
            grid_add(grid, cell_rounded(cwres[j], 2));
        }
    }
}
