/* What became of every row, and which model was taken and why. */
#include "pkcov/base/files.h"
#include "study/fit/outputs.h"

#include <math.h>

static const struct {
    const char *name, *reason;
} fates[FATE_COUNT] = {
    [FATE_DOSE] = {"dose", "a dose"},
    [FATE_SAMPLE] = {"sample", "a sample that is fitted"},
    [FATE_NO_DRUG] = {"no-drug", "blank before any drug"},
    [FATE_CENSORED] = {"censored", "below the limit"},
    [FATE_MDV] = {"mdv", "left out by MDV"},
    [FATE_ON_DOSE_ROW] = {"on-dose-row", "on a dose's row, and no sample by EVID or MDV"},
    [FATE_EMPTY] = {"empty", "with neither an amount nor a concentration"},
    [FATE_OTHER] = {"other", "resets, missed doses or other events"},
};

static size_t filtered_out(const Dataset *dataset)
{
    return dataset->rows_read - dataset->records->rows;
}

void account_build(const void *state, Figure *figure)
{
    const Analysis *analysis = state;
    Grid *grid = figure_table(figure, "What became of every row", "fate,rows,first_line,meaning");
    for (Fate fate = 0; fate <= FATE_COUNT; fate++) {
        bool read = fate < FATE_COUNT;
        Fated fated =
            read ? analysis->records->fates[fate] : (Fated){filtered_out(analysis->dataset)};
        grid_add(grid, cell_text(read ? fates[fate].name : "filtered"));
        grid_add(grid, cell_count(fated.count));
        grid_add(grid, read && fated.count ? cell_count(dataset_line(analysis->dataset, fated.row))
                                           : cell_blank());
        grid_add(grid, cell_text(read ? fates[fate].reason : "dropped by the filter"));
    }
}

static const char *rows_sentence(Pool *pool, const Analysis *analysis)
{
    const Fated *fated = analysis->records->fates;
    Texts aside = {0};
    size_t total = filtered_out(analysis->dataset);
    if (total > 0)
        texts_printf(pool, &aside, "%zu dropped by the filter", total);
    size_t censored = analysis->model->censors ? fated[FATE_CENSORED].count : 0;
    for (Fate fate = FATE_NO_DRUG; fate < FATE_COUNT; fate++) {
        if (fate == FATE_CENSORED && censored)
            continue;
        total += fated[fate].count;
        if (fated[fate].count > 0)
            texts_printf(pool, &aside, "%zu %s", fated[fate].count, fates[fate].reason);
    }
    size_t without = analysis->dataset->subject_count - analysis->design->count;
    return pool_printf(
        pool, "%zu rows: %zu doses, %zu samples%s, %s%s.", analysis->dataset->rows_read,
        fated[FATE_DOSE].count, fated[FATE_SAMPLE].count,
        censored ? pool_printf(pool, " and %zu below the limit, fitted by M3", censored) : "",
        total ? pool_printf(pool, "%zu set aside (%s)", total, texts_join(pool, aside, "; "))
              : "none set aside",
        without ? pool_printf(pool, "; subjects without a sample: %zu", without) : "");
}

const char *run_values(Pool *pool, const Analysis *analysis)
{
    ControlResults results = analysis->run->results;
    if (!results.path || analysis->initial)
        return "the initial values";
    return pool_printf(pool, "the final values in %s%s", path_name(results.path),
                       results.rounded ? ", which have three digits" : "");
}

static const char *run_account(Pool *pool, const Analysis *analysis)
{
    const NonmemRun *run = analysis->run;
    const char *own = "";
    if (run->control->sampled)
        own = pool_printf(pool, " The run was estimated by %s, so NONMEM's OFV is not comparable.",
                          run->control->method);
    else if (run->own_data && isfinite(run->results.ofv))
        own = pool_printf(pool, " NONMEM's OFV for the run as it was made is %.3f.",
                          run->results.ofv);
    return pool_printf(pool, "%s, %s %s.%s", approximation_name(analysis->model->method),
                       analysis->evaluate ? "at" : "from", run_values(pool, analysis), own);
}

const char *analysis_account(Pool *pool, const Analysis *analysis)
{
    static const char *const counts[] = {"One compartment", "Two compartments",
                                         "Three compartments"};
    const Model *model = analysis->fit ? &analysis->fit->model : analysis->model;
    if (analysis->run)
        return pool_printf(pool, "%s %s", rows_sentence(pool, analysis),
                           run_account(pool, analysis));
    bool twins = model->absorbed && model->pace != PACE_EITHER && !analysis->evaluate &&
                 (!analysis->fit || analysis->fit->flipped == (model->pace == PACE_SLOWER));
    return pool_printf(pool, "%s %s, %s%s, %s%s%s.", rows_sentence(pool, analysis),
                       counts[model->compartments - 1],
                       !model->absorbed && !model->zero_order
                           ? "intravenous doses"
                           : pool_printf(pool, "%s absorption%s", model_absorption(model),
                                         model->bioavailable ? " with F" : ""),
                       model->lagged ? " after a lag" : "", analysis->route_reason,
                       model->saturable ? "; elimination saturates" : "",
                       !twins ? ""
                       : model->pace == PACE_SLOWER
                           ? "; absorption is slower than elimination, as asked"
                           : "; absorption is taken to be faster than elimination");
}
