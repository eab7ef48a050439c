/* The design's settings, and running the experiments that the outputs need. */
#include "study/selection/selection.h"

#include <math.h>

enum {
    MOST_GRID_CELLS = 20000,
    LARGEST_CURVE_SIZE = 5000,
    UNIT_COST = 20000
};

#define VARIANCE_STOPS "0.005|0.01|0.02|0.03|0.045|0.06|0.075|0.09|0.12|0.15|0.2|0.3|0.5|1"

const Setting design_settings[] = {
    {"observations", "samples each", .type = SETTING_COUNT,
     .offset = offsetof(DesignSettings, design.observations), .initial = "2", .min = 1, .max = 1000,
     .stops = "1|2|3|4|5|6|8|10|15|20|50",
     .help = "Samples per subject. More of them average out the residual error, but not the "
             "variability between subjects."},
    {"effect", "effect size", .type = SETTING_REAL,
     .offset = offsetof(DesignSettings, design.effect),
     .unset = "one that explains half the variability", .min = -10, .max = 10,
     .stops = "0|0.1|0.2|0.3|0.4|0.5|0.6|0.7|0.8|0.9|1|1.1|1.2|1.3|1.4|1.5|1.75|2|2.5|3",
     .help = "The true coefficient on log clearance; 1 in the paper. With real data it is that "
             "of the first covariate's log, such as 0.75 for WT."},
    {"covariate-variance", "covariate variance", .type = SETTING_REAL,
     .offset = offsetof(DesignSettings, design.covariate_variance),
     .unset = "0.045, or the real one", .min = 1e-4, .max = 10, .stops = VARIANCE_STOPS,
     .help = "The variance of each covariate. A covariate that varies more moves clearance "
             "more, and is easier to find."},
    {"omega", .type = SETTING_REAL, .offset = offsetof(DesignSettings, design.omega),
     .initial = "0.045", .max = 10, .stops = VARIANCE_STOPS,
     .help =
         "The variance of log clearance that no covariate explains. 0.045 is a CV of about 21%."},
    {"sigma", .type = SETTING_REAL, .offset = offsetof(DesignSettings, design.sigma),
     .initial = "0.09", .min = 1e-4, .max = 10, .stops = VARIANCE_STOPS,
     .help = "The residual variance of a log concentration. 0.09 is a CV of about 30%."},
    {"rival", .type = SETTING_CHOICE, .offset = offsetof(DesignSettings, rival),
     .initial = "covariate", .choices = (const char *const[]){"covariate", "none", NULL},
     .help = "What is true when X is not: a correlated covariate, as in the paper, or none at "
             "all. With none, X must pass a test to enter."},
    {"significance", "p to enter", .type = SETTING_REAL,
     .offset = offsetof(DesignSettings, design.significance), .min = 1e-10, .max = 1,
     .stops = "0.05|0.001|0.005|0.01|0.1|0.2|0.5|1", .argument = "P",
     .help = "Lets no covariate win, unless one is significant at this level; the power uses it "
             "too. Without it, one covariate always enters."},
    {"validation", .type = SETTING_COUNT, .offset = offsetof(DesignSettings, design.validation),
     .unset = "exact", .min = 10, .max = 1e6, .stops = "10000|100|1000|100000",
     .help = "Scores the models on this many simulated new subjects (10000 in the paper), "
             "rather than on the exact expectation."},
    {"replicates", .type = SETTING_COUNT, .offset = offsetof(DesignSettings, replicates),
     .initial = "10000", .min = 2, .max = 1e9,
     .help = "How many studies to simulate. Four times as many halve the Monte Carlo error; the "
             "paper ran 100."},
    {0},
};

SelectionDesign design_from(const DesignSettings *settings)
{
    SelectionDesign design = settings->design;
    design.lone = settings->rival == 1;
    design.effect = isnan(design.effect) ? 1 : design.effect;
    design.covariate_variance =
        isnan(design.covariate_variance) ? PAPERS_VARIANCE : design.covariate_variance;
    return design;
}

typedef struct {
    Experiment *items;
    size_t count;
} Experiments;

/* Round sizes, up to where the data nearly always decide, by a normal approximation. */
static void add_curve(Pool *pool, const Selection *selection, Experiments *list)
{
    static const double rungs[] = {10, 12, 15, 20, 25, 30, 40, 50, 60, 80};
    const SelectionDesign *design = &selection->design;
    double signal = design->effect * design->effect * design->covariate_variance;
    double noise = design->omega + design->sigma / (double)design->observations;
    double alike = design->lone ? 0 : fabs(selection->correlation);
    double largest = fmin(14 * noise / signal / (1 - alike) + 30, LARGEST_CURVE_SIZE);
    Experiment experiment = {design, trial_least_subjects(design->observations),
                             selection->correlation};
    PUSH(pool, list->items, list->count) = experiment;
    for (size_t i = COUNT_OF(rungs) - 1; (double)experiment.subjects < largest; i++) {
        size_t decade = i / COUNT_OF(rungs);
        experiment.subjects =
            (size_t)lround(rungs[i % COUNT_OF(rungs)] * pow(10, (double)decade - 1));
        PUSH(pool, list->items, list->count) = experiment;
    }
}

static Experiments plan(Job *job, Selection *selection)
{
    Pool *pool = job_pool(job);
    Experiments list = {0};
    Reals priors = selection->priors;
    for (size_t i = 0; job_needs(job, NEEDS_GRID) && i < selection->sizes.count; i++) {
        for (size_t j = 0; j < selection->correlations.count; j++)
            PUSH(pool, list.items, list.count) =
                (Experiment){&selection->design, (size_t)selection->sizes.items[i],
                             selection->correlations.items[j], priors.items, priors.count};
    }
    size_t focus = list.count;
    if (job_needs(job, NEEDS_FOCUS)) {
        double *own = POOL_NEW(pool, double, priors.count + 1);
        for (size_t i = 0; i <= priors.count; i++)
            own[i] = i < priors.count ? priors.items[i] : selection->prior;
        PUSH(pool, list.items, list.count) = (Experiment){
            &selection->design, (size_t)selection->subjects, selection->correlation, own,
            priors.count + 1,   .keeps_picks = true};
    }
    size_t curve = list.count;
    if (job_needs(job, NEEDS_CURVE))
        add_curve(pool, selection, &list);
    selection->grid = job_needs(job, NEEDS_GRID) ? list.items : NULL;
    selection->focus = job_needs(job, NEEDS_FOCUS) ? list.items + focus : NULL;
    selection->curve = job_needs(job, NEEDS_CURVE) ? list.items + curve : NULL;
    selection->curve_count = list.count - curve;
    return list;
}

typedef struct {
    Job *job;
    const Selection *selection;
    Experiments totals;
    Experiment **parts; /* of each worker */
    size_t replicates, block;
} Simulation;

static size_t block_end(const Simulation *simulation, size_t unit)
{
    size_t end = (unit + 1) * simulation->block;
    return end < simulation->replicates ? end : simulation->replicates;
}

static void run_block(void *context, size_t unit, size_t worker)
{
    const Simulation *simulation = context;
    experiments_run(simulation->parts[worker], simulation->totals.count, unit * simulation->block,
                    block_end(simulation, unit));
}

static bool merge_block(void *context, size_t unit, size_t worker)
{
    const Simulation *simulation = context;
    for (size_t i = 0; i < simulation->totals.count; i++)
        experiment_absorb(&simulation->totals.items[i], &simulation->parts[worker][i]);
    job_progress(simulation->job, simulation->selection, block_end(simulation, unit),
                 simulation->replicates, "replicates");
    return true;
}

static bool check_plan(Experiments list, size_t *cost, Error *error)
{
    size_t cells = 0;
    *cost = 1;
    for (const Experiment *experiment = list.items; experiment < list.items + list.count;
         experiment++) {
        size_t least = trial_least_subjects(experiment->design->observations);
        if (experiment->subjects < least)
            return FAIL(error,
                        "with %zu subjects the mean iOFV or its error does not exist; use at "
                        "least 6, or 7 with one observation each",
                        experiment->subjects);
        cells += experiment->prior_count;
        *cost += 4 + experiment->prior_count +
                 (experiment->design->pairs ? experiment->subjects / 16 : 0);
    }
    return cells <= MOST_GRID_CELLS ||
           FAIL(error, "subjects, correlation and prior make %zu combinations; the limit is %d",
                cells, MOST_GRID_CELLS);
}

bool selection_run(Job *job, Selection *selection, size_t replicates, Error *error)
{
    Pool *pool = job_pool(job);
    Simulation simulation = {job, selection, plan(job, selection), .replicates = replicates};
    Experiments totals = simulation.totals;
    size_t cost;
    if (!check_plan(totals, &cost, error))
        return false;
    /* About a millisecond, so that a cancellation is prompt. */
    simulation.block = 2 + UNIT_COST / cost;

    size_t workers = team_size(job_team(job));
    simulation.parts = POOL_NEW(pool, Experiment *, workers);
    for (size_t i = 0; i < totals.count; i++)
        experiment_prepare(pool, &totals.items[i]);
    for (size_t worker = 0; worker < workers; worker++) {
        simulation.parts[worker] = POOL_NEW(pool, Experiment, totals.count);
        for (size_t i = 0; i < totals.count; i++)
            simulation.parts[worker][i] = experiment_like(pool, &totals.items[i]);
    }
    size_t units = (replicates + simulation.block - 1) / simulation.block;
    return team_run(job_team(job), &(Work){units, run_block, merge_block, &simulation});
}
