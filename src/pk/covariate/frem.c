/*
 * FREM, the full random effects model (Yngman et al. 2022), takes the covariates for observations,
 * jointly normal with the etas in one block. That likelihood is the covariates' own times that of
 * the samples given them, so its maximum is that of a model in which every covariate acts on the
 * logarithm of every parameter, and what is left of the etas correlates freely. That model is the
 * one fitted here, with no more etas than the base has.
 *
 * A missing value takes its mean given the subject's other covariates, where FREM proper would also
 * count its spread. A covariate counts by its first value. The cost is one fit.
 */
#include "pk/covariate/inquiry.h"
#include "pkcov/numeric/stats.h"
#include "pkcov/numeric/vector.h"

#include <math.h>

/* One coefficient of FREM's model. */
typedef struct {
    Parameter parameter;
    size_t source, index; /* the candidate and coefficient that say what it multiplies */
} Link;

static bool is_first_of_covariate(const Relation *candidates, size_t index)
{
    for (size_t i = 0; i < index; i++) {
        if (candidates[i].effect->column == candidates[index].effect->column)
            return false;
    }
    return true;
}

/* The candidate that relates them; else `first`, unless the parameter stays out; else `count`. */
static size_t source_of(const Model *base, const Relation *candidates, size_t count,
                        Parameter parameter, size_t first)
{
    const Column *column = candidates[first].effect->column;
    for (size_t i = first; i < count; i++) {
        if (candidates[i].effect->column == column && candidates[i].effect->parameter == parameter)
            return i;
    }
    return model_can_relate(base, parameter) && !model_relates(base, parameter, column->name)
               ? first
               : count;
}

/* Fills as many as a model holds, and counts them all. */
static size_t list_links(const Model *base, const Relation *candidates, size_t count,
                         Link links[MAX_EFFECTS])
{
    size_t total = 0;
    for (size_t parameter = 0; parameter < MAX_PARAMETERS; parameter++) {
        for (size_t first = 0; first < count && model_has(base, parameter); first++) {
            size_t source = is_first_of_covariate(candidates, first)
                                ? source_of(base, candidates, count, parameter, first)
                                : count;
            for (size_t k = 0; source < count && k < candidates[source].effect->size; k++, total++)
                links[total % MAX_EFFECTS] = (Link){parameter, source, k};
        }
    }
    return total;
}

size_t frem_effect_count(const Model *base, const Relation *candidates, size_t count)
{
    Link links[MAX_EFFECTS];
    return list_links(base, candidates, count, links);
}

/* Regresses the last column on the others, and gives their prediction to the subjects who lack it.
 */
static void impute(const Centred *columns, size_t count, const double *given, size_t rows)
{
    Pool *pool = pool_new();
    Regression fit = regression_of(pool, columns, count, rows);
    double *filled = (double *)columns[count].values;
    for (size_t i = 0; i < rows; i++) {
        filled[i] = isnan(given[i]) ? columns[count].centre : given[i];
        for (size_t k = 0; k < count && isnan(given[i]); k++)
            filled[i] += fit.slopes[k] * (columns[k].values[i] - columns[k].centre);
    }
    pool_free(pool);
}

static const Column *column_of(const Inquiry *inquiry, Link link)
{
    return inquiry->candidates[link.source].effect->column;
}

/* A parameter's regressors, without gaps. */
static Centred *complete_regressors(const Inquiry *inquiry, const Link *links, size_t count)
{
    const int rounds = 10;
    size_t rows = inquiry->design->count;
    Centred *columns = POOL_NEW(inquiry->scratch, Centred, count), others[MAX_EFFECTS];
    bool gaps[MAX_EFFECTS] = {0};
    for (size_t k = 0; k < count; k++) {
        Centred given = inquiry->regressors[links[k].source][links[k].index];
        given.centre = isnan(given.centre) ? 0 : given.centre;
        double *values = POOL_NEW(inquiry->scratch, double, rows);
        for (size_t i = 0; i < rows; i++) {
            gaps[k] |= isnan(given.values[i]) != 0;
            values[i] = isnan(given.values[i]) ? given.centre : given.values[i];
        }
        columns[k] = (Centred){values, given.centre};
    }
    for (size_t turn = 0; turn < rounds * count; turn++) {
        size_t k = turn % count, used = 0;
        if (!gaps[k])
            continue;
        for (size_t other = 0; other < count; other++) {
            if (column_of(inquiry, links[other]) != column_of(inquiry, links[k]))
                others[used++] = columns[other];
        }
        others[used] = columns[k];
        impute(others, used, inquiry->regressors[links[k].source][links[k].index].values, rows);
        columns[k].centre = stats_moments(columns[k].values, rows).mean;
    }
    return columns;
}

static void add_link(const Inquiry *inquiry, Link link, Centred regressor, Model *model)
{
    const PkDesign *design = inquiry->design;
    const Effect *source = inquiry->candidates[link.source].effect;
    const double zeros[MAX_EFFECT_LEVELS] = {0};
    /* The model may be asked about subjects that it was not fitted to. */
    double *values = POOL_NEW(inquiry->pool, double, source->rows);
    for (size_t row = 0; row < source->rows; row++)
        values[row] = isnan(source->values[row])
                          ? regressor.centre
                          : effect_log_slope(source, zeros, link.index, source->values[row]);
    for (size_t i = 0; i < design->count; i++) {
        const Subject *subject = &design->subjects[i];
        for (size_t r = 0; r < subject->record_count; r++)
            values[subject->records[r].row] = regressor.values[i];
    }
    Moments moments = stats_moments(regressor.values, design->count);
    Effect *effect = POOL_NEW(inquiry->pool, Effect, 1);
    *effect = (Effect){source->name,
                       link.parameter,
                       model_parameter_name(model, link.parameter),
                       FORM_EXPONENTIAL,
                       column_of(inquiry, link),
                       regressor.centre,
                       moments.min,
                       moments.max,
                       .size = 1,
                       .values = values,
                       source->rows};
    model_add_effect(model, effect, NULL);
}

/* Lets the estimated random effects of the parameters correlate, with any that already do so. */
static void join_blocks(Model *model)
{
    const int joint = MAX_OMEGAS + 1;
    Model before = *model;
    for (size_t parameter = 0; parameter < MAX_PARAMETERS; parameter++) {
        if (!model_can_relate(model, parameter))
            continue;
        size_t eta = (size_t)model_eta(model, parameter), row = model->etas[eta];
        if (model_eta_repeats(model, eta) || model->fixed[omega_slot(row, row)])
            continue;
        for (size_t other = 0; other < MAX_OMEGAS; other++) {
            if (other == row ||
                (before.blocks[row] > 0 && before.blocks[other] == before.blocks[row]))
                model->blocks[other] = joint;
        }
    }
    for (size_t a = 0; a < model->eta_count; a++) {
        for (size_t b = 0; b < a && model->blocks[model->etas[a]] == joint; b++) {
            size_t slot = omega_slot(model->etas[a], model->etas[b]);
            if (model->blocks[model->etas[b]] == joint) {
                model->values[slot] = model_omega(&before, a, b);
                model->fixed[slot] = false;
            }
        }
    }
}

/* The variance of a parameter is that of what its covariates predict, plus that of its eta. */
static void explain(const Inquiry *inquiry, const Link *links, const Centred *regressors,
                    size_t count, const double *coefficients)
{
    Findings *findings = inquiry->findings;
    const Model *model = &findings->fit->model;
    int eta = model_eta(model, links->parameter);
    size_t rows = inquiry->design->count;
    double *predicted = POOL_NEW(inquiry->scratch, double, rows);
    for (size_t k = 0; k < count; k++)
        vector_add(predicted, regressors[k].values, rows, coefficients[k], regressors[k].centre);
    Explained all = {model_parameter_name(model, links->parameter),
                     .explained = vector_dot(predicted, predicted, rows, 0) / (double)rows};
    all.total = all.explained + (eta < 0 ? 0 : model_omega(model, (size_t)eta, (size_t)eta));
    for (size_t first = 0, size; first < count; first += size) {
        Centred columns[MAX_EFFECT_LEVELS];
        size = inquiry->candidates[links[first].source].effect->size;
        for (size_t k = 0; k < size; k++)
            columns[k] = regressors[first + k];
        columns[size] = (Centred){predicted, 0};
        Regression alone = regression_of(inquiry->scratch, columns, size, rows);
        PUSH(inquiry->pool, findings->explained, findings->explained_count) =
            (Explained){all.parameter, column_of(inquiry, links[first])->name, all.total,
                        (alone.total - alone.residual) / (double)rows};
    }
    PUSH(inquiry->pool, findings->explained, findings->explained_count) = all;
}

static size_t end_of_parameter(const Link *links, size_t count, size_t first)
{
    size_t end = first;
    while (end < count && links[end].parameter == links[first].parameter)
        end++;
    return end;
}

/* A regressor that the earlier ones determine, or that is the same for all, cannot be estimated. */
static void fix_redundant(const Inquiry *inquiry, const Centred *regressors, size_t count,
                          bool *fixed)
{
    double *products = POOL_NEW(inquiry->scratch, double, packed_row(count));
    matrix_products(regressors, count, inquiry->design->count, products);
    Factor factor = factor_of(inquiry->scratch, products, count);
    for (size_t k = 0; k < count; k++)
        fixed[k] = factor.rows[packed_row(k) + k] == 0;
}

void frem_find(const Inquiry *inquiry)
{
    const double normal_975 = 1.959963984540054;
    Findings *findings = inquiry->findings;
    Model model = inquiry->base->model;
    Link links[MAX_EFFECTS];
    Centred regressors[MAX_EFFECTS] = {{0}};
    size_t count = list_links(&model, inquiry->candidates, inquiry->count, links);
    size_t slot = model_effect_slot(&model, model.effect_count);
    for (size_t first = 0, end; first < count; first = end) {
        end = end_of_parameter(links, count, first);
        const Centred *complete = complete_regressors(inquiry, &links[first], end - first);
        for (size_t k = first; k < end; k++)
            add_link(inquiry, links[k], regressors[k] = complete[k - first], &model);
        fix_redundant(inquiry, complete, end - first, &model.fixed[slot + first]);
    }
    if (!(model.declared && model.declared->prior))
        join_blocks(&model);
    const Fit *fit = findings->fit = fit_model(inquiry->pool, &model, inquiry->design,
                                               (FitOptions){inquiry->team, inquiry->base->etas});
    if (fit->status == FIT_FAILED)
        return;
    findings->on_logs = true;
    const Information *information =
        information_of(inquiry->scratch, &fit->model, inquiry->design, fit->etas, 1);
    Factor factor = factor_of(inquiry->scratch, information->total.matrix, information->count);
    for (size_t k = 0; k < count; k++) {
        Finding *finding = &findings->of[links[k].source];
        if (inquiry->candidates[links[k].source].effect->parameter != links[k].parameter ||
            model.fixed[slot + k])
            continue;
        double value = finding->coefficients[links[k].index] = fit->model.values[slot + k];
        double error = finding->errors[links[k].index] = sqrt(factor_inverse_diagonal(
            inquiry->scratch, &factor, information_place(information, slot + k)));
        finding->chosen |= fabs(value) > normal_975 * error;
    }
    for (size_t first = 0, end; first < count; first = end) {
        end = end_of_parameter(links, count, first);
        explain(inquiry, &links[first], &regressors[first], end - first,
                &fit->model.values[slot + first]);
    }
}
