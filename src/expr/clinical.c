/* Clinical formulas, in years, kg and cm. docs/data.md has the equations. */
#include "expr/node.h"

#include <math.h>
#include <string.h>

#define UMOL_PER_MG 88.4 /* creatinine, umol/L in 1 mg/dL */
#define STANDARD_BSA 1.73
#define CM_PER_INCH 2.54

double creatinine_scale(const char *unit)
{
    if (word_is_in(unit, " umol/L \u00b5mol/L \u03bcmol/L micromol/L "))
        return UMOL_PER_MG;
    return text_same(unit, "mg/dL") ? 1 : NAN;
}

static double cockcroft_gault(const double *x)
{
    double age = x[0];
    double weight = x[1];
    double creatinine = x[2] / x[4];
    return (140 - age) * weight / (72 * creatinine) * (x[3] ? 0.85 : 1);
}

static double ckd_epi(const double *x)
{
    double age = x[0];
    bool female = x[2];
    double ratio = x[1] / x[3] / (female ? 0.7 : 0.9);
    double exponent = ratio > 1 ? -1.2 : female ? -0.241 : -0.302;
    return 142 * pow(ratio, exponent) * pow(0.9938, age) * (female ? 1.012 : 1);
}

static double schwartz(const double *x)
{
    return 0.413 * x[0] / (x[1] / x[2]);
}

static double bmi(const double *x)
{
    double metres = x[1] / 100;
    return x[0] / (metres * metres);
}

static double bsa_mosteller(const double *x)
{
    return sqrt(x[0] * x[1] / 3600);
}

static double bsa_dubois(const double *x)
{
    return 0.007184 * pow(x[0], 0.425) * pow(x[1], 0.725);
}

static double fat_free_mass(const double *x)
{
    return 9270 * x[0] / (x[2] ? 8780 + 244 * bmi(x) : 6680 + 216 * bmi(x));
}

/* Devine's line would go negative for short people, so it stays level below five feet. */
static double ideal_weight(const double *x)
{
    return (x[1] ? 45.5 : 50) + 2.3 * fmax(x[0] / CM_PER_INCH - 60, 0);
}

static double absolute_egfr(const double *x)
{
    return x[0] * x[1] / STANDARD_BSA;
}

static double renal_category(const double *x)
{
    return (x[0] < 90) + (x[0] < 60) + (x[0] < 30);
}

static double renal_category_with_failure(const double *x)
{
    return renal_category(x) + (x[0] < 15);
}

static const char *const four_bands[] = {"normal", "mild", "moderate", "severe", NULL};
static const char *const five_bands[] = {"normal", "mild", "moderate", "severe", "failure", NULL};

#define ADULTS .youngest = 18, .oldest = INFINITY

const Function clinical_functions[] = {
    {"cockcroft_gault", "awcsu", cockcroft_gault, "cockcroft_gault(AGE, WT, SCR, SEX, \"mg/dL\")",
     "creatinine clearance, mL/min", ADULTS},
    {"ckd_epi", "acsu", ckd_epi, "ckd_epi(AGE, SCR, SEX, \"mg/dL\")", "2021 eGFR, mL/min/1.73 m2",
     ADULTS},
    {"schwartz", "hcu", schwartz, "schwartz(HT, SCR, \"mg/dL\")", "child's eGFR, mL/min/1.73 m2",
     .youngest = 1, .oldest = 19},
    {"absolute_egfr", "gb", absolute_egfr, "absolute_egfr(EGFR, BSA)", "eGFR in mL/min"},
    {"renal_category", "g", renal_category, "renal_category(CRCL)",
     "normal, mild, moderate, severe", .levels = four_bands},
    {"renal_category_with_failure", "g", renal_category_with_failure,
     "renal_category_with_failure(CRCL)", "those, and failure under 15", .levels = five_bands},
    {"bmi", "wh", bmi, "bmi(WT, HT)", "body mass index, kg/m2"},
    {"bsa_mosteller", "wh", bsa_mosteller, "bsa_mosteller(WT, HT)", "body surface area, m2"},
    {"bsa_dubois", "wh", bsa_dubois, "bsa_dubois(WT, HT)", "body surface area, m2"},
    {"fat_free_mass", "whs", fat_free_mass, "fat_free_mass(WT, HT, SEX)", "by Janmahasatian, kg",
     ADULTS},
    {"ideal_weight", "hs", ideal_weight, "ideal_weight(HT, SEX)", "by Devine, kg", ADULTS},
    {0},
};

/* Wide enough for preterm neonates and for the extremes on record. */
static const struct {
    char parameter;
    const char *name, *unit;
    double min, max;
    const char *remedy;
} measurements[] = {
    {'a', "an age", "years", 0, 125, "Convert days or months to years, as in AGE/12"},
    {'w', "a weight", "kg", 0.2, 650, "Convert it to kg, as in WT/1000"},
    {'h', "a height", "cm", 20, 275, "Convert it to cm, as in HT*100"},
    {'c', "a creatinine", "mg/dL", 0.05, 30, "State the other unit"},
    {'g', "a clearance", "mL/min", 0, 1500, "Convert it to mL/min"},
    {'b', "a body surface area", "m2", 0.03, 6, "Convert it to m2"},
};

const char *clinical_objection(Pool *pool, const Node *call, const double *arguments)
{
    const char *parameters = call->function->parameters;
    for (size_t i = 0; i < COUNT_OF(measurements); i++) {
        const char *found = strchr(parameters, measurements[i].parameter);
        if (!found)
            continue;
        double scale = *found == 'c' ? arguments[call->count - 1] : 1;
        double value = arguments[found - parameters];
        if (value < measurements[i].min * scale || value > measurements[i].max * scale)
            return pool_printf(pool, "%s of %g %s is impossible. %s", measurements[i].name, value,
                               scale == 1 ? measurements[i].unit : "umol/L",
                               measurements[i].remedy);
    }
    if (strncmp(parameters, "wh", 2) == 0 && (bmi(arguments) < 4 || bmi(arguments) > 150))
        return pool_printf(pool,
                           "%g kg at %g cm is impossible. Give the weight in kg, then the "
                           "height in cm",
                           arguments[0], arguments[1]);
    return NULL;
}
