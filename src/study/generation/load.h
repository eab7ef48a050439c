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

#endif
