/* The selection study on two of the user's own covariates. */
#include "pkcov/study/studies.h"
#include "study/selection/selection.h"

#include <math.h>

typedef struct {
    size_t subjects;
    double correlation, prior, p_true;
    DesignSettings design;
    PairSettings pair;
    DataSettings data;
} AdviseSettings;

static const Setting advise_settings[] = {
    {"subjects", .type = SETTING_COUNT, .offset = offsetof(AdviseSettings, subjects),
     .initial = "25", .min = 1, .max = 1e6, .stops = SIZE_STOPS,
     .help = "The size of the study that you plan. With more subjects the data can find the "
             "covariate, and later tell it from its rival."},
    {"correlation", .type = SETTING_REAL, .offset = offsetof(AdviseSettings, correlation),
     .unset = "their own", .min = -1, .max = 1, .step = 0.05,
     .help = "What if the pair went together more, or less? The real subjects exchange values "
             "until their logs do."},
    {"prior", .type = SETTING_REAL, .offset = offsetof(AdviseSettings, prior), .initial = "0.8",
     .max = 1, .stops = PRIOR_STOPS, .argument = "P",
     .help = "How sure you are that the first of the pair is the one that acts. 0.5 is no "
             "opinion; 1 is certainty."},
    {"p-true", "truth", .type = SETTING_REAL, .offset = offsetof(AdviseSettings, p_true),
     .unset = "as the prior", .max = 1, .step = 0.1, .argument = "P",
     .help = "How often the first of the pair really is the one. Set it below the prior to see "
             "what overconfidence costs."},
    {0},
};

static bool run_advise(Job *job, const void *given, const void **state, Error *error)
{
    const AdviseSettings *settings = given;
    Selection *selection = POOL_NEW(job_pool(job), Selection, 1);
    *selection = (Selection){
        .design = design_from(&settings->design),
        .subjects = (double)settings->subjects,
        .prior = settings->prior,
        .p_true = isnan(settings->p_true) ? settings->prior : settings->p_true,
    };
    /* X is the favourite, which FFEM keeps. */
    selection->swapped = selection->prior < 0.5 && !selection->design.lone;
    if (selection->swapped) {
        selection->prior = 1 - selection->prior;
        selection->p_true = 1 - selection->p_true;
    }
    *state = selection;

    return selection_load_pair(job, selection, &settings->design.design, &settings->pair,
                               settings->correlation, error) &&
           selection_run(job, selection, settings->design.replicates, error);
}

static void summarise_advise(const void *state, Result *result)
{
    const Selection *selection = state;
    Advice advice = selection_advice(selection);
    result->headline = advice_headline(result->pool, &advice);
    selection_add_hints(selection, result, "");
}

const Study advise_study = {
    .name = "advise",
    .summary = "which selection method suits two covariates and a design",
    .groups =
        (const SettingGroup[]){
            {pair_settings, offsetof(AdviseSettings, pair)},
            {advise_settings, 0},
            {design_settings, offsetof(AdviseSettings, design)},
            {seed_settings, offsetof(AdviseSettings, design.design.seed)},
            {data_settings, offsetof(AdviseSettings, data)},
            {0},
        },
    .settings_size = sizeof(AdviseSettings),
    .needs_data = true,
    .outputs =
        (const Output[]){
            {"advice", true, selection_advice_table,
             "each method's expected iOFV and loss, and both powers", NEEDS_FOCUS},
            {"picks", true, selection_picks_table,
             "how often each method is right, and its selection bias", NEEDS_FOCUS},
            {"sizes", true, selection_curve_table, "both powers by study size",
             NEEDS_FOCUS | NEEDS_CURVE},
            {"verdict", false, selection_verdict_figure, "the advice in words",
             NEEDS_FOCUS | NEEDS_CURVE},
            {"losses", false, selection_losses_figure, "each method's loss against the true model",
             NEEDS_FOCUS},
            {"powers", false, selection_powers_figure, "both powers, and the paper's rule",
             NEEDS_FOCUS},
            {"curve", false, selection_curve_figure, "both powers against study size",
             NEEDS_FOCUS | NEEDS_CURVE},
            {"coefficients", false, selection_coefficients_figure,
             "the selected coefficient against the truth", NEEDS_FOCUS},
            {0},
        },
    .report = "advice,verdict",
    .figure = "losses,curve",
    .run = run_advise,
    .summarise = summarise_advise,
};
