#include "pkcov/study/studies.h"
#include "tui/core/view.h"

#define MAPS                                               \
    .title = "Maps", .study = &select_study, .wide = true, \
    .knobs = "subjects,correlation,prior,p-true,observations,effect,significance,replicates"

static const View views[] = {
    {
        .title = "Overview",
        .name = "select",
        .about = "Each cell is a modeller who gives X a prior, and is right with some probability. "
                 "Its colour is the method that predicts better.",
        .study = &select_study,
        .knobs = "at-correlation,at-subjects,at-prior,at-p-true,covariates",
        .more_knobs = "pair,method,against,effect",
        .aside = "powers",
        .small = {{"losses"}, {"map", 1}},
        .large = {{"losses,verdict"}, {"map", 1}},
        .table = "scenario",
    },
    {
        .title = "How it works",
        .name = "one-study",
        .about = "Space shows the next study, and > plays on.",
        .study = &select_study,
        .knobs = "at-correlation,at-subjects,at-prior",
        .more_knobs = "at-p-true,step,truth,effect,covariates,significance",
        .small = {{"study", 1}, {"evidence,tally", 0}},
        .large = {{"study", 1}, {"evidence", 0}, {"tally", 0}},
        .in_line = true,
        .table = "tally",
        .time = "step",
    },
    {
        MAPS,
        .name = "fig5",
        .shows = "best",
        .about =
            "The paper's Fig. 5: the best of the three in each cell, by its lead over the second.",
        .small = {{"best", 1}},
        .table = "methods",
    },
    {
        MAPS,
        .name = "field",
        .shows = "of five",
        .about = "With FREM and the lasso. They pay for a second coefficient, so they seldom lead "
                 "where just one covariate acts.",
        .small = {{"field", 1}},
        .table = "methods",
    },
    {
        MAPS,
        .name = "fig6",
        .shows = "worst",
        .about = "The paper's Fig. 6: the worst of the three in each cell. It is seldom PACS.",
        .small = {{"worst", 1}},
        .table = "methods",
    },
    {
        MAPS,
        .name = "fig2",
        .shows = "FFEM:PACS",
        .about = "The paper's Fig. 2. PACS does better, except where the study is small or the "
                 "covariates are much alike.",
        .small = {{"ffem-pacs", 1}},
        .table = "methods",
    },
    {
        MAPS,
        .name = "fig3",
        .shows = "sSCM:PACS",
        .about = "The paper's Fig. 3. A prior helps when it is mostly right, and stops mattering "
                 "as the power nears 1.",
        .small = {{"sscm-pacs", 1}},
        .table = "methods",
    },
    {
        MAPS,
        .name = "fig4",
        .shows = "sSCM:FFEM",
        .about = "The paper's Fig. 4. In a small study of much alike covariates, even a wrong "
                 "fixed choice can beat selection.",
        .small = {{"sscm-ffem", 1}},
        .table = "methods",
    },
    {
        MAPS,
        .name = "methods",
        .shows = "totals",
        .about = "The rule picks FFEM, PACS or sSCM by the power of each scenario. The average "
                 "blends both models instead of choosing.",
        .small = {{"summary,power", 1}},
        .large = {{"summary,power"}, {"best", 1}},
        .table = "summary",
    },
    {
        .title = "Bias",
        .name = "bias",
        .about = "A covariate is picked when its effect happens to look large, so the coefficient "
                 "that gets reported is too large.",
        .study = &select_study,
        .knobs = "at-subjects,at-correlation,at-prior,significance,rival",
        .more_knobs = "at-p-true,effect,observations",
        .aside = "powers",
        .small = {{"coefficients", 1}, {"picks"}},
        .table = "picks",
    },
    {
        .title = "Power",
        .name = "power",
        .about = "Finding a covariate takes fewer subjects than telling it from a similar one.",
        .study = &select_study,
        .knobs = "at-subjects,at-correlation,effect,observations,covariates",
        .more_knobs = "omega,sigma,significance,rival",
        .aside = "powers",
        .small = {{"curve", 1}},
        .large = {{"curve,sizes", 1}, {"verdict"}},
        .table = "sizes",
    },
    {
        .title = "Your covariates",
        .name = "advise",
        .about = "Virtual subjects are drawn from the loaded data, so the pair's real skew and "
                 "correlation count.",
        .study = &advise_study,
        .knobs = "pair,correlation,subjects,prior,p-true",
        .more_knobs = "effect,observations,generator",
        .aside = "powers",
        .small = {{"losses"}, {"verdict", 1}},
        .large = {{"losses,verdict"}, {"curve", 1}},
        .table = "advice",
    },
    {0},
};

/* A cell's key is its size, correlation, prior and P(X). */
static void go_to_cell(Workbench *bench)
{
    static const char *const settings[] = {"at-subjects", "at-correlation", "at-prior",
                                           "at-p-true"};
    Texts values = text_split(bench_scratch(bench), bench_selection(bench), ",");
    if (values.count != COUNT_OF(settings))
        return;
    for (size_t i = 0; i < values.count; i++)
        bench_set(bench, settings[i], values.items[i]);
    bench_show(bench, "select");
}

static void toggle_covariates(Workbench *bench)
{
    const char *now = result_hint(bench_result(bench), "covariates").effective;
    bench_set(bench, "at-correlation", "");
    bench_set(bench, "covariates", now && text_same(now, "loaded") ? "simulated" : "loaded");
}

static void toggle_truth(Workbench *bench)
{
    bench_set(bench, "truth", text_same(bench_get(bench, "truth"), "hidden") ? "" : "hidden");
}

static const Binding keys[] = {
    {'t', "truth", "hide the truth, so that a class can vote; again to show it", toggle_truth,
     "one-study"},
    {'d', "your data", "switch between simulated covariates and a pair from the loaded data",
     toggle_covariates, "select,one-study,fig2,fig3,fig4,fig5,fig6,field,methods,bias,power"},
    {'c', "this cell", "turn the knobs to the cell under the cursor", go_to_cell,
     "fig2,fig3,fig4,fig5,fig6,field"},
    {'c', NULL, "turn the knobs to the cell under the cursor", go_to_cell, "select"},
    {0},
};

const Tab select_tab = {"Select", views, keys};
