#include "pk/simulate/assignment.h"
#include "pkcov/numeric/cholesky.h"
#include "pkcov/pk/diagnose.h"

#include <math.h>

static int support_left(const Treatment *treatment, const Recipient *recipient, bool reach)
{
    int left = -1;
    for (size_t i = 0; i < treatment->support_count; i++) {
        const Support *support = &treatment->supports[i];
        const double *limits = reach ? support->reach : support->seen;
        double value = (support->in_code ? recipient->items : recipient->effects)[support->index];
        left = value < limits[0] || value > limits[1] ? (int)i : left;
    }
    return left;
}

static double within_range(const Model *model, ModelTerm term, double value)
{
    if (term.kind == TERM_THETA)
        return fmin(fmax(value, model->declared->thetas[term.slot].low),
                    model->declared->thetas[term.slot].high);
    CoefficientRange range = effect_range(model->effects[term.first], term.second);
    return fmin(fmax(value, range.low), range.high);
}

/* Gives a subject population values of its own. What cannot be negative varies on the log scale. */
static void draw_values(const Uncertainty *uncertainty, const Model *model, Random *random,
                        double *values, double *etas)
{
    double normals[MODEL_SLOTS];
    for (size_t s = 0; s < uncertainty->count; s++) {
        ModelTerm term = uncertainty->terms[s];
        normals[s] = random_normal(random);
        double value = model->values[term.slot],
               change = dot(&uncertainty->root.rows[packed_row(s)], normals, s + 1);
        bool positive =
            term_is_positive(model, term) ||
            (term.kind == TERM_THETA && model->declared->thetas[term.slot].low >= 0 && value > 0);
        values[term.slot] = positive ? value * exp(change / value) : value + change;
        if (term.kind == TERM_THETA || term.kind == TERM_COEFFICIENT)
            values[term.slot] = within_range(model, term, values[term.slot]);
        for (size_t a = 0; term.kind == TERM_VARIANCE && a < model->eta_count; a++)
            etas[a] *= model->etas[a] == term.parameter ? sqrt(values[term.slot] / value) : 1;
    }
}

typedef struct {
    Recipient *recipient;
    const double *etas;
    Metric metric;
} Response;

static double log_metric(Response response, double log_dose)
{
    return log(recipient_expose(response.recipient, exp(log_dose), response.etas, NULL, 0)
                   .metrics[response.metric]);
}

/*
 * The log of the dose that gives a level, by secants on the log scales. The first is exact where
 * exposure is proportional to the dose. Infinite if no dose within reach gives it.
 */
static double crossing(Response response, double x, double y, double slope, double level)
{
    const double longest = 2, close = 1e-4;
    const int most_steps = 14;
    double goal = log(level), reach = longest;
    for (int count = 0; count < most_steps && isfinite(goal) && fabs(slope) > close; count++) {
        double step = (goal - y) / slope;
        if (fabs(step) < close || fabs(slope - 1) < 1e-9)
            return x + step;
        step = fmax(-reach, fmin(step, reach));
        double next = log_metric(response, x + step);
        /* A dose may be too high for a steady state. */
        reach = isfinite(next) ? reach : fabs(step) / 3;
        if (!isfinite(next))
            continue;
        slope = (next - y) / step * slope > 0 ? (next - y) / step : copysign(0, slope);
        x += step;
        y = next;
    }
    return reach < longest && isfinite(goal) ? x
                                             : copysign(INFINITY, (goal - y) * copysign(1, slope));
}

static void find_tolerance(const Treatment *treatment, Response response, double size,
                           Treated *treated)
{
    const double step = -0.2;
    double x = log(treated->dose > 0 ? treated->dose : treatment->usual_dose * size);
    double y = treated->dose > 0 ? log(treated->exposure.metrics[response.metric])
                                 : log_metric(response, x);
    double slope = (log_metric(response, x + step) - y) / step;
    if (!isfinite(slope))
        return;
    double low = crossing(response, x, y, slope, treatment->low) - log(size),
           high = crossing(response, x, y, slope, treatment->high) - log(size);
    treated->least = fmin(low, high);
    treated->most = fmax(low, high);
}

/* By stage of the regimen. Subjects stay in the groups in which they began. */
static Assignment *assign_stages(Pool *pool, const Treatment *treatment, const Model *model,
                                 const Table *block, Regimen regimen, Error *error)
{
    Assignment first, *stages = POOL_NEW(pool, Assignment, regimen_stages(regimen));
    if (!assign(pool, treatment, model, block, &first, error))
        return NULL;
    stages[0] = first;
    for (size_t k = 0; treatment->ageing && k < regimen_stages(regimen); k++) {
        const Table *older = trajectory_at(pool, treatment->ageing, block,
                                           regimen_stage_time(regimen, k) * treatment->years);
        if (!assign(pool, treatment, model, older, &stages[k], error))
            return NULL;
    }
    stages[0].values = first.values;
    stages[0].groups = first.groups;
    return stages;
}

static void take_covariates(Recipient *recipient, const Assignment *assignment, size_t row)
{
    const Model *bound = &assignment->model;
    for (size_t i = 0; i < bound->effect_count; i++)
        recipient->effects[i] = bound->effects[i]->values[row];
    for (size_t i = 0, items = model_layout(bound).item_count; i < items; i++)
        recipient->items[i] =
            assignment->items[i] ? column_number(assignment->items[i], row) : recipient->items[i];
}

bool treatment_apply(Pool *pool, const Treatment *treatment, const Model *model, const Table *block,
                     Random *random, Treated *treated, double (*curves)[CURVE_POINTS], Error *error)
{
    Regimen regimen = treatment->regimen;
    regimen.staged = treatment->ageing;
    const Assignment *stages = assign_stages(pool, treatment, model, block, regimen, error);
    if (!stages)
        return false;
    const Assignment assignment = stages[0];
    double *root = POOL_NEW(pool, double, model->eta_count * model->eta_count);
    model_omega_root(model, root);
    Recipient *recipient = recipient_new(pool, &assignment.model, regimen);
    for (size_t row = 0; row < block->rows; row++) {
        double etas[MAX_ETAS];
        draw_etas(model->eta_count, root, random, etas);
        if (treatment->uncertainty)
            draw_values(treatment->uncertainty, model, random, recipient->model.values, etas);
        for (size_t k = regimen_stages(regimen); k-- > 0;) {
            take_covariates(recipient, &stages[k], row);
            if (k > 0)
                recipient_keep_stage(
                    recipient, k,
                    assignment.doses[row] > 0 ? stages[k].doses[row] / assignment.doses[row] : 1);
        }
        treated[row] =
            (Treated){recipient_expose(recipient, assignment.doses[row], etas,
                                       curves ? curves[row] : NULL, curves ? CURVE_POINTS : 0),
                      assignment.doses[row],
                      assignment.values ? assignment.values[row] : NAN,
                      NAN,
                      NAN,
                      assignment.groups[row],
                      support_left(treatment, recipient, false),
                      support_left(treatment, recipient, true)};
        if (treatment->seeks_doses)
            find_tolerance(treatment, (Response){recipient, etas, treatment->metric},
                           assignment.sizes ? assignment.sizes[row] : 1, &treated[row]);
    }
    return true;
}

const Uncertainty *uncertainty_of(Pool *pool, const Covariance *covariance, const bool *known)
{
    Uncertainty *uncertainty = POOL_NEW(pool, Uncertainty, 1);
    uncertainty->root = factor_new(pool, covariance->count);
    size_t places[MODEL_SLOTS];
    for (size_t s = 0; s < covariance->count; s++) {
        const double *row = &covariance->matrix[s * covariance->count];
        if (covariance->terms[s].kind > TERM_VARIANCE || known[covariance->terms[s].slot] ||
            !(row[s] > 0))
            continue;
        double products[MODEL_SLOTS];
        places[uncertainty->count] = s;
        uncertainty->terms[uncertainty->count++] = covariance->terms[s];
        for (size_t t = 0; t < uncertainty->count; t++)
            products[t] = row[places[t]];
        factor_append(&uncertainty->root, products);
    }
    return uncertainty;
}
