#include "pkcov/pk/units.h"

#include "pkcov/table/unit.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

enum {
    UNIT_SIZE = 100
};

static const char *unit_meant(const Table *records, Meaning meaning, const char *saved)
{
    const Column *column = table_meant(records, meaning);
    return saved || !column ? saved : column->unit;
}

Units units_of(const Table *records, Units saved)
{
    return (Units){unit_meant(records, MEANING_TIME, saved.time),
                   unit_meant(records, MEANING_AMT, saved.amount),
                   unit_meant(records, MEANING_DV, saved.concentration), saved.raw_volumes};
}

/* What a dose such as mg/kg is per, which volumes then are too; else "". */
static const char *per_size(Units units)
{
    const char *per = units.amount ? strchr(units.amount, '/') : NULL;
    return per ? per : "";
}

/* NaN if amount over concentration is no volume, as with mg and nmol/L. */
static double scale_in_litres(Units units)
{
    char per_litre[UNIT_SIZE];
    if (!units.amount)
        return NAN;
    snprintf(per_litre, sizeof per_litre, "%.*s/L", (int)strcspn(units.amount, "/"), units.amount);
    return unit_ratio(per_litre, units.concentration);
}

double units_scale(Units units)
{
    double scale = scale_in_litres(units);
    return units.raw_volumes || isnan(scale) ? 1 : scale;
}

bool units_factor(Units units, const Column *item, double *factor, Error *error)
{
    char rate[UNIT_SIZE];
    const char *wanted = item->meaning == MEANING_AMT ? units.amount
                         : item->meaning == MEANING_DV || item->meaning == MEANING_LLOQ
                             ? units.concentration
                         : item->meaning == MEANING_TIME || item->meaning == MEANING_DUR ||
                                 item->meaning == MEANING_II
                             ? units.time
                             : NULL;
    if (item->meaning == MEANING_RATE && units.amount && units.time) {
        snprintf(rate, sizeof rate, "%s/%s", units.amount, units.time);
        wanted = rate;
    }
    *factor = wanted && item->unit ? unit_ratio(item->unit, wanted) : 1;
    if (item->meaning == MEANING_DUR && item->unit && !wanted && unit_ratio(item->unit, "h") != 1)
        return FAIL(error, "%s is in %s, but the time has no unit; state it, as in {{unit TIME=h}}",
                    item->name, item->unit);
    return !isnan(*factor) || FAIL(error,
                                   "%s is in %s, which cannot be turned into %s; convert it with "
                                   "{{derive}} and state the result with {{unit}}",
                                   item->name, item->unit, wanted);
}

const char *units_of_parameter(Pool *pool, Units units, Parameter parameter)
{
    if (parameter == PK_F || parameter == PK_KM)
        return parameter == PK_KM ? units.concentration : NULL;
    if (parameter == PK_LAG || parameter == PK_D || parameter == PK_MTT)
        return units.time;
    if (parameter == PK_VMAX)
        return units.amount && units.time ? pool_printf(pool, "%s/%s", units.amount, units.time)
                                          : NULL;
    if (parameter == PK_KA)
        return units.time ? pool_printf(pool, "1/%s", units.time) : NULL;
    if (!units.amount && !units.concentration)
        return NULL;
    bool litres = scale_in_litres(units) == units_scale(units);
    const char *volume = litres ? "L"
                                : pool_printf(pool, "%s/(%s)", units.amount ? units.amount : "AMT",
                                              units.concentration ? units.concentration : "DV");
    bool is_flow = parameter == PK_CL || parameter == PK_Q || parameter == PK_Q3;
    return pool_printf(pool, "%s%s%s%s", volume, is_flow ? "/" : "",
                       !is_flow     ? ""
                       : units.time ? units.time
                                    : "time",
                       litres ? per_size(units) : "");
}
