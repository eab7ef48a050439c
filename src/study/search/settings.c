#include "study/search/state.h"

#define FIELD(name) .offset = offsetof(SearchSettings, name)

const char *const search_method_names[] = {"scm",   "pacs", "ffem", "frem",
                                           "lasso", "gam",  "wald", NULL};
static const char *const continuous_forms[] = {"linear", "hockey", "exponential", "power", NULL};
static const char levels[] = "0.0001|0.001|0.005|0.01|0.025|0.05|0.1|0.157|0.2|0.4|1";

const Setting search_settings[] = {
    {"method", .type = SETTING_CHOICE, FIELD(method), .choices = search_method_names,
     .words = "SCM|PACS|FFEM|FREM|lasso|GAM|Wald", .unset = "scm, or pacs if there is a prior",
     .help = "scm tests step by step, and pacs adds your priors. ffem and frem put all in, lasso "
             "shrinks them, gam screens the etas, wald ranks the submodels."},
    {"candidates", .type = SETTING_REPEATED, FIELD(candidates),
     .argument = "CL:WT:linear,V:WT:power", .unset = "all",
     .help = "The relations to try. By default, every covariate on every parameter that has a "
             "random effect."},
    {"forms", .type = SETTING_CHOICES, FIELD(forms), .initial = "linear",
     .choices = continuous_forms, .stops = "linear|power|exponential|linear,hockey|all",
     .help = "The forms in which the default candidates try a continuous covariate. A relation "
             "enters in one form only."},
    {"forward", "p to enter", .type = SETTING_REAL, FIELD(forward), .initial = "0.05", .max = 1,
     .stops = levels,
     .help = "A relation enters if its p-value is at most this. For one coefficient, 0.05 asks "
             "for a drop of 3.84 in OFV."},
    {"backward", "p to stay", .type = SETTING_REAL, FIELD(backward), .initial = "0.01", .max = 1,
     .stops = levels,
     .help = "Afterwards a relation stays only if its p-value is at most this. A stricter "
             "level weeds out what entered by chance."},
    {"prior", .type = SETTING_REPEATED, FIELD(priors), .argument = "CL:WT=0.8",
     .help = "How likely you held a relation before the data: 1 forces it, 0 excludes it, 0.5 "
             "is neutral. Among competitors it is a weight."},
    {"competing", .type = SETTING_REPEATED, FIELD(competing), .argument = "WT,BSA",
     .help = "Covariates that measure the same thing. No parameter gets more than one of them."},
    {"steps", .type = SETTING_COUNT, FIELD(steps), .unset = "all", .min = 1, .max = 1000, .step = 1,
     .help = "Stops after this many steps, to follow the search one choice at a time."},
    {"overrule", .type = SETTING_REPEATED, FIELD(overrulings), .argument = "STEP=RELATION",
     .help = "Makes a step take your choice instead of its own, as 2=CL:AGE, or none as 2=none."},
    {"fit-all", .type = SETTING_FLAG, FIELD(fits_all),
     .help = "Fits every candidate at every step. Otherwise, among more than 20, a score test "
             "spares those that cannot win."},
    {"decoys", .type = SETTING_COUNT, FIELD(decoys), .initial = "0", .max = 200,
     .stops = "0|1|2|5|10|20|50|100|200",
     .help = "Adds covariates of pure noise to the candidates. Any that is chosen is a false "
             "positive."},
    {"bootstrap", .type = SETTING_COUNT, FIELD(bootstrap), .unset = "200, where stability is shown",
     .min = 1, .max = 100000,
     .help = "Repeats the search this often on resampled subjects, to see whether the same "
             "relations come back."},
    {"replicates", .type = SETTING_COUNT, FIELD(replicates), .initial = "200", .min = 2,
     .max = 100000,
     .help = "How many studies like yours the table advice simulates and refits, with each of "
             "two competitors as the truth."},
    {"subjects", .type = SETTING_COUNT, FIELD(subjects), .unset = "the study's", .min = 4,
     .max = 5000, .stops = "8|12|16|24|32|48|64|100|150|200|300|500",
     .help = "The size of the studies that the table advice simulates. Their subjects are drawn "
             "from yours, with their doses and sampling times."},
    {"correlation", .type = SETTING_REAL, FIELD(correlation), .unset = "their own", .min = -1,
     .max = 1, .step = 0.1,
     .help = "What if the two competitors of the table advice went together more, or less? The "
             "subjects exchange values of the second until they do."},
    {0},
};
