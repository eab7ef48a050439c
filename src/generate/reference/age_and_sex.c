/* How a table states the two things that a chart is read by. */
#include "generate/reference/charts.h"

#include "generate/columns.h"
#include "pkcov/table/unit.h"

#include <math.h>

double age_in_years(const Column *age, size_t rows)
{
    const double oldest = 125;
    /* As a length, m is no unit of age, so it can only be short for months. */
    double years =
        !age->unit ? 1 : unit_ratio(text_same(age->unit, "m") ? "months" : age->unit, "years");
    return stats_moments(age->values, rows).max * years <= oldest ? years : NAN;
}

Sex *sexes_stated(Pool *pool, const Column *sex)
{
    Sex *sexes = POOL_NEW(pool, Sex, sex->levels.count);
    Sex named = text_same(sex->name, "SEXF")       ? SEX_FEMALE
                : text_same(sex->name, "RIAGENDR") ? SEX_MALE
                                                   : sex_of_word(sex->name);
    for (size_t k = 0; k < sex->levels.count; k++) {
        const char *word = sex->levels.items[k];
        bool yes = word_is_in(word, " 1 yes y true "), no = word_is_in(word, " 0 2 no n false ");
        sexes[k] = named == SEX_EITHER || !(yes || no) ? sex_of_word(word)
                   : yes == (named == SEX_FEMALE)      ? SEX_FEMALE
                                                       : SEX_MALE;
    }
    return sexes;
}
