/* Numbers as people would choose and say them. */
#include "pkcov/base/number.h"

#include <math.h>
#include <stdio.h>

double number_rounded(double value, int significant_digits)
{
    char text[NUMBER_SIZE];
    snprintf(text, sizeof text, "%.*g", significant_digits, value);
    double rounded;
    return number_parse(text, &rounded) ? rounded : value;
}

const char *number_with_unit(Pool *pool, double value, const char *unit)
{
    const char *text = number_text(pool, value, 3);
    return unit ? pool_printf(pool, "%s %s", text, unit) : text;
}

Texts numbers_around(Pool *pool, double value, int reach)
{
    static const double rungs[] = {1, 1.25, 1.5, 2, 2.5, 3, 4, 5, 6, 7.5};
    Texts numbers = {0};
    if (!(value > 0 && isfinite(value)))
        return numbers;
    int nearest = (int)lround(10 * log10(value));
    for (int place = nearest - reach; place <= nearest + reach; place++) {
        int decade = (int)floor(place / 10.0);
        texts_add(pool, &numbers,
                  number_text(pool, rungs[place - 10 * decade] * pow(10, decade), 3));
    }
    return numbers;
}
