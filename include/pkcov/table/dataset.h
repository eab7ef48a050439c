/* A data file, read and understood. Immutable once loaded. */
#ifndef PKCOV_TABLE_DATASET_H
#define PKCOV_TABLE_DATASET_H

#include "pkcov/table/table.h"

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
} Dataset;

/* Where a record stands in the file, for messages. */
size_t dataset_line(const Dataset *dataset, size_t record);

#endif
