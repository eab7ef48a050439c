/* What a regimen does to one subject. The kinetics are linear, so everything is per unit dose. */
#ifndef PKCOV_PK_EXPOSURE_H
#define PKCOV_PK_EXPOSURE_H

#include "pkcov/pk/design.h"

typedef struct {
    double interval;
    double duration; /* of each infusion, at most the interval; 0 for a bolus or a tablet */
    size_t doses;    /* 0 for steady state */
} Regimen;

typedef enum {
    METRIC_AUC,
    METRIC_CMAX,
    METRIC_TROUGH,
    METRIC_COUNT,
} Metric;

/* Over the interval after the last dose. */
typedef struct {
    double metrics[METRIC_COUNT];
} Exposure;

/* From the logs of the parameters. Fills `points` concentrations, from 0 to the interval. */
Exposure exposure_of(const Model *model, const double logs[PK_PARAMETERS], const Regimen *regimen,
                     double *curve, size_t points);

/* The median regimen of a design, and its dose. A single dose lasts until the last sample. */
Regimen regimen_of(const PkDesign *design, double *amount);

#endif
