/* The Dose tab: what the Fit tab's model means for the Generate tab's population. */
#include "pkcov/study/studies.h"
#include "tui/core/view.h"

#define DOSED                                                                \
    .study = &exposure_study, .knobs = "dose,interval,per,by,effect,metric", \
    .more_knobs = "doses,low,high,dose-if"

static const View views[] = {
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
        .preset = {"effect", "usual"},
        .small = {{"method-ranges", 1}, {"methods", 0}},
        .table = "methods",
    },
    {
        .title = "Subgroups",
        DOSED,
        .name = "subgroups",
        .about = "A subgroup that lies to one side of the window needs its own dose. Try a dose "
                 "per kg, or a rule in dose if.",
        .preset = {"effect", "usual"},
        .small = {{"ranges", 1}, {"summary", 0}},
        .large = {{"ranges", 1}, {"exposure", 0}},
        .table = "exposure",
    },
    {0},
};

static const Binding keys[] = {
    {'d', "PK data", "open the next bundled PK data set", bench_open_next_study},
    {0},
};

const Tab dose_tab = {"Dose", views, keys};
