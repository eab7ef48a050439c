/*
 * Replicates of one kind of study, judged by every selection method. The models are fitted once per
 * replicate: a prior only moves a threshold, and P(X) only weights the cases that X is true or not.
 */
#ifndef PKCOV_SELECT_EXPERIMENT_H
#define PKCOV_SELECT_EXPERIMENT_H

#include "pkcov/select/design.h"

typedef enum {
    SELECTOR_TRUE, /* always the true model: the mark to measure a loss from */
    SELECTOR_FFEM,
    SELECTOR_SSCM,
    SELECTOR_PACS,
    SELECTOR_AVERAGE,  /* both models' estimates, weighted by prior and likelihood */
    SELECTOR_STRATEGY, /* one of the three, by power */
    SELECTOR_FREM,     /* both covariates at once */
    SELECTOR_LASSO,    /* the same, shrunk */
    SELECTOR_GAM,      /* these two need subjects with samples of their own, so a real study */
    SELECTOR_WALD,
    SELECTOR_FALSE, /* always the other model */
} Selector;

enum {
    X_TRUE,
    X_FALSE,
    CASES
};

/* Where each selector's scores begin. Those that no prior affects come first. */
enum {
    SCORE_TRUE = 0 * CASES,
    SCORE_FFEM = 1 * CASES,
    SCORE_SSCM = 2 * CASES,
    SCORE_FREM = 3 * CASES,
    SCORE_LASSO = 4 * CASES,
    SCORE_PACS = 5 * CASES,
    SCORE_AVERAGE = 6 * CASES,
    SCORES = 7 * CASES,
    PRIOR_FREE_SCORES = SCORE_PACS,
    COEFFICIENT_BINS = 48
};

/*
 * Sums over replicates of the validation iOFV of each selector in each case, at one prior. Only the
 * first prior keeps the rows that no prior affects.
 */
typedef struct {
    double sums[SCORES];
    double products[SCORES][SCORES];
} Scores;

/* What a selector picked in one case. */
typedef struct {
    double count[MODEL_COUNT];
    double coefficient_sum[MODEL_COUNT];
    double histogram[MODEL_COUNT][COEFFICIENT_BINS];
} Picks;

typedef struct {
    const SelectionDesign *design;
    size_t subjects;
    double correlation;
    const double *priors;
    size_t prior_count;
    bool keeps_picks; /* at the last prior */

    size_t replicates;
    double detected[CASES], told_apart[CASES], false_sum[CASES];
    Scores *scores;        /* one per prior */
    Picks (*picks)[CASES]; /* by selector, up to PACS */

    double *bonuses; /* of each prior, in OFV */
    double critical; /* the drop in OFV that is significant */
    Observed validation[CASES];
    double lowest_coefficient, highest_coefficient; /* of the histograms */
} Experiment;

/* Completes an experiment whose first group of fields is set, with nothing tallied. */
void experiment_prepare(Pool *pool, Experiment *experiment);
/* A copy of one that has just been prepared, with tallies of its own. */
Experiment experiment_like(Pool *pool, const Experiment *experiment);
/* Adds replicates `first` up to `end` to each experiment. They must share their design. */
void experiments_run(Experiment *experiments, size_t count, size_t first, size_t end);
/* Adds `part` to `total`, and empties it. */
void experiment_absorb(Experiment *total, Experiment *part);

typedef struct {
    double mean, se;
} Estimate;

typedef struct {
    size_t prior; /* an index */
    double p_true;
} Belief;

/* The share of studies in which the true model beats no covariate, and beats its rival. */
double experiment_power(const Experiment *experiment, double p_true);
double experiment_discrimination(const Experiment *experiment, double p_true);
/* The paper's rule: FFEM under a power of 0.8, sSCM from 0.995, PACS between. */
Selector strategy_for(double power);
Estimate experiment_iofv(const Experiment *experiment, Belief belief, Selector selector);
/* The first's mean iOFV minus the second's. Its error is that of the paired difference. */
Estimate experiment_diofv(const Experiment *experiment, Belief belief, Selector first,
                          Selector second);
/* One replicate, as `experiments_run` tallies it. X is true in it with probability `p_true`. */
typedef struct {
    Candidate truth;
    Estimates estimates[MODEL_COUNT];
    double drop[MODEL_COUNT];           /* in OFV, from no covariate */
    Candidate picks[SELECTOR_PACS + 1]; /* at the last prior */
    bool detected;
} OneStudy;

OneStudy experiment_study(const Experiment *experiment, size_t replicate, double p_true);
/* Its subjects: X, the rival, and their mean log CL. */
void experiment_subjects(Pool *pool, const Experiment *experiment, size_t replicate,
                         Candidate truth, double *columns[3]);

/* The model that is true in a case. */
Candidate design_truth(const SelectionDesign *design, int which_case);
/* The paper's Eq. 5: what a prior adds to the drop in OFV of X. */
double pacs_bonus(double prior);

#endif
