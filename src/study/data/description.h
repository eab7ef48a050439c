/* The state of `describe`, and the figures made from it. */
#ifndef PKCOV_STUDY_DATA_DESCRIPTION_H
#define PKCOV_STUDY_DATA_DESCRIPTION_H

#include "pkcov/numeric/stats.h"
#include "pkcov/study/data.h"

enum {
    SPARK_BINS = 16
};

/* Of a column's baselines. The numbers are NaN for words. */
typedef struct {
    size_t present;
    Moments moments;
    double median;
    double spark[SPARK_BINS];
    size_t *counts; /* of each level of a category, else NULL */
} Summary;

typedef struct {
    const Dataset *dataset;
    const Summary *summaries;
} Description;

/* One for each column. False if cancelled. */
bool summarise_columns(Pool *pool, Team *team, const Table *table, Summary *summaries);

#endif
