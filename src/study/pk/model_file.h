/* A saved model is a scenario of the fit command, with its estimates as given values. */
#ifndef PKCOV_STUDY_PK_MODEL_FILE_H
#define PKCOV_STUDY_PK_MODEL_FILE_H

#include "study/pk/analysis.h"

/*
 * The job's model settings, over those of the model file, or else of a bundled data set's own.
 * The analysis's data set gains any column that the file derives and the data lack.
 */
bool model_file_merge(Job *job, Analysis *analysis, ModelSettings *settings, Error *error);
/* The text of the file, for a state that begins with an Analysis. */
void model_file_build(const void *state, Figure *figure);

#endif
