#include "pkcov/study/studies.h"
#include "tui/core/view.h"

#define COMPARE_KNOBS "methods,scenario,subjects,replicates,donors,seed"
#define TARGET_KNOBS "method,subjects,range,require,quota,given,strata,seed"

static const char compare_views[] =
    "generate,covariances,maps,categories,vpc,distributions,virtual,joint,split,donors";

static void choose_scenario(Workbench *bench, const char *scenario)
{
    bench_set(bench, "train", "");
    bench_set(bench, "test", "");
    bench_set(bench, "extrapolate", "");
    bench_set(bench, "scenario", scenario);
}

static void scenario_a(Workbench *bench)
{
    choose_scenario(bench, "A");
}

static void scenario_b(Workbench *bench)
{
    choose_scenario(bench, "B");
}

static void scenario_c(Workbench *bench)
{
    choose_scenario(bench, "C");
}

static void show_population(Workbench *bench)
{
    bench_show(bench, "population");
}

static void show_comparison(Workbench *bench)
{
    bench_show(bench, "generate");
}

static const Binding keys[] = {
    {'A', NULL, "the paper's scenario A: learn from everyone", scenario_a, compare_views},
    {'B', NULL, "scenario B: learn from the under-55s, predict the older", scenario_b,
     compare_views},
    {'C', NULL, "scenario C: as B, from the patients only", scenario_c, compare_views},
    {'t', "trial", "make a population for a trial", show_population, compare_views},
    {'t', "compare", "back to comparing the methods", show_comparison,
     "population,shapes,subjects,nonmem,published"},
    {0},
};

static const View views[] = {
    {
        .name = "generate",
        .title = "Errors of the methods",
        .about =
            "rBias is a method's average error and rRMSE its typical one, in percent of the real "
            "value. Keys A, B and C set the paper's scenarios.",
        .study = &compare_study,
        .knobs = COMPARE_KNOBS,
        .aside = "worst",
        .small = {{"errors", 1}},
        .large = {{"errors,covariance-rmse", 1}},
        .table = "statistics",
    },
    {
        .name = "covariances",
        .title = "Covariances",
        .about =
            "Does a method keep how covariates go together? A covariance near zero has a large "
            "relative error under any method, even BS.",
        .study = &compare_study,
        .knobs = COMPARE_KNOBS ",strata,correlation",
        .small = {{"covariances", 1}},
        .large = {{"covariances,vpc", 1}},
        .table = "statistics",
    },
    {
        .name = "maps",
        .title = "Summaries and categories",
        .about = "The paper's heat maps. Ranges expose MVND's long tails; rare levels have large "
                 "relative errors under every method.",
        .study = &compare_study,
        .knobs = COMPARE_KNOBS ",strata,truncate",
        .small = {{"summaries", 1}},
        .large = {{"summaries,categories", 1}},
        .table = "statistics",
    },
    {
        .name = "categories",
        .title = "Categories",
        .about =
            "Errors in the share of each level. With two real subjects in a level, one more or "
            "fewer is an error of 50%.",
        .study = &compare_study,
        .knobs = COMPARE_KNOBS ",strata",
        .small = {{"categories", 1}},
        .table = "statistics",
    },
    {
        .name = "vpc",
        .title = "Predictive check",
        .about =
            "A method keeps a relation if the real loess line stays within its band. Straight-line "
            "models miss a bend.",
        .study = &compare_study,
        .knobs = "axes," COMPARE_KNOBS ",strata",
        .small = {{"vpc", 1}},
        .table = "statistics",
    },
    {
        .name = "distributions",
        .title = "Histograms",
        .about = "Each method's first replicate, under the outline of the real subjects. Look at "
                 "the tails, "
                 "and at second humps.",
        .study = &compare_study,
        .knobs = "methods,scenario,subjects,donors,seed,strata,truncate",
        .small = {{"histograms", 1}},
        .table = "extremes",
    },
    {
        .name = "virtual",
        .title = "Real and virtual subjects",
        .about =
            "Implausible subjects lie outside the real range in some covariate, not always one of "
            "these two. Try truncate, or a correlation for MVND.",
        .study = &compare_study,
        .knobs = "axes,methods,scenario,subjects,donors,seed,strata,truncate,correlation",
        .small = {{"scatter", 1}},
        .table = "extremes",
    },
    {
        .name = "joint",
        .title = "Which method suits",
        .about =
            "Energy distance compares whole subjects with real ones that the method never saw, so "
            "copying the source earns nothing.",
        .study = &compare_study,
        .knobs = "methods,scenario,train,test,extrapolate,donors,strata,truncate,seed",
        .small = {{"joint", 0}, {"energy", 0}, {"verdict", 1}},
        .large = {{"joint,verdict", 0}, {"energy", 0}, {"scatter", 1}},
        .table = "joint",
    },
    {
        .name = "split",
        .title = "Train and test",
        .about =
            "Learn from some subjects and predict the others: set train, as in WT < 90, and the "
            "number to extrapolate along.",
        .study = &compare_study,
        .knobs = "scenario,train,test,extrapolate,methods,subjects,replicates,seed",
        .small = {{"split", 1}},
        .large = {{"errors,split", 1}},
        .table = "statistics",
    },
    {
        .name = "donors",
        .title = "CD's donors",
        .about =
            "The paper left K at 5. Many donors blur the relations between covariates; few leave "
            "only a handful to copy when extrapolating.",
        .study = &compare_study,
        .knobs = "scenario,subjects,replicates,seed",
        .small = {{"sensitivity", 1}},
        .large = {{"sensitivity", 1}, {"donors", 0}},
        .table = "donors",
    },
    {
        .name = "population",
        .title = "A population for a trial",
        .about =
            "Say whom you need with range, require and quota, and the population is redrawn. The "
            "key e exports its subjects.",
        .study = &generate_study,
        .knobs = TARGET_KNOBS,
        .small = {{"summary", 1}, {"support", 0}},
        .large = {{"summary,support", 0}, {"histograms,scatter", 1}},
        .table = "subjects",
    },
    {
        .name = "shapes",
        .title = "The population's histograms",
        .about = "The targeted population, filled, against its source in outline.",
        .study = &generate_study,
        .knobs = TARGET_KNOBS,
        .small = {{"histograms", 1}},
        .table = "subjects",
    },
    {
        .name = "subjects",
        .title = "Virtual subjects",
        .about = "The population row by row, as the key e exports it.",
        .study = &generate_study,
        .knobs = TARGET_KNOBS ",replicates",
        .small = {{"subjects", 1}},
        .large = {{"subjects,scatter", 1}},
        .table = "subjects",
    },
    {
        .name = "nonmem",
        .title = "Ready for NONMEM",
        .about = "The same subjects with numeric codes. Set a dose and sampling times to add their "
                 "records; the key e exports the data set.",
        .study = &generate_study,
        .knobs = "dose,doses,interval,infusion,samples,subjects,replicates,seed",
        .small = {{"nonmem", 1}, {"control", 0}},
        .table = "nonmem",
    },
    {
        .name = "published",
        .title = "From a published table",
        .about =
            "No subject data, only a paper's Table 1? Name an INI file of its figures, and check "
            "here that the population matches them.",
        .study = &generate_study,
        .knobs = "published,subjects,require,quota,seed",
        .small = {{"match", 1}},
        .large = {{"match,histograms", 1}},
        .table = "subjects",
    },
    {0},
};

const Tab generate_tab = {"Generate", views, keys};
