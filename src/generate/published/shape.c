/*
 * Cutting a normal to a range moves its mean and SD. So the normal or log-normal is only a start,
 * tilted as little as possible (in relative entropy) until every figure holds within the range.
 */
#include "generate/published/published.h"
#include "pkcov/numeric/minimiser.h"
#include "pkcov/numeric/vector.h"

#include <gsl/gsl_cdf.h>
#include <math.h>

enum {
    GRID = 4096,
    TAIL_SDS = 5, /* where a distribution without a stated range ends */
};

/* A normal of x, or of log(x + shift). */
typedef struct {
    bool logged;
    double shift, mean, sd;
} Start;

typedef struct {
    size_t count;
    double *values, *start, *shares;
    double *features[CLAIM_OF_NUMBER]; /* each must average 0 */
    size_t feature_count;
} Tilt;

static double on_scale(const Start *start, double value)
{
    return start->logged ? log(value + start->shift) : value;
}

static double off_scale(const Start *start, double value)
{
    return start->logged ? exp(value) - start->shift : value;
}

static bool leans_right(const double *stated)
{
    double mean = stated[CLAIM_MEAN], median = stated[CLAIM_MEDIAN];
    double centre = isnan(median) ? mean : median;
    if (!isnan(mean + median))
        return mean > median;
    if (!isnan(stated[CLAIM_Q1] + stated[CLAIM_Q3]))
        return stated[CLAIM_Q3] - centre > 1.1 * (centre - stated[CLAIM_Q1]);
    if (!isnan(stated[CLAIM_MIN] + stated[CLAIM_MAX]))
        return stated[CLAIM_MAX] - centre > 1.3 * (centre - stated[CLAIM_MIN]);
    return isnan(stated[CLAIM_MAX]) && centre > 0;
}

static Start choose_start(const Figures *figures)
{
    const double *stated = figures->values;
    double mean = stated[CLAIM_MEAN], median = stated[CLAIM_MEDIAN], sd = stated[CLAIM_SD];
    double centre = isnan(median) ? mean : median;
    double lowest = fmin(fmin(stated[CLAIM_MIN], stated[CLAIM_Q1]), centre);
    Start start = {.logged = leans_right(stated) && (lowest > 0 || !isnan(stated[CLAIM_MIN]))};
    if (lowest <= 0)
        start.shift = 0.1 * (fmax(mean, centre) - lowest) + pow(10, -figures->decimals) - lowest;

    if (!isnan(sd)) {
        double relative = sd / (fmax(mean, centre) + start.shift);
        start.sd = start.logged ? sqrt(log1p(relative * relative)) : sd;
    } else if (stated[CLAIM_Q3] > stated[CLAIM_Q1]) {
        start.sd =
            (on_scale(&start, stated[CLAIM_Q3]) - on_scale(&start, stated[CLAIM_Q1])) / 1.349;
    } else {
        /* By the expected extremes of that many normal values (Blom). */
        double n = fmax(2, (double)figures->subjects);
        start.sd = (on_scale(&start, stated[CLAIM_MAX]) - on_scale(&start, stated[CLAIM_MIN])) /
                   (2 * gsl_cdf_ugaussian_Pinv((n - 0.375) / (n + 0.25)));
    }
    start.mean =
        on_scale(&start, centre) - (start.logged && isnan(median) ? start.sd * start.sd / 2 : 0);
    return start;
}

/* Every value that the decimals allow, or GRID of them spaced evenly on the start's scale. */
static Tilt lay_grid(Pool *pool, const Figures *figures, const Start *start)
{
    const double *stated = figures->values;
    double scale = pow(10, figures->decimals);
    double min = stated[CLAIM_MIN], max = stated[CLAIM_MAX];
    if (isnan(min)) {
        min = off_scale(start, start->mean - TAIL_SDS * start->sd);
        bool positive = fmin(fmin(stated[CLAIM_MEAN], stated[CLAIM_MEDIAN]), stated[CLAIM_Q1]) > 0;
        min = positive ? fmax(min, 1 / scale) : min;
    }
    max = isnan(max) ? off_scale(start, start->mean + TAIL_SDS * start->sd) : max;
    double first = rint(min * scale), steps = fmax(0, rint(max * scale) - first);
    bool every = steps < GRID;
    Tilt tilt = {.count = every ? (size_t)steps + 1 : GRID};
    tilt.values = POOL_NEW(pool, double, tilt.count);
    tilt.start = POOL_NEW(pool, double, tilt.count);
    tilt.shares = POOL_NEW(pool, double, tilt.count);
    double low = on_scale(start, min), step = (on_scale(start, max) - low) / (GRID - 1);
    for (size_t i = 0; i < tilt.count; i++) {
        double value =
            every ? (first + (double)i) / scale : off_scale(start, low + (double)i * step);
        double z = (on_scale(start, value) - start->mean) / start->sd;
        tilt.values[i] = value;
        tilt.start[i] =
            fmax(-40, -z * z / 2) - (every && start->logged ? on_scale(start, value) : 0);
    }
    return tilt;
}

/* The log of the normalising sum, which is least where every feature averages 0. */
static double evaluate(void *context, const double *weights)
{
    Tilt *tilt = context;
    double *shares = tilt->shares;
    vector_fill(shares, tilt->count, 0);
    vector_add(shares, tilt->start, tilt->count, 1, 0);
    for (size_t k = 0; k < tilt->feature_count; k++)
        vector_add(shares, tilt->features[k], tilt->count, weights[k], 0);
    double top = stats_moments(shares, tilt->count).max;
    for (size_t i = 0; i < tilt->count; i++)
        shares[i] = exp(shares[i] - top);
    double total = vector_sum(shares, tilt->count);
    for (size_t i = 0; i < tilt->count; i++)
        shares[i] /= total;
    return top + log(total);
}

static void average_features(void *context, const double *weights, double *averages)
{
    (void)weights;
    const Tilt *tilt = context;
    for (size_t k = 0; k < tilt->feature_count; k++)
        averages[k] = vector_dot(tilt->shares, tilt->features[k], tilt->count, 0);
}

static void leave_as_it_is(void *context, double *direction)
{
    (void)context, (void)direction;
}

static bool solve(Tilt *tilt)
{
    double weights[CLAIM_OF_NUMBER] = {0}, gradient[CLAIM_OF_NUMBER] = {0};
    lbfgs_minimise(
        &(Function){tilt->feature_count, tilt, evaluate, average_features, leave_as_it_is}, weights,
        1e-12, 300, NULL);
    evaluate(tilt, weights);
    average_features(tilt, weights, gradient);
    return vector_dot(gradient, gradient, tilt->feature_count, 0) < 1e-5;
}

static double *add_feature(Pool *pool, Tilt *tilt)
{
    return tilt->features[tilt->feature_count++] = POOL_NEW(pool, double, tilt->count);
}

static void add_moments(Pool *pool, Tilt *tilt, double mean, double sd, double spread)
{
    double *first = add_feature(pool, tilt);
    double *second = isnan(sd) ? NULL : add_feature(pool, tilt);
    for (size_t i = 0; i < tilt->count; i++) {
        first[i] = (tilt->values[i] - mean) / spread;
        if (second)
            second[i] = (first[i] * first[i] - 1) / 2;
    }
}

/*
 * Makes `value` the quantile, unless it already is. One that many subjects share is only held just
 * inside its heap, since the table does not say where in it the quantile fell.
 */
static bool hold_quantile(Pool *pool, Tilt *tilt, double value, double probability)
{
    double below = 0, at = 0;
    for (size_t i = 0; i < tilt->count; i++) {
        below += tilt->values[i] < value ? tilt->shares[i] : 0;
        at += tilt->values[i] == value ? tilt->shares[i] : 0;
    }
    double place = at > 0 ? (probability - below) / at : 0.5;
    if (isnan(value) || (at > 0 && place > 0.1 && place < 0.9))
        return false;
    double *feature = add_feature(pool, tilt);
    for (size_t i = 0; i < tilt->count; i++) {
        double share =
            tilt->values[i] == value ? fmin(0.8, fmax(0.2, place)) : tilt->values[i] < value;
        feature[i] = 2 * (share - probability);
    }
    return true;
}

static bool check_figures(const double *stated, Error *error)
{
    double mean = stated[CLAIM_MEAN], sd = stated[CLAIM_SD];
    double min = stated[CLAIM_MIN], max = stated[CLAIM_MAX];
    if (isnan(mean) && isnan(stated[CLAIM_MEDIAN]))
        return FAIL(error, "it needs a mean or a median");
    if (isnan(sd) && !(stated[CLAIM_Q3] > stated[CLAIM_Q1]) && isnan(max - min))
        return FAIL(error, "it needs a spread: an sd, quartiles or a range");
    double highest = -INFINITY;
    for (ClaimKind kind = CLAIM_MIN; kind <= CLAIM_MAX; kind++) {
        if (stated[kind] < highest)
            return FAIL(error,
                        "its minimum, quartiles, median and maximum are not in rising order");
        highest = fmax(highest, stated[kind]);
    }
    if (mean < min || mean > max || sd < 0)
        return FAIL(error, sd < 0 ? "its sd is negative" : "its mean lies outside its range");
    if (sd * sd > (max - mean) * (mean - min))
        return FAIL(error, "an sd of %g is impossible with that mean and range; the most is %.3g",
                    sd, sqrt((max - mean) * (mean - min)));
    return true;
}

Shape shape_of_shares(Pool *pool, const double *values, const double *shares, size_t count)
{
    Shape shape = {pool_copy(pool, values, count, sizeof *values), .mean = NAN, .sd = NAN,
                   .min = NAN, .max = NAN};
    double *cumulative = POOL_NEW(pool, double, count);
    for (size_t i = 0; i < count; i++)
        cumulative[i] = shares[i] + (i ? cumulative[i - 1] : 0);

    shape.cumulative = ladder_new(pool, cumulative, count - 1);
    return shape;
}

bool shape_fit(Pool *pool, const Figures *figures, Shape *shape, Error *error)
{
    const double *stated = figures->values;
    if (!check_figures(stated, error))
        return false;
    Start start = choose_start(figures);
    double centre = isnan(stated[CLAIM_MEAN]) ? stated[CLAIM_MEDIAN] : stated[CLAIM_MEAN];
    if (start.sd == 0) {
        *shape = shape_of_shares(pool, &centre, &(double){1}, 1);
        return true;
    }
    if (!(start.sd < (start.logged ? 20 : 1e15)) || !(fabs(centre) < 1e15))
        return FAIL(error, "its figures are too large");
    Pool *scratch = pool_new();
    Tilt tilt = lay_grid(scratch, figures, &start);
    double spread = isnan(stated[CLAIM_SD])
                        ? off_scale(&start, start.mean + start.sd) - off_scale(&start, start.mean)
                        : stated[CLAIM_SD];
    if (!isnan(stated[CLAIM_MEAN]) || !isnan(stated[CLAIM_SD]))
        add_moments(scratch, &tilt, centre, stated[CLAIM_SD], spread);
    if (isnan(stated[CLAIM_MEAN]) && tilt.feature_count == 2) {
        /* Without a mean, the SD is taken about the start's own. */
        tilt.feature_count = 0;
        solve(&tilt);
        add_moments(scratch, &tilt, vector_dot(tilt.shares, tilt.values, tilt.count, 0),
                    stated[CLAIM_SD], spread);
    }
    bool solved = solve(&tilt);
    bool held[3] = {false};
    for (int turn = 0; turn < 9 && solved; turn++) {
        int k = turn % 3;
        if (!held[k] &&
            (held[k] = hold_quantile(scratch, &tilt, stated[CLAIM_Q1 + k], (k + 1) / 4.0)))
            solved = solve(&tilt);
    }
    if (solved) {
        *shape = shape_of_shares(pool, tilt.values, tilt.shares, tilt.count);
        shape->mean = stated[CLAIM_MEAN];
        shape->sd = stated[CLAIM_SD];
        shape->min = stated[CLAIM_MIN];
        shape->max = stated[CLAIM_MAX];
    }
    pool_free(scratch);
    return solved ||
           FAIL(error,
                "no distribution has all of these figures; check that the mean, SD, median and "
                "range agree, state the range if values can be negative, or allow more decimals");
}
