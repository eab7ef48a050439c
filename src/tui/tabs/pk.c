/* The PK tab: a fit, a covariate search, and what they mean for exposure. */
#include "pkcov/base/files.h"
#include "pkcov/study/studies.h"
#include "tui/core/view.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

static void open_next_set(Workbench *bench)
{
    Texts sets = share_list(bench_scratch(bench), "models", "ini");
    int now = texts_find(sets, bench_get(bench, "data"));
    int next = now < 0 ? texts_find(sets, "phenobarbital") : now + 1;
    if (sets.count > 0)
        bench_set(bench, "data", sets.items[(size_t)next % sets.count]);
}

/* Replaces the lines of a repeated setting that begin with `prefix` by `line`, if there is one. */
static void replace_line(Workbench *bench, const char *setting, const char *prefix,
                         const char *line)
{
    Pool *pool = bench_scratch(bench);
    Texts old = text_split(pool, bench_get(bench, setting), "\n,");
    Texts lines = {0};
    for (size_t i = 0; i < old.count; i++) {
        if (strncasecmp(old.items[i], prefix, strlen(prefix)) != 0)
            texts_add(pool, &lines, old.items[i]);
    }
    if (line)
        texts_add(pool, &lines, line);
    bench_set(bench, setting, texts_join(pool, lines, "\n"));
}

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
    replace_line(bench, "overrule", prefix, repeated ? NULL : ruling);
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
    const char *given = strcasestr(bench_get(bench, "prior"), prefix);
    const char *now = given ? number_text(pool, strtod(given + strlen(prefix), NULL), 6) : "0.5";
    const char *next = setting_step(pool, &prior, now, (Texts){0}, direction);
    const char *line = pool_printf(pool, "%s%s", prefix, next);
    if (text_same(bench_get(bench, "method"), "scm"))
        bench_set(bench, "method", "pacs");
    replace_line(bench, "prior", prefix, line);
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
    {'d', "PK data", "open the next bundled PK data set", open_next_set},
    {0},
};

#define MODEL_KNOBS "compartments,absorption,lag,flip-flop,iiv,block,error,effect"
#define SEARCH_KNOBS "method,forward,backward,prior,competing,candidates,forms,decoys"
#define REGIMEN_KNOBS "dose,per,dose-if,interval,doses,infusion,metric,low,high"
#define EXPOSURE_KNOBS REGIMEN_KNOBS ",by,effect,method,subjects,range,require,model,value"

static const View views[] = {
    {
        .name = "pk",
        .title = "Fit",
        .about = "Turn a knob and the model is fitted again. A lower BIC says that the change was "
                 "worth its extra values.",
        .study = &fit_study,
        .knobs = MODEL_KNOBS ",subject,log-scale",
        .aside = "overview",
        .small = {{"concentrations", 1}},
        .large = {{"concentrations,goodness", 1}, {"estimates", 0}},
        .table = "estimates",
    },
    {
        .name = "estimates",
        .title = "Estimates",
        .about = "A good covariate lowers the OFV and the variance between subjects. A wide "
                 "interval means that the data say little.",
        .study = &fit_study,
        .knobs = MODEL_KNOBS ",fix,covariance",
        .aside = "overview",
        .small = {{"estimates", 1}},
        .large = {{"estimates", 0}, {"individuals", 1}},
        .table = "estimates",
    },
    {
        .name = "profiles",
        .title = "Subjects",
        .about = "The population curve knows only a subject's doses and covariates. The individual "
                 "curve also knows the samples.",
        .study = &fit_study,
        .knobs = "subject,log-scale," MODEL_KNOBS,
        .aside = "overview",
        .small = {{"two-profiles", 1}},
        .large = {{"profiles", 1}},
        .table = "predictions",
    },
    {
        .name = "goodness",
        .title = "Observed against predicted",
        .about = "Points should straddle the diagonal. Covariates tighten the population panel; "
                 "the individual one flatters any model with sparse data.",
        .study = &fit_study,
        .knobs = MODEL_KNOBS ",log-scale",
        .aside = "overview",
        .small = {{"goodness", 1}},
        .large = {{"goodness", 1}, {"residuals", 1}},
        .table = "predictions",
    },
    {
        .name = "residuals",
        .title = "Residuals",
        .about = "About 95% should lie between -2 and 2, with no trend. A bend in time asks for "
                 "another structure; a funnel, for another error model.",
        .study = &fit_study,
        .knobs = MODEL_KNOBS,
        .aside = "overview",
        .small = {{"residuals", 1}},
        .table = "predictions",
    },
    {
        .name = "etas",
        .title = "Etas against covariates",
        .about = "A random effect that follows a covariate is variability that the model could "
                 "explain. Add the effect and the trend goes.",
        .study = &fit_study,
        .knobs = "against,effect,iiv,block,compartments,absorption,error",
        .aside = "overview",
        .small = {{"eta-correlations", 0}, {"etas", 1}},
        .table = "individuals",
        .follows = "against",
    },
    {
        .name = "predictive",
        .title = "Predictive check",
        .about = "Could the model have produced these data? The lines are percentiles of the data, "
                 "and should stay within the simulated bands.",
        .study = &fit_study,
        .knobs = MODEL_KNOBS ",log-scale,corrected,simulations",
        .aside = "overview",
        .small = {{"vpc", 1}},
        .table = "percentiles",
    },
    {
        .name = "search",
        .title = "Covariate search",
        .about = "Each step adds the relation with the lowest p-value; then a stricter test drops "
                 "the weak ones. Space goes one step at a time.",
        .study = &search_study,
        .knobs = SEARCH_KNOBS ",steps,overrule,effect",
        .small = {{"drops", 1}, {"trace", 1}},
        .large = {{"drops,trace", 1}, {"estimates", 0}},
        .table = "steps",
    },
    {
        .name = "trials",
        .title = "Every fit of the search",
        .about = "Watch a relation's drop in OFV shrink once a correlated covariate has entered. "
                 "Decoys show how often noise passes the test.",
        .study = &search_study,
        .knobs = SEARCH_KNOBS ",steps,overrule,seed",
        .small = {{"steps", 1}, {"decoys", 0}},
        .table = "steps",
        .wide = true,
    },
    {
        .name = "stability",
        .title = "Stability of the search",
        .about = "Another sample of subjects would choose other relations. A weak one is chosen "
                 "only when chance makes it look strong: selection bias.",
        .study = &search_study,
        .knobs = "bootstrap," SEARCH_KNOBS ",seed",
        .small = {{"inclusion", 1}, {"stability", 1}},
        .table = "stability",
    },
    {
        .name = "strategy",
        .title = "Which method for this study?",
        .about = "The selection paper's experiment with your design, your covariates and the "
                 "fitted model: can the data tell two competitors apart?",
        .study = &search_study,
        .knobs = "competing,prior,candidates,forms,replicates,seed",
        .aside = "rule",
        .small = {{"losses", 0}, {"power", 0}, {"verdict", 1}},
        .large = {{"losses", 0}, {"advice", 0}, {"power", 0}, {"verdict", 1}},
        .table = "advice",
    },
    {
        .name = "forest",
        .title = "Covariate effects",
        .about = "Significant is not the same as important. An effect whose interval stays inside "
                 "the band of 0.8 to 1.25 needs no change of dose.",
        .study = &fit_study,
        .knobs = "effect,iiv,block,compartments,absorption,error",
        .aside = "overview",
        .small = {{"forest", 1}},
        .table = "effects",
    },
    {
        .name = "exposure",
        .title = "Exposure",
        .about =
            "The Generate tab's population under the model. Find the regimen that brings every "
            "subgroup into the window.",
        .study = &exposure_study,
        .knobs = EXPOSURE_KNOBS,
        .small = {{"bands", 1}},
        .large = {{"bands", 1}, {"summary,ranges", 0}},
        .table = "exposure",
    },
    {
        .name = "subgroups",
        .title = "Exposure by subgroup",
        .about = "A subgroup that lies to one side of the window needs its own dose. Try a dose "
                 "per kg, or a rule in dose if.",
        .study = &exposure_study,
        .knobs = EXPOSURE_KNOBS,
        .small = {{"ranges", 0}, {"summary", 1}},
        .large = {{"ranges", 0}, {"exposure", 1}},
        .table = "exposure",
    },
    {
        .name = "exposure-methods",
        .title = "Exposure by generation method",
        .about = "Does it matter how the virtual subjects were made? Look at the tails, and set a "
                 "range that leaves the data.",
        .study = &exposure_study,
        .knobs = "effect,range,require,subjects," REGIMEN_KNOBS,
        .small = {{"method-ranges", 0}, {"methods", 1}},
        .table = "methods",
    },
    {0},
};

const Tab pk_tab = {"PK", views, keys};
