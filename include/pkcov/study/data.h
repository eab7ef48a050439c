/* The settings and the loader of every study that reads DATA. */
#ifndef PKCOV_STUDY_DATA_H
#define PKCOV_STUDY_DATA_H

#include "pkcov/study/study.h"
#include "pkcov/table/dataset.h"

typedef struct {
    const char *data;
} DataSettings;

/* Its first setting is `data`, whose default is the bundled hypertension cohort. */
extern const Setting data_settings[];

/* Loads, or recalls from an earlier job, and reports the name and the notes to the job. */
const Dataset *data_load(Job *job, const DataSettings *settings, Error *error);
/* Changes whenever the loaded data would, to key what is computed from them. */
const char *data_key(Job *job, const DataSettings *settings);

#endif
