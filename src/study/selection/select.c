/* The simulation study of Chasseloup, Yngman and Karlsson (2020). */
#include "pkcov/study/studies.h"
#include "study/selection/selection.h"

#include <math.h>

typedef struct {
    Reals sizes, correlations, priors, p_trues;
    size_t subjects;
    double correlation, prior, p_true;
    int method, against;
    int covariates;
    size_t step;
    int truth;
    DesignSettings design;
    PairSettings pair;
    DataSettings data;
} SelectSettings;

enum {
    SIMULATED,
    LOADED
};

/* In the order of Selector, from SELECTOR_FFEM. */
static const char *const contenders[] = {"ffem",     "sscm", "pacs",  "average",
                                         "strategy", "frem", "lasso", NULL};

#define CONTENDER_WORDS "FFEM|sSCM|PACS|average|rule|FREM|lasso"

static const Setting select_settings[] = {
    {"subjects", "sizes", .type = SETTING_COUNTS, .offset = offsetof(SelectSettings, sizes),
     .initial = "12,25,100", .min = 1, .max = 1e6,
     .help =
         "The study sizes of the grid. The paper's three give a power of about 0.6, 0.9 and 1."},
    {"correlation", "correlations", .type = SETTING_REALS,
     .offset = offsetof(SelectSettings, correlations), .initial = "0.5,0.7,0.9", .min = -1,
     .max = 1, .help = "The grid's correlations between the two candidate covariates."},
    {"prior", "priors", .type = SETTING_REALS, .offset = offsetof(SelectSettings, priors),
     .initial = "0.5,0.6,0.7,0.8,0.9,0.99,0.999", .max = 1,
     .help = "The rows of each map: the probability Pr(X) that the modeller gives to covariate X."},
    {"p-true", "truths", .type = SETTING_REALS, .offset = offsetof(SelectSettings, p_trues),
     .initial = "0,0.1,...,1", .max = 1,
     .help = "The columns of each map: the probability P(X) that X really is the true covariate."},
    {"at-subjects", "subjects", .type = SETTING_COUNT, .offset = offsetof(SelectSettings, subjects),
     .unset = "from the list", .min = 6, .max = 1e6, .stops = SIZE_STOPS,
     .help = "The size of the single scenario. With more subjects the data can find the "
             "covariate, and later tell it from its rival."},
    {"at-correlation", "correlation", .type = SETTING_REAL,
     .offset = offsetof(SelectSettings, correlation), .unset = "from the list", .min = -1, .max = 1,
     .step = 0.05,
     .help = "How alike the two covariates are. The closer to 1, the less a wrong choice costs, "
             "and the less the data can tell them apart."},
    {"at-prior", "prior", .type = SETTING_REAL, .offset = offsetof(SelectSettings, prior),
     .unset = "from the list", .max = 1, .stops = PRIOR_STOPS,
     .help = "How sure the modeller is of covariate X. PACS gives X a head start in OFV: none "
             "at 0.5, which is sSCM, and endless at 1, which is FFEM."},
    {"at-p-true", "X is true", .type = SETTING_REAL, .offset = offsetof(SelectSettings, p_true),
     .unset = "from the list", .max = 1, .step = 0.1,
     .help = "How often the modeller's favourite X really is the true covariate. At 0.5 the "
             "modeller knows nothing; below it, worse than nothing."},
    {"method", .type = SETTING_CHOICE, .offset = offsetof(SelectSettings, method),
     .initial = "pacs", .choices = contenders, .words = CONTENDER_WORDS,
     .help = "FFEM keeps the favourite, sSCM the best fit, PACS weighs both. average blends the "
             "two models; the strategy's rule picks one by power."},
    {"against", .type = SETTING_CHOICE, .offset = offsetof(SelectSettings, against),
     .initial = "sscm", .choices = contenders, .words = CONTENDER_WORDS,
     .help = "The method to compare with. Each cell of the map takes the colour and name of "
             "the one that predicts new subjects better."},
    {"step", "study", SETTING_COUNT, offsetof(SelectSettings, step), .initial = "1", .min = 1,
     .max = 100000,
     .stops = "1|2|3|4|5|6|7|8|9|10|11|12|13|14|15|16|17|18|19|20|25|30|40|50|75|100|200|500|1000|"
              "2000|5000|10000",
     .help = "Which of the simulated studies is shown. The tally counts all of them up to it."},
    {"truth", .type = SETTING_CHOICE, .offset = offsetof(SelectSettings, truth), .initial = "shown",
     .choices = (const char *const[]){"shown", "hidden", NULL},
     .help =
         "Hides which covariate acts in the study that is shown, so that a class can vote first."},
    {"covariates", .type = SETTING_CHOICE, .offset = offsetof(SelectSettings, covariates),
     .unset = "loaded, if a pair is named",
     .choices = (const char *const[]){"simulated", "loaded", NULL}, .words = "simulated|yours",
     .help = "Simulated ones are normal, as in the paper. Or a pair from the loaded data, with its "
             "real skew and correlation."},
    {0},
};

/* An unset value of the single scenario is the list's nearest to a telling one. */
static double focus_value(double given, Reals list, double telling)
{
    double nearest = list.items[0];
    for (size_t i = 0; i < list.count; i++)
        nearest = fabs(list.items[i] - telling) < fabs(nearest - telling) ? list.items[i] : nearest;
    return isnan(given) ? nearest : given;
}

static bool run_select(Job *job, const void *given, const void **state, Error *error)
{
    const SelectSettings *settings = given;
    Selection *selection = POOL_NEW(job_pool(job), Selection, 1);
    *selection = (Selection){
        .design = design_from(&settings->design),
        .sizes = settings->sizes,
        .correlations = settings->correlations,
        .priors = settings->priors,
        .p_trues = settings->p_trues,
        .subjects =
            focus_value(settings->subjects ? (double)settings->subjects : NAN, settings->sizes, 12),
        .correlation = focus_value(settings->correlation, settings->correlations, 0.5),
        .prior = focus_value(settings->prior, settings->priors, 0.9),
        .p_true = focus_value(settings->p_true, settings->p_trues, 0.8),
        .method = SELECTOR_FFEM + settings->method,
        .against = SELECTOR_FFEM + settings->against,
        .step = settings->step,
        .hidden = settings->truth == 1,
    };
    *state = selection;
    bool loaded =
        settings->covariates < 0 ? settings->pair.pair.count > 0 : settings->covariates == LOADED;
    if (loaded && !selection_load_pair(job, selection, &settings->design.design, &settings->pair,
                                       settings->correlation, error))
        return false;
    if (!selection->pair)
        job_set_source(job, "simulated covariates");
    if (selection->pair)
        job_note(job, "X is %s and its rival %s, and they %scorrelate at %.2f.",
                 selection->pair->names[0], selection->pair->names[1],
                 isnan(settings->correlation) ? "" : "are made to ", selection->correlation);
    else if (settings->pair.pair.count || options_changed(job_options(job), data_settings))
        job_note(job, "The covariates are simulated; use the data with {{covariates loaded}}.");
    return selection_run(job, selection, settings->design.replicates, error);
}

static void summarise_select(const void *state, Result *result)
{
    const Selection *selection = state;
    Pool *pool = result->pool;

    result_add_hint(result, "covariates", selection->pair ? "loaded" : "simulated", (Texts){0});
    selection_add_hints(selection, result, "at-");
    if (selection->focus) {
        Advice advice = selection_advice(selection);
        result->headline = advice_headline(pool, &advice);
    }
}

const Study select_study = {
    .name = "select",
    .summary = "the FFEM, sSCM and PACS simulation study",
    .groups =
        (const SettingGroup[]){
            {select_settings, 0},
            {design_settings, offsetof(SelectSettings, design)},
            {seed_settings, offsetof(SelectSettings, design.design.seed)},
            {pair_settings, offsetof(SelectSettings, pair)},
            {data_settings, offsetof(SelectSettings, data)},
            {0},
        },
    .settings_size = sizeof(SelectSettings),
    .outputs =
        (const Output[]){
            {"methods", true, selection_methods_table,
             "mean iOFV of each method in every cell of the grid", NEEDS_GRID},
            {"power", true, selection_power_table, "both powers in each scenario of the grid",
             NEEDS_GRID},
            {"summary", true, selection_summary_table, "mean iOFV of each method over the grid",
             NEEDS_GRID},
            {"scenario", true, selection_advice_table,
             "each method's iOFV and loss in the single scenario", NEEDS_FOCUS},
            {"picks", true, selection_picks_table,
             "how often each method is right, and its selection bias", NEEDS_FOCUS},
            {"sizes", true, selection_curve_table, "both powers by study size", NEEDS_CURVE},
            {"tally", true, selection_tally_table,
             "how often each method was right in the studies up to {{step}}", NEEDS_FOCUS},
            {"subjects", true, selection_subjects_table, "the subjects of that study", NEEDS_FOCUS},
            {"study", false, selection_study_figure, "the same, with both fitted lines",
             NEEDS_FOCUS},
            {"evidence", false, selection_evidence_figure,
             "its drops in OFV, and the prior's weight", NEEDS_FOCUS},
            {"facets", false, selection_facets_figure,
             "{{method}} against {{against}}, over the grid", NEEDS_GRID},
            {"ffem-pacs", false, selection_ffem_pacs_figure, "the paper's Fig. 2", NEEDS_GRID},
            {"sscm-pacs", false, selection_sscm_pacs_figure, "the paper's Fig. 3", NEEDS_GRID},
            {"sscm-ffem", false, selection_sscm_ffem_figure, "the paper's Fig. 4", NEEDS_GRID},
            {"best", false, selection_best_figure, "the paper's Fig. 5", NEEDS_GRID},
            {"field", false, selection_field_figure, "the best of five, with FREM and the lasso",
             NEEDS_GRID},
            {"worst", false, selection_worst_figure, "the paper's Fig. 6", NEEDS_GRID},
            {"map", false, selection_map_figure,
             "{{method}} against {{against}}, in the single scenario", NEEDS_FOCUS},
            {"losses", false, selection_losses_figure, "each method's loss against the true model",
             NEEDS_FOCUS},
            {"powers", false, selection_powers_figure, "both powers, and the paper's rule",
             NEEDS_FOCUS},
            {"verdict", false, selection_verdict_figure, "the single scenario in words",
             NEEDS_FOCUS | NEEDS_CURVE},
            {"coefficients", false, selection_coefficients_figure,
             "the selected coefficient against the truth", NEEDS_FOCUS},
            {"curve", false, selection_curve_figure, "both powers against study size", NEEDS_CURVE},
            {0},
        },
    .report = "power,summary,facets",
    .figure = "facets",
    .run = run_select,
    .summarise = summarise_select,
};
