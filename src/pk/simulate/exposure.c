#include "pkcov/pk/exposure.h"

#include "pk/solve/kinetics.h"
#include "pkcov/numeric/stats.h"

/* From the arrival of one dose to that of the next. */
typedef struct {
    const Kinetics *kinetics;
    bool depot;
    Record dose; /* of amount 0 before the first */
    Amounts start;
} Cycle;

static Amounts amounts_at(const Cycle *cycle, double phase)
{
    Amounts amounts = cycle->start;
    kinetics_dose(cycle->kinetics, &amounts, cycle->depot, &cycle->dose, dual(phase));
    return amounts;
}

static double concentration_at(const Cycle *cycle, double phase)
{
    Amounts amounts = amounts_at(cycle, phase);
    return kinetics_concentration(cycle->kinetics, &amounts, cycle->kinetics->count).value;
}

/* By mass balance: what has entered a mode and is no longer there has left at the mode's rate. */
static double area_until(const Cycle *cycle, double phase)
{
    const Record *dose = &cycle->dose;
    Amounts end = amounts_at(cycle, phase);
    double given = dose->rate > 0 ? fmin(dose->rate * phase, dose->amount) : dose->amount;
    double entered = given + cycle->start.depot.value - end.depot.value;
    double area = 0;
    for (size_t m = 0; m < cycle->kinetics->count; m++) {
        const Mode *mode = &cycle->kinetics->modes[m];
        area += (mode->share.value * entered + cycle->start.modes[m].value - end.modes[m].value) /
                mode->rate.value;
    }
    return area * cycle->kinetics->per_volume.value;
}

/* A cycle has one peak: where the input ends, or for an absorbed dose where a golden section finds
 * it. */
static double peak_between(const Cycle *cycle, double low, double high)
{
    const double golden = 0.381966011250105;
    if (!cycle->depot) {
        double duration = cycle->dose.rate > 0 ? cycle->dose.amount / cycle->dose.rate : 0;
        return concentration_at(cycle, fmax(low, fmin(duration, high)));
    }
    double ends = fmax(concentration_at(cycle, low), concentration_at(cycle, high));
    /* The curve is flat at its peak, so this finds Cmax to eight digits. */
    double tolerance = 1e-4 * fmin(high - low, 1 / cycle->kinetics->ka.value) + 1e-12 * high;
    double best = low + golden * (high - low);
    double peak = concentration_at(cycle, best);
    while (high - low > tolerance) {
        bool right = high - best > best - low;
        double probe = best + golden * ((right ? high : low) - best);
        double value = concentration_at(cycle, probe);
        if (right ? value > peak : value >= peak) {
            *(right ? &low : &high) = best;
            best = probe;
            peak = value;
        } else {
            *(right ? &high : &low) = probe;
        }
    }
    return fmax(peak, ends);
}

Exposure exposure_of(const Model *model, const double logs[PK_PARAMETERS], const Regimen *regimen,
                     double *curve, size_t points)
{
    Dual duals[PK_PARAMETERS];
    for (size_t i = 0; i < PK_PARAMETERS; i++)
        duals[i] = dual(logs[i]);
    Kinetics kinetics;
    kinetics_start(&kinetics, model, duals);
    double interval = regimen->interval;
    /* F is the same as a smaller dose, also for an infusion. */
    double amount = kinetics.available.value;
    kinetics.available = dual(1);
    Record dose = {.amount = amount,
                   .rate = regimen->duration > 0 ? amount / regimen->duration : 0,
                   .interval = interval};

    /* With a lag, the interval begins in the cycle before the last. */
    Cycle last = {&kinetics, model->absorbed};
    Cycle before = last;
    if (regimen->doses == 0) {
        last.dose = dose;
        last.start = kinetics_steady(&kinetics, last.depot, &dose, dual(interval));
        before = last;
    }
    for (size_t i = 0; (double)i + floor(kinetics.lag.value / interval) < (double)regimen->doses;
         i++) {
        before = last;
        last.start = amounts_at(&before, interval);
        last.dose = dose;
    }
    double lag = fmod(kinetics.lag.value, interval);
    double rest = interval - lag;
    for (size_t i = 0; i < points; i++) {
        double time = interval * (double)i / (double)(points - 1);
        curve[i] = time < lag ? concentration_at(&before, rest + time)
                              : concentration_at(&last, time - lag);
    }
    Exposure exposure = {
        {area_until(&last, rest), peak_between(&last, 0, rest), concentration_at(&last, rest)}};
    if (lag > 0) {
        exposure.metrics[METRIC_AUC] += area_until(&before, interval) - area_until(&before, rest);
        exposure.metrics[METRIC_CMAX] =
            fmax(exposure.metrics[METRIC_CMAX], peak_between(&before, rest, interval));
    }
    return exposure;
}

typedef struct {
    double *items;
    size_t count;
} Numbers;

static double median_or(Numbers numbers, double otherwise)
{
    return numbers.count > 0 ? stats_quantile(numbers.items, numbers.count, 0.5) : otherwise;
}

Regimen regimen_of(const PkDesign *design, double *amount)
{
    Pool *pool = pool_new();
    Numbers amounts = {0}, durations = {0}, intervals = {0}, spans = {0};
    for (size_t i = 0; i < design->count; i++) {
        const Subject *subject = &design->subjects[i];
        double last_dose = NAN;
        for (size_t j = 0; j < subject->record_count; j++) {
            const Record *record = &subject->records[j];
            if (!record->dose || record->amount == 0 || record->central)
                continue;
            double gap = record->reset ? NAN : record->time - last_dose;
            double interval = record->steady || record->additional ? record->interval : gap;
            PUSH(pool, amounts.items, amounts.count) = record->amount;
            PUSH(pool, durations.items, durations.count) =
                record->rate > 0 ? record->amount / record->rate : 0;
            if (interval > 0)
                PUSH(pool, intervals.items, intervals.count) = interval;
            last_dose = record->time;
        }
        double span = subject->samples[subject->sample_count - 1].since_dose;
        if (span > 0)
            PUSH(pool, spans.items, spans.count) = span;
    }
    Regimen regimen = {.interval = median_or(intervals, median_or(spans, 24)),
                       .doses = intervals.count == 0};
    regimen.duration = fmin(median_or(durations, 0), regimen.interval);
    *amount = median_or(amounts, 1);
    pool_free(pool);
    return regimen;
}
