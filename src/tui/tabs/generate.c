#include "pkcov/study/studies.h"
#include "tui/core/view.h"

#include <stdlib.h>
#include <string.h>

static const char compare_views[] = "overview,one-subject,generate,covariances,maps,categories,vpc,"
                                    "distributions,virtual,joint,split,donors";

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

static void draw_again(Workbench *bench)
{
    bench_set(bench, "seed",
              pool_printf(bench_scratch(bench), "%llu",
                          strtoull(bench_get(bench, "seed"), NULL, 10) + 1));
}

/* The cursor's key is the line that restates its figure. */
static void change_figure(Workbench *bench)
{
    const char *line = bench_selection(bench), *equals = line ? strchr(line, '=') : NULL;
    if (equals)
        bench_edit_line(bench, "restate",
                        pool_strndup(bench_scratch(bench), line, equals + 1 - line), equals + 1);
}

static void add_figure(Workbench *bench)
{
    bench_adopt_preset(bench);
    bench_edit_with(bench, "restate", "HT/mean=170; HT/sd=10");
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
    {' ', "new sample", "draw other subjects, from the next seed", draw_again},
    {'\n', "change", "change the figure under the cursor", change_figure, "published"},
    {'a', "add", "add a figure or a covariate to the table", add_figure, "published"},
    {'A', NULL, "the paper's scenario A: learn from everyone", scenario_a, compare_views},
    {'B', NULL, "scenario B: learn from the under-55s, predict the older", scenario_b,
     compare_views},
    {'C', NULL, "scenario C: as B, from the patients only", scenario_c, compare_views},
    {'t', NULL, "make a population for a trial", show_population, compare_views},
    {'t', NULL, "back to comparing the methods", show_comparison,
     "population,shapes,subjects,courses,nonmem,published"},
    {0},
};

#define ERRORS                                                                                   \
    .title = "Errors", .study = &compare_study, .knobs = "methods,scenario,subjects,replicates", \
    .more_knobs = "donors,strata,truncate", .table = "statistics"
#define SHAPES .title = "Shapes", .study = &compare_study, .more_knobs = "scenario,strata,truncate"
#define TRUST .title = "Trust", .study = &compare_study
#define POPULATION .title = "Population", .study = &generate_study
#define TARGET_KNOBS "method,subjects,range,require,quota"

static const View views[] = {
    {
        .title = "Overview",
        .name = "overview",
        .about = "rBias is a method's average error and rRMSE its typical one, in percent of the "
                 "real value.",
        .study = &compare_study,
        .knobs = "focus,subjects,correlation,axes",
        .more_knobs = "replicates,scenario",
        .aside = "bias-map,means",
        .small = {{"beside", 5}, {"scores", 4}},
        .large = {{"beside", 1}, {"scores,bias-map", 0}},
        .table = "statistics",
    },
    {
        .title = "How it works",
        .name = "one-subject",
        .about = "Space takes the next step, and > plays on.",
        .study = &compare_study,
        .knobs = "focus,step,donors",
        .more_knobs = "subjects,axes,scenario",
        .aside = "subject",
        .small = {{"mechanism", 1}},
        .table = "subject",
        .time = "step",
    },
    {
        ERRORS,
        .name = "generate",
        .shows = "table",
        .about =
            "rBias is a method's average error and rRMSE its typical one, in percent of the real "
            "value. Keys A, B and C set the paper's scenarios.",
        .aside = "means",
        .small = {{"errors", 1}},
        .large = {{"errors,covariance-rmse", 1}},
    },
    {
        ERRORS,
        .name = "maps",
        .shows = "numbers",
        .about = "The paper's heat maps. Ranges expose MVND's long tails; rare levels have large "
                 "relative errors under every method.",
        .aside = "means",
        .small = {{"summaries", 1}},
        .large = {{"summaries,categories", 1}},
    },
    {
        ERRORS,
        .name = "categories",
        .shows = "levels",
        .about =
            "Errors in the share of each level. With two real subjects in a level, one more or "
            "fewer is an error of 50%.",
        .small = {{"categories", 1}},
    },
    {
        ERRORS,
        .name = "covariances",
        .shows = "covariances",
        .about =
            "Does a method keep how covariates go together? A covariance near zero has a large "
            "relative error under any method, even BS.",
        .small = {{"covariances", 1}},
    },
    {
        SHAPES,
        .name = "virtual",
        .shows = "subjects",
        .about = "Implausible subjects lie outside the real range in some covariate, not always "
                 "one of these two.",
        .knobs = "methods,subjects,correlation,axes",
        .small = {{"scatter", 1}},
        .table = "extremes",
    },
    {
        SHAPES,
        .name = "distributions",
        .shows = "histograms",
        .about = "Each method's first replicate, under the outline of the real subjects. Look at "
                 "the tails, and at second humps.",
        .knobs = "methods,subjects,columns",
        .small = {{"histograms", 1}},
        .table = "extremes",
    },
    {
        SHAPES,
        .name = "vpc",
        .shows = "trends",
        .about =
            "A method keeps a relation if the real loess line stays within its band. Straight-line "
            "models miss a bend.",
        .knobs = "methods,subjects,correlation,axes",
        .small = {{"vpc", 1}},
        .table = "statistics",
    },
    {
        TRUST,
        .name = "joint",
        .shows = "distance",
        .about =
            "Energy distance compares whole subjects with real ones that the method never saw, so "
            "copying the source earns nothing.",
        .knobs = "methods,scenario,donors",
        .more_knobs = "strata,truncate,train,test,extrapolate",
        .small = {{"energy", 1}, {"joint", 0}},
        .large = {{"joint,verdict", 0}, {"energy", 0}, {"scatter", 1}},
        .table = "joint",
    },
    {
        TRUST,
        .name = "split",
        .shows = "unseen",
        .about =
            "Learn from some subjects and predict the others: set train, as in WT < 90, and the "
            "number to extrapolate along.",
        .knobs = "scenario,train,test,extrapolate",
        .more_knobs = "methods,subjects,replicates",
        .small = {{"split", 1}},
        .large = {{"errors,split", 1}},
        .table = "statistics",
    },
    {
        TRUST,
        .name = "donors",
        .shows = "donors",
        .about =
            "The paper left K at 5. Many donors blur the relations between covariates; few leave "
            "only a handful to copy when extrapolating.",
        .knobs = "scenario,subjects,replicates",
        .small = {{"sensitivity", 1}},
        .large = {{"sensitivity", 1}, {"donors", 0}},
        .table = "donors",
    },
    {
        .title = "Trust",
        .study = &generate_study,
        .name = "origins",
        .shows = "reference",
        .about = "Set a range of ages beyond the source, as in AGE=2:12. seq then follows a "
                 "reference population, and keeps how the source differs from it.",
        .knobs = "range,reference,method,subjects",
        .more_knobs = "given,unit,columns",
        .small = {{"trends", 3}, {"origins", 2}},
        .large = {{"trends", 1}, {"origins", 0}},
        .table = "origins",
    },
    {
        POPULATION,
        .name = "population",
        .shows = "summary",
        .about =
            "Say whom you need with range, require and quota, and the population is redrawn. The "
            "key e exports its subjects.",
        .knobs = TARGET_KNOBS,
        .more_knobs = "given,strata,columns",
        .small = {{"summary", 1}, {"support", 0}},
        .large = {{"summary,support", 0}, {"histograms,scatter", 1}},
        .table = "subjects",
    },
    {
        POPULATION,
        .name = "shapes",
        .shows = "shapes",
        .about = "The targeted population, filled, against its source in outline.",
        .knobs = TARGET_KNOBS,
        .more_knobs = "given,strata,columns",
        .small = {{"histograms", 1}},
        .table = "subjects",
    },
    {
        POPULATION,
        .name = "subjects",
        .shows = "rows",
        .about = "The population row by row, as the key e exports it.",
        .knobs = TARGET_KNOBS,
        .more_knobs = "given,strata,columns,replicates",
        .small = {{"subjects", 1}},
        .large = {{"subjects,scatter", 1}},
        .table = "subjects",
    },
    {
        POPULATION,
        .name = "courses",
        .shows = "time",
        .about = "Subjects grow along their own centile. From a source with repeated measurements, "
                 "they follow whole courses like its own.",
        .knobs = "times,range,method,subjects",
        .more_knobs = "reference,given,columns",
        .preset = {"times", "0,1,2,5,10,20"},
        .small = {{"courses", 1}},
        .large = {{"courses", 1}, {"subjects", 1}},
        .table = "subjects",
    },
    {
        POPULATION,
        .name = "nonmem",
        .shows = "NONMEM",
        .about = "The same subjects with numeric codes. Set a dose and sampling times to add their "
                 "records; the key e exports the data set.",
        .knobs = "dose,doses,interval,infusion,samples,subjects",
        .more_knobs = "replicates",
        .small = {{"nonmem", 1}, {"control", 0}},
        .table = "nonmem",
    },
    {
        POPULATION,
        .name = "published",
        .shows = "Table 1",
        .about = "A population from a paper's Table 1 alone. Tab goes to the table. Once you "
                 "change a figure, Dose uses this population too.",
        .knobs = "published,subjects,restate",
        .more_knobs = "require,quota",
        .preset = {"published", "hypertension.ini", NULL,
                   "columns,exclude,derive,where,encoding,correlation,strata,range,given"},
        .small = {{"stated", 1}, {"match", 1}},
        .large = {{"stated,histograms", 1}, {"match", 1}},
        .table = "subjects",
    },
    {0},
};

const Tab generate_tab = {"Generate", views, keys};
