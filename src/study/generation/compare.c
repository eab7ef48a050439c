/* pkcov compare: how well each method reproduces real subjects. */
#include "study/generation/compare.h"

#include "pkcov/numeric/loess.h"
#include "pkcov/study/studies.h"
#include "study/generation/story.h"

#include <math.h>

enum {
    MOST_VALUES = 200000000, /* in one replicate, which is held for its medians */
    MOST_RELATED = 5,        /* numbers whose pairs are all checked */
};

enum {
    NEEDS_SAMPLE = 1, /* of each method's first replicate */
    NEEDS_REPLICATES = 2,
    NEEDS_DONORS = 4,
    NEEDS_FOLDS = 8,
    NEEDS_AXES = 16,
    NEEDS_LOESS = 32,
    NEEDS_ALL_LOESS = 64,
    NEEDS_FOCUS = 128,
    NEEDS_STORY = 256,
};
static const size_t donor_counts[] = {1, 2, 5, 10, 20, 50, 100, 200};

typedef struct {
    DataSettings data;
    unsigned methods;
    int focus;
    bool greys;
    size_t replicates, step, seed;
    SplitSettings split;
    DrawSettings draw;
    Tuning tuning;
    Texts axes;
    Reals times;
} CompareSettings;

static const Setting compare_settings[] = {
    {"methods", .type = SETTING_CHOICES, .offset = offsetof(CompareSettings, methods),
     .initial = "all", .choices = method_names, .words = METHOD_WORDS,
     .stops = "all|bs,mvnd,cd|bs|mvnd|cd|seq|copula|mvnd,copula|cd,seq",
     .help = "The paper's three are BS, MVND and CD. seq builds covariates one at a time, and the "
             "copula joins the real margins by a normal."},
    {"focus", "method", SETTING_CHOICE, offsetof(CompareSettings, focus), .initial = "mvnd",
     .choices = method_names, .words = METHOD_WORDS,
     .help = "BS resamples subjects, MVND draws from one normal, the copula from its ranks, CD "
             "each covariate given all others, and seq one at a time."},
    {"step", .type = SETTING_COUNT, .offset = offsetof(CompareSettings, step), .initial = "1",
     .min = 1, .max = 1e6, .step = 1,
     .help = "How far the method has come: one subject move by move, then the population, then its "
             "replicates."},
    {"grey", .type = SETTING_FLAG, .offset = offsetof(CompareSettings, greys),
     .help = "Greys out the errors over 30% and marks them with #, as the paper's figures do."},
    {"replicates", .type = SETTING_COUNT, .offset = offsetof(CompareSettings, replicates),
     .initial = "30", .min = 1, .max = 1e7, .stops = "1|5|10|30|100|300|1000|3000|10000",
     .help = "How many virtual populations each method makes. rBias is their mean error, and rRMSE "
             "their typical one. The paper used 30."},
    {0},
};

static bool choose_entrants(Job *job, const CompareSettings *settings, Comparison *comparison,
                            Error *error)
{
    Texts excused = {0};
    Pool *pool = job_pool(job);
    unsigned methods = job_needs(job, NEEDS_STORY) ? 0 : settings->methods;
    methods |= (unsigned)job_needs(job, NEEDS_FOCUS) << settings->focus;
    for (MethodKind method = 0; method < METHOD_COUNT; method++) {
        if (!(methods >> method & 1))
            continue;
        if (!method_extrapolates(method) && comparison->split.extrapolated >= 0)
            texts_add(pool, &excused, method_label(method));
        else
            PUSH(pool, comparison->entrants, comparison->entrant_count) =
                (Entrant){method, settings->tuning.donors};
    }
    const char *excuse = pool_printf(pool, "%s cannot extrapolate: every value is a real subject's",
                                     texts_join(pool, excused, " and "));
    if (comparison->entrant_count == 0)
        return FAIL(error, "%s; choose mvnd, cd or seq, or {{scenario A}}", excuse);
    if (excused.count > 0)
        job_note(job, "%s.", excuse);
    if (!job_needs(job, NEEDS_REPLICATES | NEEDS_SAMPLE | NEEDS_FOLDS))
        comparison->entrant_count = 0;
    comparison->method_count = comparison->entrant_count;
    for (size_t i = 0; job_needs(job, NEEDS_DONORS) && i < COUNT_OF(donor_counts); i++) {
        if (i == 0 || donor_counts[i] <= comparison->split.train->table->rows)
            PUSH(pool, comparison->entrants, comparison->entrant_count) =
                (Entrant){METHOD_CD, donor_counts[i]};
    }
    comparison->focus = comparison->entrants;
    for (size_t m = 0; m < comparison->method_count; m++) {
        if ((int)comparison->entrants[m].method == settings->focus)
            comparison->focus = &comparison->entrants[m];
    }
    return true;
}

static bool fit_entrants(Job *job, Comparison *comparison, Error *error)
{
    Pool *pool = job_pool(job);
    Options *options = comparison->split.fitting;
    options_set(options, subjects_settings, pool_printf(pool, "%zu", comparison->recipe.subjects),
                NULL);
    for (size_t e = 0; e < comparison->entrant_count; e++) {
        Entrant *entrant = &comparison->entrants[e];
        const char *donors = pool_printf(pool, "%zu", entrant->donors);
        options_set(options, method_settings, method_names[entrant->method], NULL);
        options_set(options, setting_in(tuning_settings, "donors"), donors, NULL);
        const char *variant = e < comparison->method_count ? method_names[entrant->method] : donors;
        entrant->population =
            load_population(job, variant, comparison->split.train, NULL, options, true, error);
        if (!entrant->population)
            return FAIL_WITHIN(error, "%s: ", method_label(entrant->method));
        if (entrant->method == METHOD_SEQ && population_borrows(entrant->population))
            job_note(job, "seq borrows its trends with age from a reference population; "
                          "{{reference none}} shows it without.");
        job_progress(job, NULL, e + 1, comparison->entrant_count, "methods fitted");
    }
    return true;
}

static void add_relation(Pool *pool, Comparison *comparison, size_t x, size_t y)
{
    const Table *real = table_unweighted(pool, comparison->split.real, 0);
    LoessPair relation = {x, y};
    Moments along = comparison->moments[x];
    for (size_t i = 0; i < CURVE_POINTS; i++)
        relation.at[i] = along.max - (along.max - along.min) * (double)(CURVE_POINTS - 1 - i) /
                                         (CURVE_POINTS - 1);
    relation.at[0] = along.min;
    loess(real->columns[x].values, real->columns[y].values, real->rows, relation.at, relation.real,
          CURVE_POINTS);
    PUSH(pool, comparison->relations, comparison->relation_count) = relation;
}

static void measure_real(Job *job, Comparison *comparison)
{
    Pool *pool = job_pool(job);
    const Table *real = comparison->split.real;
    const Numbers *numbers = &comparison->numbers;
    comparison->statistics = statistics_list(pool, real, comparison->split.extrapolated);
    comparison->originals = POOL_NEW(pool, double, comparison->statistics.count);
    comparison->moments = POOL_NEW(pool, Moments, real->width);
    statistics_measure(comparison->statistics, real, comparison->originals, comparison->moments);
    if (numbers->count > 1 && job_needs(job, NEEDS_LOESS | NEEDS_ALL_LOESS))
        add_relation(pool, comparison, numbers->x, numbers->y);
    for (size_t b = 1; job_needs(job, NEEDS_ALL_LOESS) && b < numbers->count && b < MOST_RELATED;
         b++) {
        for (size_t a = 0; a < b; a++)
            add_relation(pool, comparison, numbers->columns[a], numbers->columns[b]);
    }
}

/* Of the axes. The training and the test subjects must both be able to reach it. */
static void measure_correlation(Job *job, Comparison *comparison)
{
    const Split *split = &comparison->split;
    size_t x = comparison->numbers.x, y = comparison->numbers.y;
    comparison->correlation = correlation_in(split->train->table, x, y);
    comparison->feasible = source_feasible(job, "train", split->train, x, y);
    if (!split->divided)
        return;
    Feasible test = source_feasible(job, "test", split->test, x, y);
    comparison->feasible.low = fmax(comparison->feasible.low, test.low);
    comparison->feasible.high = fmin(comparison->feasible.high, test.high);
}

static bool prepare(Job *job, const CompareSettings *settings, Comparison *comparison, Error *error)
{
    Split *split = &comparison->split;
    Recipe *recipe = &comparison->recipe;
    *recipe =
        (Recipe){.subjects = settings->draw.subjects, .tuning = settings->tuning, .raw = true};
    if (!split_load(job, &settings->data, settings->split, *recipe, split, error))
        return false;
    if (split->extrapolated >= 0 &&
        !load_reference(job, job_options(job), &recipe->tuning.reference, error))
        return false;
    const Table *whole = split->whole->table;
    recipe->subjects = recipe->subjects ? recipe->subjects : whole->rows;
    if (recipe->subjects < 2 || recipe->subjects * whole->width > MOST_VALUES)
        return FAIL(error, "with these covariates, compare takes from 2 to %zu subjects",
                    MOST_VALUES / whole->width);
    comparison->steered = POOL_NEW(job_pool(job), bool, whole->width);
    if (split->extrapolated >= 0)
        comparison->steered[split->extrapolated] = true;
    if (split->divided)
        job_note(job, "Learning from %zu subjects, and scoring against %zu.",
                 split->train->table->rows, split->real->rows);
    Texts axes = job_needs(job, NEEDS_AXES | NEEDS_LOESS) ? settings->axes : (Texts){0};
    return numbers_find(job_pool(job), whole, axes, &comparison->numbers, error) &&
           choose_entrants(job, settings, comparison, error);
}

static bool run(Job *job, const void *options, const void **state, Error *error)
{
    const CompareSettings *settings = options;
    Comparison *comparison = POOL_NEW(job_pool(job), Comparison, 1);
    *comparison = (Comparison){.seed = settings->seed,
                               .replicates = settings->replicates,
                               .greys = settings->greys,
                               .correlation = NAN};
    *state = comparison;
    if (!prepare(job, settings, comparison, error))
        return false;
    if (comparison->numbers.count > 1 && job_needs(job, NEEDS_AXES | NEEDS_LOESS))
        measure_correlation(job, comparison);
    comparison->scored = job_needs(job, NEEDS_REPLICATES | NEEDS_DONORS);
    if (comparison->scored || job_needs(job, NEEDS_SAMPLE)) {
        comparison->replicates = comparison->scored ? settings->replicates : 1;
        measure_real(job, comparison);
        if (!fit_entrants(job, comparison, error) ||
            (job_needs(job, NEEDS_STORY) && !story_plan(job, comparison, settings->step, error)) ||
            !compare_run_replicates(job, comparison, error))
            return false;
    }
    if (!comparison->story)
        comparison->replicates = settings->replicates;
    return !job_needs(job, NEEDS_FOLDS) || compare_run_folds(job, comparison, error);
}

static size_t add_first_samples(const Comparison *comparison, PlottedSample *samples)
{
    for (size_t m = 0; m < comparison->method_count; m++) {
        const Entrant *entrant = &comparison->entrants[m];
        samples[m] = (PlottedSample){method_label(entrant->method), ink_series(entrant->method),
                                     entrant->first};
    }
    return comparison->method_count;
}

static void build_histograms(const void *state, Figure *figure)
{
    const Comparison *comparison = state;
    const Split *split = &comparison->split;
    PlottedSample samples[METHOD_COUNT];
    size_t count = add_first_samples(comparison, samples);
    PlottedSample real = {split->divided ? "test" : "real", INK_PLAIN, split->real};
    plot_sample_histograms(figure, &comparison->numbers, &real, samples, count);
}

static void build_split(const void *state, Figure *figure)
{
    const Comparison *comparison = state;
    PlottedSample train = {"train", INK_PLAIN, comparison->split.train->real};
    PlottedSample test = {"test", INK_ACCENT, comparison->split.real};
    plot_sample_histograms(figure, &comparison->numbers, &train, &test, 1);
    figure->title = "Training and test subjects";
    const Split *split = &comparison->split;
    figure->finding =
        split->divided
            ? pool_printf(figure->pool,
                          "The methods learn from %zu subjects, and must predict %zu others.",
                          split->train->table->rows, split->real->rows)
            : "The methods are scored on the subjects that they learnt from. The knob predict "
              "gives them others.";
}

static void build_scatter(const void *state, Figure *figure)
{
    const Comparison *comparison = state;
    PlottedSample samples[METHOD_COUNT];
    size_t count = add_first_samples(comparison, samples);
    plot_sample_scatter(figure, &comparison->numbers, comparison->split.real,
                        comparison->split.judge, comparison->steered, samples, count);
}

static void summarise(const void *state, Result *result)
{
    const Comparison *comparison = state;
    const Table *whole = comparison->split.whole->table;
    if (comparison->folds > 0)
        result->headline = compare_joint_headline(result->pool, comparison);
    else if (comparison->scored)
        result->headline = compare_largest_error(result->pool, comparison);
    else if (comparison->entrants->done > 0)
        result->headline = compare_implausible(result->pool, comparison);
    population_add_hints(comparison->split.whole, whole->rows, result);
    numbers_add_hint(&comparison->numbers, whole, result);
    if (comparison->story)
        story_add_hint(comparison->story, result);
    if (!isnan(comparison->correlation)) {
        Hint *hint = correlation_add_hint(result, "correlation", comparison->correlation,
                                          comparison->feasible);
        hint->line = pool_printf(
            result->pool,
            "%s:%s=", column_name_in_list(result->pool, &whole->columns[comparison->numbers.x]),
            column_name_in_list(result->pool, &whole->columns[comparison->numbers.y]));
    }
    Texts numbers = {0};
    texts_add(result->pool, &numbers, "");
    for (size_t k = 0; k < comparison->numbers.count; k++) {
        const Column *column = &whole->columns[comparison->numbers.columns[k]];
        if (!column->formula)
            texts_add(result->pool, &numbers, column->name);
    }
    int extrapolated = comparison->split.extrapolated;
    result_add_hint(result, "extrapolate",
                    extrapolated >= 0 ? whole->columns[extrapolated].name : NULL, numbers);
    result_add_hint(result, "train", comparison->split.train_text, (Texts){0});
}

const Study compare_study = {
    .name = "compare",
    .summary = "rBias and rRMSE of generation methods",
    .groups =
        (const SettingGroup[]){
            {data_settings, offsetof(CompareSettings, data)},
            {compare_settings, 0},
            {subjects_settings, offsetof(CompareSettings, draw)},
            {split_settings, offsetof(CompareSettings, split)},
            {tuning_settings, offsetof(CompareSettings, tuning)},
            {seed_settings, offsetof(CompareSettings, seed)},
            {times_settings, offsetof(CompareSettings, times)},
            {axes_settings, offsetof(CompareSettings, axes)},
            {0},
        },
    .settings_size = sizeof(CompareSettings),
    .needs_data = true,
    .outputs =
        (const Output[]){
            {"statistics", true, compare_statistics,
             "rBias and rRMSE of each statistic, then its mean and SD over the replicates",
             NEEDS_REPLICATES},
            {"errors", true, compare_errors, "the same scores, with the methods side by side",
             NEEDS_REPLICATES},
            {"joint", true, compare_joint,
             "energy distance to unseen real subjects, and the percentages copied and implausible",
             NEEDS_FOLDS},
            {"extremes", true, compare_extremes,
             "the lowest and highest values that each method made", NEEDS_REPLICATES},
            {"donors", true, compare_donors, "CD's errors by its number of donors", NEEDS_DONORS},
            {"scores", true, compare_scores,
             "the errors of the method in {{focus}}, a row for each covariate",
             NEEDS_REPLICATES | NEEDS_FOCUS},
            {"beside", false, compare_beside, "its first replicate beside the real subjects",
             NEEDS_REPLICATES | NEEDS_FOCUS | NEEDS_AXES},
            {"bias-map", false, compare_bias_map, "heat map of its covariances' rBias",
             NEEDS_REPLICATES | NEEDS_FOCUS},
            {"mechanism", false, story_mechanism, "what it does at {{step}}",
             NEEDS_REPLICATES | NEEDS_FOCUS | NEEDS_AXES | NEEDS_STORY},
            {"subject", true, story_subject, "the new subject at that step, and later the scores",
             NEEDS_REPLICATES | NEEDS_FOCUS | NEEDS_STORY},
            {"means", false, compare_means, "each method's mean rRMSE of the continuous covariates",
             NEEDS_REPLICATES},
            {"summaries", false, compare_summaries, "heat map of means, SDs, medians and ranges",
             NEEDS_REPLICATES},
            {"categories", false, compare_categories, "heat map of proportions", NEEDS_REPLICATES},
            {"covariances", false, compare_covariances, "heat maps of covariances",
             NEEDS_REPLICATES},
            {"covariance-rmse", false, compare_covariance_rmse, "the same, for rRMSE alone",
             NEEDS_REPLICATES},
            {"worst", false, compare_worst_covariances,
             "the same, for the most biased method alone", NEEDS_REPLICATES},
            {"vpc", false, compare_vpc,
             "the real loess line of one pair, in the band of the replicates' lines",
             NEEDS_REPLICATES | NEEDS_LOESS},
            {"vpc-all", false, compare_vpc_all, "the same for every pair of the first five numbers",
             NEEDS_REPLICATES | NEEDS_ALL_LOESS},
            {"histograms", false, build_histograms,
             "the first replicate's distributions over the real ones", NEEDS_SAMPLE},
            {"split", false, build_split, "the test subjects' distributions over the training ones",
             NEEDS_SAMPLE},
            {"scatter", false, build_scatter,
             "the first replicate over the real subjects, with the implausible marked",
             NEEDS_SAMPLE | NEEDS_AXES},
            {"sensitivity", false, compare_sensitivity, "CD's errors against its number of donors",
             NEEDS_DONORS},
            {"energy", false, compare_energy, "the energy distances as bars", NEEDS_FOLDS},
            {"verdict", false, compare_verdict, "which method suits the data, and why",
             NEEDS_FOLDS},
            {0},
        },
    .report = "errors,joint,verdict",
    .figure = "summaries",
    .run = run,
    .summarise = summarise,
};
