/*
 * Start values by naive pooling: least squares on ln(y + floor) fits one curve to some subjects,
 * from seeds that span the time scales of the sampling. The curves that differ and fit about
 * equally well all become starts. The cost does not grow with the study. The numbers in the seeds
 * are rules of thumb, which only have to land within a factor of a few of an optimum.
 */
#include "pk/estimate/start.h"

#include "pk/estimate/individual.h"
#include "pk/model/flip_flop.h"
#include "pkcov/numeric/cholesky.h"
#include "pkcov/numeric/stats.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum {
    POOLED_SAMPLES = 250, /* enough for a start */
    POOLED_SUBJECTS = 12, /* at least */
    MAX_SEEDS = 32,
    MOST_STEPS = 25,
    RATE_TRIALS = 7,
};

static const double outlying = 0.03;    /* the share of sampling times left out at either end */
static const double floor_share = 0.05; /* of the median concentration */
static const double as_good = 1.5;      /* times the least sum of squares */
static const double apart = 0.3;        /* squared distance in logs: a factor of 1.7 in one value */

typedef double Logs[PK_PARAMETERS], Normal[PK_PARAMETERS][PK_PARAMETERS];

typedef struct {
    Model model; /* with typical values of 1 and an eta on each, which are then a curve's logs */
    const Model *given;
    const PkDesign *design;
    Predictor *predictor;
    Parameter free[PK_PARAMETERS];
    size_t free_count;
    double floor;       /* added to concentrations before their logs are compared */
    double early, late; /* times after a dose that the samples span */
    double first;       /* the earliest that drug was seen */
    double middle;      /* the median concentration */
    Logs offset;        /* the mean log factor of the fixed effects */
} Pooled;

typedef struct {
    Logs logs;
    double squares; /* of the residuals */
    double mean;    /* residual */
    Logs gradient;  /* half that of the squares, by free parameter */
    Normal normal;
} Curve;

static void survey(Pool *pool, const PkDesign *design, Pooled *pooled)
{
    double *times = POOL_NEW(pool, double, design->sample_count);
    double *levels = POOL_NEW(pool, double, design->sample_count);
    size_t time_count = 0;
    size_t level_count = 0;
    pooled->first = design->shortest_interval;
    for (const Subject *subject = design->subjects; subject < design->subjects + design->count;
         subject++) {
        for (size_t j = 0; j < subject->sample_count; j++) {
            double time = subject->samples[j].since_dose;
            if (subject->observed[j] > 0)
                levels[level_count++] = subject->observed[j];
            if (time > 0) {
                times[time_count++] = time;
                pooled->first = fmin(pooled->first, time);
            }
        }
        Logs logs;
        model_log_typical(&pooled->model, subject->first_row, logs);
        for (size_t i = 0; i < PK_PARAMETERS; i++)
            pooled->offset[i] += logs[i] / (double)design->count;
    }
    pooled->early = time_count ? stats_quantile(times, time_count, outlying) : 1;
    pooled->late = time_count ? stats_quantile(times, time_count, 1 - outlying) : 1;
    pooled->early = fmin(pooled->early, pooled->late / 10);
    pooled->first = fmin(pooled->first, pooled->late);
    pooled->middle = level_count ? stats_quantile(levels, level_count, 0.5) : 1;
    pooled->floor = floor_share * pooled->middle;
}

static void evaluate(Pooled *pooled, Curve *curve, size_t n)
{
    Predictor *predictor = pooled->predictor;
    const Model *model = &pooled->model;
    Logs etas;
    size_t places[PK_PARAMETERS];
    for (size_t a = 0; a < model->eta_count; a++)
        etas[places[model->etas[a]] = a] = curve->logs[model->etas[a]];
    curve->squares = curve->mean = 0;
    memset(curve->gradient, 0, sizeof curve->gradient);
    memset(curve->normal, 0, sizeof curve->normal);
    for (size_t i = 0; i < pooled->design->count; i++) {
        const Subject *subject = &pooled->design->subjects[i];
        predictor_set(predictor, subject);
        predict(predictor, etas, n > 0);
        for (size_t j = 0; j < subject->sample_count; j++) {
            const double *slopes = &predictor->slopes[j * model->eta_count];
            double weight = 1 / (predictor->means[j] + pooled->floor);
            double residual = log((fmax(subject->observed[j], 0) + pooled->floor) * weight);
            curve->squares += residual * residual;
            curve->mean += residual / (double)pooled->design->sample_count;
            for (size_t a = 0; a < n; a++) {
                double slope = slopes[places[pooled->free[a]]] * weight;
                curve->gradient[a] -= residual * slope;
                for (size_t b = 0; b <= a; b++)
                    curve->normal[a][b] += slope * slopes[places[pooled->free[b]]] * weight;
            }
        }
    }
    if (!isfinite(curve->squares))
        curve->squares = INFINITY;
}

/* Takes the values that were given, and keeps a lag where every error model can predict. */
static void constrain(const Pooled *pooled, Logs logs)
{
    const Model *given = pooled->given;
    bool needs_drug = given->residual == RESIDUAL_PROPORTIONAL || given->residual == RESIDUAL_LOG;
    double longest = needs_drug ? pooled->first : pooled->design->shortest_interval;
    logs[PK_LAG] = fmin(logs[PK_LAG], log(0.8 * longest) - pooled->offset[PK_LAG]);
    for (Parameter parameter = 0; parameter < PK_PARAMETERS; parameter++) {
        if (model_has(given, parameter) && !isnan(given->values[parameter]))
            logs[parameter] = log(given->values[parameter]);
    }
}

/* The less usual parameters, to behave about as the usual ones in `logs` do. */
static void seed(const Pooled *pooled, Logs logs, Curve *curve)
{
    logs[PK_D] = logs[PK_MTT] = M_LN2 - logs[PK_KA];
    logs[PK_KM] = log(pooled->middle);
    logs[PK_VMAX] = logs[PK_CL] + log(2 * pooled->middle / pooled->model.scale);
    for (size_t k = 0; k < PK_PARAMETERS; k++)
        curve->logs[k] = logs[k] - pooled->offset[k];
}

/* Scales all volumes and clearances alike, until the curve runs through the data. */
static void level(Pooled *pooled, Curve *curve, int passes)
{
    for (int pass = 0; pass <= passes; pass++) {
        constrain(pooled, curve->logs);
        evaluate(pooled, curve, 0);
        for (size_t i = 0; i < PK_PARAMETERS && pass < passes && isfinite(curve->mean); i++)
            curve->logs[i] -= i < PK_KA || i == PK_VMAX ? curve->mean : 0;
    }
}

static double distance_squared(const Pooled *pooled, const Logs a, const Logs b)
{
    double sum = 0;
    for (size_t i = 0; i < pooled->free_count; i++)
        sum += pow(a[pooled->free[i]] - b[pooled->free[i]], 2);
    return sum;
}

/* Levenberg-Marquardt. A weak pull to the seed keeps what the data cannot tell from running off. */
static void refine(Pooled *pooled, Curve *curve)
{
    const double least_damping = 0.01, least_variance = 1e-4;
    const double prior_variance = 3, longest_step = 1.5; /* of the logs */
    const double settled = 0.03;                         /* a gain, in residual variances */
    size_t n = pooled->free_count;
    Curve origin = *curve;
    evaluate(pooled, curve, n);
    double damping = least_damping;
    for (int count = 0; count < MOST_STEPS && isfinite(curve->squares); count++) {
        double variance = curve->squares / (double)pooled->design->sample_count + least_variance;
        double pull = variance / prior_variance;
        Normal factor;
        Logs step;
        memcpy(factor, curve->normal, sizeof factor);
        for (size_t a = 0; a < n; a++) {
            Parameter parameter = pooled->free[a];
            factor[a][a] += factor[a][a] * damping + pull;
            step[a] =
                -curve->gradient[a] - pull * (curve->logs[parameter] - origin.logs[parameter]);
        }
        if (!cholesky_factor(factor[0], n, PK_PARAMETERS))
            return;
        cholesky_solve(factor[0], n, PK_PARAMETERS, step);
        Curve next = *curve;
        double length = 1 / fmax(1, sqrt(dot(step, step, n)) / longest_step);
        for (size_t a = 0; a < n; a++)
            next.logs[pooled->free[a]] += length * step[a];
        constrain(pooled, next.logs);
        evaluate(pooled, &next, n);
        double gain = curve->squares - next.squares +
                      pull * (distance_squared(pooled, curve->logs, origin.logs) -
                              distance_squared(pooled, next.logs, origin.logs));
        if (gain > 0)
            *curve = next;
        if (fabs(gain) < settled * variance)
            return;
        damping = gain > 0 ? damping / 10 : damping * 10 + least_damping;
    }
}

/* The best of some curves that behave like one compartment with quick absorption. */
static Curve first_curve(Pooled *pooled)
{
    Curve best = {.squares = INFINITY};
    for (int i = 0; i < RATE_TRIALS; i++) {
        double slowest = 0.03 / pooled->late;
        double rate = slowest * pow(1 / (pooled->early * slowest), i / (RATE_TRIALS - 1.0));
        Curve curve = best;
        double volume = i == 0 ? log(pooled->model.scale) : best.logs[PK_V] + pooled->offset[PK_V];
        Logs logs = {volume + log(rate),
                     volume,
                     volume + log(rate) - 3,
                     volume - 2,
                     volume + log(rate) - 4,
                     volume - 2,
                     log(fmax(0.7 / pooled->early, 3 * rate)),
                     log(pooled->first / 2)};
        seed(pooled, logs, &curve);
        level(pooled, &curve, i == 0 ? 6 : 1);
        if (i == 0 || curve.squares < best.squares)
            best = curve;
    }
    return best;
}

/* Peripheral compartments: the logs of V / V1, and of Q2, V2, Q3 and V3 relative to CL and V. */
static const double peripheral_seeds[][5] = {
    {0.7, 1, -0.7, -1, -0.7},
    {0.3, -1, 0, -2.5, 0.5},
    {1.5, 2.5, -0.7, 0.5, -0.7},
};

/* Varies the first curve in its peripheral compartments, its absorption and its lag. */
static size_t make_seeds(Pooled *pooled, Curve seeds[MAX_SEEDS])
{
    const Model *model = pooled->given;
    Curve first = first_curve(pooled);
    const double *offset = pooled->offset;
    double clearance = first.logs[PK_CL] + offset[PK_CL];
    double volume = first.logs[PK_V] + offset[PK_V];
    double rate = clearance - volume;
    double ka = first.logs[PK_KA] + offset[PK_KA];
    size_t shapes = model->compartments > 1 ? COUNT_OF(peripheral_seeds) : 1;
    size_t absorptions = !model->absorbed && !model->zero_order                            ? 1
                         : model->compartments > 1 || model->zero_order || model->transits ? 3
                                                                                           : 2;
    size_t count = shapes * absorptions * (model->lagged ? 2 : 1);
    for (size_t i = 0; i < count; i++) {
        const double *shape = peripheral_seeds[i % shapes];
        size_t absorption = i / shapes % absorptions;
        bool long_lag = i / shapes / absorptions;
        double v = absorption == 1 ? clearance - ka : volume; /* 1 is the flip-flop */
        Logs logs = {clearance,
                     model->compartments > 1 ? v - shape[0] : v,
                     clearance + shape[1],
                     v + shape[2],
                     clearance + shape[3],
                     v + shape[4],
                     absorption == 0   ? ka
                     : absorption == 1 ? rate
                                       : (ka + rate) / 2,
                     log(long_lag ? 1.5 * pooled->early : 0.6 * pooled->first)};
        seed(pooled, logs, &seeds[i]);
        level(pooled, &seeds[i], 1);
    }
    return count;
}

static void fill(Model *model, size_t slot, double value)
{
    if (isnan(model->values[slot]))
        model->values[slot] = value;
}

/* The pooled scatter is split between the random effects and the residual. */
static Model complete(const Pooled *pooled, const Curve *curve)
{
    Model model = *pooled->given;
    /* What studies usually show. An SD that starts near zero is slow to leave it. */
    const double least_scatter = 0.02, most_error = 0.3, least_sd = 0.2, most_sd = 0.5;
    const double additive_share = 0.3; /* of a combined error, at the median concentration */
    double scatter =
        fmax(least_scatter, sqrt(curve->squares / (double)pooled->design->sample_count));
    double relative = fmin(scatter / 2, most_error);
    bool both = model_combines_errors(&model);
    for (size_t i = 0; i < pooled->free_count; i++)
        fill(&model, pooled->free[i], exp(curve->logs[pooled->free[i]]));
    for (size_t a = 0; a < MAX_OMEGAS; a++) {
        for (size_t b = 0; b <= a; b++)
            fill(&model, omega_slot(a, b),
                 a == b ? pow(fmax(least_sd, fmin(scatter, most_sd)), 2) : 0);
    }
    fill(&model, SLOT_PROPORTIONAL, relative);
    fill(&model, SLOT_ADDITIVE,
         model.residual == RESIDUAL_LOG ? relative
                                        : relative * pooled->middle * (both ? additive_share : 1));
    return model;
}

static void prepare(Pool *pool, const Model *model, const PkDesign *design, Pooled *pooled)
{
    size_t enough = POOLED_SUBJECTS + POOLED_SAMPLES * design->count / design->sample_count;
    *pooled =
        (Pooled){.model = *model, .given = model, .design = design_thinned(pool, design, enough)};
    pooled->model.eta_count = 0;
    pooled->model.residual = RESIDUAL_ADDITIVE;
    pooled->model.censors = false;
    for (Parameter parameter = 0; parameter < PK_PARAMETERS; parameter++) {
        if (model_has(model, parameter) && isnan(model->values[parameter]))
            pooled->free[pooled->free_count++] = parameter;
        if (model_has(model, parameter))
            model_add_eta(&pooled->model, parameter);
        pooled->model.values[parameter] = 1;
    }
    pooled->predictor = predictor_new(pool, &pooled->model, design);
    survey(pool, design, pooled);
}

static void take_right_twin(const Pooled *pooled, Curve *curve)
{
    Model model = complete(pooled, curve);
    if (!isfinite(curve->squares) || !model_is_wrong_twin(&model, pooled->design))
        return;
    model = model_twin(&model, pooled->design);
    for (size_t i = 0; i < pooled->free_count; i++)
        curve->logs[pooled->free[i]] = log(model.values[pooled->free[i]]);
}

static int by_squares(const void *left, const void *right)
{
    double a = ((const Curve *)left)->squares;
    double b = ((const Curve *)right)->squares;
    return (a > b) - (a < b);
}

size_t start_models(const Model *model, const PkDesign *design, Team *team,
                    Model starts[MAX_STARTS])
{
    Pool *pool = pool_new();
    Pooled pooled;
    prepare(pool, model, design, &pooled);
    Curve *curves = POOL_NEW(pool, Curve, MAX_SEEDS);
    size_t seed_count = make_seeds(&pooled, curves);
    for (size_t i = 0; i < seed_count && !team_cancelled(team); i++) {
        refine(&pooled, &curves[i]);
        take_right_twin(&pooled, &curves[i]);
    }
    qsort(curves, seed_count, sizeof *curves, by_squares);

    size_t count = 0;
    for (size_t i = 0; i < seed_count && count < MAX_STARTS; i++) {
        bool novel = i == 0 || curves[i].squares < as_good * curves[0].squares;
        for (size_t j = 0; j < count; j++)
            novel &= distance_squared(&pooled, curves[i].logs, curves[j].logs) > apart;
        if (novel) {
            curves[count] = curves[i];
            starts[count++] = complete(&pooled, &curves[i]);
        }
    }
    pool_free(pool);
    return count;
}
