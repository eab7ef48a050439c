/* The arithmetic of the covariate forms. The sigmoid is Hill's curve, as Anderson and Holford
 * (2008) use it for maturation. */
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

double effect_start(const Effect *effect, size_t index, double share)
{
    if (!form_saturates(effect->form))
        return 0;
    return index == 0 ? share * sqrt(effect->min * effect->max) : 2;
}

static double hill_of(const Effect *effect, const double *coefficients)
{
    return effect->form == FORM_SIGMOID ? coefficients[1] : 1;
}

/* The log of the curve's share of its plateau. */
static double log_share(const Effect *effect, const double *coefficients, double value)
{
    return -log1p(pow(coefficients[0] / value, hill_of(effect, coefficients)));
}

static double log_share_slope(const Effect *effect, const double *coefficients, size_t index,
                              double value)
{
    double rest = -expm1(log_share(effect, coefficients, value));
    if (rest == 0)
        return 0;
    return -rest * (index == 0 ? hill_of(effect, coefficients) / coefficients[0]
                               : log(coefficients[0] / value));
}

double effect_log_factor(const Effect *effect, const double *coefficients, double value)
{
    if (form_saturates(effect->form) && !isnan(value))
        return log_share(effect, coefficients, value) -
               log_share(effect, coefficients, effect->reference);
    int index = acting_coefficient(effect, value);
    if (index < 0)
        return 0;
    double product = coefficients[index] * regressor(effect, value);
    return is_log_linear(effect) ? product : log(1 + product);
}

double effect_log_slope(const Effect *effect, const double *coefficients, size_t index,
                        double value)
{
    if (form_saturates(effect->form) && !isnan(value))
        return log_share_slope(effect, coefficients, index, value) -
               log_share_slope(effect, coefficients, index, effect->reference);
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

    if (form_saturates(effect->form))
        return index == 0 ? (CoefficientRange){effect->min / widest, effect->max * 1e3,
                                               effect_start(effect, 0, 0.5)}
                          : (CoefficientRange){0.05, 50, 2};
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
    if (effect->form == FORM_SIGMOID)
        return pool_printf(pool, "%s-%s", effect->name, index == 0 ? "half" : "hill");
    if (effect->form == FORM_HOCKEY)
        return pool_printf(pool, "%s-%s", effect->name, index == 0 ? "low" : "high");
    return effect->name;
}
