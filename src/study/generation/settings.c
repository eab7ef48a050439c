#include "pkcov/study/population.h"

const Setting method_settings[] = {
    {"method", .type = SETTING_CHOICE, .offset = offsetof(DrawSettings, method), .initial = "seq",
     .choices = method_names, .words = METHOD_WORDS,
     .help = "bs resamples subjects, mvnd draws from one normal, copula from its ranks, cd each "
             "covariate given all others, seq builds them one at a time."},
    {0},
};

const Setting subjects_settings[] = {
    {"subjects", .type = SETTING_COUNT, .offset = offsetof(DrawSettings, subjects),
     .unset = "as the source", .min = 1, .max = 1e9,
     .stops =
         "10|20|30|50|75|100|150|200|300|500|750|1000|1500|2000|3000|5000|10000|20000|50000|100000",
     .help = "Virtual subjects in each replicate. More of them shrink chance errors, but not a "
             "method's bias."},
    {0},
};

const Setting tuning_settings[] = {
    {"donors", "donors K", .type = SETTING_COUNT, .offset = offsetof(Tuning, donors),
     .initial = "5", .min = 1, .max = 100000,
     .help = "CD copies a value from one of the K real subjects with the nearest prediction. Few "
             "donors repeat values; many blur the relations."},
    {"strata", .type = SETTING_TEXT, .offset = offsetof(Tuning, strata), .argument = "COL",
     .help = "A category, such as patient or healthy. Each level keeps its size and gets a model "
             "of its own, from fewer subjects."},
    {"correlation", .type = SETTING_REPEATED, .offset = offsetof(Tuning, correlations),
     .unset = "as seen", .argument = "A:B=R",
     .help = "What if two covariates went together differently, as in WT:SCR=0.6? The real "
             "subjects exchange values until their logs do."},
    {"truncate", .type = SETTING_FLAG, .offset = offsetof(Tuning, truncate),
     .help = "Redraws MVND's subjects who fall outside the source's range. No more 150-year-olds, "
             "but means and SDs shift."},
    {"reference", .type = SETTING_PATH, .offset = offsetof(Tuning, reference_name), .unset = "auto",
     .stops = "|none", .argument = "auto|none|FILE",
     .help = "The population that lends its trends with age, to seq beyond the source and to "
             "subjects who grow. A file has subjects or centiles."},
    {"drop-incomplete", .type = SETTING_FLAG, .offset = offsetof(Tuning, drop_incomplete),
     .help = "Drops source subjects with a missing value, rather than filling it in by chained "
             "equations."},
    {0},
};

const Setting target_settings[] = {
    {"range", .type = SETTING_REPEATED, .offset = offsetof(TargetSettings, target.ranges),
     .argument = "COL=LOW:HIGH",
     .help = "Keeps a number within limits, as in AGE=55:77. The limits may lie beyond the source, "
             "and the other covariates then follow by extrapolation."},
    {"require", .type = SETTING_REPEATED, .offset = offsetof(TargetSettings, target.requirements),
     .argument = "EXPR",
     .help = "Inclusion criteria, also on derived columns, as in CRCL >= 30 & CRCL < 60. Subjects "
             "who fail are redrawn, as in screening."},
    {"quota", .type = SETTING_REPEATED, .offset = offsetof(TargetSettings, target.quotas),
     .argument = "COL=LEVEL:SHARE",
     .help = "An exact share of the subjects, as in SEX=F:0.5 or AGE>=75:0.2."},
    {"given", .type = SETTING_PATH, .offset = offsetof(TargetSettings, given),
     .help = "A file with some covariates for every subject, such as age and sex. The others are "
             "generated to fit."},
    {"published", .type = SETTING_PATH, .offset = offsetof(TargetSettings, published),
     .help =
         "An INI file of a paper's Table 1, to generate from instead of the data. DATA may name "
         "such a file too."},
    {"restate", "changes", SETTING_REPEATED, offsetof(TargetSettings, restated),
     .argument = "SECTION/KEY=VALUE",
     .help = "Changes or adds a line of the published table, as AGE/mean=60. A new mean moves the "
             "other figures along. Without a value it takes the line out."},
    {0},
};
