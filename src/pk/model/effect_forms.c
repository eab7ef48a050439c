/* The arithmetic of the covariate forms. */
#include "pkcov/pk/effect.h"

#include <math.h>

/* The coefficient that acts at a value, or -1 if none does. */
static int acting_coefficient(const Effect *effect, double value)
{
    if (isnan(value))
        return -1;
    if (effect->form == FORM_CATEGORICAL)
        return (int)value - 1;
    return effect->form == FORM_HOCKEY && value > effect->reference;
}

/* What the coefficient multiplies. */
static double regressor(const Effect *effect, double value)
{
    if (effect->form == FORM_CATEGORICAL)
        return 1;
    return effect->form == FORM_POWER ? log(value / effect->reference) : value - effect->reference;
}

static bool is_log_linear(const Effect *effect)
{
    return effect->form == FORM_POWER || effect->form == FORM_EXPONENTIAL;
}

double effect_log_factor(const Effect *effect, const double *coefficients, double value)
{
    int index = acting_coefficient(effect, value);
    if (index < 0)
        return 0;
    double product = coefficients[index] * regressor(effect, value);
    return is_log_linear(effect) ? product : log(1 + product);
}

double effect_log_slope(const Effect *effect, const double *coefficients, size_t index,
                        double value)
{
    if (acting_coefficient(effect, value) != (int)index)
        return 0;
    double x = regressor(effect, value);
    return is_log_linear(effect) ? x : x / (1 + coefficients[index] * x);
}

CoefficientRange effect_range(const Effect *effect, size_t index)
{
    const double nearly = 1 - 1e-6; /* keeps the factor above 0 */
    const double widest =
        1e6; /* a factor that has plainly run away; PsN's 6 and 100 cap real ones */
    if (effect->form == FORM_CATEGORICAL)
        return (CoefficientRange){-nearly, widest, 1};

    double below = fmax(0, -regressor(effect, effect->min));
    double above = fmax(0, regressor(effect, effect->max));
    if (effect->form == FORM_HOCKEY)
        *(index == 0 ? &above : &below) = 0;
    double reach = fmax(below, above);
    CoefficientRange range = {-INFINITY, INFINITY, reach > 0 ? 1 / reach : 1};
    if (effect->form == FORM_EXPONENTIAL) {
        range.high = log(widest) * range.scale;
        range.low = -range.high;
    } else if (effect->form != FORM_POWER) {
        range.low = above > 0 ? -nearly / above : -INFINITY;
        range.high = below > 0 ? nearly / below : INFINITY;
    }
    return range;
}

const char *effect_coefficient_name(Pool *pool, const Effect *effect, size_t index)
{
    if (effect->form == FORM_CATEGORICAL)
        return pool_printf(pool, "%s:%s=%s", effect->parameter_name,
                           column_name_in_list(pool, effect->column),
                           effect->levels.items[index + 1]);
    if (effect->form == FORM_HOCKEY)
        return pool_printf(pool, "%s-%s", effect->name, index == 0 ? "low" : "high");
    return effect->name;
}
