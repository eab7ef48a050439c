/*
 * The visual predictive check, with the prediction correction of Bergstrand et al. (2011): each
 * value is scaled by its bin's typical PRED over its own. The design is simulated again and again
 * at the estimates, whose own uncertainty is left out. Each simulation costs one prediction per
 * subject.
 */
#include "pkcov/pk/vpc.h"

#include "pkcov/numeric/order.h"
#include "pkcov/numeric/stats.h"
#include "pkcov/pk/diagnose.h"

#include <math.h>
#include <string.h>

enum {
    SAMPLES_PER_BIN = 20, /* at least, where the data allow */
    STATISTICS = VPC_MOST_BINS * VPC_STATISTICS,
};

static const double coverage = 0.95; /* of a band */
const double vpc_probabilities[VPC_PERCENTILES] = {0.05, 0.5, 0.95};

typedef struct {
    Vpc *vpc;
    const Fit *fit;
    const PkDesign *design;
    VpcOptions options;
    uint32_t *order;    /* the samples, by time */
    double *factors;    /* that correct them, in that order */
    double *statistics; /* STATISTICS for each simulation */
    double *spare;      /* one for each simulation */
    size_t next_shown;
    bool logs; /* DV holds logarithms, so the factors are added */
} Check;

/* Bins of about equal counts, which never part samples of the same time. */
static void make_bins(Vpc *vpc, const double *times)
{
    size_t wanted = vpc->count / SAMPLES_PER_BIN;
    wanted = wanted < 1 ? 1 : wanted > VPC_MOST_BINS ? VPC_MOST_BINS : wanted;
    for (size_t first = 0; first < vpc->count;) {
        size_t size = (vpc->count - first) / (wanted - vpc->bin_count);
        size_t end = first + (size > 0 ? size : 1);
        size_t tie = end; /* where the samples of the time at the cut begin */
        while (end < vpc->count && times[end] == times[end - 1])
            end++;
        while (tie > first && tie < vpc->count && times[tie] == times[tie - 1])
            tie--;
        if (tie > first && 2 * size < (tie - first) + (end - first))
            end = tie;
        vpc->bins[vpc->bin_count++] = (VpcBin){times[(first + end) / 2], end - first};
        first = end;
    }
}

static void find_factors(Pool *pool, Check *check, const double *population)
{
    double *copy = POOL_NEW(pool, double, check->vpc->count);
    size_t first = 0;
    for (const VpcBin *bin = check->vpc->bins; first < check->vpc->count; first += bin++->count) {
        for (size_t i = 0; i < bin->count; i++)
            copy[i] = population[check->order[first + i]];
        double median = stats_quantile(copy, bin->count, 0.5);
        for (size_t i = first; i < first + bin->count; i++) {
            double own = population[check->order[i]];
            bool corrected = check->options.corrected;
            check->factors[i] = check->logs ? (corrected ? median - own : 0)
                                : corrected && own > 0 && median > 0 ? median / own
                                                                     : 1;
        }
    }
}

static double *corrected(Pool *pool, const Check *check, const double *observed)
{
    double *values = POOL_NEW(pool, double, check->vpc->count);
    for (size_t i = 0; i < check->vpc->count; i++) {
        double value =
            observed[check->order[i]] < check->vpc->limit ? NAN : observed[check->order[i]];
        values[i] = check->logs ? value + check->factors[i] : value * check->factors[i];
    }
    return values;
}

static void find_percentiles(const Vpc *vpc, double *values, double *statistics)
{
    for (const VpcBin *bin = vpc->bins; bin < vpc->bins + vpc->bin_count; values += bin++->count) {
        size_t count = stats_present(values, bin->count, values);
        for (size_t p = 0; p < VPC_PERCENTILES; p++)
            *statistics++ = stats_quantile(values, count, vpc_probabilities[p]);
        *statistics++ = 100 * (1 - (double)count / (double)bin->count);
    }
}

static void simulate(void *context, size_t unit, size_t worker)
{
    (void)worker;
    const Check *check = context;
    Pool *pool = pool_new();
    Random random;
    random_start(&random, check->options.seed, "vpc", unit);
    const PkDesign *design = design_simulate(pool, &check->fit->model, check->design, &random);
    find_percentiles(check->vpc, corrected(pool, check, design->subjects[0].observed),
                     &check->statistics[unit * STATISTICS]);
    pool_free(pool);
}

static void summarise(const Check *check, size_t simulations)
{
    check->vpc->simulations = simulations;
    for (size_t k = 0; k < check->vpc->bin_count * VPC_STATISTICS; k++) {
        VpcBin *bin = &check->vpc->bins[k / VPC_STATISTICS];
        size_t p = k % VPC_STATISTICS;
        for (size_t i = 0; i < simulations; i++)
            check->spare[i] = check->statistics[i * STATISTICS + k];
        size_t count = stats_present(check->spare, simulations, check->spare);
        bin->low[p] = stats_quantile(check->spare, count, (1 - coverage) / 2);
        bin->simulated[p] = stats_quantile(check->spare, count, 0.5);
        bin->high[p] = stats_quantile(check->spare, count, (1 + coverage) / 2);
    }
}

static bool merge(void *context, size_t unit, size_t worker)
{
    (void)worker;
    Check *check = context;
    if (check->options.watch && unit >= check->next_shown) {
        check->next_shown = unit + 1 + unit / 4;
        summarise(check, unit + 1);
        check->options.watch(check->options.context, check->vpc);
    }
    return true;
}

static Diagnostics typical_diagnostics(Pool *pool, const Model *model, const PkDesign *design)
{
    Fit typical = {*model, .etas = POOL_NEW(pool, double, design->count * model->eta_count)};
    return *diagnose(pool, &typical, design);
}

/* A control stream's censored samples become ones like the measured, with the lowest of those for
 * the limit. NULL if none is measured. */
static const PkDesign *plan_uncensored(Pool *pool, const Model *model, const PkDesign *design,
                                       double *limit)
{
    const double *iwres = typical_diagnostics(pool, model, design).iwres, *next = iwres;
    const PkSample *lowest = NULL;
    *limit = INFINITY;
    for (const Subject *subject = design->subjects; subject < design->subjects + design->count;
         subject++) {
        for (size_t j = 0; j < subject->sample_count; j++) {
            if (!isnan(*next++) && subject->observed[j] < *limit) {
                *limit = subject->observed[j];
                lowest = &subject->samples[j];
            }
        }
    }
    Subject *subjects = pool_copy(pool, design->subjects, design->count, sizeof *subjects);
    bool any = false;
    for (Subject *subject = subjects; lowest && subject < subjects + design->count; subject++) {
        Record *records = pool_copy(pool, subject->records, subject->record_count, sizeof *records);
        for (size_t j = 0; j < subject->sample_count; j++) {
            Record *sample = &records[subject->samples[j].record];
            any |= sample->made = isnan(*iwres++);
            sample->like = lowest->row;
            sample->observed = sample->made ? NAN : sample->observed;
        }
        *subject = subject_new(pool, records, subject->record_count, subject->layout);
    }
    *limit = any ? *limit : NAN;
    return lowest ? design_of(pool, subjects, design->count) : NULL;
}

const Vpc *vpc_simulate(Pool *pool, const Fit *fit, const PkDesign *design, VpcOptions options)
{
    Pool *scratch = pool_new();
    const ProgramFacts *facts =
        fit->model.declared ? program_facts(fit->model.program) : &(ProgramFacts){0};
    Vpc *vpc = POOL_NEW(pool, Vpc, 1);
    vpc->limit = design->planned ? design->limit : NAN;
    design = design->planned ? design->planned : design;
    if (facts->has_likelihood &&
        !(design = plan_uncensored(scratch, &fit->model, design, &vpc->limit))) {
        pool_free(scratch);
        return vpc;
    }
    Diagnostics typical = typical_diagnostics(scratch, &fit->model, design),
                *diagnostics = &typical;
    Check check = {vpc,
                   fit,
                   design,
                   options,
                   .order = POOL_NEW(scratch, uint32_t, diagnostics->count),
                   .factors = POOL_NEW(scratch, double, diagnostics->count),
                   .statistics = POOL_NEW(scratch, double, options.simulations *STATISTICS),
                   .spare = POOL_NEW(scratch, double, options.simulations),
                   .logs = facts->predicts_log};
    vpc->dosed = !isnan(stats_moments(diagnostics->since_dose, diagnostics->count).mean);
    double *since_dose = vpc->dosed ? diagnostics->since_dose : diagnostics->time;
    for (size_t i = 0; i < diagnostics->count; i++) {
        vpc->count += !isnan(since_dose[i]);
        since_dose[i] = isnan(since_dose[i]) ? INFINITY : since_dose[i];
    }
    order_rising(since_dose, diagnostics->count, check.order);
    double *times = POOL_NEW(scratch, double, vpc->count);
    for (size_t i = 0; i < vpc->count; i++)
        times[i] = since_dose[check.order[i]];
    make_bins(vpc, times);
    find_factors(scratch, &check, diagnostics->population);
    double observed[STATISTICS];
    find_percentiles(vpc, corrected(scratch, &check, diagnostics->observed), observed);
    for (size_t i = 0; i < vpc->bin_count; i++)
        memcpy(vpc->bins[i].observed, &observed[i * VPC_STATISTICS], sizeof vpc->bins[i].observed);

    if (team_run(options.team, &(Work){options.simulations, simulate, merge, &check}))
        summarise(&check, options.simulations);
    pool_free(scratch);
    return vpc;
}
