/* A model of the user's own making, in mg, litres and hours. */
#ifndef PKCOV_STUDY_PLAYGROUND_PLAYGROUND_H
#define PKCOV_STUDY_PLAYGROUND_PLAYGROUND_H

#include "pkcov/pk/exposure.h"
#include "pkcov/study/study.h"

typedef struct {
    double dose, interval;
    size_t doses;
    enum {
        GIVEN_ORALLY,
        GIVEN_AS_BOLUS,
        GIVEN_AS_INFUSION
    } route;
    double duration;
    double clearance, volume, absorption, exchange, tissue;
    size_t compartments;
    double variability, residual; /* CVs, in percent */
    double weight, age, renal_function, renal_share;
    double low, high;
    bool log;
    size_t subjects, seed;
} Playground;

extern const Setting playground_settings[];

/* Of a typical subject of that weight, with the playground's other covariates. */
Model playground_model(const Playground *playground, double weight);
Regimen playground_regimen(const Playground *playground, size_t doses);
/* Takes the regimen's doses, and is sampled at `times`, which rise. */
Subject playground_subject(Pool *pool, const Playground *playground, const double *times,
                           size_t count);
/* Through the first interval and the last. Returns how many. */
enum {
    MOST_SAMPLES = 10
};
size_t playground_sampling(const Playground *playground, double times[MOST_SAMPLES]);
/* Of the slowest phase of disposition. */
double playground_half_life(const Model *model);

void playground_curves(const void *state, Figure *figure);
void playground_diagram(const void *state, Figure *figure);
void playground_numbers(const void *state, Figure *figure);
void playground_steady(const void *state, Figure *figure);
const char *playground_headline(Pool *pool, const Playground *playground);
void playground_records(const void *state, Figure *figure);
/* The settings that fit those records with the true model, as "name=value". */
Texts playground_fitting(Pool *pool, const Playground *playground);

#endif
