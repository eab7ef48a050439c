/* Exposure over a dosing interval, in closed form. */
#include "pk/simulate/cycle.h"

/* From the arrival of one dose to that of the next. */
typedef struct {
    const Kinetics *kinetics;
    bool depot;
    Input dose; /* of amount 0 before the first */
    Amounts start;
} Cycle;

static Amounts amounts_at(const Cycle *cycle, double phase)
{
    Amounts amounts = cycle->start;
    kinetics_dose(cycle->kinetics, &amounts, cycle->depot, &cycle->dose, dual(phase));
    return amounts;
}

static double central_at(const Cycle *cycle, double phase)
{
    Amounts amounts = amounts_at(cycle, phase);
    return amounts_central(&amounts, cycle->kinetics->count).value;
}

/* By mass balance: what has entered a mode and is no longer there has left at the mode's rate. */
static double area_until(const Cycle *cycle, double phase)
{
    const Input *dose = &cycle->dose;
    Amounts end = amounts_at(cycle, phase);
    double given =
        dose->rate.value > 0
            ? dose->rate.value * (input_overlaps(dose) * phase +
                                  fmin(phase, fmod(dose->duration.value, dose->interval)))
            : dose->amount.value;
    double entered = given + cycle->start.depot.value - end.depot.value;
    double area = 0;
    for (size_t m = 0; m < cycle->kinetics->count; m++) {
        const Mode *mode = &cycle->kinetics->modes[m];
        area += (mode->share.value * entered + cycle->start.modes[m].value - end.modes[m].value) /
                mode->rate.value;
    }
    return area;
}

/* A cycle has one peak: where the input ends, or for an absorbed dose where a golden section finds
 * it. */
static double peak_between(const Cycle *cycle, double low, double high)
{
    const double golden = 0.381966011250105;
    if (!cycle->depot) {
        double duration = cycle->dose.duration.value;
        return central_at(cycle, fmax(low, fmin(duration, high)));
    }
    double ends = fmax(central_at(cycle, low), central_at(cycle, high));
    /* The curve is flat at its peak, so this finds Cmax to eight digits. */
    double tolerance = 1e-4 * fmin(high - low, 1 / cycle->kinetics->ka.value) + 1e-12 * high;
    double best = low + golden * (high - low);
    double peak = central_at(cycle, best);
    while (high - low > tolerance) {
        bool right = high - best > best - low;
        double probe = best + golden * ((right ? high : low) - best);
        double value = central_at(cycle, probe);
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

Exposure cycle_exposure(const ClosedForm *form, size_t doses, double *curve, size_t points)
{
    double interval = form->input.interval;
    /* With a lag, the interval begins in the cycle before the last. */
    Cycle last = {&form->kinetics, form->depot};
    Cycle before = last;
    if (doses == 0) {
        last.dose = form->input;
        last.start = kinetics_steady(&form->kinetics, last.depot, &form->input);
        before = last;
    }
    for (size_t i = 0; (double)i + floor(form->lag / interval) < (double)doses; i++) {
        before = last;
        last.start = amounts_at(&before, interval);
        last.dose = form->input;
    }
    double lag = fmod(form->lag, interval);
    double rest = interval - lag;
    for (size_t i = 0; i < points; i++) {
        double time = interval * (double)i / (double)(points - 1);
        curve[i] = time < lag ? central_at(&before, rest + time) : central_at(&last, time - lag);
    }
    Exposure exposure = {
        {area_until(&last, rest), peak_between(&last, 0, rest), central_at(&last, rest)}};
    if (lag > 0) {
        exposure.metrics[METRIC_AUC] += area_until(&before, interval) - area_until(&before, rest);
        exposure.metrics[METRIC_CMAX] =
            fmax(exposure.metrics[METRIC_CMAX], peak_between(&before, rest, interval));
    }
    return exposure;
}
