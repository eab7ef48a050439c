/* The fits that searches have made, so that a changed level or prior replays from them. */
#ifndef PKCOV_PK_COVARIATE_FIT_STORE_H
#define PKCOV_PK_COVARIATE_FIT_STORE_H

#include "pk/covariate/screening.h"

typedef struct {
    const bool *included;
    const Fit *fit;
    const Fit *parent; /* that it started from; NULL if it was forced */
    size_t visit;      /* the last search that met it */
    const Fit
        *confirmed; /* the same after further starts, which counts once it is chosen; or NULL */
    bool stale;
    const Fit *screened; /* from which the next are; or NULL */
    Foresight *foresights;
} Stored;

struct FitStore {
    Pool *pool;
    const Fit *base;
    const PkDesign *design;
    Stored *fits;
    size_t count, visit;
    const Findings *findings[SEARCH_METHODS];
};

/* A fit's last digits depend on its start. So that a search does not depend on those before it, it
 * takes a fit that it has met itself, or one from the start that it would use. */
Stored *store_find(const FitStore *store, const bool *included, size_t count, const Fit *parent);
void store_add(FitStore *store, const bool *included, size_t count, const Fit *fit,
               const Fit *parent);

#endif
