/* The visual predictive check of each stratum, as a plot and a table. */
#include "pkcov/numeric/stats.h"
#include "study/fit/outputs.h"

#include <math.h>

enum {
    MOST_STRATA = 12
};

const Setting vpc_settings[] = {
    {"simulations", .type = SETTING_COUNT, .offset = offsetof(VpcSettings, simulations),
     .initial = "200", .min = 20, .max = 100000,
     .help = "How often the predictive check simulates the study. More make its bands "
             "steadier, but not narrower."},
    {"corrected", .type = SETTING_FLAG, .offset = offsetof(VpcSettings, corrected),
     .initial = "yes",
     .help = "Scales each sample in the predictive check by its population prediction, so that "
             "different doses and covariates can share a bin."},
    {"stratify", .type = SETTING_TEXT, .offset = offsetof(VpcSettings, stratify), .argument = "COL",
     .unset = "none",
     .help = "Checks each level of a column apart, or the halves below and above its median. A "
             "missing effect then shows."},
    {0},
};

struct Strata {
    Texts names;
    const Vpc *checks[MOST_STRATA]; /* NULL until they have begun */
};

/* Each row's stratum, or -1. */
static double *cut_strata(Pool *pool, const Analysis *analysis, const Column *column, Texts *names)
{
    size_t rows = analysis->dataset->records->rows;
    double *strata = column ? pool_copy(pool, column->values, rows, sizeof *strata)
                            : POOL_NEW(pool, double, rows);
    if (!column)
        texts_add(pool, names, "");
    for (size_t i = 0; column && i < column->levels.count; i++)
        texts_printf(pool, names, "%s %s", column->name, column->levels.items[i]);
    if (!column || names->count > 0)
        return strata;
    double *firsts = POOL_NEW(pool, double, analysis->design->count);
    for (size_t i = 0; i < analysis->design->count; i++)
        firsts[i] = strata[analysis->design->subjects[i].samples->row];
    double median =
        stats_quantile(firsts, stats_present(firsts, analysis->design->count, firsts), 0.5);
    for (size_t row = 0; row < rows; row++)
        strata[row] = isnan(strata[row]) ? NAN : (double)(strata[row] > median);
    texts_printf(pool, names, "%s <= %s", column->name, number_text(pool, median, 4));
    texts_printf(pool, names, "%s > %s", column->name, number_text(pool, median, 4));
    return strata;
}

typedef struct {
    Job *job;
    FitState *state;
    Strata *strata;
} Watcher;

static void show_provisional(void *context, const Vpc *vpc)
{
    const Watcher *watcher = context;
    watcher->strata->checks[watcher->strata->names.count - 1] = vpc;
    job_progress(watcher->job, watcher->state, vpc->simulations, watcher->state->check.simulations,
                 "simulations");
}

bool vpc_run(Job *job, FitState *state, Error *error)
{
    static const Stage stage = {{{vpc_settings}, {seed_settings}}};
    const Analysis *analysis = &state->analysis;
    const VpcSettings *settings = &state->check;
    const char *by =
        settings->stratify && !text_same(settings->stratify, "none") ? settings->stratify : NULL;
    const Column *column = by ? table_find(analysis->dataset->records, by, error) : NULL;
    if (by && !column)
        return FAIL_WITHIN(error, "{{stratify}}: ");
    if (column && column->levels.count > MOST_STRATA)
        return FAIL(error, "{{stratify}}: %s has over %d levels; group them with {{derive}}", by,
                    MOST_STRATA);
    Memo memo = job_recall(job, &stage, (Basis){{analysis->fit}});
    if ((state->strata = memo.value))
        return true;
    Watcher watcher = {job, state, POOL_NEW(memo.pool, Strata, 1)};
    state->strata = watcher.strata;
    Texts names = {0};
    const double *strata = cut_strata(memo.pool, analysis, column, &names);
    for (size_t k = 0; k < names.count; k++) {
        Pool *scratch = pool_new();
        bool *rows = analysis_shown_rows(scratch, analysis);
        for (size_t row = 0; row < analysis->dataset->records->rows; row++)
            rows[row] &= strata[row] == (double)k;
        FitPart part = fit_part(scratch, analysis->fit, analysis->design, rows);
        VpcOptions options = {settings->simulations, state->seed,      settings->corrected,
                              job_team(job),         show_provisional, &watcher};
        if (part.design->count > 0) {
            size_t place = watcher.strata->names.count;
            texts_add(memo.pool, &watcher.strata->names, names.items[k]);
            watcher.strata->checks[place] =
                vpc_simulate(memo.pool, &part.fit, part.design, options);
        }
        pool_free(scratch);
    }
    job_remember(job, memo, watcher.strata);
    job_progress(job, NULL, settings->simulations, settings->simulations, "simulations");
    return true;
}

static void add_statistic(Figure *figure, const Vpc *vpc, size_t p, bool band)
{
    double x[VPC_MOST_BINS], y[VPC_MOST_BINS], high[VPC_MOST_BINS];
    for (size_t i = 0; i < vpc->bin_count; i++) {
        x[i] = vpc->bins[i].time;
        y[i] = band ? vpc->bins[i].low[p] : vpc->bins[i].observed[p];
        high[i] = vpc->bins[i].high[p];
    }
    bool median = p == VPC_CENSORED || vpc_probabilities[p] == 0.5;
    if (band)
        figure_add_series(figure, (Series){SERIES_BAND, ink_series(median),
                                           p == VPC_CENSORED ? NULL
                                           : median          ? "model median"
                                                             : "model 5%, 95%",
                                           vpc->bin_count, x, y, high});
    else
        figure_add_series(figure, (Series){vpc->bin_count > 1 ? SERIES_LINE : SERIES_POINTS,
                                           INK_PLAIN, "data", vpc->bin_count, x, y});
}

static void add_stratum(Figure *figure, const FitState *state, const char *name, const Vpc *vpc)
{
    Pool *pool = figure->pool;
    Axis time = {time_label(pool, &state->analysis, vpc->dosed ? "time after dose" : "time")};
    figure_add_plot_facet(figure, *name ? name : NULL, time,
                          concentration_axis(pool, &state->analysis, state->view.log));
    for (size_t k = 0; k < 2 * (size_t)VPC_PERCENTILES; k++)
        add_statistic(figure, vpc, k % VPC_PERCENTILES, k < VPC_PERCENTILES);
    if (isnan(vpc->limit))
        return;
    const char *below = pool_printf(pool, "%% below %s", number_text(pool, vpc->limit, 3));
    figure_add_plot_facet(figure, *name ? pool_printf(pool, "%s, %s", name, below) : NULL, time,
                          (Axis){below, 0, 100});
    add_statistic(figure, vpc, VPC_CENSORED, true);
    add_statistic(figure, vpc, VPC_CENSORED, false);
}

void vpc_build(const void *data, Figure *figure)
{
    const FitState *state = data;
    const Strata *strata = state->strata;
    const char *title = state->check.corrected ? "Prediction-corrected predictive check"
                                               : "Visual predictive check";
    size_t inside = 0, count = 0;
    figure_plot(figure, title);
    for (size_t k = 0; strata && k < strata->names.count; k++) {
        const Vpc *vpc = strata->checks[k];
        if (vpc->bin_count > 0)
            add_stratum(figure, state, strata->names.items[k], vpc);
        for (size_t i = 0; i < vpc->bin_count * VPC_PERCENTILES; i++) {
            const VpcBin *bin = &vpc->bins[i / VPC_PERCENTILES];
            size_t p = i % VPC_PERCENTILES;
            inside += bin->low[p] <= bin->observed[p] && bin->observed[p] <= bin->high[p];
            count += !isnan(bin->observed[p]);
        }
    }
    if (count > 0) {
        figure->caption = figure->finding = pool_printf(
            figure->pool, "%zu of %zu percentiles%s lie in their 95%% bands.", inside, count,
            isnan(strata->checks[0]->limit) ? "" : " of the samples above the limit");
        return;
    }
    figure_prose(figure, title);
    figure_add_paragraph(
        figure, strata ? "The code gives these samples' likelihood, and no way to simulate them."
                       : "The simulations start once the model is fitted.");
}

void vpc_table_build(const void *data, Figure *figure)
{
    const Strata *strata = ((const FitState *)data)->strata;
    bool named = strata && strata->names.count > 0 && *strata->names.items[0];
    bool censored = strata && strata->names.count > 0 && !isnan(strata->checks[0]->limit);
    Grid *grid = figure_table(
        figure, "Percentiles of the data and of the simulations",
        pool_printf(figure->pool, "time,n,percentile,observed,simulated,low,high%s%s",
                    named ? ",stratum" : "",
                    censored ? ",censored=% below,censored_low=low,censored_high=high" : ""));
    if (censored)
        figure->caption = "The percentiles are of the samples above the limit. The last three "
                          "columns are the percentage below it.";
    for (size_t k = 0; strata && k < strata->names.count; k++) {
        for (size_t i = 0; i < strata->checks[k]->bin_count * VPC_PERCENTILES; i++) {
            const VpcBin *bin = &strata->checks[k]->bins[i / VPC_PERCENTILES];
            size_t p = i % VPC_PERCENTILES;
            grid_add(grid, cell_number(bin->time, 3));
            grid_add(grid, cell_count(bin->count));
            grid_add(grid, cell_fixed(100 * vpc_probabilities[p], 0));
            grid_add(grid, cell_number(bin->observed[p], 3));
            grid_add(grid, cell_number(bin->simulated[p], 3));
            grid_add(grid, cell_number(bin->low[p], 3));
            grid_add(grid, cell_number(bin->high[p], 3));
            if (named)
                grid_add(grid, cell_text(strata->names.items[k]));
            const double shares[] = {bin->observed[VPC_CENSORED], bin->low[VPC_CENSORED],
                                     bin->high[VPC_CENSORED]};
            for (size_t s = 0; censored && s < COUNT_OF(shares); s++)
                grid_add(grid, cell_rounded(shares[s], 0));
        }
    }
}
