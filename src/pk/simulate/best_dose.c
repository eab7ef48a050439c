/*
 * Each subject has an interval of doses that suit it, so the best dose is the one in most
 * intervals. That count is flat near its top, and its maximum noisy, so it is smoothed first, as a
 * density is to find its mode. Cut-offs come from dynamic programming over bins of the covariate
 * (Jönsson and Karlsson 2005 pose the problem). Both cost a fixed number of passes over the
 * subjects.
 */
#include "pkcov/pk/best_dose.h"

#include "pkcov/base/number.h"
#include "pkcov/numeric/stats.h"

#include <math.h>

enum {
    MOST_SUMS = 100000,
    MOST_SMOOTHED = 20000, /* subjects */
    GRID = 48,             /* doses */
    BINS = 40,             /* of the covariate */
};

static bool counts(const Treated *treated, size_t group)
{
    return (group == EVERY_GROUP || treated->group == group) && !isnan(treated->least);
}

static bool suits(const Treated *treated, double log_dose)
{
    return treated->least <= log_dose && log_dose <= treated->most;
}

double dose_attainment(DoseQuestion question, size_t group, double dose)
{
    double within = 0, all = 0, log_dose = log(dose);
    for (size_t i = 0; i < question.count; i++) {
        all += counts(&question.subjects[i], group);
        within += counts(&question.subjects[i], group) && suits(&question.subjects[i], log_dose);
    }
    return isnan(dose) || all == 0 ? NAN : within / all;
}

/* The sums of the strengths, rising, up to the first beyond a limit. Each extends an earlier one.
 */
static double *sums_up_to(Pool *pool, DoseQuestion question, double limit, size_t *count)
{
    double *sums = NULL;
    size_t *next = POOL_NEW(pool, size_t, question.strength_count);
    *count = 0;
    PUSH(pool, sums, *count) = 0;
    while (sums[*count - 1] <= limit && *count < MOST_SUMS) {
        double least = INFINITY;
        for (size_t k = 0; k < question.strength_count; k++)
            least = fmin(least, sums[next[k]] + question.strengths[k]);
        for (size_t k = 0; k < question.strength_count; k++)
            next[k] += sums[next[k]] + question.strengths[k] <= least * (1 + 1e-9);
        PUSH(pool, sums, *count) = number_rounded(least, 10);
    }
    --*count;
    return sums + 1;
}

size_t doses_between(DoseQuestion question, double low, double high, size_t most, double *doses)
{
    Pool *pool = pool_new();
    size_t count = 0, sum_count = 0, at = 0;
    const double *sums =
        question.strength_count ? sums_up_to(pool, question, high, &sum_count) : NULL;
    for (size_t i = 0; i < most; i++) {
        double wanted = low * pow(high / low, (double)i / (double)(most - 1));
        while (at + 1 < sum_count && sums[at] * sums[at + 1] < wanted * wanted)
            at++;
        doses[count] = sums ? sums[at] : number_rounded(wanted, 2);
        count += count == 0 || doses[count] > doses[count - 1];
    }
    pool_free(pool);
    return count;
}

/* The ends of the intervals that are not empty. */
typedef struct {
    double *least, *most;
    size_t count;
    double bandwidth;
} Intervals;

/* Logistic tails never vanish, so where all subjects are within, the middle still wins. */
static double misses(const Intervals *intervals, double x)
{
    double sum = 0;
    for (size_t i = 0; i < intervals->count; i++)
        sum += 1 / (1 + exp((x - intervals->least[i]) / intervals->bandwidth)) +
               1 / (1 + exp((intervals->most[i] - x) / intervals->bandwidth));
    return sum;
}

/* A coarse grid finds the hill, and finer ones its top. */
static double smoothed_best(Pool *pool, Intervals *intervals)
{
    const int points = 8, zooms = 6;
    double *centres = POOL_NEW(pool, double, intervals->count), width = 0;
    size_t count = 0;
    for (size_t i = 0; i < intervals->count; i++) {
        centres[count] = (intervals->least[i] + intervals->most[i]) / 2;
        width += isfinite(centres[count]) ? intervals->most[i] - intervals->least[i] : 0;
        count += isfinite(centres[count]) != 0;
    }
    double sd = fmax(0, stats_moments(centres, count).sd);
    intervals->bandwidth =
        fmax(0.5 * sd * pow((double)count, -1.0 / 7), width / (double)count / 100);
    double low = stats_quantile(centres, count, 0.02), high = stats_quantile(centres, count, 0.98),
           best = low;
    for (int zoom = 0; zoom < zooms; zoom++) {
        int steps = zoom ? points : 3 * points;
        double step = (high - low) / steps, least = INFINITY;
        for (int k = 0; k <= steps; k++) {
            double value = misses(intervals, low + k * step);
            best = value < least ? low + k * step : best;
            least = fmin(least, value);
        }
        low = best - step;
        high = best + step;
    }
    return best;
}

/* `side` is 1 if only a higher dose is as good, -1 if only a lower one is, and else 0. */
static double nearest_sum(Pool *pool, DoseQuestion question, size_t group, double dose, int side)
{
    const size_t neighbours = 4;
    size_t count;
    const double *sums = sums_up_to(pool, question, side ? dose : 2 * dose, &count);
    if (count + 1 == MOST_SUMS)
        return round(dose / sums[0]) * sums[0];
    if (side)
        return sums[count - 1 - (side < 0 && count > 1)];
    size_t at = 0;
    while (at + 1 < count && sums[at] < dose)
        at++;
    double best = NAN, most = -INFINITY;
    for (size_t k = at > neighbours ? at - neighbours : 0; k < count && k < at + neighbours; k++) {
        double share = dose_attainment(question, group, sums[k]) - 1e-9 * fabs(log(sums[k] / dose));
        best = share > most ? sums[k] : best;
        most = fmax(most, share);
    }
    return best;
}

double best_dose(DoseQuestion question, size_t group)
{
    Pool *pool = pool_new();
    size_t room = question.count < MOST_SMOOTHED ? question.count : MOST_SMOOTHED, closed = 0,
           rising = 0;
    Intervals intervals = {POOL_NEW(pool, double, room), POOL_NEW(pool, double, room)};
    for (size_t i = 0; i < question.count && intervals.count < room; i++) {
        const Treated *treated = &question.subjects[i];
        if (!counts(treated, group) || !(treated->least < treated->most))
            continue;
        closed += isfinite(treated->most - treated->least) != 0;
        rising += isfinite(treated->least) != 0;
        intervals.least[intervals.count] = treated->least;
        intervals.most[intervals.count++] = treated->most;
    }
    int side = closed > 0 ? 0 : rising > 0 ? 1 : -1;
    double dose =
        exp(side == 0  ? smoothed_best(pool, &intervals)
            : side > 0 ? stats_quantile(intervals.least, intervals.count, ONE_SIDED_SHARE)
                       : stats_quantile(intervals.most, intervals.count, 1 - ONE_SIDED_SHARE));
    dose = !(dose > 0 && isfinite(dose)) ? NAN
           : question.strength_count     ? nearest_sum(pool, question, group, dose, side)
                                         : number_rounded(dose, 3);
    pool_free(pool);
    return dose;
}

typedef struct {
    double edges[BINS]; /* between the bins */
    size_t count, dose_count;
    double within[BINS + 1][GRID]; /* by dose, among the subjects of the bins before */
    double powers[BINS + 1][3]; /* their number, and the sums of their own log doses and squares */
} Tally;

static void tally_subjects(Pool *pool, DoseQuestion question, Tally *tally)
{
    double *values = POOL_NEW(pool, double, question.count),
           *centres = POOL_NEW(pool, double, question.count);
    size_t count = 0;
    for (size_t i = 0; i < question.count; i++) {
        values[count] = question.subjects[i].value;
        centres[count] = (question.subjects[i].least + question.subjects[i].most) / 2;
        count += isfinite(values[count] + centres[count]) != 0;
    }
    tally->count = 1;
    if (count == 0)
        return;
    double last = stats_quantile(values, count, 0), doses[GRID];
    for (size_t b = 1; b < BINS; b++) {
        double edge = number_rounded(stats_quantile(values, count, (double)b / BINS), 2);
        if (edge > last)
            last = tally->edges[tally->count++ - 1] = edge;
    }
    tally->dose_count = doses_between(question, exp(stats_quantile(centres, count, 0.01)),
                                      exp(stats_quantile(centres, count, 0.99)), GRID, doses);
    for (size_t d = 0; d < tally->dose_count; d++)
        doses[d] = log(doses[d]);
    for (const Treated *treated = question.subjects; treated < question.subjects + question.count;
         treated++) {
        size_t bin = 0;
        while (bin + 1 < tally->count && treated->value >= tally->edges[bin])
            bin++;
        for (size_t d = 0; d < tally->dose_count && !isnan(treated->value); d++)
            tally->within[bin + 1][d] += suits(treated, doses[d]);
        double own = (treated->least + treated->most) / 2, powers[] = {1, own, own * own};
        for (size_t k = 0; k < COUNT_OF(powers) && isfinite(own + treated->value); k++)
            tally->powers[bin + 1][k] += powers[k];
    }
    for (size_t b = 1; b <= tally->count; b++) {
        for (size_t d = 0; d < tally->dose_count; d++)
            tally->within[b][d] += tally->within[b - 1][d];
        for (size_t k = 0; k < 3; k++)
            tally->powers[b][k] += tally->powers[b - 1][k];
    }
}

static double most_within(const Tally *tally, size_t first, size_t end)
{
    double most = 0;
    for (size_t d = 0; d < tally->dose_count; d++)
        most = fmax(most, tally->within[end][d] - tally->within[first][d]);
    return most;
}

/* Whether the subjects of two adjacent bands need different doses, beyond the luck of the draw. */
static bool bands_differ(const Tally *tally, const size_t edges[3])
{
    const double z = 3.5; /* as the cut is the best of many */
    double means[2], variance = 0;
    for (size_t k = 0; k < 2; k++) {
        const double *before = tally->powers[edges[k]], *after = tally->powers[edges[k + 1]];
        double count = after[0] - before[0];
        means[k] = (after[1] - before[1]) / count;
        variance += fmax(0, (after[2] - before[2]) / count - means[k] * means[k]) / count;
    }
    return fabs(means[1] - means[0]) > z * sqrt(variance) + 1e-9;
}

size_t best_cuts(DoseQuestion question, size_t bands, double *cuts)
{
    Pool *pool = pool_new();
    Tally *tally = POOL_NEW(pool, Tally, 1);
    tally_subjects(pool, question, tally);
    /* With k more bands for the bins from b on: the most within, and where the first band ends. */
    double(*totals)[BINS + 1] = pool_alloc(pool, bands, sizeof *totals);
    size_t(*ends)[BINS + 1] = pool_alloc(pool, bands, sizeof *ends), count = 0;
    for (size_t k = 0; k < bands; k++) {
        for (size_t b = 0; b < tally->count; b++) {
            totals[k][b] = most_within(tally, b, ends[k][b] = tally->count);
            for (size_t end = b + 1; k > 0 && end < tally->count; end++) {
                double total = most_within(tally, b, end) + totals[k - 1][end];
                ends[k][b] = total > totals[k][b] ? end : ends[k][b];
                totals[k][b] = fmax(total, totals[k][b]);
            }
        }
    }
    size_t *edges = POOL_NEW(pool, size_t, bands + 1);
    for (bool sound = false; !sound; bands--) {
        count = 0;
        for (size_t k = bands; k-- > 0 && (edges[count + 1] = ends[k][edges[count]]) < tally->count;
             count++)
            cuts[count] = tally->edges[edges[count + 1] - 1];
        sound = true;
        for (size_t i = 0; i < count; i++)
            sound &= bands_differ(tally, &edges[i]);
    }
    pool_free(pool);
    return count;
}
