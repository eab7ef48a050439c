/* Stepwise covariate modelling with PACS's priors. In FFEM every prior is 0 or 1, and so it is
 * once a method of findings.h has chosen. */
#ifndef PKCOV_PK_SEARCH_H
#define PKCOV_PK_SEARCH_H

#include "pkcov/pk/findings.h"

enum {
    NO_CANDIDATE = -1
};

typedef struct {
    size_t step;   /* from 1 */
    int candidate; /* or NO_CANDIDATE, to make no change */
} Overruling;

typedef struct {
    const Relation *candidates;
    size_t count;
    SearchMethod method;
    const Texts *competing; /* groups of covariates, of which a parameter takes one at most */
    size_t group_count;
    double forward, backward; /* significance levels */
    size_t most_steps;        /* 0: until the end */
    const Overruling *overrulings;
    size_t overruling_count;
    bool fits_all; /* however many candidates there are */
} SearchPlan;

typedef enum {
    DIRECTION_FORCED,
    DIRECTION_FORWARD,
    DIRECTION_BACKWARD,
} Direction;

/* A model that a step tries, with one relation added or removed. */
typedef struct {
    size_t candidate;
    int linear;     /* the linear relation that a hockey stick replaces or gives way to, if any */
    const Fit *fit; /* NULL while it is awaited */
    double gain;    /* the fall in OFV that the relation brings; NaN if the fit failed */
    size_t df;
    double credit;   /* that its prior adds to the gain before the test */
    double handicap; /* that its prior among competitors adds, for the ranking only; 0 or less */
    bool chosen;
    bool screened;   /* it has no fit, as it could not win, and its gain is the one foretold */
    double discount; /* the share of its gain that the test takes off, where few subjects tell */

    /* In a search that screens. */

    double foretold; /* by a score test, or backward by Wald's; or NaN */

    double *estimates; /* of its coefficients, by the score test */
} SearchTrial;

typedef struct {
    size_t number; /* 0 for the forced relations */
    Direction direction;
    SearchTrial *trials;
    size_t count;
    bool overruled;
} SearchStep;

typedef struct {
    SearchStep *steps;
    size_t count;
    const Fit *base; /* the given one, unless a candidate has led to a better optimum of it */
    const Fit *fit;  /* of the model so far */
    const Findings *findings;        /* NULL unless the method has some */
    double informed[MAX_PARAMETERS]; /* diagnose_informed, of the base model */
    bool *included;                  /* for each candidate */
    size_t new_fits;                 /* that the store did not have */
    bool finished;
} Search;

/* The fits of one base model with one list of candidates, by the set that they include. */
typedef struct FitStore FitStore;

/* The store allocates from `pool`, which must outlive the base fit, the design and the effects. */
FitStore *fit_store_new(Pool *pool, const Fit *base, const PkDesign *design);

typedef struct {
    Team *team;
    /* Sees the search before and after new fits, from any one thread at a time. May be NULL. */
    void (*watch)(void *context, const Search *search);
    void *context;
    bool thorough; /* has further starts and last digits, which the bootstrap cannot afford */
} SearchOptions;

/* After a cancellation the search is unfinished, and the store is still sound. */
Search *search_run(Pool *pool, const SearchPlan *plan, FitStore *store, SearchOptions options);

/* A coefficient in the final model, or else in the last that tried to add it; or NaN. A method with
 * findings has its own. */
double search_estimate(const Search *search, const Relation *candidates, size_t candidate,
                       size_t index);

/* The log of the p-value of a likelihood-ratio test, also where the p-value itself underflows. */
double lrt_log_p(double gain, size_t df);
/* With its discount, and the credit of its prior. */
double trial_log_p(const SearchTrial *trial);
static inline double step_level(const SearchPlan *plan, const SearchStep *step)
{
    return step->direction == DIRECTION_FORWARD ? plan->forward : plan->backward;
}

/* The index of the trial that a step takes at a significance level, or -1. */
int step_choice(const SearchStep *step, double level);

/* Whether a parameter cannot have both: one covariate in two forms, or two competitors. */
bool effects_exclude(const SearchPlan *plan, const Effect *a, const Effect *b);
/* Among competitors it is a weight; one that has none takes what the likeliest leaves. */
double candidate_prior(const SearchPlan *plan, size_t index);
/*
 * FFEM takes every candidate; of those that exclude each other, the likeliest or else the first.
 * Sets the priors of the plan's `candidates` to 1 or 0. False if the model cannot hold them.
 */
bool search_preselect(Pool *pool, const SearchPlan *plan, const Model *base, Relation *candidates,
                      Error *error);
/* Refits from `parent`, with one effect removed and one added. Either may be NULL. */
Fit *fit_changed(Pool *pool, const Fit *parent, const Effect *removed, const Effect *added,
                 const PkDesign *design, Team *team);

#endif
