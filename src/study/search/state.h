/* What the parts of the search study share. */
#ifndef PKCOV_STUDY_SEARCH_STATE_H
#define PKCOV_STUDY_SEARCH_STATE_H

#include "pkcov/pk/stability.h"
#include "study/model/analysis.h"

typedef struct {
    int method;
    Texts candidates;
    unsigned forms;
    double forward, backward;
    Texts priors, competing;
    size_t steps;
    Texts overrulings;
    bool fits_all;
    size_t decoys;
    size_t bootstrap;
    size_t replicates, subjects;
    double correlation;
} SearchSettings;

extern const Setting search_settings[];
extern const char *const search_method_names[];

/* The settings that steer a search, but change no fit. */
#define SEARCH_RULES "method,forward,backward,prior,competing,steps,overrule"
/* Those of the simulation that compares the methods. */
#define CONTEST_SETTINGS "replicates,subjects,correlation"

typedef struct Strategy Strategy;

typedef struct {
    Analysis analysis; /* its fit is that of the model so far */
    SearchSettings settings;
    size_t seed;
    const Fit *base;
    SearchPlan plan;
    const void *store;    /* the value of the stage that holds the candidates and their fits */
    const Search *search; /* NULL until it has begun */
    const Stability *stability; /* NULL unless it was asked for, as is the next */
    const Strategy *strategy;
    const Search *by_method[SEARCH_METHODS]; /* those that the outputs need, once they have run */
    bool compares;                           /* they need all */
} SearchState;

/* The candidates that the settings name or imply, without priors. */
bool search_list_candidates(Pool *pool, const SearchState *state, Relation **candidates,
                            size_t *count, Error *error);
/* Completes a plan that has its candidates. */
bool search_make_plan(Job *job, SearchState *state, Error *error);
/* That plan for any method. */
bool search_plan_method(Pool *pool, const SearchState *state, SearchMethod method, SearchPlan *plan,
                        Error *error);
/* Such as CL:WT. */
const char *relation_name(Pool *pool, const Effect *effect);
enum {
    MOST_NAMED = 4 /* in a headline, which must leave room for the status */
};

/* A few by name, and more by their number. */
const char *relations_in_words(Pool *pool, Texts names, const char *none);
/* Such as CL:WT:power, or CL:RACE=2 for one of several; and without a form that is the only one. */
const char *coefficient_label(Pool *pool, const Effect *effect, size_t index);
const char *coefficient_short_label(Pool *pool, const SearchPlan *plan, const Effect *effect,
                                    size_t index);

/* methods.c */
const char *search_method_label(SearchMethod method);
/* `wanted` has a bit for each method. */
void methods_run(Job *job, SearchState *state, FitStore *store, unsigned wanted);
const char *methods_sentence(Pool *pool, const SearchState *state);
void relations_build(const void *data, Figure *figure);
void methods_table_build(const void *data, Figure *figure);
void methods_map_build(const void *data, Figure *figure);

/* pictures.c */
void picture_build(const void *data, Figure *figure);
void explained_build(const void *state, Figure *figure);
void explained_table_build(const void *state, Figure *figure);
void path_build(const void *state, Figure *figure);
void path_table_build(const void *data, Figure *figure);
void partial_build(const void *data, Figure *figure);
void ranking_build(const void *state, Figure *figure);
void submodels_build(const void *state, Figure *figure);

void steps_build(const void *data, Figure *figure);
void trace_build(const void *data, Figure *figure);
void drops_build(const void *data, Figure *figure);
void decoys_build(const void *data, Figure *figure);
void stability_build(const void *data, Figure *figure);
void inclusion_build(const void *data, Figure *figure);

bool strategy_run(Job *job, SearchState *state, Error *error);
void strategy_table_build(const void *state, Figure *figure);
void strategy_power_build(const void *data, Figure *figure);
void strategy_bars_build(const void *state, Figure *figure);
void strategy_rule_build(const void *state, Figure *figure);
void strategy_verdict_build(const void *state, Figure *figure);
void strategy_add_hint(const SearchState *state, Result *result);
const char *strategy_sentence(Pool *pool, const SearchState *state);

#endif
