/* The Dose tab: what the Fit tab's model means for the Generate tab's population. */
#include "pkcov/study/studies.h"
#include "tui/core/view.h"

#define DOSED                                                                                  \
    .study = &exposure_study, .knobs = "endpoint,dose,interval,per,by,effect,metric,low,high", \
    .more_knobs = "doses,dose-if"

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
    {0},
};

static const Binding keys[] = {
    {'f', "fit a study", "simulate a study from this model, and fit it in the Fit tab",
     bench_fit_playground, "playground"},
    {'d', "PK data", "open the next bundled PK data set", bench_open_next_study,
     "exposure,exposure-methods,subgroups,patient"},
    {0},
};

const Tab dose_tab = {"Dose", views, keys};
