/* Which models a step tries, and what the priors do to them. */
#ifndef PKCOV_PK_COVARIATE_SEARCH_RULES_H
#define PKCOV_PK_COVARIATE_SEARCH_RULES_H

#include "pkcov/pk/search.h"

/* The trials of a step from the search's current model, without their fits. */
SearchStep step_plan(Pool *pool, const SearchPlan *plan, const Search *search,
                     const PkDesign *design, Direction direction);
/* step_choice at the plan's level, unless the plan overrules that. */
int step_decision(const SearchPlan *plan, SearchStep *step);

#endif
