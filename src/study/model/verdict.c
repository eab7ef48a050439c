/* How far a fit can be trusted, in words. */
#include "study/model/analysis.h"

#include <math.h>

const char *fit_status_name(FitStatus status)
{
    static const char *const names[] = {
        [FIT_CONVERGED] = "converged",
        [FIT_BOUNDARY] = "at a boundary",
        [FIT_ONE_OF_MANY] = "best of several optima",
        [FIT_STALLED] = "not converged",
        [FIT_FAILED] = "failed",
        [FIT_RUNNING] = "still fitting",
        [FIT_EVALUATED] = "not estimated",
    };
    return names[status];
}

const char *analysis_status(const Analysis *analysis)
{
    const Fit *fit = analysis->fit;
    if (analysis->keeps)
        return "as run";
    if (fit->status == FIT_CONVERGED && fit->rough)
        return "at a corner";
    if (fit->status == FIT_CONVERGED && analysis->covariance && !analysis->covariance->matrix)
        return "not determined";
    return fit_status_name(fit->status);
}

const char *analysis_verdict(Pool *pool, const Analysis *analysis)
{
    return pool_printf(pool, "OFV %.3f, %s", analysis->fit->ofv, analysis_status(analysis));
}

static const char *boundary_meaning(const Fit *fit, ModelTerm term)
{
    const Model *model = &fit->model;
    if (model->declared && term.kind != TERM_COEFFICIENT)
        return term.kind == TERM_THETA
                   ? "it has reached a bound"
                   : "it is as good as zero, or follows wholly from the others of its block";
    switch (term.kind) {
    case TERM_TYPICAL:
        return "it has run towards zero or infinity, so the data do not support it. Simplify the "
               "model, or fix it";
    case TERM_COEFFICIENT:
        return "it is at the limit of its form. Try another form";
    case TERM_RESIDUAL:
        return "it is as good as zero. Choose a simpler error model";
    default:
        if (model->values[term.slot] > 50)
            return "it has run away, so the data do not support it. Drop it from iiv";
        return model->values[term.slot] > 1e-4
                   ? "its random effect follows wholly from the others of its block. Drop the block"
                   : "the data show no such variability. Drop it from iiv";
    }
}

static void note_imprecision(const Analysis *analysis, Result *result)
{
    const Covariance *covariance = analysis->covariance;
    const Model *model = &analysis->fit->model;
    if (!covariance->matrix && analysis->keeps) {
        texts_add(result->pool, &result->notes,
                  "There are no standard errors: these values lie at a boundary or not at a "
                  "minimum. Turn {{keep}} off to estimate from them.");
        return;
    }
    if (!covariance->matrix) {
        texts_add(result->pool, &result->notes,
                  "There are no standard errors: other values fit about as well, so the estimates "
                  "are not determined. Simplify the model, or fix a value.");
        return;
    }
    if (covariance->too_few_subjects)
        texts_add(result->pool, &result->notes,
                  "The sandwich needs more subjects than estimated values, so the standard errors "
                  "come from the Hessian alone.");
    Texts vague = {0};
    for (size_t i = 0; i < covariance->count; i++) {
        ModelTerm term = covariance->terms[i];
        if (term.kind == TERM_TYPICAL &&
            sqrt(covariance->matrix[i * covariance->count + i]) > model->values[term.slot])
            texts_add(result->pool, &vague, parameter_names[term.parameter]);
    }
    if (vague.count > 0)
        texts_printf(result->pool, &result->notes,
                     "The data hardly determine %s: the standard error exceeds the estimate.",
                     texts_join(result->pool, vague, " and "));
}

void analysis_summarise(const Analysis *analysis, Result *result)
{
    Pool *pool = result->pool;
    const Fit *fit = analysis->fit;
    Hint *effects =
        model_add_hints(analysis->model, analysis->dataset, analysis->covariates, result);
    effects->effective = analysis->usual.count ? texts_join(pool, analysis->usual, "\n") : NULL;
    result->has_records = analysis_has_records(analysis);
    Texts endpoints = analysis->endpoints.names;
    result_add_hint(result, "endpoint",
                    endpoints.count ? endpoints.items[analysis->endpoint] : NULL, endpoints)
        ->idle = endpoints.count == 0;
    if (!fit || fit->status == FIT_RUNNING)
        return;
    texts_add(pool, &result->notes, analysis_account(pool, analysis));
    if (analysis->usual.count > 0)
        texts_printf(pool, &result->notes, "No effect was chosen, so this takes the usual: %s.",
                     texts_join(pool, analysis->usual, ", "));
    const Model *model = &fit->model;
    if (fit->status == FIT_STALLED)
        texts_add(pool, &result->notes,
                  "The fit did not converge: it stopped where the OFV still seems to fall, so do "
                  "not rely on the estimates. Simplify the model.");
    ModelTerm terms[MODEL_SLOTS];
    size_t count = model_terms(model, terms);
    for (size_t i = 0; i < count; i++) {
        if (fit->at_boundary[terms[i].slot])
            texts_printf(pool, &result->notes, "%s is at a boundary: %s.",
                         term_name(pool, model, terms[i]), boundary_meaning(fit, terms[i]));
    }
    if (fit->status == FIT_ONE_OF_MANY)
        texts_printf(pool, &result->notes,
                     "Other values reach the OFV %.1f, and further optima may exist: the data "
                     "hardly support this model. Simplify it.",
                     fit->rivals[0].ofv);
    if (fit->rough)
        texts_printf(pool, &result->notes,
                     "The minimum lies at a corner of the OFV%s. No single value can improve it, "
                     "but others may lie nearby, and there are no standard errors.",
                     model_layout(model).lagged ? ", as when a lag meets a sampling time" : "");
    else if (analysis->covariance)
        note_imprecision(analysis, result);
    if (fit->flipped && model->pace == PACE_FASTER)
        texts_add(pool, &result->notes,
                  "This is a flip-flop solution: this model has no optimum with absorption faster "
                  "than elimination. Try a lag, or fix KA or V at what is known.");
}
