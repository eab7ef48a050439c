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

/*
 * A donor's value for up to LADDER_BATCH predictions, each among its own donors and with its own
 * random bits. Ties are broken afresh each time, so tied donors all get their turn.
 */
void donors_pick(const Donors *const *donors, const double *predictions, const uint32_t *bits,
                 size_t count, double *values);

#endif
