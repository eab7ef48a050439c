/* Matches columns to a reference by meaning and unit. Only a stated unit is ever converted. */
#include "generate/reference/charts.h"

#include "generate/columns.h"
#include "pkcov/table/unit.h"

#include <math.h>

enum {
    SAMPLE_ROWS = 2000,
};

Norm matching_norm(const Matching *matching, size_t column, Sex sex, double age)
{
    const Match *match = &matching->of[column];
    Norm norm = quantity_norm(match->quantity, sex, (age + matching->shift) * matching->years);
    norm.median -= match->log_ratio;
    return norm;
}

Sex matching_sex(const Matching *matching, const double *levels, size_t row)
{
    return levels && !isnan(levels[row]) ? matching->sexes[(size_t)levels[row]] : SEX_EITHER;
}

Norm matching_norm_of_row(const Matching *matching, const Table *table, size_t column, size_t row)
{
    const double *levels = matching->sex < 0 ? NULL : table->columns[matching->sex].values;
    return matching_norm(matching, column, matching_sex(matching, levels, row),
                         table->columns[matching->age].values[row]);
}

static const Quantity *quantity_of(const Reference *reference, const Column *column)
{
    const Quantity *meant = NULL;
    for (const Quantity *own = reference->quantities;
         own < reference->quantities + reference->count; own++) {
        if (text_same(own->name, column->name))
            return own;
        meant = !meant && column->meaning && own->meaning == column->meaning ? own : meant;
    }
    return meant;
}

static double ratio_to(const char *unit, const Quantity *quantity)
{
    double ratio = unit_ratio(unit, quantity->unit);
    if (isnan(ratio))
        ratio =
            unit_ratio(unit, "mol/L") * quantity->molar_mass * unit_ratio("g/L", quantity->unit);
    return isnan(ratio) && quantity->unit && text_same(unit, "L/L") &&
                   text_same(quantity->unit, "%")
               ? 100
               : ratio;
}

/* The log of the column's values over the reference's, as they stand. */
static double mean_gap(const Matching *matching, const Table *sample, size_t column)
{
    double sum = 0;
    for (size_t i = 0; i < sample->rows; i++)
        sum += log(sample->columns[column].values[i]) -
               matching_norm_of_row(matching, sample, column, i).median;
    return sum / (double)sample->rows;
}

/* Patients differ from the public by less than one unit does from another. A stated unit is doubted
 * less. */
static bool is_credible(const Column *column, double gap, bool stated)
{
    bool size = column->meaning == MEANING_WEIGHT || column->meaning == MEANING_HEIGHT;
    if (!stated)
        return fabs(gap) < log(size ? 1.6 : 4);
    return size ? gap < log(1.9) && gap > -log(column->meaning == MEANING_WEIGHT ? 8 : 1.9)
                : fabs(gap) < log(30);
}

/* Only to suggest: the usual unit in which the values would be nearest to the reference's, or NULL.
 */
static const char *likely_unit(const Column *column, const Quantity *quantity, double raw_gap)
{
    static const char *const units[] = {"kg",     "lb",   "g",   "cm",     "m", "in", "mg/dL",
                                        "umol/L", "g/dL", "g/L", "mmol/L", "%", "L/L"};
    const char *best = NULL;
    double least = INFINITY;
    for (size_t i = 0; i < COUNT_OF(units); i++) {
        double gap = raw_gap + log(ratio_to(units[i], quantity));
        if (is_credible(column, gap, false) && fabs(gap) < least) {
            least = fabs(gap);
            best = units[i];
        }
    }
    return best;
}

static void match_column(Pool *pool, Matching *matching, const Table *table, const Table *sample,
                         size_t c)
{
    const Column *column = &table->columns[c];
    Match *match = &matching->of[c];
    const Quantity *quantity = quantity_of(matching->reference, column);
    if (!quantity || is_category(column) || column->formula || c == matching->age)
        return;
    bool stated = column->unit && quantity->unit;
    *match = (Match){quantity, stated ? log(ratio_to(column->unit, quantity)) : 0, quantity};
    double gap = mean_gap(matching, sample, c);
    const char *unit = likely_unit(column, quantity, gap - match->log_ratio);
    if (!(stats_moments(column->values, table->rows).min > 0))
        match->obstacle = "it is not above 0 throughout";
    else if (isnan(match->log_ratio))
        match->obstacle = pool_printf(pool, "%s cannot be converted to the reference's %s",
                                      column->unit, quantity->unit);
    else if (!is_credible(column, gap, stated))
        match->obstacle = pool_printf(
            pool, "%s its values are %s times the reference's at these ages; %s",
            column->unit ? pool_printf(pool, "in %s,", column->unit) : "it has no unit, and",
            number_text(pool, exp(gap), 2),
            unit ? pool_printf(pool, "if it is in %s, give {{unit %s=%s}}", unit,
                               column_name_in_list(pool, column), unit)
                 : "check its unit and that of age, here and in the reference");
    match->quantity = match->obstacle ? NULL : quantity;
}

/* Twice the log likelihood of the sample about its own offsets, but for a constant. */
static double agreement(Pool *pool, const Matching *matching, const Table *sample)
{
    double sum = 0;
    for (size_t c = 0; c < sample->width; c++) {
        if (!matching->of[c].quantity)
            continue;
        double *gaps = POOL_NEW(pool, double, sample->rows);
        for (size_t i = 0; i < sample->rows; i++)
            gaps[i] = log(sample->columns[c].values[i]) -
                      matching_norm_of_row(matching, sample, c, i).median;
        sum -= 2 * (double)sample->rows * log(stats_moments(gaps, sample->rows).sd);
    }
    return sum;
}

/* Codes do not say who is female. Where men's and women's sizes show it beyond doubt, they do. */
static void decode_sex(Pool *pool, Pool *scratch, Matching *matching, const Table *sample)
{
    const double decisive = 30;
    const Column *column = &sample->columns[matching->sex];
    Sex *sexes = matching->sexes;
    for (size_t k = 0; k < column->levels.count; k++) {
        if (sexes[k] != SEX_EITHER)
            return;
    }
    bool matters = false;
    for (size_t c = 0; c < sample->width; c++) {
        const Quantity *quantity = matching->of[c].quantity;
        matters |= quantity && quantity->norms[SEX_MALE] != quantity->norms[SEX_FEMALE];
    }
    if (!matters)
        return;
    double lead = 0;
    for (size_t female = 0; female < 2 && column->levels.count == 2; female++) {
        sexes[female] = SEX_FEMALE;
        sexes[1 - female] = SEX_MALE;
        lead = agreement(scratch, matching, sample) - lead;
    }
    for (size_t k = 0; k < column->levels.count; k++)
        sexes[k] = !(fabs(lead) > decisive) ? SEX_EITHER : k == (lead > 0) ? SEX_FEMALE : SEX_MALE;
    if (fabs(lead) > decisive)
        texts_printf(pool, &matching->notes,
                     "By their measurements, those with %s %s are the women.", column->name,
                     column->levels.items[lead > 0]);
    else
        texts_printf(pool, &matching->notes,
                     "%s does not say who is female, so both sexes follow one curve. If 1 is a "
                     "man, say so with "
                     "{{derive MALE=%s==1}} and {{map SEX=MALE}}; if a woman, write FEMALE.",
                     column->name, column->name);
}

const Matching *reference_match(Pool *pool, const Reference *reference, const Table *table,
                                Error *error)
{
    const double adult = 18;
    int age = columns_find_age(table);
    if (age < 0) {
        error_set(error, false, "no column in use is an age; name one with {{map AGE=COL}}");
        return NULL;
    }
    const Column *ages = &table->columns[age], *sex = table_meant(table, MEANING_SEX);
    Matching *matching = POOL_NEW(pool, Matching, 1);
    *matching = (Matching){reference, (size_t)age, age_in_years(ages, table->rows), .sex = -1,
                           .of = POOL_NEW(pool, Match, table->width)};
    if (isnan(matching->years)) {
        error_set(error, false, "%s is not in years; state its unit, as in {{unit %s=months}}",
                  ages->name, ages->name);
        return NULL;
    }
    if (ages->decimals == 0 &&
        stats_moments(ages->values, table->rows).mean * matching->years < adult)
        matching->shift = 0.5;
    Pool *scratch = pool_new();
    const Table *sample = columns_thinned(scratch, table, SAMPLE_ROWS);
    if (sex && is_category(sex)) {
        matching->sex = (int)(sex - table->columns);
        matching->sexes = sexes_stated(pool, sex);
    }
    for (size_t c = 0; c < table->width; c++)
        match_column(pool, matching, table, sample, c);
    if (matching->sex >= 0)
        decode_sex(pool, scratch, matching, sample);
    pool_free(scratch);
    return matching;
}
