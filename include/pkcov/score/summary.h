/* The paper's scores: summary statistics, and their relative bias and RMSE over replicates. */
#ifndef PKCOV_SCORE_SUMMARY_H
#define PKCOV_SCORE_SUMMARY_H

#include "pkcov/numeric/stats.h"
#include "pkcov/table/table.h"

typedef enum {
    STATISTIC_MEAN,
    STATISTIC_SD,
    STATISTIC_MEDIAN,
    STATISTIC_RANGE,
    STATISTIC_COVARIANCE,
    STATISTIC_PROPORTION,
} StatisticKind;

typedef struct {
    StatisticKind kind;
    const char *covariate; /* as "WT", "AGE:WT" or "SEX=F" */
    size_t column;
    size_t other; /* the second column, or the level */
} Statistic;

typedef struct {
    Statistic *items;
    size_t count;
} Statistics;

const char *statistic_name(StatisticKind kind);
/* Of the used columns. The `extrapolated` one, if it is not -1, appears in covariances only. */
Statistics statistics_list(Pool *pool, const Table *table, int extrapolated);
/* Fills a value for each statistic, and the moments of each used number. */
void statistics_measure(Statistics statistics, const Table *table, double *values,
                        Moments *moments);

/* One statistic's errors, simulated minus original. */
typedef struct {
    size_t count;
    double sum, squares;
} Errors;

/* In percent of the original; if that is 0, as differences (percentage points, of a share). */
typedef struct {
    double rbias, rrmse;
    bool absolute;
    double mean, sd; /* of the statistic itself */
} Score;

void errors_add(Errors *errors, double simulated, double original);
Score errors_score(Errors errors, StatisticKind kind, double original);

#endif
