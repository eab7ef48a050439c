/* A data file, read and understood. Immutable once loaded. */
#ifndef PKCOV_TABLE_DATASET_H
#define PKCOV_TABLE_DATASET_H

#include "pkcov/table/table.h"

#include <stdint.h>

/* One thing that the reader decided, and the setting that corrects it. */
typedef struct {
    const char *setting;
    const char *value;
    Texts choices; /* where the file itself offers them, such as its sheets */
} Decision;

typedef struct {
    const char *name; /* for titles and messages */
    const char *path;
    bool bundled;
    const char *credit; /* where a bundled set comes from, and whether it is synthetic */
    /* Both tables have every column, in the same order, with derived ones last. */
    const Table *records;        /* the rows that `where` keeps, grouped by subject in file order */
    const Table *subjects;       /* a baseline row per subject */
    const size_t *first_records; /* subject i has records first_records[i] up to [i + 1] */
    const Column *id;            /* in `subjects`; NULL if rows are subjects and have no names */
    Texts notes;                 /* what the user should know about the reading */
    const Table *read;           /* the file's own columns, before any was derived or converted */
    bool mapped[MEANING_COUNT];  /* the user has said which column has it, or that none has */
    const char *advice; /* for when the data will not do, such as the other sheets; or NULL */
    const char *doubt;  /* about a column's meaning, which a fit must have settled; or NULL */

    Texts derived;        /* the columns that the user derived */
    Texts default_derive; /* what a bundled set derives, as "NAME=EXPR" */
    bool synthetic;
    const char *format;    /* such as "delimited text" */
    const char *line_word; /* what dataset_line counts: "line" or "row" */
    const uint32_t *lines;
    size_t subject_count;
    size_t rows_read; /* before `where` */
    Decision *decisions;
    size_t decision_count;
} Dataset;

/* Adds the advice, if there is any, to an error's message. */
void dataset_advise(const Dataset *dataset, Error *error);
/* Where a record stands in the file, for messages. */
size_t dataset_line(const Dataset *dataset, size_t record);

#endif
