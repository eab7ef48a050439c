#ifndef PKCOV_STUDY_GENERATION_COMPARE_H
#define PKCOV_STUDY_GENERATION_COMPARE_H

#include "pkcov/score/summary.h"
#include "study/generation/load.h"
#include "study/generation/pictures.h"

enum {
    CURVE_POINTS = 40,
    MOST_CURVES = 200, /* replicates whose loess lines are kept */
    MOST_FOLDS = 10,
    FIRST_SUBJECTS = 10000, /* kept for the histograms and the scatter plot */
};

typedef struct {
    int scenario;
    const char *train, *test, *extrapolate;
} SplitSettings;

extern const Setting split_settings[];

/* The data, divided into what the methods learn from and what they are scored against. */
typedef struct {
    const Source *whole;

    const Source *train; /* `whole`, unless `divided` */
    const Source *test;  /* if `divided` */
    const Source *judge; /* of what is plausible: `test`, or else `whole` */
    const Table *real;
    Options *fitting; /* the settings that each method is fitted by */
    bool divided;
    const char *train_text;
    int extrapolated; /* a column, or -1 */
    SourceOptions options;
} Split;

bool split_load(Job *job, const DataSettings *data, SplitSettings settings, Recipe recipe,
                Split *split, Error *error);

/* Two numbers whose relation is followed by loess. */
typedef struct {
    size_t x, y;
    double at[CURVE_POINTS], real[CURVE_POINTS];
} LoessPair;

typedef struct Story Story;

/* A method, and how its replicates have fared so far. */
typedef struct {
    MethodKind method;
    size_t donors;
    const Population *population;
    size_t done;
    Errors *errors;    /* by statistic */
    double *min, *max; /* by column, over all replicates */
    size_t odd;
    const Table *first; /* the start of the first replicate */
    double *curves;     /* by replicate, relation and point */
    double energies[MOST_FOLDS], copied[MOST_FOLDS], implausible[MOST_FOLDS]; /* by fold */
} Entrant;

typedef struct {
    Split split;
    Recipe recipe;
    size_t seed, replicates;
    bool scored; /* rather than just sampled once, for pictures of subjects */
    Numbers numbers;
    bool *steered;
    Statistics statistics;
    double *originals;
    Moments *moments; /* of the real subjects */
    LoessPair *relations;
    size_t relation_count;
    Entrant *entrants; /* the methods, then CD with each number of donors */
    size_t method_count, entrant_count;
    const Entrant *focus; /* the method of the figures that show one */
    Story *story;         /* or NULL */
    bool greys;           /* as the paper does */
    double correlation;   /* of the axes, if a figure has any */
    Feasible feasible;
    size_t folds;
    double floors[MOST_FOLDS];
} Comparison;

static inline Score score_of(const Comparison *comparison, const Entrant *entrant, size_t statistic)
{
    return errors_score(entrant->errors[statistic], comparison->statistics.items[statistic].kind,
                        comparison->originals[statistic]);
}

/* Errors have their full colour from this, in percent. The paper greys them out beyond it. */
static inline double grey_limit(const Comparison *comparison, StatisticKind kind)
{
    return kind == STATISTIC_COVARIANCE && comparison->split.extrapolated >= 0 ? 100 : 30;
}

static inline Ink error_ink(double error)
{
    return error < 0 ? INK_NEGATIVE : INK_POSITIVE;
}

/* The mean size of the covariances' biases, in percent of the product of the real SDs. */
double compare_correlation_bias(const Comparison *comparison, const Entrant *entrant);

/* Of the means, SDs, medians and ranges, in percent. */
double compare_mean_rrmse(const Comparison *comparison, const Entrant *entrant);
Cell compare_error_cell(const Comparison *comparison, const Entrant *entrant, size_t statistic,
                        bool rmse);
/* What the colours and marks of those cells mean. */
const char *compare_colour_key(Pool *pool, const Comparison *comparison);

bool compare_run_replicates(Job *job, Comparison *comparison, Error *error);
bool compare_run_folds(Job *job, Comparison *comparison, Error *error);

void compare_statistics(const void *state, Figure *figure);
void compare_errors(const void *state, Figure *figure);
void compare_extremes(const void *state, Figure *figure);
void compare_summaries(const void *state, Figure *figure);
void compare_categories(const void *state, Figure *figure);
void compare_covariances(const void *state, Figure *figure);
void compare_covariance_rmse(const void *state, Figure *figure);
void compare_worst_covariances(const void *state, Figure *figure);
void compare_bias_map(const void *state, Figure *figure);
void compare_beside(const void *state, Figure *figure);
void compare_scores(const void *state, Figure *figure);
void compare_means(const void *state, Figure *figure);
void compare_vpc(const void *state, Figure *figure);
void compare_vpc_all(const void *state, Figure *figure);
void compare_donors(const void *state, Figure *figure);
void compare_sensitivity(const void *state, Figure *figure);
void compare_joint(const void *state, Figure *figure);
void compare_energy(const void *state, Figure *figure);
void compare_verdict(const void *state, Figure *figure);

const char *compare_largest_bias(Pool *pool, const Comparison *comparison, const Entrant *entrant);
const char *compare_largest_error(Pool *pool, const Comparison *comparison);
const char *compare_implausible(Pool *pool, const Comparison *comparison);
const char *compare_joint_headline(Pool *pool, const Comparison *comparison);

#endif
