/* A NONMEM run: its control stream, its data and its results. docs/nonmem.md says what is read. */
#ifndef PKCOV_PK_CONTROL_H
#define PKCOV_PK_CONTROL_H

#include "pkcov/pk/design.h"
#include "pkcov/table/reader.h"

/* A record, from its $ up to the next. */
typedef struct {
    const char *name; /* in full, as THETA */
    const char *text; /* after the name, with its comments */
    int line;
    size_t start, end; /* in the stream's text */
} ControlRecord;

/* Where a value stands in the text, so that it can be replaced. */
typedef struct {
    size_t start, end;
} TextSpan;

typedef struct {
    const char *label,
        *synonym; /* the first is NONMEM's own, if either is; the second may be NULL */
    bool dropped;
    int item; /* among the model's, or -1 */
} InputColumn;

typedef struct {
    const char *path, *text;
    ControlRecord *records;
    size_t record_count;
    InputColumn *columns;
    size_t column_count;
    const char *data_path; /* as this process finds it */

    Model model;        /* at its initial values, and without the data for its items */
    const char *method; /* such as "FOCE-I" or "SAEM" */
    bool sampled;       /* that is one that pkcov lacks, so its OFV is of another kind */
    bool hessian_only;  /* $COVARIANCE asks for MATRIX=R */
} Control;

/* By its content. */
bool control_is_in(const char *path);
/* An error begins with the line, where it has one. */
const Control *control_read(Pool *pool, const char *path, Error *error);
const Control *control_parse(Pool *pool, const char *path, const char *text, Error *error);

/* The rows that NONMEM gets, with every number as it has it. */
typedef struct {
    double **columns; /* by Control.columns; NULL for a dropped one */
    uint32_t *lines;
    size_t rows, rows_read;
    const char *path;
} ControlData;

/* An error names the file. One that is not the stream's own must have the same items. */
const ControlData *control_read_data(Pool *pool, const Control *control, const char *path,
                                     Error *error);
/* For describing them and for covariates, among which -99 is missing. */
Dataset *control_dataset(Pool *pool, const Control *control, const ControlData *data,
                         const ReadOptions *options, Error *error);
/* Of the rows that `dataset`, which stems from those data, still has. Gives `model` its items. */
const Records *control_records(Pool *pool, const Control *control, const ControlData *data,
                               const Dataset *dataset, Model *model, Error *error);

typedef struct {
    const char *path; /* that the values are from; NULL if there are none */
    bool rounded;     /* to three digits */
    double ofv;       /* NaN if it is not known */
    const char *note; /* why a file was not used, or NULL */
} ControlResults;

/* The files that may hold results, whether or not they exist: the .ext first. */
Texts control_result_paths(Pool *pool, const Control *control);
/* Gives `model` the final values, if the files have any that belong to this stream. */
ControlResults control_read_results(Pool *pool, const Control *control, Model *model);
/* Those of the .phi, for each subject of the design; NULL if it has not all of them. */
const double *control_read_etas(Pool *pool, const Control *control, const Dataset *dataset,
                                const PkDesign *design);

#endif
