#include "pkcov/study/studies.h"
#include "tui/core/view.h"

#define GRID_KNOBS \
    "subjects,correlation,prior,p-true,observations,effect,significance,replicates,seed"
#define GRID_VIEWS "fig2,fig3,fig4,fig5,fig6"
#define GRID_VIEW(view, heading, figure, text)                                        \
    {                                                                                 \
        .name = (view), .title = (heading), .about = (text), .study = &select_study,  \
        .knobs = GRID_KNOBS, .small = {{figure, 1}}, .table = "methods", .wide = true \
    }

static const View views[] = {
    {
        .name = "select",
        .title = "One scenario",
        .about = "Each cell is a modeller who is right with probability P(X) and believes Pr(X). "
                 "Its colour is the method that predicts better.",
        .study = &select_study,
        .knobs = "at-correlation,at-subjects,at-prior,at-p-true,method,against,covariates,"
                 "observations,effect,replicates,seed",
        .aside = "powers",
        .small = {{"map", 1}, {"losses"}},
        .large = {{"map", 3}, {"losses"}, {"curve", 2}},
        .table = "scenario",
    },
    GRID_VIEW("fig2", "Fig. 2, FFEM against PACS", "ffem-pacs",
              "PACS does better in most cells, except where the study is small or the covariates "
              "are much alike."),
    GRID_VIEW("fig3", "Fig. 3, sSCM against PACS", "sscm-pacs",
              "A prior helps when it is mostly right, and stops mattering as the power nears 1."),
    GRID_VIEW(
        "fig4", "Fig. 4, sSCM against FFEM", "sscm-ffem",
        "In a small study of much alike covariates, even a wrong fixed choice can beat selection."),
    GRID_VIEW("fig5", "Fig. 5, the best method", "best",
              "The best of the three in each cell, by its lead over the second."),
    GRID_VIEW("fig6", "Fig. 6, the worst method", "worst",
              "The worst of the three in each cell. It is seldom PACS."),
    {
        .name = "methods",
        .title = "Methods over the whole grid",
        .about = "strategy picks FFEM, PACS or sSCM by the power of each scenario. average blends "
                 "both models instead of choosing.",
        .study = &select_study,
        .knobs = GRID_KNOBS,
        .small = {{"summary"}, {"power", 1}},
        .large = {{"summary,power"}, {"best", 1}},
        .table = "summary",
    },
    {
        .name = "bias",
        .title = "Selection bias",
        .about = "A covariate is picked when its effect happens to look large, so the coefficient "
                 "that gets reported is too large.",
        .study = &select_study,
        .knobs = "at-subjects,at-correlation,at-prior,at-p-true,significance,rival,effect,omega,"
                 "sigma,observations,replicates",
        .aside = "powers",
        .small = {{"coefficients", 1}, {"picks"}},
        .table = "picks",
    },
    {
        .name = "power",
        .title = "Power against study size",
        .about = "Finding a covariate takes fewer subjects than telling it from a similar one.",
        .study = &select_study,
        .knobs = "at-subjects,at-correlation,effect,covariate-variance,omega,sigma,observations,"
                 "significance,rival,covariates,replicates",
        .aside = "powers",
        .small = {{"curve", 1}},
        .large = {{"curve,sizes", 1}, {"verdict"}},
        .table = "sizes",
    },
    {
        .name = "advise",
        .title = "Advice on your covariates",
        .about = "Virtual subjects are drawn from the loaded data, so the pair's real skew and "
                 "correlation count.",
        .study = &advise_study,
        .knobs =
            "pair,subjects,prior,p-true,generator,observations,effect,omega,sigma,replicates,seed",
        .aside = "powers",
        .small = {{"verdict", 1}, {"losses"}},
        .large = {{"verdict"}, {"losses"}, {"curve", 1}},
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

const Tab select_tab = {
    .name = "Select",
    .views = views,
    .keys =
        (const Binding[]){
            {'c', "this cell", "turn the knobs to the cell under the cursor", go_to_cell,
             GRID_VIEWS},
            {'c', NULL, "turn the knobs to the cell under the cursor", go_to_cell, "select"},
            {0},
        },
};
