#include "pkcov/table/unit.h"

#include "pkcov/base/number.h"
#include "pkcov/base/text.h"

#include <math.h>
#include <string.h>

typedef enum {
    MASS,
    MOLES,
    ACTIVITY,
    LENGTH,
    DURATION,
    DIMENSIONS,
} Dimension;

/* In grams, moles, international units, decimetres and hours. */
static const struct {
    const char *spellings;
    double size;
    int powers[DIMENSIONS];
} units[] = {
    {" kg ", 1e3, {[MASS] = 1}},
    {" g ", 1, {[MASS] = 1}},
    {" mg ", 1e-3, {[MASS] = 1}},
    {" ug \u00b5g \u03bcg mcg ", 1e-6, {[MASS] = 1}},
    {" ng ", 1e-9, {[MASS] = 1}},
    {" pg ", 1e-12, {[MASS] = 1}},
    {" lb lbs ", 453.59237, {[MASS] = 1}},
    {" mol ", 1, {[MOLES] = 1}},
    {" mmol ", 1e-3, {[MOLES] = 1}},
    {" umol \u00b5mol \u03bcmol micromol ", 1e-6, {[MOLES] = 1}},
    {" nmol ", 1e-9, {[MOLES] = 1}},
    {" pmol ", 1e-12, {[MOLES] = 1}},
    {" uM \u00b5M \u03bcM ", 1e-6, {[MOLES] = 1, [LENGTH] = -3}},
    {" nM ", 1e-9, {[MOLES] = 1, [LENGTH] = -3}},
    {" IU U ", 1, {[ACTIVITY] = 1}},
    {" mIU mU ", 1e-3, {[ACTIVITY] = 1}},
    {" L ", 1, {[LENGTH] = 3}},
    {" dL ", 0.1, {[LENGTH] = 3}},
    {" mL ", 1e-3, {[LENGTH] = 3}},
    {" m2 m^2 m\u00b2 ", 100, {[LENGTH] = 2}},
    {" m ", 10, {[LENGTH] = 1}},
    {" cm ", 0.1, {[LENGTH] = 1}},
    {" mm ", 0.01, {[LENGTH] = 1}},
    {" in inch inches ", 0.254, {[LENGTH] = 1}},
    {" s sec seconds ", 1.0 / 3600, {[DURATION] = 1}},
    {" min mins minute minutes ", 1.0 / 60, {[DURATION] = 1}},
    {" h hr hrs hour hours ", 1, {[DURATION] = 1}},
    {" d day days ", 24, {[DURATION] = 1}},
    {" wk wks week weeks ", 168, {[DURATION] = 1}},
    {" mo month months ", 730.5, {[DURATION] = 1}},
    {" y yr yrs year years ", 8766, {[DURATION] = 1}},
};

/* The size of a unit such as mg/kg/h, whose powers times `sign` are added to `powers`. */
static double measure(const char *text, int sign, int powers[DIMENSIONS])
{
    double size = 1;
    for (int side = 1; text && *text; side = -1) {
        char word[NUMBER_SIZE] = "";
        text += strspn(text, " /");
        size_t length = strcspn(text, " /");
        memcpy(word, text, length < sizeof word ? length : 0);
        text += length;
        size_t i = 0;
        while (i < COUNT_OF(units) && !word_is_in(word, units[i].spellings))
            i++;
        if (i == COUNT_OF(units))
            return NAN;
        size = side > 0 ? units[i].size : size / units[i].size;
        for (Dimension dimension = 0; dimension < DIMENSIONS; dimension++)
            powers[dimension] += sign * side * units[i].powers[dimension];
    }
    return text ? size : NAN;
}

double unit_ratio(const char *from, const char *to)
{
    if (from && to && text_same(from, to))
        return 1;
    int powers[DIMENSIONS] = {0};
    double ratio = measure(from, 1, powers);
    ratio /= measure(to, -1, powers);
    for (Dimension dimension = 0; dimension < DIMENSIONS; dimension++)
        ratio = powers[dimension] ? NAN : ratio;
    /* A power of ten should come out exact. */
    double decade = pow(10, round(log10(ratio)));
    return fabs(ratio / decade - 1) < 1e-12 ? decade : ratio;
}

bool word_is_unit(const char *word)
{
    char first[NUMBER_SIZE] = "";
    word += strspn(word, "([{");
    size_t length = strcspn(word, "/*)]} ");
    if (length == 0 || length >= sizeof first)
        return false;
    memcpy(first, word, length);
    bool ratio = word[length] == '/' && strlen(word + length) > 1;
    if (ratio && word_is_in(word, " M/F Y/N "))
        return false;
    return !isnan(measure(first, 1, (int[DIMENSIONS]){0})) ||
           word_is_in(first, " % mmHg bpm ms ") ||
           (ratio && word_is_in(first, " 1 10^9 10^3 cells meq beats "));
}
