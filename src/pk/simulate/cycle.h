#ifndef PKCOV_PK_SIMULATE_CYCLE_H
#define PKCOV_PK_SIMULATE_CYCLE_H

#include "pk/solve/solver.h"
#include "pkcov/pk/exposure.h"

/* In the central compartment's amount. An infusion must not outlast the interval. */
Exposure cycle_exposure(const ClosedForm *form, size_t doses, double *curve, size_t points);

#endif
