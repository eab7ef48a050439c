/* Finds one of the source rows whose predictions are nearest to a virtual subject's. */
#ifndef PKCOV_GENERATE_METHODS_DONORS_H
#define PKCOV_GENERATE_METHODS_DONORS_H

#include "pkcov/numeric/order.h"

typedef struct {
    double value;
    uint32_t first_tie, ties; /* the donors that share its prediction, itself included */
} Donor;

typedef struct {
    Donor *donors; /* by rising prediction */
    size_t count, nearest;
    Ladder windows; /* the predictions at which the nearest donors move up by one */
    double lowest, highest;
} Donors;

Donors donors_new(Pool *pool, const double *predictions, const double *values, size_t count,
                  size_t nearest);

/* Ties are broken afresh at each call, so tied donors all get their turn. */
static inline double donors_pick(const Donors *donors, double prediction, Random *random)
{
    /* The high half of the product picks a donor, and the low half is still uniform. */
    uint64_t pick = (uint64_t)random_bits(random) * donors->nearest;
    const Donor *donor = &donors->donors[ladder_rank(&donors->windows, prediction) + (pick >> 32)];
    return donors->donors[donor->first_tie + ((pick & UINT32_MAX) * donor->ties >> 32)].value;
}

#endif
