/* A saved model is a scenario of the fit command, with its estimates as given values. */
#ifndef PKCOV_STUDY_MODEL_MODEL_FILE_H
#define PKCOV_STUDY_MODEL_MODEL_FILE_H

#include "study/model/analysis.h"

/*
 * Adds the job's settings to those of the model file, or else of a bundled data set's own model.
 * The analysis's options and data settings gain what the model needs to read the data.
 */
bool model_file_merge(Job *job, Analysis *analysis, ModelSettings *settings, Error *error);
const char *model_file_text(Pool *pool, const Analysis *analysis);
/* That as an output, for a state that begins with an Analysis. */
void model_file_build(const void *state, Figure *figure);

#endif
