/*
 * The selection paper's experiment on a real design: simulates the study with one of two competing
 * covariates as the truth, refits, and judges both models on new observations.
 */
#ifndef PKCOV_PK_POWER_H
#define PKCOV_PK_POWER_H

#include "pkcov/numeric/stats.h"
#include "pkcov/pk/search.h"

typedef struct {
    double gain[2]; /* the drop in OFV that each competitor brings; NaN if a fit failed */
    double iofv[2]; /* the mean individual OFV of each one's model, in a second simulated study */
    double by_method[SEARCH_METHODS]; /* the same for the model of each method that has findings */
} Contest;

typedef struct {
    const Fit *truths[2];   /* each competitor's model, fitted to the real data */
    Contest (*contests)[2]; /* by replicate, then by truth */
    size_t done;
} Contests;

typedef struct {
    const Fit *neither; /* the model without the two */
    const Effect *competitors[2];
    const PkDesign *design;
    size_t replicates, seed;
    Team *team;
    /* Sees the contests so far, from any one thread at a time. May be NULL. */
    void (*watch)(void *context, const Contests *contests);
    void *context;
    size_t subjects;    /* of each study, drawn from the design's; 0 takes those as they are */
    double correlation; /* of the competitors' normal scores; NaN leaves them their own */
} ContestPlan;

/* Has no replicates if a competitor cannot be fitted to the real data. */
const Contests *contests_run(Pool *pool, const ContestPlan *plan);

/* The strongest two covariates on one parameter; among the named competitors, if there are any. */
bool search_strongest_rivals(Pool *pool, const SearchPlan *plan, const Search *search,
                             size_t pair[2]);

typedef struct {
    const Effect *competitors[2];
    size_t favoured; /* which of them */
    double prior;    /* that it is the true one; also how often it is */
} Rivalry;

static inline double rivalry_share(const Rivalry *rivalry, size_t truth)
{
    return truth == rivalry->favoured ? rivalry->prior : 1 - rivalry->prior;
}

/* How often the true competitor beats neither at p = 0.05, and how often it beats the other. */
typedef struct {
    double detection, discrimination;
} RivalPower;

/* Over the replicates, with the truths weighted by share. The loss is against the true model. */
typedef struct {
    Moments iofv, loss;
} ChoiceScore;

/* The replicates in which no fit failed. The others count in neither of the next two. */
size_t contests_sound(const Contests *contests);
RivalPower contests_power(const Contests *contests, const Rivalry *rivalry, size_t truth);
/* Of a method with findings, or else of PACS with that prior for the favoured one: 1 is FFEM, and
 * 0.5 is sSCM. */
ChoiceScore contests_score(Pool *pool, const Contests *contests, const Rivalry *rivalry,
                           SearchMethod method, double prior);

#endif
