/* The settings and the loader of every study that reads DATA. */
#ifndef PKCOV_STUDY_DATA_H
#define PKCOV_STUDY_DATA_H

#include "pkcov/study/study.h"
#include "pkcov/table/dataset.h"
#include "pkcov/table/reader.h"

typedef struct {
    const char *data;
    ReadOptions read;
    Refinement refinement;
} DataSettings;

/* Its first setting is `data`, whose default is the bundled hypertension cohort. */
extern const Setting data_settings[];

/* Loads, or recalls from an earlier job, and reports the name and the notes to the job. */
const Dataset *data_load(Job *job, const DataSettings *settings, Error *error);
/* As data_load, which also refuses a covariate in use that has a `fault`. */
const Dataset *data_inspect(Job *job, const DataSettings *settings, Error *error);
/* Loads into a slot of its own, and reports nothing. */
const Dataset *data_peek(Job *job, const char *slot, const DataSettings *settings, Error *error);

/* A second file, whose rows are taken as they come. `slot` is for job_recall. */
const Dataset *data_load_path(Job *job, const char *slot, const char *path, Error *error);
/* Changes whenever the loaded data would, to key what is computed from them. */
const char *data_key(Job *job, const DataSettings *settings);
/* The same for a second file. */
const char *data_path_key(Job *job, const char *path);

#endif
