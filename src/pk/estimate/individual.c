#include "pk/estimate/individual.h"

#include "pkcov/numeric/cholesky.h"
#include "pkcov/numeric/line_search.h"

#include <assert.h>
#include <math.h>
#include <string.h>

enum {
    MOST_STEPS = 60,
    MOST_TRIALS = 12,
    MOST_BASINS = 12,
};

/* Keeps a lag at a wall on its own side of the sample, whatever the rounding. */
static const double clearance = 1e-9;
/* Of a sum over a subject's samples. The gradient's differences need u as exact as that allows. */
static const double rounding = 1e-13;

void predict_in_basin(Predictor *predictor, const Vector shift)
{
    const Model *model = predictor->model;
    double lag = predictor->typical[0][PK_LAG] + shift[PK_LAG];
    predictor->excess = lag > predictor->basin.high  ? lag - predictor->basin.high
                        : lag < predictor->basin.low ? lag - predictor->basin.low
                                                     : 0;
    if (predictor->excess == 0) {
        predict(predictor, shift, model->etas, model->eta_count);
        return;
    }
    Vector held;
    memcpy(held, shift, sizeof held);
    held[PK_LAG] -= predictor->excess;
    predict(predictor, held, model->etas, model->eta_count);
    int a = model_eta(model, PK_LAG);
    assert(a >= 0); /* only a lag that varies has a basin with walls */
    for (size_t j = 0; j < predictor->subject->sample_count; j++)
        predictor->values[j] += predictor->slopes[j][a] * predictor->excess;
}

SPECIALISED void accumulate(const Predictor *predictor, size_t n, Misfit *misfit)
{
    const Model *model = predictor->model;
    const double *observed = predictor->subject->observed;
    double sum = 0;
    double product = 1; /* of the variances, which spares a logarithm for each */
    Vector gradient = {0};
    Square information;
    for (size_t a = 0; a < n; a++)
        memset(information[a], 0, n * sizeof(double));
    for (size_t j = 0; j < predictor->subject->sample_count; j++) {
        double prediction = predictor->values[j];
        Variance variance = residual_variance(model->residual, model->values[SLOT_ADDITIVE],
                                              model->values[SLOT_PROPORTIONAL], prediction);
        bool logged = model->residual == RESIDUAL_LOG;
        double residual = logged ? log(observed[j] / prediction) : observed[j] - prediction;
        double stretch = logged ? 1 / prediction : 1;
        double precision = 1 / variance.value;
        double square = residual * residual * precision;
        double spread = variance.slope * precision;
        double pull = (spread * (1 - square) - 2 * residual * precision) * stretch;
        double weight = (precision + spread * spread / 2) * stretch * stretch;
        sum += square;
        product *= variance.value;
        if (product < 1e-100 || product > 1e100) {
            sum += log(product);
            product = 1;
        }
        const double *slopes = predictor->slopes[j];
        for (size_t a = 0; a < n; a++) {
            gradient[a] += pull * slopes[a];
            for (size_t b = 0; b <= a; b++)
                information[a][b] += weight * slopes[a] * slopes[b];
        }
    }
    misfit->value = sum + log(product);
    for (size_t a = 0; a < n; a++) {
        misfit->gradient[a] = gradient[a];
        for (size_t b = 0; b <= a; b++)
            misfit->information[a][b] = misfit->information[b][a] = information[a][b];
    }
}

void misfit_of(const Predictor *predictor, Misfit *misfit)
{
    size_t n = predictor->model->eta_count;
    if (n == 2)
        accumulate(predictor, 2, misfit);
    else if (n == 3)
        accumulate(predictor, 3, misfit);
    else if (n == 4)
        accumulate(predictor, 4, misfit);
    else
        accumulate(predictor, n, misfit);
    misfit->walled = predictor->excess != 0;
    if (misfit->walled) {
        misfit->value += WALL_STIFFNESS * predictor->excess * predictor->excess;
        misfit->gradient[model_eta(predictor->model, PK_LAG)] +=
            2 * WALL_STIFFNESS * predictor->excess;
    }
}

void point_shift(const Point *point, const Vector u, Vector shift)
{
    memset(shift, 0, sizeof(Vector));
    for (size_t a = 0; a < point->model.eta_count; a++)
        shift[point->model.etas[a]] = dot(point->root[a], u, a + 1);
}

/* L' v. */
static void pull_back(const Point *point, const Vector v, Vector result)
{
    size_t n = point->model.eta_count;
    for (size_t a = 0; a < n; a++) {
        double sum = 0;
        for (size_t k = a; k < n; k++)
            sum += point->root[k][a] * v[k];
        result[a] = sum;
    }
}

void point_project(const Point *point, const Vector *a, double identity, Square result)
{
    size_t n = point->model.eta_count;
    Square right; /* A L */
    for (size_t i = 0; i < n; i++)
        pull_back(point, a[i], right[i]);
    for (size_t i = 0; i < n; i++) {
        for (size_t j = 0; j <= i; j++) {
            double sum = i == j ? identity : 0;
            for (size_t k = i; k < n; k++)
                sum += point->root[k][i] * right[k][j];
            result[i][j] = result[j][i] = sum;
        }
    }
}

/* A u that has been tried. */
typedef struct {
    Vector u;
    double penalised;
    Vector gradient; /* of that */
    Misfit misfit;
} Trial;

static void try_out(Predictor *predictor, const Point *point, Trial *trial)
{
    size_t n = point->model.eta_count;
    Vector shift;
    point_shift(point, trial->u, shift);
    predict_in_basin(predictor, shift);
    misfit_of(predictor, &trial->misfit);
    pull_back(point, trial->misfit.gradient, trial->gradient);
    for (size_t a = 0; a < n; a++)
        trial->gradient[a] += 2 * trial->u[a];
    trial->penalised = trial->misfit.value + dot(trial->u, trial->u, n);
    if (!isfinite(trial->penalised + dot(trial->gradient, trial->gradient, n)))
        trial->penalised = INFINITY;
}

/* The expected Hessian of D + u'u. */
static void fisher_hessian(const Point *point, const Trial *trial, Square hessian)
{
    size_t n = point->model.eta_count;
    point_project(point, trial->misfit.information, 1, hessian);
    const double *lag = trial->misfit.walled ? point->root[model_eta(&point->model, PK_LAG)] : NULL;
    for (size_t a = 0; a < n; a++) {
        for (size_t b = 0; b < n; b++)
            hessian[a][b] = 2 * (hessian[a][b] + (lag ? WALL_STIFFNESS * lag[a] * lag[b] : 0));
    }
}

static bool newton_step(const Vector *hessian, const Vector gradient, size_t n, Vector step)
{
    Square factor;
    memcpy(factor, hessian, n * sizeof(Vector));
    if (!cholesky_factor(factor[0], n, PK_PARAMETERS))
        return false;
    for (size_t a = 0; a < n; a++)
        step[a] = -gradient[a];
    cholesky_solve(factor[0], n, PK_PARAMETERS, step);
    return true;
}

/* The share of a step that changes no parameter by more than a factor of e. */
static double safe_length(const Point *point, const Vector step)
{
    double largest = 1;
    for (size_t a = 0; a < point->model.eta_count; a++) {
        double change = fabs(dot(point->root[a], step, a + 1));
        largest = change > largest ? change : largest;
    }
    return 1 / largest;
}

/* The share of a step that takes the lag just past a wall, where the next step will feel it. */
static double length_to_wall(const Predictor *predictor, const Point *point, const Trial *from,
                             const Vector step)
{
    int a = from->misfit.walled || !point->model.lagged ? -1 : model_eta(&point->model, PK_LAG);
    if (a < 0)
        return 1;
    assert((size_t)a < point->model.eta_count);
    const double past = 1e-7;
    double lag = predictor->typical[0][PK_LAG] + dot(point->root[a], from->u, (size_t)a + 1);
    double change = dot(point->root[a], step, (size_t)a + 1);
    double room = change > 0 ? predictor->basin.high - lag : lag - predictor->basin.low;
    return fmin(1, (room + past) / fabs(change));
}

typedef struct {
    Predictor *predictor;
    const Point *point;
    const Trial *from;
    const double *step;
    Trial *to;
} Ray;

static double value_along(void *context, double length)
{
    const double touch = 1e-8; /* the rise that a step just onto a wall may bring */
    const Ray *ray = context;
    const Trial *from = ray->from;
    for (size_t a = 0; a < ray->point->model.eta_count; a++)
        ray->to->u[a] = from->u[a] + length * ray->step[a];
    try_out(ray->predictor, ray->point, ray->to);
    bool onto_wall = ray->to->misfit.walled && !from->misfit.walled &&
                     ray->to->penalised - from->penalised < touch;
    return onto_wall ? from->penalised : ray->to->penalised;
}

/* Backtracks until D + u'u falls, and leaves the step that was taken. */
static bool descend(Predictor *predictor, const Point *point, const Trial *from, Vector step,
                    Trial *to)
{
    size_t n = point->model.eta_count;
    Line line = {value_along,
                 &(Ray){predictor, point, from, step, to},
                 from->penalised,
                 dot(from->gradient, step, n),
                 .rounding = rounding * (fabs(from->penalised) + 10),
                 MOST_TRIALS};
    double length = fmin(safe_length(point, step), length_to_wall(predictor, point, from, step));
    if (isnan(line_backtrack(&line, &length)))
        return false;
    for (size_t a = 0; a < n; a++)
        step[a] *= length;
    return true;
}

static void conclude(const Predictor *predictor, const Point *point, const Trial *best,
                     Individual *individual)
{
    size_t n = point->model.eta_count;

    individual->misfit = best->misfit;
    individual->basin = predictor->basin;
    Square factor;
    point_project(point, best->misfit.information, 1, factor);
    bool regular = isfinite(best->penalised) && cholesky_factor(factor[0], n, PK_PARAMETERS);
    double inverse_determinant = 1;
    for (size_t a = 0; a < n; a++) {
        inverse_determinant *= factor[a][a];
        individual->u[a] = best->u[a];
        individual->logs[a] =
            predictor->typical[0][point->model.etas[a]] + dot(point->root[a], best->u, a + 1);
        for (size_t b = 0; b < n; b++)
            individual->curvature[a][b] = 2 * best->misfit.information[a][b];
    }
    if (best->misfit.walled) {
        int a = model_eta(&point->model, PK_LAG);
        individual->curvature[a][a] += 2 * WALL_STIFFNESS;
    }
    individual->objective = regular ? best->penalised - log(inverse_determinant) : INFINITY;
}

/* Fisher scoring from afar, then BFGS. `hessian` is a first guess, or NULL. */
static void search(Predictor *predictor, const Point *point, const Vector start,
                   const Vector *hessian, Individual *individual)
{
    size_t n = point->model.eta_count;
    Trial trials[2];
    trials[1].misfit.walled = false;
    Trial *now = &trials[0];
    Trial *next = &trials[1];
    memcpy(now->u, start, n * sizeof(double));
    try_out(predictor, point, now);
    Square metric = {0};
    bool known = hessian;
    if (known)
        memcpy(metric, hessian, n * sizeof(Vector));
    for (int count = 0; count < MOST_STEPS && isfinite(now->penalised); count++) {
        if (!known)
            fisher_hessian(point, now, metric);
        Vector step = {0};
        bool solved = newton_step((const Vector *)metric, now->gradient, n, step);
        double gain = solved ? -dot(now->gradient, step, n) : INFINITY;
        if (gain < rounding)
            break;
        if (!solved || !descend(predictor, point, now, step, next)) {
            if (!known)
                break;
            known = false;
            continue;
        }
        known = gain < 1 && now->misfit.walled == next->misfit.walled;
        if (known) {
            Vector change, pushed;
            for (size_t a = 0; a < n; a++)
                change[a] = next->gradient[a] - now->gradient[a];
            bfgs_update(metric[0], n, PK_PARAMETERS, step, change, pushed);
        }
        Trial *spare = now;
        now = next;
        next = spare;
    }
    conclude(predictor, point, now, individual);
}

/* The basin that holds a log lag. */
static Basin basin_at(const Subject *subject, double lag)
{
    double time = exp(lag), before = 0, after = INFINITY;
    for (size_t j = 0; j < subject->sample_count; j++) {
        double wall = subject->samples[j].since_dose;
        before = wall <= time && wall > before ? wall : before;
        after = wall > time && wall < after ? wall : after;
    }
    return (Basin){log(before) + clearance, log(after) - clearance};
}

void individual_solve(Predictor *predictor, const Point *point, const Vector start,
                      Individual *individual)
{
    int a = model_eta(&point->model, PK_LAG);
    predictor->basin =
        a < 0 ? NO_BASIN
              : basin_at(predictor->subject,
                         predictor->typical[0][PK_LAG] + dot(point->root[a], start, (size_t)a + 1));
    search(predictor, point, start, NULL, individual);
}

/* Starts from the likeliest u with a given value of one random effect, and keeps the better. */
static void try_start(Predictor *predictor, const Point *point, size_t a, double eta,
                      Individual *best)
{
    double variance = dot(point->root[a], point->root[a], a + 1);
    Vector u = {0};
    for (size_t b = 0; b <= a; b++)
        u[b] = point->root[a][b] * eta / variance;
    Individual other;
    individual_solve(predictor, point, u, &other);
    if (other.objective < best->objective)
        *best = other;
}

void individual_explore(Predictor *predictor, const Point *point, Individual *individual)
{
    const double reach = 5;   /* SDs */
    const double wide = 0.45; /* an SD with which a subject can pass one phase off as another */
    individual_solve(predictor, point, (Vector){0}, individual);
    int a = model_eta(&point->model, PK_LAG);
    for (size_t b = 0; b < point->model.eta_count && point->model.compartments > 1; b++) {
        double spread = sqrt(dot(point->root[b], point->root[b], b + 1));
        for (int side = -1; side <= 1 && spread > wide && (int)b != a; side += 2)
            try_start(predictor, point, b, 2 * side * spread, individual);
    }
    double sd = a < 0 ? 0 : sqrt(dot(point->root[a], point->root[a], (size_t)a + 1));
    double typical = predictor->typical[0][PK_LAG];
    const Basin own = basin_at(predictor->subject, typical);
    for (int side = -1; side <= 1 && sd > 0; side += 2) {
        Basin basin = own;
        for (int count = 0; count < MOST_BASINS; count++) {
            double wall = side < 0 ? basin.low : basin.high;
            if (!(fabs(wall - typical) < reach * sd))
                break;
            basin = basin_at(predictor->subject, wall + 3 * side * clearance);
            try_start(predictor, point, (size_t)a,
                      wall - typical + side * fmin(basin.high - basin.low, sd) / 2, individual);
        }
    }
}

/* Starts at the minimum that D would have if it were the quadratic last seen. */
void individual_follow(Predictor *predictor, const Point *point, const Individual *before,
                       Individual *individual)
{
    size_t n = point->model.eta_count;
    Vector offset, slope, gradient, start;
    predictor->basin = before->basin;
    for (size_t a = 0; a < n; a++)
        offset[a] = predictor->typical[0][point->model.etas[a]] - before->logs[a];
    for (size_t a = 0; a < n; a++)
        slope[a] = before->misfit.gradient[a] + dot(before->curvature[a], offset, n);
    pull_back(point, slope, gradient);
    Square hessian;
    point_project(point, before->curvature, 2, hessian);
    if (newton_step((const Vector *)hessian, gradient, n, start))
        search(predictor, point, start, (const Vector *)hessian, individual);
    else
        search(predictor, point, before->u, NULL, individual);
    if (!isfinite(individual->objective))
        search(predictor, point, (Vector){0}, NULL, individual);
}
