#include "pk/estimate/individual.h"

#include "pkcov/numeric/cholesky.h"
#include "pkcov/numeric/line_search.h"

enum {
    MOST_STEPS = 150,
    MOST_TRIALS = 12,
    MOST_BASINS = 12,
    MISFIT_SIZE = MAX_ETAS + MAX_ETAS * MAX_ETAS,
};

/* Keeps a lag at a wall far enough from the sample that the first trace of drug keeps its digits.
 */
static const double clearance = 1e-6;
static const Vector zeros;

Point *point_new(Pool *pool, const Model *model)
{
    Point *point = POOL_NEW(pool, Point, 1);
    *point = (Point){*model, POOL_NEW(pool, double, model->eta_count * model->eta_count)};
    point->model.program = model_program(pool, model);
    model_omega_root(model, point->root);
    return point;
}

static size_t individual_size(size_t n)
{
    return 3 * n + 2 * n * n;
}

static Individual individual_on(double *numbers, size_t n)
{
    return (Individual){
        0, numbers, numbers + n, {0, numbers + 2 * n, numbers + 3 * n}, numbers + 3 * n + n * n};
}

Individual *individuals_new(Pool *pool, size_t count, size_t n)
{
    Individual *individuals = POOL_NEW(pool, Individual, count);
    double *numbers = POOL_NEW(pool, double, count *individual_size(n));
    for (size_t i = 0; i < count; i++)
        individuals[i] = individual_on(&numbers[i * individual_size(n)], n);
    return individuals;
}

void individual_copy(Individual *to, const Individual *from, size_t n)
{
    memcpy(to->u, from->u, individual_size(n) * sizeof(double));
    to->objective = from->objective;
    to->basin = from->basin;
    to->exact = from->exact;
    to->misfit.value = from->misfit.value;
    to->misfit.walled = from->misfit.walled;
}

static const double *root_row(const Point *point, size_t a)
{
    return &point->root[a * point->model.eta_count];
}

static double eta_sd(const Point *point, size_t a)
{
    return sqrt(dot(root_row(point, a), root_row(point, a), a + 1));
}

void point_etas(const Point *point, const double *u, double *etas)
{
    for (size_t a = 0; a < point->model.eta_count; a++)
        etas[a] = dot(root_row(point, a), u, a + 1);
}

/* L' v. */
static void pull_back(const Point *point, const double *v, double *result)
{
    size_t n = point->model.eta_count;
    for (size_t a = 0; a < n; a++) {
        double sum = 0;
        for (size_t k = a; k < n; k++)
            sum += point->root[k * n + a] * v[k];
        result[a] = sum;
    }
}

void point_project(const Point *point, const double *a, double identity, double *result)
{
    size_t n = point->model.eta_count;
    Square right; /* A L */
    for (size_t i = 0; i < n; i++)
        pull_back(point, &a[i * n], &right[i * n]);
    for (size_t i = 0; i < n; i++) {
        for (size_t j = 0; j <= i; j++) {
            double sum = i == j ? identity : 0;
            for (size_t k = i; k < n; k++)
                sum += point->root[k * n + i] * right[k * n + j];
            result[i * n + j] = result[j * n + i] = sum;
        }
    }
}

bool point_condition(const Point *point, const double *information, double *factor, double *spread,
                     double *conditional)
{
    size_t n = point->model.eta_count;
    point_project(point, information, 1, factor);
    bool regular = cholesky_factor(factor, n, n);
    for (size_t a = 0; a < n; a++) {
        memcpy(&spread[a * n], root_row(point, a), n * sizeof(double));
        cholesky_solve(factor, n, n, &spread[a * n]);
        for (size_t b = 0; b < n; b++)
            conditional[a * n + b] = dot(&spread[a * n], root_row(point, b), b + 1);
    }
    return regular;
}

/* A u that has been tried. */
typedef struct {
    Vector u;
    double penalised;
    Vector gradient; /* of that */
    Misfit misfit;
} Trial;

static void try_out(Evaluator *evaluator, const Point *point, Trial *trial)
{
    size_t n = point->model.eta_count;
    Vector etas;
    etas[0] = 0; /* for a model without any */
    point_etas(point, trial->u, etas);
    misfit_at(evaluator, etas, &trial->misfit);
    pull_back(point, trial->misfit.gradient, trial->gradient);
    for (size_t a = 0; a < n; a++)
        trial->gradient[a] += 2 * trial->u[a];
    trial->penalised = trial->misfit.value + dot(trial->u, trial->u, n);
    if (!isfinite(trial->penalised + dot(trial->gradient, trial->gradient, n)))
        trial->penalised = INFINITY;
}

/* The expected Hessian of D + u'u. */
static void fisher_hessian(const Evaluator *evaluator, const Point *point, const Trial *trial,
                           double *hessian)
{
    size_t n = point->model.eta_count;
    point_project(point, trial->misfit.information, 1, hessian);
    const double *lag = trial->misfit.walled ? root_row(point, (size_t)evaluator->lag_eta) : NULL;
    for (size_t a = 0; a < n; a++) {
        for (size_t b = 0; b < n; b++)
            hessian[a * n + b] =
                2 * (hessian[a * n + b] + (lag ? WALL_STIFFNESS * lag[a] * lag[b] : 0));
    }
}

static bool newton_step(const double *hessian, const double *gradient, size_t n, double *step)
{
    Square factor;
    memcpy(factor, hessian, n * n * sizeof(double));
    if (!cholesky_factor(factor, n, n))
        return false;
    for (size_t a = 0; a < n; a++)
        step[a] = -gradient[a];
    cholesky_solve(factor, n, n, step);
    return true;
}

/* The multiple of a step that changes no eta by more than 1, or its SD if that is more. */
static double safe_length(const Point *point, const Vector step)
{
    double largest = 0;
    for (size_t a = 0; a < point->model.eta_count; a++) {
        double change = fabs(dot(root_row(point, a), step, a + 1));
        largest =
            change > largest
                ? fmax(largest, change / fmax(1, point->model.declared ? eta_sd(point, a) : 1))
                : largest;
    }
    return 1 / largest;
}

/* The share of a step that takes the lag just past a wall, where the next step will feel it. */
static double length_to_wall(const Evaluator *evaluator, const Point *point, const Trial *from,
                             const Vector step)
{
    int a = from->misfit.walled ? -1 : evaluator->lag_eta;
    if (a < 0)
        return INFINITY;
    const double past = 1e-7;
    double lag =
        evaluator_centre(evaluator, (size_t)a) + dot(root_row(point, a), from->u, (size_t)a + 1);
    double change = dot(root_row(point, a), step, (size_t)a + 1);
    double room = change > 0 ? evaluator->basin.high - lag : lag - evaluator->basin.low;
    return (room + past) / fabs(change);
}

typedef struct {
    Evaluator *evaluator;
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
    try_out(ray->evaluator, ray->point, ray->to);
    bool onto_wall = ray->to->misfit.walled && !from->misfit.walled &&
                     ray->to->penalised - from->penalised < touch;
    return onto_wall ? from->penalised : ray->to->penalised;
}

/* Backtracks until D + u'u falls, and leaves the step that was taken. */
static bool descend(Evaluator *evaluator, const Point *point, const Trial *from, Vector step,
                    Trial *to)
{
    /* Beyond a wall the gradient leaves out how the straight run turns, so the last steps towards
     * its zero may rise a little. */
    const double beyond_wall = 1e-6;
    size_t n = point->model.eta_count;
    Line line = {value_along,
                 &(Ray){evaluator, point, from, step, to},
                 from->penalised,
                 dot(from->gradient, step, n),
                 .rounding = evaluator->noise * (fabs(from->penalised) + 10) +
                             (from->misfit.walled ? beyond_wall : 0),
                 MOST_TRIALS};
    double longest = fmin(safe_length(point, step), length_to_wall(evaluator, point, from, step));
    double length = fmin(longest, 1);
    double first = length, value = line_backtrack(&line, &length);
    if (isnan(value))
        return false;
    /* A proportional error has a plateau above the data, where scoring would only crawl. */

    if (length == first && value - line.start < -1e-3 &&
        line_best_multiple(&line, length, value) > 4 && longest > 4) {
        double further = fmin(longest, line_best_multiple(&line, length, value));
        if (value_along(line.context, further) < value)
            length = further;
        else
            value_along(line.context, length);
    }
    for (size_t a = 0; a < n; a++)
        step[a] *= length;
    return true;
}

/* ln |I + L' J L|, or NaN. */
static double log_determinant(const Point *point, const double *information)
{
    size_t n = point->model.eta_count;
    Square factor;
    point_project(point, information, 1, factor);
    if (!cholesky_factor(factor, n, n))
        return NAN;
    double inverse = 1, sum = 0;
    for (size_t a = 0; a < n; a++) {
        inverse *= factor[a * n + a];
        if (inverse < 1e-200) {
            sum -= log(inverse);
            inverse = 1;
        }
    }
    return sum - log(inverse);
}

/*
 * Where two optima of a subject merge, its Hessian turns singular, and Laplace's term falls without
 * bound while the true integral stays finite. Estimates would be drawn into such a pit, so they see
 * the term no lower than this far below the expected one, which is a peak 2.7 times as wide.
 */
static const double deepest_dip = 2;

static void conclude(Evaluator *evaluator, const Point *point, const Trial *best,
                     Individual *individual)
{
    size_t n = point->model.eta_count;
    Misfit *misfit = &individual->misfit;
    Vector etas;
    point_etas(point, best->u, etas);
    misfit_copy(misfit, &best->misfit, n);
    for (size_t i = 0; i < n * n; i++)
        individual->curvature[i] = 2 * misfit->information[i];
    if (misfit->walled)
        individual->curvature[evaluator->lag_eta * (n + 1)] += 2 * WALL_STIFFNESS;
    individual->basin = evaluator->basin;
    for (size_t a = 0; a < n; a++) {
        individual->u[a] = best->u[a];
        individual->places[a] = evaluator_centre(evaluator, a) + etas[a];
    }
    double term = isfinite(best->penalised) ? log_determinant(point, misfit->information) : NAN;
    individual->exact = isfinite(term) && evaluator->method.kind == METHOD_LAPLACE;
    if (individual->exact) {
        double lowest = term - deepest_dip;
        misfit_complete(evaluator, etas, misfit);
        term = log_determinant(point, misfit->information);
        if (evaluator->estimates && !(term > lowest)) {
            misfit_copy(misfit, &best->misfit, n);
            individual->exact = false;
            term = lowest;
        }
    }
    individual->objective = isfinite(term) ? best->penalised + term : INFINITY;
}

/* Fisher scoring from afar, then BFGS. `hessian` is a first guess, or NULL. */
static void search(Evaluator *evaluator, const Point *point, const double *start,
                   const double *hessian, Individual *individual)
{
    /* The gradient's differences need u as exact as rounding allows. */
    const double enough = fmin(evaluator->noise, 1e-9);
    size_t n = point->model.eta_count;
    double numbers[2][MISFIT_SIZE];
    Trial trials[2];
    for (size_t i = 0; i < COUNT_OF(trials); i++)
        trials[i].misfit = (Misfit){0, numbers[i], numbers[i] + n};
    Trial *now = &trials[0];
    Trial *next = &trials[1];
    memcpy(now->u, start, n * sizeof(double));
    try_out(evaluator, point, now);
    Square metric;
    bool known = hessian;
    if (known)
        memcpy(metric, hessian, n * n * sizeof(double));
    for (int count = 0; count < MOST_STEPS + 5 * (int)n && isfinite(now->penalised); count++) {
        if (!known)
            fisher_hessian(evaluator, point, now, metric);
        Vector step = {0};
        bool solved = newton_step(metric, now->gradient, n, step);
        double gain = solved ? -dot(now->gradient, step, n) : INFINITY;
        if (gain < enough)
            break;
        if (!solved || !descend(evaluator, point, now, step, next)) {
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
            bfgs_update(metric, n, n, step, change, pushed);
        }
        Trial *spare = now;
        now = next;
        next = spare;
    }
    conclude(evaluator, point, now, individual);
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

void individual_solve(Evaluator *evaluator, const Point *point, const double *start,
                      Individual *individual)
{
    size_t a = (size_t)evaluator->lag_eta;
    evaluator->basin =
        evaluator->lag_eta < 0
            ? NO_BASIN
            : basin_at(evaluator->predictor->subject,
                       evaluator_centre(evaluator, a) + dot(root_row(point, a), start, a + 1));
    search(evaluator, point, start, NULL, individual);
}

/* Starts from the likeliest u with a given value of one random effect, and keeps the better. */
static void try_start(Evaluator *evaluator, const Point *point, size_t a, double eta,
                      Individual *best)
{
    const double *row = root_row(point, a);
    Vector u = {0};
    for (size_t b = 0; b <= a; b++)
        u[b] = row[b] * eta / dot(row, row, a + 1);
    double numbers[2 * MISFIT_SIZE + MAX_ETAS];
    Individual other = individual_on(numbers, evaluator->n);
    individual_solve(evaluator, point, u, &other);
    if (other.objective < best->objective)
        individual_copy(best, &other, evaluator->n);
}

void individual_explore(Evaluator *evaluator, const Point *point, Individual *individual)
{
    const double reach = 5;   /* SDs */
    const double wide = 0.45; /* an SD with which a subject can pass one phase off as another */
    const Subject *subject = evaluator->predictor->subject;
    individual_solve(evaluator, point, zeros, individual);
    int a = evaluator->lag_eta;
    const Program *program = point->model.program;
    bool stuck = !isfinite(individual->objective) || evaluator_fits_poorly(evaluator);
    bool phased = program->star.modes > 1;
    for (size_t b = 0; b < point->model.eta_count && evaluator->method.kind != METHOD_FO; b++) {
        double spread = eta_sd(point, b);
        for (int side = -1;
             side <= 1 && spread > (stuck ? 0 : wide) && (stuck || phased) && (int)b != a;
             side += 2)
            try_start(evaluator, point, b, 2 * side * spread, individual);
    }
    double sd = a < 0 ? 0 : eta_sd(point, (size_t)a);
    double typical = a < 0 ? 0 : evaluator_centre(evaluator, (size_t)a);
    for (int side = -1; side <= 1 && sd > 0; side += 2) {
        Basin basin = basin_at(subject, typical);
        for (int count = 0; count < MOST_BASINS; count++) {
            double wall = side < 0 ? basin.low : basin.high;
            if (!(fabs(wall - typical) < reach * sd))
                break;
            basin = basin_at(subject, wall + 3 * side * clearance);
            try_start(evaluator, point, (size_t)a,
                      wall - typical + side * fmin(basin.high - basin.low, sd) / 2, individual);
        }
    }
}

/* Starts at the minimum that D would have if it were the quadratic last seen. */
void individual_follow(Evaluator *evaluator, const Point *point, const Individual *before,
                       Individual *individual)
{
    size_t n = point->model.eta_count;
    Vector offset, slope, gradient, start;
    evaluator->basin = before->basin;
    for (size_t a = 0; a < n; a++)
        offset[a] = evaluator_centre(evaluator, a) - before->places[a];
    for (size_t a = 0; a < n; a++)
        slope[a] = before->misfit.gradient[a] + dot(&before->curvature[a * n], offset, n);
    pull_back(point, slope, gradient);
    Square hessian;
    point_project(point, before->curvature, 2, hessian);
    if (newton_step(hessian, gradient, n, start))
        search(evaluator, point, start, hessian, individual);
    else
        search(evaluator, point, before->u, NULL, individual);
    if (!isfinite(individual->objective))
        search(evaluator, point, zeros, NULL, individual);
}
