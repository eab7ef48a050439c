/*
 * The gradient of a subject's objective, by the adjoint form of Almquist, Leander and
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
 * A theta or a covariate's coefficient that only moves the etas' centres acts as those etas do, and
 * needs no prediction of its own. The coefficients on any other parameter share one. The elements
 * of L need none; see by_root. It assumes that u* is a regular minimum, and falls back on the
 * expected P_uu where it is not. A derivative that is not finite stays so, and ends the minimiser.
 */
#include "pk/estimate/individual.h"
#include "pkcov/numeric/cholesky.h"

#include <assert.h>

/* How things change in some direction while u stays. */
typedef struct {
    double direct;    /* D + ln |I + L' J L| */
    double *gradient; /* D's, by eta */
} Response;

typedef struct {
    Evaluator *evaluator;
    const Point *point;
    const Individual *individual;
    double *values;
    size_t n;
    double nudge; /* of an eta or a log */
    Vector etas;
    Misfit moved;
    Misfit anchor; /* of the amounts that were predicted last, a nudge from the optimum at most */
    Vector anchor_etas;
    Square spread, conditional; /* see point_condition */
    Vector adjoint_u, adjoint_eta;
    Vector by_eta;                    /* the objective's derivative by each centre */
    double by_factor[MAX_PARAMETERS]; /* and by the log of each factor; NaN until needed */
    bool predicted;                   /* the amounts are the anchor's */
    bool disturbed;                   /* the evaluator holds other values */
} Workings;

/* From the misfit that was found a `step` away. */
static void respond(const Workings *work, const Misfit *base, double step, Response *response)
{
    const Misfit *moved = &work->moved;
    response->direct = moved->value - base->value;
    for (size_t a = 0; a < work->n; a++)
        response->gradient[a] = (moved->gradient[a] - base->gradient[a]) / step;
    for (size_t i = 0; i < work->n * work->n; i++)
        response->direct += work->conditional[i] * (moved->information[i] - base->information[i]);
    response->direct /= step;
}

static double total_of(const Workings *work, const Response *response)
{
    return response->direct - dot(work->adjoint_eta, response->gradient, work->n);
}

static double total_after(const Workings *work, const Misfit *base, double step)
{
    Vector gradient;
    Response response = {0, gradient};
    respond(work, base, step, &response);
    return total_of(work, &response);
}

static void set_again(Workings *work)
{
    evaluator_use(work->evaluator, &work->point->model, work->values);
    evaluator_set(work->evaluator, work->evaluator->predictor->subject);
    work->disturbed = work->predicted = false;
}

static void move(Workings *work)
{
    misfit_at(work->evaluator, work->etas, &work->moved);
    if (work->individual->exact)
        misfit_complete(work->evaluator, work->etas, &work->moved);
}

/* By anything that the evaluator reads. */
static double by_difference(Workings *work, double *input, double step)
{
    double before = *input;
    *input += step;
    set_again(work);
    move(work);
    *input = before;
    work->disturbed = true;
    return total_after(work, &work->individual->misfit, step);
}

/* By a value that only the samples read. */
static double by_error(Workings *work, size_t slot, double step)
{
    if (work->disturbed)
        set_again(work);
    if (!work->predicted)
        misfit_at(work->evaluator, work->anchor_etas, &work->anchor);
    work->predicted = true;
    double before = work->values[slot];
    work->values[slot] += step;
    misfit_again(work->evaluator, work->anchor_etas, &work->moved);
    work->values[slot] = before;
    return total_after(work, &work->anchor, step);
}

/* NaN unless the input only moves the centres, and does so alike on all of the subject's records.
 */
static double through_centres(const Workings *work, Operation kind, size_t index)
{
    Frame *frame = &work->evaluator->centring;
    const Centres *centres = &work->evaluator->predictor->program->centres;
    const Subject *subject = work->evaluator->predictor->subject;
    double sum = 0;
    bool found = false;
    for (size_t i = 0; i < centres->count && evaluator_is_centred(work->evaluator); i++) {
        if (centres->inputs[i].kind != kind || centres->inputs[i].index != index)
            continue;
        double slope = frame_root(frame, work->n + i);
        for (size_t r = frame->epoch_count > 1 ? subject->record_count : 0; r-- > 0;) {
            if (frame_enter(frame, r) &&
                fabs(frame_root(frame, work->n + i) - slope) > 1e-10 * fabs(slope))
                slope = NAN;
        }
        sum += slope * work->by_eta[centres->inputs[i].eta];
        found = true;
    }
    return found ? sum : NAN;
}

static double by_value(Workings *work, size_t slot, double step)
{
    const Program *program = work->evaluator->predictor->program;
    double total = through_centres(work, LEAF_VALUE, slot);
    if (isfinite(total) || slot >= program->slots)
        return slot < program->slots ? total : 0;
    bool quick = !program->kinetic[slot] && evaluator_is_centred(work->evaluator) &&
                 work->evaluator->method.kind == METHOD_FOCE;
    return quick ? by_error(work, slot, step) : by_difference(work, &work->values[slot], step);
}

static double by_coefficient(Workings *work, ModelTerm term, double step)
{
    const Effect *effect = work->point->model.effects[term.first];
    Predictor *predictor = work->evaluator->predictor;
    const Subject *subject = predictor->subject;
    double value = effect->values[subject->first_row],
           *by_factor = &work->by_factor[term.parameter];
    for (size_t r = 1; effect->varies && r < subject->record_count; r++) {
        if (islessgreater(effect->values[subject->records[r].row], value))
            return by_difference(work, &work->values[term.slot], step);
    }
    double slope =
        effect_log_slope(effect, &work->values[term.slot - term.second], term.second, value);
    if (slope != 0 && isnan(*by_factor))
        *by_factor = through_centres(work, LEAF_FACTOR, term.parameter);
    if (slope != 0 && !isfinite(*by_factor))
        *by_factor = by_difference(work, &predictor->boosts[term.parameter], work->nudge);
    return slope == 0 ? 0 : slope * *by_factor;
}

/*
 * L[a][b] moves eta[a] by u[b]. It also stands in Q itself, which gives
 * 2 (J L (I + L' J L)^-1)[a][b], and in P_u = L' D_eta + 2u, which w weighs.
 */
static double by_element(const Workings *work, size_t a, size_t b)
{
    const Individual *individual = work->individual;
    double determinant = 0;
    for (size_t k = 0; k < work->n; k++)
        determinant +=
            2 * individual->misfit.information[a * work->n + k] * work->spread[k * work->n + b];
    return work->by_eta[a] * individual->u[b] + determinant -
           work->adjoint_u[b] * individual->misfit.gradient[a];
}

/* A block that repeats has the element once on each occasion. */
static double by_root(const Workings *work, ModelTerm term)
{
    const Model *model = &work->point->model;
    double sum = 0;
    for (size_t a = term.first; a < work->n; a++) {
        if (model->etas[a] == model->etas[term.first])
            sum += by_element(work, a, a - term.first + term.second);
    }
    return sum;
}

static void find_adjoint(Workings *work, Individual *individual)
{
    const Point *point = work->point;
    size_t n = work->n;
    Square expected, exact, curvature, gradients;
    point_condition(point, individual->misfit.information, expected, work->spread,
                    work->conditional);
    Response responses[MAX_ETAS];
    memset(gradients, 0, n * n * sizeof *gradients);
    for (size_t a = 0; a < n; a++) {
        double before = work->etas[a];
        work->etas[a] += work->nudge;
        move(work);
        if (a + 1 == n) {
            misfit_copy(&work->anchor, &work->moved, n);
            memcpy(work->anchor_etas, work->etas, n * sizeof(double));
            work->predicted = true;
        }
        work->etas[a] = before;
        responses[a].gradient = &gradients[a * n];
        respond(work, &individual->misfit, work->nudge, &responses[a]);
        for (size_t b = 0; b <= a; b++)
            curvature[a * n + b] = curvature[b * n + a] =
                (gradients[a * n + b] + gradients[b * n + a]) / 2;
    }
    point_project(point, curvature, 2, exact);
    bool is_minimum = cholesky_factor(exact, n, n);
    if (is_minimum)
        memcpy(individual->curvature, curvature, n * n * sizeof(double));

    /* At the optimum L' times D's gradient is -2u, so this is the slope of the whole objective. */
    for (size_t b = 0; b < n; b++) {
        double slope = 2 * individual->u[b];
        for (size_t a = b; a < n; a++)
            slope += point->root[a * n + b] * responses[a].direct;
        work->adjoint_u[b] = is_minimum ? slope : slope / 2;
    }
    cholesky_solve(is_minimum ? exact : expected, n, n, work->adjoint_u);
    point_etas(point, work->adjoint_u, work->adjoint_eta);
    for (size_t a = 0; a < n; a++)
        work->by_eta[a] = total_of(work, &responses[a]);
}

void individual_gradient(Evaluator *evaluator, const Point *point, double *values,
                         Individual *individual, const ModelTerm *terms, const double *steps,
                         size_t count, double *gradient)
{
    assert(isfinite(individual->objective));
    double numbers[2][MAX_ETAS + MAX_ETAS * MAX_ETAS];
    Workings work;
    work.evaluator = evaluator;
    evaluator->basin = individual->basin;
    work.point = point;
    work.individual = individual;
    work.values = values;
    work.n = point->model.eta_count;
    work.nudge = gradient_nudge(&point->model);
    work.moved = (Misfit){0, numbers[0], numbers[0] + work.n};
    work.anchor = (Misfit){0, numbers[1], numbers[1] + work.n};
    work.predicted = work.disturbed = false;
    for (size_t p = 0; p < evaluator->predictor->program->facts.parameter_count; p++)
        work.by_factor[p] = NAN;
    point_etas(point, individual->u, work.etas);
    find_adjoint(&work, individual);
    for (size_t i = 0; i < count; i++) {
        if (terms[i].kind == TERM_COEFFICIENT)
            gradient[i] = by_coefficient(&work, terms[i], steps[i]);
        else if (terms[i].kind == TERM_VARIANCE || terms[i].kind == TERM_COVARIANCE)
            gradient[i] = by_root(&work, terms[i]);
        else
            gradient[i] = by_value(&work, terms[i].slot, steps[i]);
    }
    evaluator_use(evaluator, &point->model, values);
}
