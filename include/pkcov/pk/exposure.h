/* What a regimen does to one subject. */
#ifndef PKCOV_PK_EXPOSURE_H
#define PKCOV_PK_EXPOSURE_H

#include "pkcov/pk/design.h"

typedef struct {
    double interval;
    double duration; /* of each infusion, at most the interval; 0 for a bolus or a tablet */
    size_t doses;    /* 0 for steady state */
    bool staged;     /* the covariates and the amount change from dose to dose */
} Regimen;

/*
 * The last dose is stage 0, and each stage before it has twice as many doses, since the older a
 * dose the less it matters.
 */
size_t regimen_stages(Regimen regimen);
/* In the middle of its doses. */
double regimen_stage_time(Regimen regimen, size_t stage);

typedef enum {
    METRIC_AUC,
    METRIC_CMAX,
    METRIC_TROUGH,
    METRIC_COUNT,
} Metric;

/* Over the interval after the last dose. NaN where the model does not hold. */
typedef struct {
    double metrics[METRIC_COUNT];
} Exposure;

/* One subject on a regimen. A caller sets the covariates and values, and asks again and again. */
typedef struct {
    Model model;
    double effects[MAX_EFFECTS]; /* each one's covariate; NaN, as they begin, is its reference */
    double *items;               /* of a control stream; they begin as the study's usual ones */
    struct Dosage *dosage;       /* private */
} Recipient;

Recipient *recipient_new(Pool *pool, const Model *model, Regimen regimen);
/* Takes the covariates of one of a study's records. */
void recipient_resemble(Recipient *recipient, const Model *model, const Subject *subject,
                        size_t record);
/* Keeps the present covariates for an earlier stage, whose doses are that share of the last. */
void recipient_keep_stage(Recipient *recipient, size_t stage, double share);
/* NULL `etas` are zero. Fills `points` levels, from 0 to the interval; 1 less must divide 192. */
Exposure recipient_expose(Recipient *recipient, double dose, const double *etas, double *curve,
                          size_t points);
/* By Parameter, without random effects. */
void recipient_parameters(Recipient *recipient, double dose, double parameters[MAX_PARAMETERS]);

/* The last of a run's THETAs, but for the `known` slots, that shapes what an item does to any
 * parameter between two of its values; or -1. */
int theta_shaping(const Model *model, size_t item, double least, double most, const bool *known);

/* Records of one dose and one sample, given and taken as in the model's study, at time 0. */
Record regimen_dose(const Model *model, Regimen regimen, double amount);
Record regimen_sample(const Model *model);
/* The median regimen of a design, and its dose. A single dose lasts until the last sample. */
Regimen regimen_of(const PkDesign *design, double *amount);

#endif
