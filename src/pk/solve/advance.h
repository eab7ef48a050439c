/* A step in time. It is the innermost loop of a fit, so it is inlined for each structure. */
#ifndef PKCOV_PK_SOLVE_ADVANCE_H
#define PKCOV_PK_SOLVE_ADVANCE_H

#include "pk/solve/kinetics.h"

/* What a span of time leaves of each mode, and of the depot. */
typedef struct {
    Dual time;
    Dual decays[MAX_MODES], depot_decay;
} Span;

static inline Dual decay_over(Dual rate, Dual time)
{
    Dual exponent = dual_mul(rate, time);
    double decay = exp(-exponent.value);
    return dual_chain(exponent, decay, -decay);
}

/* 1 - decay, which keeps its digits where the decay is slight. */
static inline Dual rise_over(Dual rate, Dual time, Dual decay)
{
    double exponent = rate.value * time.value;
    return dual_chain(decay, exponent < 0.01 ? -expm1(-exponent) : 1 - decay.value, -1);
}

/* What a unit in the depot has put into a mode. Where ka nears its rate, a series takes over. */
static inline Dual absorbed_into(const Mode *mode, Dual ka, Dual time, Dual decay, Dual depot_decay)
{
    if (fabs((ka.value - mode->rate.value) * time.value) > 0.02)
        return dual_mul(mode->transfer, dual_sub(decay, depot_decay));
    Dual gap = dual_mul(dual_sub(ka, mode->rate), time);
    double x = gap.value;
    double value = 1; /* (1 - exp(-x)) / x */
    double slope = 0;
    for (int n = 8; n >= 2; n--) {
        slope = -(value + x * slope) / n;
        value = 1 - x * value / n;
    }
    Dual inflow = dual_mul(dual_mul(mode->share, ka), dual_mul(decay, time));
    return dual_mul(inflow, dual_chain(gap, value, slope));
}

SPECIALISED void span_set(Span *span, const Kinetics *kinetics, Dual time, size_t modes, bool depot)
{
    span->time = time;
    for (size_t m = 0; m < modes; m++)
        span->decays[m] = decay_over(kinetics->modes[m].rate, time);
    span->depot_decay = depot ? decay_over(kinetics->ka, time) : dual(0);
}

SPECIALISED void span_pass(const Span *span, const Kinetics *kinetics, Amounts *amounts,
                           size_t modes, bool depot)
{
    Dual excess = amounts->depot; /* over the level that an infusion into the depot leads to */
    if (depot && amounts->depot_rate.value != 0) {
        Dual level = dual_div(amounts->depot_rate, kinetics->ka);
        excess = dual_sub(excess, level);
        amounts->depot = dual_add(level, dual_mul(excess, span->depot_decay));
    } else if (depot) {
        amounts->depot = dual_mul(excess, span->depot_decay);
    }
    bool infused = amounts->central_rate.value != 0 || amounts->depot_rate.value != 0;
    for (size_t m = 0; m < modes; m++) {
        const Mode *mode = &kinetics->modes[m];
        Dual decay = span->decays[m];
        Dual amount = dual_mul(amounts->modes[m], decay);
        if (infused) {
            Dual inflow = dual_add(amounts->central_rate, amounts->depot_rate);
            Dual rise = rise_over(mode->rate, span->time, decay);
            amount = dual_add(amount, dual_mul(dual_mul(mode->plateau, rise), inflow));
        }
        if (depot) {
            Dual share = absorbed_into(mode, kinetics->ka, span->time, decay, span->depot_decay);
            amount = dual_add(amount, dual_mul(excess, share));
        }
        amounts->modes[m] = amount;
    }
}

#endif
