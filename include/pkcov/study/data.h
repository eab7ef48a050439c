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
/* Those that act on the table once it is read. */
#define REFINING "columns,exclude,derive,where,unit"

/*
 * Loads as `options` say, or recalls that, and reports the name and the notes to the job. The data
 * set is a stage's value.
 */
const Dataset *data_inspect(Job *job, const Options *options, Error *error);
/* The same, but it refuses a covariate in use that has a `fault`. */
const Dataset *data_load(Job *job, const Options *options, Error *error);
/* Reports nothing. Other data than the study's own are kept under a `variant`. */
const Dataset *data_peek(Job *job, const char *variant, const Options *options, Error *error);
/* A second file, whose rows are taken as they come. */
const Dataset *data_load_given(Job *job, const char *path, Error *error);
/* A detail for a stage that reads a file, which changes whenever the file does. */
Texts file_stamp(Pool *pool, const char *path);

#endif
