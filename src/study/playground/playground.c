/* pkcov playground: a model under the arrow keys, without any data. */
#include "study/playground/playground.h"

#include "pkcov/study/studies.h"

#define FIELD(name) .offset = offsetof(Playground, name)
#define POSITIVE .type = SETTING_REAL, .min = 1e-3, .max = 1e6
#define RATES "0.5|0.75|1|1.5|2|2.5|3|4|5|6|8|10|12|15|20|30|50"
#define VOLUMES "5|7.5|10|15|20|25|30|40|50|60|80|100|125|150|200|300|500"
#define PERCENTS "0|5|10|15|20|25|30|40|50|60|80"
#define LEVELS "0.5|1|1.5|2|2.5|3|4|5|6|8|10|12|15|20|30|40"

const Setting playground_settings[] = {
    {"dose", POSITIVE, FIELD(dose), .initial = "200",
     .stops = "5|10|15|20|25|35|50|75|100|125|150|200|250|300|400|500|600|800|1000",
     .help = "The amount of each dose, in mg. Twice the dose gives twice every concentration."},
    {"interval", "every", POSITIVE, FIELD(interval), .initial = "12",
     .stops = "2|3|4|6|8|12|18|24|36|48|72",
     .help = "The hours between doses. A shorter interval gives higher levels that swing less."},
    {"doses", .type = SETTING_COUNT, FIELD(doses), .initial = "8", .min = 1, .max = 100,
     .stops = "1|2|3|4|5|6|8|10|14|20|30",
     .help = "How many doses are given. Steady state takes about four half-lives, however many "
             "doses that is."},
    {"route", .type = SETTING_CHOICE, FIELD(route), .initial = "oral",
     .choices = (const char *const[]){"oral", "bolus", "infusion", NULL},
     .help = "A tablet is absorbed from the gut, a bolus is in the blood at once, and an infusion "
             "runs in steadily."},
    {"infusion", POSITIVE, FIELD(duration), .initial = "2", .stops = "0.25|0.5|1|2|3|4|6|8|12|24",
     .help = "The hours that an infusion takes. As long as the interval, it never stops."},
    {"cl", "clearance CL", POSITIVE, FIELD(clearance), .initial = "3", .stops = RATES,
     .help = "The litres of plasma cleared of drug each hour, at 70 kg. It alone sets the mean "
             "level for a dose rate."},
    {"v", "volume V", POSITIVE, FIELD(volume), .initial = "50", .stops = VOLUMES,
     .help = "The litres that the drug seems to spread into, at 70 kg. It sets the first level, "
             "and with CL the half-life."},
    {"ka", "absorption KA", POSITIVE, FIELD(absorption), .initial = "1.2",
     .stops = "0.02|0.03|0.05|0.1|0.2|0.3|0.5|0.8|1.2|2|3|5",
     .help = "The rate of absorption from the gut, per hour. Slower gives a later and lower peak, "
             "but the same AUC."},
    {"compartments", .type = SETTING_COUNT, FIELD(compartments), .initial = "1", .min = 1, .max = 2,
     .step = 1,
     .help = "With two, the drug also spreads into tissue, and levels fall fast at first and "
             "slowly later."},
    {"q", "exchange Q", POSITIVE, FIELD(exchange), .initial = "10", .stops = RATES,
     .help = "The litres an hour that pass between blood and tissue, with two compartments."},
    {"v2", "tissue V2", POSITIVE, FIELD(tissue), .initial = "100", .stops = VOLUMES,
     .help = "The volume of the tissue, in litres, with two compartments."},
    {"variability", .type = SETTING_REAL, FIELD(variability), .initial = "25", .max = 300,
     .stops = PERCENTS,
     .help =
         "How much CL and V differ between subjects, as a coefficient of variation in percent."},
    {"residual", "residual error", .type = SETTING_REAL, FIELD(residual), .initial = "10",
     .max = 100, .stops = PERCENTS,
     .help = "How far a measured level scatters about the subject's own curve, in percent."},
    {"weight", POSITIVE, FIELD(weight), .initial = "70",
     .stops = "1|2|3.5|5|7|10|15|20|30|40|50|60|70|85|100|120|140",
     .help = "Body weight in kg. Clearances go with its power 0.75, and volumes in proportion."},
    {"pma", "postmenstrual age", POSITIVE, FIELD(age), .unset = "adult",
     .stops = "40|26|30|34|44|52|66|92|144|300",
     .help = "Weeks since the mother's last period; 40 is a birth at term. Clearance matures as "
             "the kidneys do, to half at 48 weeks."},
    {"crcl", "CRCL", .type = SETTING_REAL, FIELD(renal_function), .initial = "100", .min = 1,
     .max = 300, .stops = "5|10|15|20|30|45|60|75|90|100|120|150",
     .help = "Renal function in mL/min, as for a subject of 70 kg. The kidneys' part of clearance "
             "goes in proportion."},
    {"renal", "by the kidneys", .type = SETTING_REAL, FIELD(renal_share), .initial = "80",
     .max = 100, .step = 10,
     .help = "The percentage of clearance that is renal, at a CRCL of 100."},
    {"low", "window low", POSITIVE, FIELD(low), .initial = "2", .stops = LEVELS,
     .help = "The level in mg/L under which this imaginary drug does not work."},
    {"high", "window high", POSITIVE, FIELD(high), .initial = "10", .stops = LEVELS,
     .help = "The level in mg/L over which this imaginary drug does harm."},
    {"log-scale", "log scale", .type = SETTING_FLAG, FIELD(log),
     .help = "On a log axis, each compartment shows as a straight stretch of the decline."},
    {"subjects", .type = SETTING_COUNT, FIELD(subjects), .initial = "40", .min = 2, .max = 100000,
     .stops = "6|10|20|40|100|200|500",
     .help = "The size of the study that is simulated from this model."},
    {0},
};

static bool run(Job *job, const void *settings, const void **state, Error *error)
{
    (void)error;
    job_set_source(job, "a model of your own");
    *state = settings;
    return true;
}

static void summarise(const void *state, Result *result)
{
    static const char *const units[][2] = {
        {"dose", "mg"},       {"interval", "h"}, {"infusion", "h"}, {"cl", "L/h"},
        {"v", "L"},           {"ka", "/h"},      {"q", "L/h"},      {"v2", "L"},
        {"variability", "%"}, {"residual", "%"}, {"weight", "kg"},  {"pma", "wk"},
        {"crcl", "mL/min"},   {"renal", "%"},    {"low", "mg/L"},   {"high", "mg/L"},
    };
    for (size_t i = 0; i < COUNT_OF(units); i++)
        result_add_hint(result, units[i][0], NULL, (Texts){0})->unit = units[i][1];
    result->headline = playground_headline(result->pool, state);
    result->chosen = playground_fitting(result->pool, state);
}

const Study playground_study = {
    .name = "playground",
    .summary = "a PK model of your own making, without data",
    .groups = (const SettingGroup[]){{playground_settings, 0},
                                     {seed_settings, offsetof(Playground, seed)},
                                     {0}},
    .settings_size = sizeof(Playground),
    .outputs =
        (const Output[]){
            {"numbers", true, playground_numbers,
             "half-life, accumulation, and the typical subject's steady state"},
            {"records", true, playground_records, "a synthetic study from the model, ready to fit"},
            {"curves", false, playground_curves,
             "concentrations over all doses, with their spread"},
            {"steady", false, playground_steady, "the chief ones among the numbers"},
            {"diagram", false, playground_diagram, "the model's compartments"},
            {0},
        },
    .report = "diagram,numbers",
    .figure = "curves",
    .run = run,
    .summarise = summarise,
};
