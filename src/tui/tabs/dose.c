/* The Dose tab: what the Fit tab's model means for the Generate tab's population. */
#include "pkcov/study/studies.h"
#include "tui/core/view.h"

#define DOSED                                                                                  \
    .study = &exposure_study, .knobs = "endpoint,dose,interval,per,by,effect,metric,low,high", \
    .more_knobs = "doses,dose-if,uncertainty"
#define DESIGN .title = "Trial design", .study = &design_study, .preset = USUAL_EFFECTS

static const View views[] = {
    {
        .title = "Playground",
        .name = "playground",
        .about = "A model without data. Turn a knob, and the curve before it stays in grey.",
        .study = &playground_study,
        .knobs = "dose,interval,cl,v,ka,variability,route",
        .more_knobs = "compartments,residual,weight,doses,log-scale",
        .small = {{"curves", 1}, {"diagram", 0}},
        .large = {{"curves", 1}, {"diagram,steady", 0}},
        .table = "numbers",
        .trails = true,
    },
    {
        .title = "Exposure",
        DOSED,
        .name = "exposure",
        .shows = "curves",
        .about =
            "The Generate tab's population under the model. Find the regimen that brings every "
            "subgroup into the window.",
        .small = {{"bands", 1}},
        .large = {{"bands", 1}, {"summary,ranges", 0}},
        .table = "exposure",
    },
    {
        .title = "Exposure",
        .study = &exposure_study,
        .name = "exposure-methods",
        .shows = "by method",
        .about = "Does it matter how the virtual subjects were made? Look at the tails, and set a "
                 "range that leaves the data.",
        .knobs = "dose,interval,effect,range,subjects",
        .more_knobs = "require,metric,low,high",
        .preset = USUAL_EFFECTS,
        .small = {{"method-ranges", 1}, {"methods", 0}},
        .table = "methods",
    },
    {
        .title = "Subgroups",
        DOSED,
        .name = "subgroups",
        .about = "A subgroup that lies to one side of the window needs its own dose. Try a dose "
                 "per kg, or a rule in dose if.",
        .preset = USUAL_EFFECTS,
        .small = {{"ranges", 1}, {"summary", 0}},
        .large = {{"ranges", 1}, {"exposure", 0}},
        .table = "exposure",
    },
    {
        .title = "Best dose",
        .study = &exposure_study,
        .name = "best",
        .about = "Each row peaks at its group's best dose. More bands bring more subjects into "
                 "the window, until variability between subjects sets the limit.",
        .knobs = "bands,by,strengths,per,match,metric,low,high",
        .more_knobs = "cuts,interval,effect,uncertainty",
        .preset = USUAL_EFFECTS,
        .small = {{"attainment", 1}, {"best", 0}},
        .table = "best",
    },
    {
        .title = "One patient",
        .name = "patient",
        .about = "The population is the prior. Each measured level moves the forecast towards the "
                 "patient, and narrows it.",
        .study = &fit_study,
        .knobs = "levels,subject,target,every",
        .more_knobs = "effect,error",
        .aside = "belief",
        .small = {{"forecast", 1}, {"patient", 0}},

        .table = "patient",
        .time = "levels",
    },
    {
        DESIGN,
        .name = "design",
        .shows = "power",
        .about = "The curve is there at once, and simulated trials then check it. A wider "
                 "population often buys more power than more samples do.",
        .knobs = "subjects,test,samples,dose,doses,range",
        .more_knobs = "interval,require,effect,value,replicates",
        .aside = "sizes",
        .small = {{"curve", 1}, {"power", 0}},
        .large = {{"curve,sampling", 1}, {"power", 0}},
        .table = "power",
    },
    {
        DESIGN,
        .name = "precision",
        .shows = "precision",
        .about = "A study in children must pin CL down in every age band. Fewer samples from each "
                 "child mean more children.",
        .knobs = "by,cuts,margin,samples,dose,per,parameter",
        .more_knobs = "doses,interval,range,effect",
        .small = {{"chances", 1}, {"precision", 0}},
        .large = {{"chances,sampling", 1}, {"precision", 0}},
        .table = "precision",
    },
    {0},
};

static const Binding keys[] = {
    {'f', "fit a study", "simulate a study from this model, and fit it in the Fit tab",
     bench_fit_playground, "playground"},
    {'d', "PK data", "open the next bundled PK data set", bench_open_next_study,
     "exposure,exposure-methods,subgroups,best,patient,design,precision"},
    {0},
};

const Tab dose_tab = {"Dose", views, keys};
