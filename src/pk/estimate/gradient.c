/*
 * The gradient of a subject's FOCE-I objective, by the adjoint form of Almquist, Leander and
 * Jirstrand's (2015) sensitivities. In the terms of individual.h, for any population value t,
 *
 *     F(t) = P(t, u*) + Q(t, u*),    P = D + u'u,    Q = ln |I + L' J L|,
 *
 * where u* minimises P. So P_u = 0 there, and differentiating that gives du* / dt = -P_uu^-1 P_ut:
 *
 *     dF/dt = P_t + Q_t - w' P_ut,    where    P_uu w = P_u + Q_u.
 *
 * The adjoint w does not depend on t, so one solve serves every value, and u* is never sought
 * again. P_t + Q_t at a fixed u is a Response's `direct`, with dQ = tr(C dJ) for C = L (I + L' J
 * L)^-1 L', and P_ut is L' times its `gradient`. Both are forward differences of exact first
 * derivatives.
 *
 * A typical value, its random effect and its covariates' coefficients all shift the same log
 * parameter, so the cost is one prediction per parameter however many effects there are. The
 * elements of L need none; see by_root. It assumes that u* is a regular minimum, and falls back on
 * the expected P_uu where it is not. A derivative that is not finite stays so, and ends the
 * minimiser.
 */
#include "pk/estimate/individual.h"
#include "pkcov/numeric/cholesky.h"

#include <assert.h>
#include <math.h>
#include <string.h>

/* Near the root of the rounding error, which balances the two errors of a forward difference. */
static const double nudge = 1e-7;

/* How things change in some direction while u stays. */
typedef struct {
    double direct;   /* D + ln |I + L' J L| */
    Vector gradient; /* D's, by eta */
} Response;

typedef struct {
    Predictor *predictor;
    const Point *point;
    const Individual *individual;
    size_t n;
    Vector shift;
    Square spread;      /* L (I + L' J L)^-1 */
    Square conditional; /* that times L': the covariance of eta, given the data */
    Vector adjoint_u, adjoint_eta;
    Vector by_log; /* the objective's derivative by the log of each parameter; NaN until needed */
} Workings;

/* From the predictor's values, which were made a `step` away. */
static Response respond(const Workings *work, double step)
{
    const Misfit *base = &work->individual->misfit;
    Misfit moved;
    misfit_of(work->predictor, &moved);
    Response response = {.direct = moved.value - base->value};
    for (size_t a = 0; a < work->n; a++) {
        response.gradient[a] = (moved.gradient[a] - base->gradient[a]) / step;
        for (size_t b = 0; b < work->n; b++)
            response.direct +=
                work->conditional[a][b] * (moved.information[a][b] - base->information[a][b]);
    }
    response.direct /= step;
    return response;
}

static Response respond_to_parameter(const Workings *work, Parameter parameter)
{
    Vector shift;
    memcpy(shift, work->shift, sizeof shift);
    shift[parameter] += nudge;
    predict_in_basin(work->predictor, shift);
    return respond(work, nudge);
}

static double total_of(const Workings *work, const Response *response)
{
    return response->direct - dot(work->adjoint_eta, response->gradient, work->n);
}

static double by_log(Workings *work, Parameter parameter)
{
    if (isnan(work->by_log[parameter])) {
        Response response = respond_to_parameter(work, parameter);
        work->by_log[parameter] = total_of(work, &response);
    }
    return work->by_log[parameter];
}

/* For a residual SD, or the coefficient of a covariate that changes with time. */
static double by_value(const Workings *work, ModelTerm term, double step)
{
    Predictor *predictor = work->predictor;
    Model model = work->point->model;
    model.values[term.slot] += step;
    if (term.kind == TERM_RESIDUAL) {
        predictor->model = &model;
    } else {
        predictor_set(predictor, &model, predictor->subject);
        predict_in_basin(predictor, work->shift);
    }
    Response response = respond(work, step);
    predictor->model = &work->point->model;
    if (term.kind != TERM_RESIDUAL)
        predictor_set(predictor, predictor->model, predictor->subject);
    return total_of(work, &response);
}

static double by_coefficient(Workings *work, ModelTerm term)
{
    const Model *model = &work->point->model;
    const Effect *effect = model->effects[term.first];
    const Subject *subject = work->predictor->subject;
    const double *values = &effect->values[subject->first_row];
    for (size_t i = 1; effect->varies && i < subject->row_count; i++) {
        if (islessgreater(values[i], values[0])) {
            /* Towards zero, where the factor is sure to stay positive. */
            double step = nudge * effect_range(effect, term.second).scale;
            return by_value(work, term, model->values[term.slot] > 0 ? -step : step);
        }
    }
    const double *coefficients = &model->values[term.slot - term.second];
    double slope = effect_log_slope(effect, coefficients, term.second, values[0]);
    return slope == 0 ? 0 : slope * by_log(work, term.parameter);
}

/*
 * L[a][b] moves eta[a] by u[b], which acts as its log parameter does. It also stands in Q itself,
 * which gives 2 (J L (I + L' J L)^-1)[a][b], and in P_u = L' D_eta + 2u, which w weighs.
 */
static double by_root(const Workings *work, size_t a, size_t b)
{
    const Individual *individual = work->individual;
    double determinant = 0;
    for (size_t k = 0; k < work->n; k++)
        determinant += 2 * individual->misfit.information[a][k] * work->spread[k][b];
    return work->by_log[work->point->model.etas[a]] * individual->u[b] + determinant -
           work->adjoint_u[b] * individual->misfit.gradient[a];
}

/* Leaves the factor of the expected Hessian of D + u'u, halved. */
static void find_conditional(Workings *work, Square factor)
{
    const Point *point = work->point;
    point_project(point, work->individual->misfit.information, 1, factor);
    cholesky_factor(factor[0], work->n, PK_PARAMETERS);
    for (size_t a = 0; a < work->n; a++) {
        memcpy(work->spread[a], point->root[a], sizeof(Vector));
        cholesky_solve(factor[0], work->n, PK_PARAMETERS, work->spread[a]);
        for (size_t b = 0; b < work->n; b++)
            work->conditional[a][b] = dot(work->spread[a], point->root[b], b + 1);
    }
}

static void find_adjoint(Workings *work, Individual *individual)
{
    const Point *point = work->point;
    size_t n = work->n;
    Square expected, exact, curvature;
    find_conditional(work, expected);
    Response responses[PK_PARAMETERS];
    for (size_t a = 0; a < n; a++) {
        responses[a] = respond_to_parameter(work, point->model.etas[a]);
        for (size_t b = 0; b <= a; b++)
            curvature[a][b] = curvature[b][a] =
                (responses[a].gradient[b] + responses[b].gradient[a]) / 2;
    }
    point_project(point, (const Vector *)curvature, 2, exact);
    bool is_minimum = cholesky_factor(exact[0], n, PK_PARAMETERS);
    if (is_minimum)
        memcpy(individual->curvature, curvature, n * sizeof(Vector));

    /* At the optimum L' times D's gradient is -2u, so this is the slope of the whole objective. */
    for (size_t b = 0; b < n; b++) {
        double slope = 2 * individual->u[b];
        for (size_t a = b; a < n; a++)
            slope += point->root[a][b] * responses[a].direct;
        work->adjoint_u[b] = is_minimum ? slope : slope / 2;
    }
    cholesky_solve(is_minimum ? exact[0] : expected[0], n, PK_PARAMETERS, work->adjoint_u);
    for (size_t a = 0; a < n; a++)
        work->adjoint_eta[a] = dot(point->root[a], work->adjoint_u, a + 1);
    for (size_t a = 0; a < n; a++)
        work->by_log[point->model.etas[a]] = total_of(work, &responses[a]);
}

void individual_gradient(Predictor *predictor, const Point *point, Individual *individual,
                         const ModelTerm *terms, size_t count, double *gradient)
{
    assert(isfinite(individual->objective));
    Workings work;
    work.predictor = predictor;
    predictor->basin = individual->basin;
    work.point = point;
    work.individual = individual;
    work.n = point->model.eta_count;
    for (size_t i = 0; i < PK_PARAMETERS; i++)
        work.by_log[i] = NAN;
    point_shift(point, individual->u, work.shift);
    find_adjoint(&work, individual);

    bool predicted = false; /* at the optimum; the residual terms come last */
    for (size_t i = 0; i < count; i++) {
        ModelTerm term = terms[i];
        if (term.kind == TERM_TYPICAL) {
            gradient[i] = by_log(&work, term.parameter);
        } else if (term.kind == TERM_COEFFICIENT) {
            gradient[i] = by_coefficient(&work, term);
        } else if (term.kind == TERM_RESIDUAL) {
            if (!predicted)
                predict_in_basin(predictor, work.shift);
            predicted = true;
            gradient[i] = by_value(&work, term, nudge * point->model.values[term.slot]);
        } else {
            gradient[i] = by_root(&work, term.first, term.second);
        }
    }
}
