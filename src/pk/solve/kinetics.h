/*
 * Linear compartments in closed form. The central amount is a sum of modes, each of which decays
 * at its own rate, so a step in time costs one exponential per mode.
 */
#ifndef PKCOV_PK_SOLVE_KINETICS_H
#define PKCOV_PK_SOLVE_KINETICS_H

#include "pk/solve/dual.h"
#include "pkcov/pk/design.h"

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
    Dual per_volume, ka, lag;
    Dual available; /* F */
} Kinetics;

typedef struct {
    Dual modes[MAX_MODES];
    Dual depot;
    double central_rate, depot_rate; /* of running infusions */
} Amounts;

/* From the logs of the parameters. */
void kinetics_start(Kinetics *kinetics, const Model *model, const Dual logs[PK_PARAMETERS]);
/* Keeps the amount in each compartment while the parameters change. */
void kinetics_convert(const Kinetics *from, const Kinetics *to, Amounts *amounts);

void kinetics_change_rate(Amounts *amounts, bool depot, double change);
/* Gives a dose and advances by `time`. No infusion is left running. */
void kinetics_dose(const Kinetics *kinetics, Amounts *amounts, bool depot, const Record *dose,
                   Dual time);
/* What is left, `phase` after the last of endless doses, which a phase of II makes the trough. */
Amounts kinetics_steady(const Kinetics *kinetics, bool depot, const Record *dose, Dual phase);
/* What is left an interval after the last of `count` doses, which must not overlap. */
Amounts kinetics_run(const Kinetics *kinetics, bool depot, const Record *dose, double count);
/* Leaves the running infusions as they are. */
void amounts_add(Amounts *amounts, const Amounts *other, size_t modes, double factor);

/* How many whole intervals an infusion outlasts: that many earlier ones never stop running. */
double dose_overlaps(const Record *dose);

/* These two take the number of modes, so that a caller can make it a constant. */
SPECIALISED void kinetics_bolus(const Kinetics *kinetics, Amounts *amounts, size_t modes,
                                bool depot, double amount)
{
    if (depot)
        amounts->depot = dual_add(amounts->depot, dual_scale(kinetics->available, amount));
    for (size_t m = 0; m < modes && !depot; m++)
        amounts->modes[m] =
            dual_add(amounts->modes[m], dual_scale(kinetics->modes[m].share, amount));
}

SPECIALISED Dual kinetics_concentration(const Kinetics *kinetics, const Amounts *amounts,
                                        size_t modes)
{
    Dual central = amounts->modes[0];
    for (size_t m = 1; m < modes; m++)
        central = dual_add(central, amounts->modes[m]);
    return dual_mul(central, kinetics->per_volume);
}

#endif
