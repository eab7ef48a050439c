/* Virtual subjects over time: from visit to visit as their source went, or else growing older. */
#ifndef PKCOV_GENERATE_TRAJECTORY_H
#define PKCOV_GENERATE_TRAJECTORY_H

#include "pkcov/generate/population.h"
#include "pkcov/table/dataset.h"

/* A longitudinal source with each visit as columns, as Smania and Jonsson (2021) propose. */
typedef struct {
    const Table *subjects; /* a covariate's first visit has its name, and the others NAME@TIME */
    const double *times;   /* rising */
    size_t count;
    double gap; /* the usual one between the source's visits */
    Texts notes;
} Visits;

/* Whether a covariate in use changes within subjects. */
bool visits_exist(const Dataset *dataset);
/* `times` are rising. */
const Visits *visits_new(Pool *pool, const Dataset *dataset, const double *times, size_t count,
                         Error *error);
const char *visit_column_name(Pool *pool, const char *covariate, double time);

typedef struct Trajectory Trajectory;

/* For a population whose source has those visits. Time is in their unit. */
const Trajectory *trajectory_of_visits(Pool *pool, const Population *population,
                                       const Visits *visits);
/* Time is in years. Without a reference only the ages change. NULL if there is no age. */
const Trajectory *trajectory_of_ageing(Pool *pool, const Population *population,
                                       const Reference *reference, Error *error);
/* Whether subjects change enough over those years to matter, as children do in a week. */
bool ageing_matters(const Population *population, double years);
bool population_has_children(const Population *population);

/* The columns of every time. */
const Table *trajectory_columns(const Trajectory *trajectory);
Texts trajectory_notes(const Trajectory *trajectory);
/* The population's `subjects`, that much later. Their columns keep their places. */
Table *trajectory_at(Pool *pool, const Trajectory *trajectory, const Table *subjects, double time);

#endif
