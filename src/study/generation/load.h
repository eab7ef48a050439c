/* Sources and fitted methods, remembered between jobs. */
#ifndef PKCOV_STUDY_GENERATION_LOAD_H
#define PKCOV_STUDY_GENERATION_LOAD_H

#include "pkcov/study/population.h"

/* Something remembered, with the pool that holds it and a key that changes whenever it would. */
typedef struct {
    Pool *pool;
    const char *key;
    const void *value;
} Kept;

/* Starts something that is made from `parent`. */
Kept *kept_new(const char *key, const Kept *parent);
/* Remembers it if `value` is there, and discards it otherwise. */
const Kept *kept_finish(Job *job, const char *slot, Kept *kept, const void *value);

void load_report_notes(Job *job, Texts notes);

/* The value is a Dataset. */
const Kept *load_dataset(Job *job, const DataSettings *data, Error *error);
/* Adds what the recipe needs, and the columns that the user derived, to `options`. */
bool load_source_options(Job *job, const DataSettings *data, const Dataset *dataset,
                         const Recipe *recipe, SourceOptions *options, Error *error);
/* The value is a Source of `subjects`, which `parent` holds and keys.  */
const Kept *load_source(Job *job, const char *slot, const Kept *parent, const Table *subjects,
                        const SourceOptions *options, Error *error);
/* The value is a Population. `given` holds and keys the recipe's given table, if it has one. */
const Kept *load_population(Job *job, const char *slot, const Kept *source, const Recipe *recipe,
                            const Kept *given, Error *error);

#endif
