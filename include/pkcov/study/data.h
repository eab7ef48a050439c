/* The settings and the loader of every study that reads DATA. */
#ifndef PKCOV_STUDY_DATA_H
#define PKCOV_STUDY_DATA_H

#include "pkcov/pk/control.h"
#include "pkcov/study/study.h"
#include "pkcov/table/dataset.h"
#include "pkcov/table/reader.h"

typedef struct {
    const char *data, *data_file;
    ReadOptions read;
    Refinement refinement;
} DataSettings;

/* Its first setting is `data`, whose default is the bundled hypertension cohort. */
extern const Setting data_settings[];
/* The PK study that a model is fitted to, where DATA is only the population. */
typedef struct {
    const char *data;
    Texts reading;
} StudySettings;

extern const Setting study_settings[];
#define USUAL_STUDY "warfarin"

/* Sets the study of `into` to the data of `options`, as they are read there. */
void data_become_study(Pool *pool, const Options *options, Options *into);
/* Replaces the data settings by those of the study. */
bool data_take_study(Pool *pool, Options *options, Error *error);
/* Offers the columns to the workbench. */
void data_add_hints(const Table *subjects, Result *result);

/* Those that act on the table once it is read. */
#define REFINING "columns,exclude,derive,where,unit,weights"

/*
 * Loads as `options` say, or recalls that, and reports the name and the notes to the job. The data
 * set is a stage's value. Other data than DATA are kept under a `variant`.
 */
const Dataset *data_inspect(Job *job, const char *variant, const Options *options, Error *error);
/* The same, but it refuses a covariate in use that has a `fault`. */
const Dataset *data_load(Job *job, const Options *options, Error *error);
/* Reports nothing. */
const Dataset *data_peek(Job *job, const char *variant, const Options *options, Error *error);
typedef struct {
    const Control *control;
    const ControlData *data;
    Model final; /* at the initial values, if the run has no results */
    ControlResults results;
    bool own_data; /* those that $DATA names */
} NonmemRun;

/* For DATA that are a control stream. It is a stage's value. */
const NonmemRun *data_run(Job *job, const char *variant, const Options *options, Error *error);
/* A second file, whose rows are taken as they come. */
const Dataset *data_load_given(Job *job, const char *path, Error *error);
/* Likewise, and it reports nothing. */
const Dataset *data_load_reference(Job *job, const char *path, Error *error);

/* A column's value as people read it. */
Cell data_cell(const Column *column, size_t row);

#endif
