/*
 * Linear compartments in closed form. The central amount is a sum of modes, each of which decays
 * at its own rate, so a step in time costs one exponential per mode.
 */
#ifndef PKCOV_PK_SOLVE_KINETICS_H
#define PKCOV_PK_SOLVE_KINETICS_H

#include "pk/code/compiled.h"
#include "pk/solve/dual.h"

enum {
    MAX_MODES = 3
};

typedef struct {
    Dual rate;     /* lambda */
    Dual share;    /* of whatever enters the central compartment */
    Dual plateau;  /* share / rate: its amount under a unit infusion */
    Dual transfer; /* share ka / (ka - rate) */
} Mode;

typedef struct {
    size_t count;
    Mode modes[MAX_MODES];
    Dual outward[MAX_MODES - 1], inward[MAX_MODES - 1]; /* k12, k13 and k21, k31 */
    Dual ka;                                            /* 0 without a depot */
} Kinetics;

typedef struct {
    Dual modes[MAX_MODES];
    Dual depot;
    Dual central_rate, depot_rate; /* of running infusions */
} Amounts;

/* A dose as it enters. Without an amount it is an endless infusion, and without a rate a bolus. */
typedef struct {
    Dual amount, rate, duration;
    double interval;
} Input;

void kinetics_start(Kinetics *kinetics, size_t modes, const Dual rates[STAR_RATES]);
/* Keeps the amount in each compartment while the parameters change. */
void kinetics_convert(const Kinetics *from, const Kinetics *to, Amounts *amounts);

static inline void rate_change(Dual *rate, Dual change)
{
    *rate = dual_add(*rate, change);
    if (fabs(rate->value) < 1e-10 * fabs(change.value))
        *rate = dual(0); /* what rounding leaves when the last infusion stops */
}
/* Gives a dose and advances by `time`. No infusion is left running. */
void kinetics_dose(const Kinetics *kinetics, Amounts *amounts, bool depot, const Input *input,
                   Dual time);
/* What is left an interval after the last of endless doses. */
Amounts kinetics_steady(const Kinetics *kinetics, bool depot, const Input *input);
/* The same after the last of `count` doses, which must not overlap. */
Amounts kinetics_run(const Kinetics *kinetics, bool depot, const Input *input, double count);
/* Leaves the running infusions as they are. */
void amounts_add(Amounts *amounts, const Amounts *other, size_t modes, double factor);

/* How many whole intervals an infusion outlasts: that many earlier ones never stop running. */
static inline double input_overlaps(const Input *input)
{
    return floor(input->duration.value / input->interval);
}

/* These two take the number of modes, so that a caller can make it a constant. */
SPECIALISED void kinetics_bolus(const Kinetics *kinetics, Amounts *amounts, size_t modes,
                                bool depot, Dual amount)
{
    if (depot)
        amounts->depot = dual_add(amounts->depot, amount);
    for (size_t m = 0; m < modes && !depot; m++)
        amounts->modes[m] = dual_add(
            amounts->modes[m], modes == 1 ? amount : dual_mul(kinetics->modes[m].share, amount));
}

SPECIALISED Dual amounts_central(const Amounts *amounts, size_t modes)
{
    Dual central = amounts->modes[0];
    for (size_t m = 1; m < modes; m++)
        central = dual_add(central, amounts->modes[m]);
    return central;
}

#endif
