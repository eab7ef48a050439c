#include "study/exposure/state.h"

#define FIELD(name) .offset = offsetof(TreatmentSettings, name)

const char *const metric_names[] = {"auc", "cmax", "trough", NULL};

const Setting treatment_settings[] = {
    {"dose", .type = SETTING_TEXT, FIELD(dose), .unset = "the study's median", .max = 1e15,
     .argument = "EXPR",
     .help = "The amount of each dose, in the units of AMT: a number, or a formula such as "
             "pmin(0.1*WT, 5). With per, it is for each unit of that covariate."},
    {"per", "dose per", .type = SETTING_TEXT, FIELD(per), .argument = "COL", .unset = "subject",
     .help = "Scales the dose by a covariate: WT gives a dose per kg, BSA one per square metre."},
    {"dose-if", "dose if", .type = SETTING_REPEATED, FIELD(rules), .argument = "EXPR:DOSE",
     .help = "Another dose for a subgroup, as 'CRCL < 60: 50'. The first condition that holds "
             "applies. With per, this dose is scaled too."},
    {"interval", .type = SETTING_REAL, FIELD(interval), .unset = "the study's, or 24", .min = 1e-6,
     .max = 1e9, .stops = "1|2|3|4|6|8|12|24|36|48|72|168|336|504|672",
     .help = "The time between doses. AUC, Cmax and trough are those of the interval after the "
             "last dose."},

    {"infusion", .type = SETTING_REAL, FIELD(duration), .unset = "the study's, or 0", .max = 1e9,
     .stops = "0|0.25|0.5|1|2|3|4|6|8|12|24",
     .help = "How long each dose takes to give; 0 is all at once. As long as the interval, it "
             "is a continuous infusion."},
    {"by", "subgroups", .type = SETTING_TEXT, FIELD(by), .argument = "EXPR",
     .unset = "the model's first covariate",
     .help = "The subgroups: a category's levels, the quarters of a continuous covariate, a "
             "condition such as 'AGE >= 65', or none."},
    {"cuts", .type = SETTING_REALS, FIELD(cuts), .unset = "the quarters", .min = -1e30, .max = 1e30,
     .help = "Where to part that covariate, as in 2,6,12 for age bands. A cut belongs to the band "
             "above it."},
    {"extrapolate", .type = SETTING_FLAG, FIELD(extrapolate),
     .help = "Applies estimated effects far outside the covariates that they were fitted on, "
             "where nothing supports them."},
    {0},
};

const Setting window_settings[] = {
    {"doses", .type = SETTING_COUNT, FIELD(doses), .unset = "steady state", .max = 1000,
     .stops = "0|1|2|3|4|5|7|10|14|21|28",
     .help = "How many doses are given; 0 is steady state. A drug with a long half-life takes "
             "many doses to get there."},
    {"metric", .type = SETTING_CHOICE, FIELD(metric), .initial = "auc", .choices = metric_names,
     .words = "AUC|Cmax|trough",
     .help = "What the target window applies to: the area under the curve, the peak, or the "
             "concentration just before the next dose."},
    {"low", "window low", .type = SETTING_REAL, FIELD(low),
     .unset = "2/3 of the study's typical value", .max = 1e30,
     .help = "The lower end of the target window. Below it the drug may not work."},
    {"high", "window high", .type = SETTING_REAL, FIELD(high),
     .unset = "3/2 of the study's typical value", .max = 1e30,
     .help = "The upper end of the target window. Above it the drug may do harm."},
    {"match", .type = SETTING_TEXT, FIELD(match), .argument = "EXPR",
     .help = "Takes the window from a reference group, as the middle 90% of its exposure: study "
             "for the model's own subjects, or a condition such as 'CRCL >= 90'."},
    {"match-dose", "its dose", .type = SETTING_REAL, FIELD(match_dose),
     .unset = "the study's median", .min = 1e-12, .max = 1e15,
     .help =
         "The dose of the study's subjects, if {{match study}} should take another than they had."},
    {"strengths", .type = SETTING_REALS, FIELD(strengths), .unset = "any dose", .min = 1e-9,
     .max = 1e15,
     .help = "The tablets or vials that exist, as in 25,50. A best dose is then a sum of them."},
    {"bands", .type = SETTING_COUNT, FIELD(bands), .unset = "as cut", .min = 2, .max = 12,
     .step = 1,
     .help = "Finds the cut-offs too: parts the subgroups' covariate into at most this many bands, "
             "so that their best doses suit most subjects."},
    {"uncertainty", .type = SETTING_FLAG, FIELD(uncertainty),
     .help = "Adds how little the study knows: each subject draws the typical values, effects and "
             "variances from the estimates' covariance."},
    {0},
};
