/* A saved model is a scenario of the fit command, with its estimates as given values. */
#ifndef PKCOV_STUDY_MODEL_MODEL_FILE_H
#define PKCOV_STUDY_MODEL_MODEL_FILE_H

#include "study/model/analysis.h"

/*
 * Adds the job's settings to those of the model file, or else of a bundled data set's own model.
 * The analysis's options and data settings gain what the model needs to read the data.
 */
bool model_file_merge(Job *job, Analysis *analysis, ModelSettings *settings, Error *error);
/* For a stage: a model's settings are the job's, those in its file and what is known of its study.
 */
Basis model_basis(Pool *pool, const Analysis *analysis, const ModelSettings *settings,
                  const void *records);
/* The control stream that a model file is, or that it was saved from; else NULL. */
const char *model_file_run(Job *job, const char *path);
/* If there is one, it becomes the analysis's DATA, and any other records its data file. */
void model_file_take_run(Job *job, const char *path, Analysis *analysis);
const char *model_file_text(Pool *pool, const Analysis *analysis);
/* That as an output, for a state that begins with an Analysis. */
void model_file_build(const void *state, Figure *figure);

/* transcript.c: outputs for such a state too. The first needs the check. */
bool transcript_check(Job *job, const Analysis *analysis, Error *error);
void transcript_control_build(const void *state, Figure *figure);
void transcript_data_build(const void *state, Figure *figure);
void transcript_code_build(const void *state, Figure *figure);
void transcript_diagram_build(const void *state, Figure *figure);

#endif
