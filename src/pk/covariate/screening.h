/* Score and Wald tests, which spare a search with many candidates most of its fits. */
#ifndef PKCOV_PK_COVARIATE_SCREENING_H
#define PKCOV_PK_COVARIATE_SCREENING_H

#include "pkcov/pk/search.h"

/* What a test says of one candidate, from one fit. Zeroed, it has not been asked yet. */
typedef struct {
    bool known;
    double statistic;
    double *estimates;
} Foresight;

bool search_screens(const SearchPlan *plan);
/* Marks the trials that a test can stand in for, and gives them the gains that it foretells. `seen`
 * has a place for each candidate, and keeps the tests for the next step from this fit. */
void step_screen(Pool *pool, const SearchPlan *plan, const Search *search, const PkDesign *design,
                 SearchStep *step, Foresight *seen);
/* A copy in which each screened trial has the gain that would most favour its choice. */
SearchStep step_at_best(Pool *pool, const SearchStep *step);
/* Whether its fit brought what was foretold, within the margin. */
bool trial_is_as_foretold(const SearchTrial *trial);

#endif
