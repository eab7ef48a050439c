/* The state of `describe`, and the figures made from it. */
#ifndef PKCOV_STUDY_DATA_DESCRIPTION_H
#define PKCOV_STUDY_DATA_DESCRIPTION_H

#include "pkcov/numeric/stats.h"
#include "pkcov/study/data.h"

#include <math.h>

enum {
    SPARK_BINS = 14,
    MOST_PLOTTED = 40, /* covariates in one figure */
};

typedef struct {
    DataSettings data;
    const char *column, *by;
    bool log_scale;
    const char *sort, *find;
    bool descending, baselines;
} DescribeSettings;

typedef struct {
    double start, width;
    size_t count;
} Bins;

/* Of a column's baselines. The numbers are NaN for words. */
typedef struct {
    size_t present;
    Moments moments;
    double median;
    double spark[SPARK_BINS];
    size_t spark_bins;
    Moments records;   /* of an event column, whose baselines say little */
    size_t *counts;    /* of each level of a category, else NULL */
    double *shares;    /* likewise, in percent of the weight */
    uint32_t *by_size; /* the levels, commonest first */
} Summary;

/* The continuous covariates in use that are not constant. */
typedef struct {
    const Column *columns[MOST_PLOTTED];
    bool logged[MOST_PLOTTED];
    size_t count, left_off;
} Plotted;

/* The rows to list. */
typedef struct {
    const uint32_t *rows; /* NULL for all of them as they stand */
    size_t count;
} RowOrder;

typedef struct {
    const DescribeSettings *settings;
    const Dataset *dataset;
    const Summary *summaries;
    const Column *shown; /* in the histogram */
    const Column *by;    /* NULL without strata */
    Plotted plotted;
    const double *correlations; /* if they were asked for, as is the order */
    const RowOrder *order;
} Description;

Bins bins_for(const Column *column, Moments moments, double most);

/* These make `summaries`, `correlations` and `order`, or return NULL if cancelled. */
void *summarise_columns(Pool *pool, Team *team, const Description *description);
void *correlate_covariates(Pool *pool, Team *team, const Description *description);
void *order_rows(Pool *pool, Team *team, const Description *description);

static inline const Summary *summary_of(const Description *description, const Column *column)
{
    return &description->summaries[column - description->dataset->subjects->columns];
}

static inline double level_percent(const Summary *summary, size_t level)
{
    return summary->shares[level];
}

/* The level of `by`, one more where it is missing, or 0 without strata. */
static inline size_t stratum_of(const Column *by, size_t row)
{
    return !by ? 0 : isnan(by->values[row]) ? by->levels.count : (size_t)(int)by->values[row];
}

/* Points in the stratum's colour, with its label. */
Series stratum_series(const Column *by, size_t stratum);
/* With too few covariates, it makes the figure say so. */
bool description_can_plot(Figure *figure, const Description *description, const char *title,
                          size_t least);

void describe_columns(const void *state, Figure *figure);
void describe_summary(const void *state, Figure *figure);
void describe_levels(const void *state, Figure *figure);
void describe_histogram(const void *state, Figure *figure);
void describe_histograms(const void *state, Figure *figure);
void describe_correlation(const void *state, Figure *figure);
void describe_correlations(const void *state, Figure *figure);
void describe_scatter(const void *state, Figure *figure);
void describe_rows(const void *state, Figure *figure);
void describe_reading(const void *state, Figure *figure);
void describe_notes(const void *state, Figure *figure);
void describe_functions(const void *state, Figure *figure);

#endif
