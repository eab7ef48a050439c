/* Sources and fitted methods, remembered between jobs. */
#ifndef PKCOV_STUDY_GENERATION_LOAD_H
#define PKCOV_STUDY_GENERATION_LOAD_H

#include "pkcov/study/population.h"

/* Adds what the recipe needs, and the columns that the user derived, to `options`. */
bool load_source_options(Job *job, const DataSettings *data, const Dataset *dataset,
                         const Recipe *recipe, SourceOptions *options, Error *error);
/* `subjects` belong to `input`, which is a stage's value. */
const Source *load_source(Job *job, const char *variant, const void *input, const Table *subjects,
                          const SourceOptions *options, Error *error);
/* The source with the correlations that are wished for, or itself if there are none. */
const Source *load_correlated(Job *job, const char *variant, const Source *source, Texts wishes,
                              Error *error);
/* The method that `options` describe, fitted to the source. `given` may be NULL. */
const Population *load_population(Job *job, const char *variant, const Source *source,
                                  const Dataset *given, const Options *options, bool raw,
                                  Error *error);

/* time.c: leaves it NULL for `none`. */
bool load_reference(Job *job, const Options *options, const Reference **reference, Error *error);

/* With a column for each visit, if the job has times and the data have visits; else as they are. */
const Dataset *load_visits(Job *job, const Dataset *dataset, const Visits **visits, Error *error);

typedef struct {
    const Trajectory *trajectory; /* NULL if nothing changes */
    Reals times;                  /* that were asked for */
    bool ageing;                  /* so they are years */
    bool children;
} Timeline;

/* For records that span those hours. */
bool load_timeline(Job *job, const Population *population, double hours, Timeline *timeline,
                   Error *error);

#endif
