/* The Fit tab: a model, its checks, and the search for its covariates. */
#include "pkcov/study/studies.h"
#include "tui/core/view.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

static void step_on(Workbench *bench)
{
    long steps = strtol(bench_get(bench, "steps"), NULL, 10);
    long last = bench_result(bench) ? (long)bench_result(bench)->last_step : 0;
    bool ended = last > 0 && last <= steps;
    bench_set(bench, "steps", ended ? "" : pool_printf(bench_scratch(bench), "%ld", steps + 1));
}

/* The cursor's key reads STEP=PARAM:COV:FORM. */
static Texts selected_trial(Workbench *bench)
{
    Texts parts = text_split(bench_scratch(bench), bench_selection(bench), "=:");
    if (parts.count < 4)
        bench_say(bench, "First move to a relation: Tab goes to the heat map.");
    return parts.count < 4 ? (Texts){0} : parts;
}

static void overrule_step(Workbench *bench, bool takes_none)
{
    Pool *pool = bench_scratch(bench);
    Texts trial = selected_trial(bench);
    if (trial.count == 0)
        return;
    const char *prefix = pool_printf(pool, "%s=", trial.items[0]);
    const char *ruling = takes_none ? pool_printf(pool, "%snone", prefix)
                                    : pool_strdup(pool, bench_selection(bench));
    bool repeated = texts_find(text_split(pool, bench_get(bench, "overrule"), "\n,"), ruling) >= 0;
    bench_set_line(bench, "overrule", prefix, repeated ? NULL : ruling);
}

static void take_selected(Workbench *bench)
{
    overrule_step(bench, false);
}

static void take_none(Workbench *bench)
{
    overrule_step(bench, true);
}

static void turn_prior(Workbench *bench, int direction)
{
    static const Setting prior = {
        .type = SETTING_REAL, .max = 1, .stops = "0|0.01|0.1|0.2|0.3|0.5|0.7|0.8|0.9|0.99|0.999|1"};
    Pool *pool = bench_scratch(bench);
    Texts trial = selected_trial(bench);
    if (trial.count == 0)
        return;
    const char *prefix = pool_printf(pool, "%s:%s=", trial.items[1], trial.items[2]);
    const char *given = text_find(bench_get(bench, "prior"), prefix);
    const char *now = given ? number_text(pool, strtod(given + strlen(prefix), NULL), 6) : "0.5";
    const char *next = setting_step_number(pool, &prior, now, (Texts){0}, direction);
    const char *line = pool_printf(pool, "%s%s", prefix, next);
    if (text_same(bench_get(bench, "method"), "scm"))
        bench_set(bench, "method", "pacs");
    bench_set_line(bench, "prior", prefix, line);
    bench_say(bench, "Prior %s", line);
}

static void raise_prior(Workbench *bench)
{
    turn_prior(bench, 1);
}

static void lower_prior(Workbench *bench)
{
    turn_prior(bench, -1);
}

static void adopt(Workbench *bench)
{
    Pool *pool = bench_scratch(bench);
    const char *effects =
        bench_result(bench) ? texts_join(pool, bench_result(bench)->chosen, "\n") : "";
    if (!*effects) {
        bench_say(bench, "The search has not chosen a relation.");
        return;
    }
    bench_set(bench, "prior", "");
    bench_set(bench, "overrule", "");
    bench_set(bench, "steps", "");
    bench_set(bench, "effect", effects);
    bench_show(bench, "forest");
}

static const Binding keys[] = {
    {' ', "step", "take the search one step at a time", step_on, "search,trials"},
    {'\n', "overrule", "make its step take this relation; again to undo", take_selected,
     "search,trials"},
    {'c', NULL, "make its step change nothing; again to undo", take_none, "search,trials"},
    {'+', "prior", "raise the prior of this relation", raise_prior, "search,trials"},
    {'-', NULL, "lower the prior of this relation", lower_prior, "search,trials"},
    {'a', "adopt", "put the chosen relations into the model of the other views", adopt,
     "search,trials"},
    {'d', "PK data", "open the next bundled PK data set", bench_open_next_study},
    {0},
};

#define MODEL_KNOBS "endpoint,compartments,error,iiv,effect"
#define MODEL                 \
    .title = "Model", FITTED, \
    .knobs =                  \
        "compartments,absorption,transits,lag,elimination,error,iiv,block,effect,keep,initial"
#define MORE_MODEL_KNOBS "lag"
#define FITTED .study = &fit_study, .aside = "overview"
#define CURVES                                                            \
    .title = "Curves", FITTED, .knobs = "subject,log-scale," MODEL_KNOBS, \
    .more_knobs = MORE_MODEL_KNOBS
#define CHECKS .title = "Checks", FITTED, .more_knobs = MORE_MODEL_KNOBS
#define SEARCH .title = "Covariates", .study = &search_study
#define SEARCH_KNOBS "method,forward,backward,candidates,forms"

static const View views[] = {
    {
        CURVES,
        .name = "pk",
        .shows = "everyone",
        .about = "Turn a knob and the model is fitted again. A lower BIC says that the "
                 "change was "
                 "worth its extra values.",
        .small = {{"concentrations", 1}},
        .large = {{"concentrations,goodness", 1}, {"estimates", 0}},
        .table = "estimates",
    },
    {
        CURVES,
        .name = "profiles",
        .shows = "each",
        .about = "The population curve knows only a subject's doses and covariates. The "
                 "individual "
                 "curve also knows the samples.",
        .small = {{"two-profiles", 1}},
        .large = {{"profiles", 1}},
        .table = "predictions",
    },
    {
        .title = "How it works",
        .name = "by-hand",
        .about = "Turn CL and V until the curves meet the samples, and the diamond lies at the "
                 "bottom of the bowl.",
        .study = &fit_study,
        .knobs = "try-cl,try-v,iteration",
        .small = {{"by-hand,surface", 1}},
        .large = {{"by-hand,surface", 1}},
        .aside = "walk",
        .table = "walk",
        .time = "iteration",
        .in_line = true,
    },
    {
        MODEL,
        .name = "estimates",
        .shows = "estimates",
        .about = "A good covariate lowers the OFV and the variance between subjects. A wide "
                 "interval means that the data say little.",
        .more_knobs = "iov,occasion,lloq,estimation,flip-flop,fix,covariance",
        .small = {{"estimates", 1}},
        .large = {{"estimates", 0}, {"individuals", 1}},
        .table = "estimates",
    },
    {
        MODEL,
        .name = RUN_VIEW,
        .shows = "code",
        .about = "The model as NONMEM reads it. Save a run's file in your editor and it is "
                 "fitted again; e exports this text.",
        .more_knobs = "iov,occasion,lloq,estimation,fix",
        .small = {{"diagram", 0}, {"code", 1}},
        .large = {{"diagram", 0}, {"code,estimates", 1}},
        .table = "control",
    },
    {
        CHECKS,
        .name = "goodness",
        .shows = "predicted",
        .about = "Points should straddle the diagonal. Covariates tighten the population panel; "
                 "the individual one flatters any model with sparse data.",
        .knobs = "log-scale," MODEL_KNOBS,
        .small = {{"goodness", 1}},
        .large = {{"goodness", 1}, {"residuals", 1}},
        .table = "predictions",
    },
    {
        CHECKS,
        .name = "residuals",
        .shows = "residuals",
        .about = "About 95% should lie between -2 and 2, with no trend. A bend in time asks for "
                 "another structure; a funnel, for another error model.",
        .knobs = MODEL_KNOBS,
        .small = {{"residuals", 1}},
        .table = "predictions",
    },
    {
        CHECKS,
        .name = "predictive",
        .shows = "simulated",
        .about = "The VPC: could the model have produced these data? The lines are percentiles of "
                 "the data, and should stay within the simulated bands.",
        .knobs = "log-scale,corrected,stratify," MODEL_KNOBS,
        .small = {{"vpc", 1}},
        .table = "percentiles",
    },
    {
        .title = "Covariates",
        FITTED,
        .name = "etas",
        .shows = "etas",
        .about = "A random effect that follows a covariate is variability that the model could "
                 "explain. Add the effect and the trend goes.",
        .knobs = "against,effect,iiv",
        .more_knobs = "block,compartments,error",
        .small = {{"eta-correlations", 0}, {"etas", 1}},
        .table = "individuals",
        .follows = "against",
    },
    {
        SEARCH,
        .name = "search",
        .shows = "search",
        .about = "SCM adds the relation with the lowest p-value, then drops the weak ones; Space "
                 "goes a step at a time. Turn the method to see how the others choose.",
        .knobs = SEARCH_KNOBS,
        .more_knobs = "prior,competing,decoys,steps",
        .small = {{"picture", 2}, {"outcome", 1}},
        .large = {{"picture,outcome", 1}, {"estimates", 0}},
        .table = "steps",
    },
    {
        SEARCH,
        .name = "trials",
        .shows = "every fit",
        .about = "Watch a relation's drop in OFV shrink once a correlated covariate has entered. "
                 "Decoys show how often noise passes the test.",
        .knobs = SEARCH_KNOBS,
        .more_knobs = "prior,competing,decoys,steps",
        .small = {{"evidence", 1}, {"decoys", 0}},
        .table = "steps",
        .wide = true,
    },
    {
        SEARCH,
        .name = "stability",
        .shows = "stability",
        .about = "Another sample of subjects would choose other relations. A weak one is chosen "
                 "only when chance makes it look strong: selection bias.",
        .knobs = "bootstrap," SEARCH_KNOBS,
        .more_knobs = "prior,competing,decoys",
        .small = {{"inclusion", 1}, {"stability", 1}},
        .table = "stability",
    },
    {
        .title = "Methods",
        .study = &search_study,
        .name = "agreement",
        .shows = "choices",
        .about = "A relation that every method takes is safe. Where they differ, the data say "
                 "little, or two covariates tell the same story.",
        .knobs = "candidates,forms",
        .more_knobs = "prior,forward,backward,competing,decoys",
        .small = {{"agreement", 1}},
        .table = "methods",
        .in_line = true,
    },
    {
        .title = "Methods",
        .study = &search_study,
        .name = "strategy",
        .shows = "losses",
        .about = "The selection paper's experiment with your design, your covariates and the "
                 "fitted model: can the data tell two competitors apart?",
        .knobs = "prior,correlation,subjects,competing,replicates",
        .more_knobs = "forms,candidates",
        .aside = "rule",
        .small = {{"losses", 0}, {"verdict", 1}},
        .large = {{"losses", 1}, {"power", 0}, {"verdict", 0}},
        .table = "advice",
    },
    {
        .title = "Effects",
        FITTED,
        .name = "forest",
        .about = "Significant is not the same as important. An effect whose interval stays inside "
                 "the band of 0.8 to 1.25 needs no change of dose.",
        .knobs = "effect,at,endpoint,iiv,compartments,error",
        .more_knobs = MORE_MODEL_KNOBS,
        .preset = USUAL_EFFECTS,
        .small = {{"forest", 1}},
        .table = "effects",
    },
    {0},
};

const Tab fit_tab = {"Fit", views, keys};
