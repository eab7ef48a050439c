#include "pk/covariate/fit_store.h"

#include <string.h>

FitStore *fit_store_new(Pool *pool, const Fit *base, const PkDesign *design)
{
    return pool_copy(pool, &(FitStore){pool, base, design}, 1, sizeof(FitStore));
}

Stored *store_find(const FitStore *store, const bool *included, size_t count, const Fit *parent)
{
    Stored *found = NULL;
    for (Stored *stored = store->fits; stored && stored < store->fits + store->count; stored++) {
        if (stored->stale || memcmp(stored->included, included, count) != 0)
            continue;
        if (stored->visit == store->visit)
            return stored;
        found = stored->parent == parent ? stored : found;
    }
    if (found)
        found->visit = store->visit;
    return found;
}

void store_add(FitStore *store, const bool *included, size_t count, const Fit *fit,
               const Fit *parent)
{
    PUSH(store->pool, store->fits, store->count) =
        (Stored){pool_copy(store->pool, included, count, sizeof(bool)), fit, parent, store->visit};
}
