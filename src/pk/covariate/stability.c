/*
 * Bootstrap inclusion frequencies (Sauerbrei and Schumacher 1992): subjects are resampled, as the
 * independent units, and the whole search is repeated. Each replicate costs one search.
 */
#include "pkcov/pk/stability.h"

#include "pkcov/numeric/random.h"

#include <math.h>
#include <string.h>

typedef struct {
    bool succeeded;
    bool *included;
    double *estimates; /* for each coefficient; NaN if it was never estimated */
} Outcome;

typedef struct {
    SearchPlan plan;
    const Fit *base;
    const PkDesign *design;
    StabilityOptions options;
    Stability *stability;
    Outcome *outcomes; /* for each worker */
} Bootstrap;

static const Fit *fit_resample(Pool *pool, const Bootstrap *bootstrap, size_t replicate,
                               const PkDesign **resample)
{
    const PkDesign *design = bootstrap->design;
    size_t n = bootstrap->base->model.eta_count;
    Subject *subjects = POOL_NEW(pool, Subject, design->count);
    double *etas = POOL_NEW(pool, double, design->count *n);
    Random random;
    random_start(&random, bootstrap->options.seed, "bootstrap search", replicate);
    for (size_t i = 0; i < design->count; i++) {
        size_t drawn = random_below(&random, design->count);
        subjects[i] = design->subjects[drawn];
        memcpy(&etas[i * n], &bootstrap->base->etas[drawn * n], n * sizeof *etas);
    }
    *resample = design_of(pool, subjects, design->count);
    return fit_model(pool, &bootstrap->base->model, *resample,
                     (FitOptions){bootstrap->options.team, etas});
}

static void run_replicate(void *context, size_t unit, size_t worker)
{
    const Bootstrap *bootstrap = context;
    Outcome *outcome = &bootstrap->outcomes[worker];
    Pool *pool = pool_new();
    const PkDesign *design;
    const Fit *base = fit_resample(pool, bootstrap, unit, &design);
    const Search *search =
        base->status == FIT_FAILED
            ? NULL
            : search_run(pool, &bootstrap->plan, fit_store_new(pool, base, design),
                         (SearchOptions){bootstrap->options.team});
    outcome->succeeded = search && search->finished;
    for (size_t i = 0; i < bootstrap->stability->coefficient_count && outcome->succeeded; i++) {
        const CoefficientTally *tally = &bootstrap->stability->coefficients[i];
        outcome->included[tally->candidate] = search->included[tally->candidate];
        double value =
            search_estimate(search, bootstrap->plan.candidates, tally->candidate, tally->index);
        /* One that has not moved is of a level that the resample lacks. */
        outcome->estimates[i] = value != 0 || search->findings ? value : NAN;
    }
    pool_free(pool);
}

static void tally_add(CoefficientSum *tally, double value)
{
    if (!isnan(value)) {
        tally->sum += value;
        tally->count++;
    }
}

static bool merge_replicate(void *context, size_t unit, size_t worker)
{
    const Bootstrap *bootstrap = context;
    const Outcome *outcome = &bootstrap->outcomes[worker];
    Stability *stability = bootstrap->stability;
    stability->done = unit + 1;
    stability->failed += !outcome->succeeded;
    for (size_t i = 0; i < stability->coefficient_count && outcome->succeeded; i++) {
        CoefficientTally *tally = &stability->coefficients[i];
        tally_add(&tally->all, outcome->estimates[i]);
        if (outcome->included[tally->candidate]) {
            tally_add(&tally->selected, outcome->estimates[i]);
            stability->included[tally->candidate] += tally->index == 0;
        }
    }
    if (bootstrap->options.watch)
        bootstrap->options.watch(bootstrap->options.context, stability);
    return true;
}

const Stability *search_bootstrap(Pool *pool, const SearchPlan *plan, const Fit *base,
                                  const PkDesign *design, StabilityOptions options)
{
    Stability *stability = POOL_NEW(pool, Stability, 1);
    stability->included = POOL_NEW(pool, size_t, plan->count);
    for (size_t i = 0; i < plan->count; i++) {
        for (size_t j = 0; j < plan->candidates[i].effect->size; j++)
            PUSH(pool, stability->coefficients, stability->coefficient_count) =
                (CoefficientTally){i, j};
    }
    size_t workers = team_size(options.team);
    Bootstrap bootstrap = {*plan,   base,      design,
                           options, stability, POOL_NEW(pool, Outcome, workers)};
    bootstrap.plan.most_steps = 0;
    bootstrap.plan.overruling_count = 0;
    for (size_t i = 0; i < workers; i++)
        bootstrap.outcomes[i] = (Outcome){false, POOL_NEW(pool, bool, plan->count),
                                          POOL_NEW(pool, double, stability->coefficient_count)};
    if (options.watch)
        options.watch(options.context, stability);
    team_run(options.team, &(Work){options.replicates, run_replicate, merge_replicate, &bootstrap});
    return stability;
}
