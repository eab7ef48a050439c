#include "pkcov/base/number.h"

#include <math.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

bool number_parse(const char *text, double *value)
{
    /* strtod alone would also take hexadecimal, "inf" and "nan". */
    if (text[strspn(text, "0123456789+-.eE")] != '\0')
        return false;
    char *end;
    *value = strtod(text, &end);
    return end != text && *end == '\0' && isfinite(*value);
}

static size_t without_trailing_zeros(char *text, size_t length)
{
    if (strchr(text, '.') && !strchr(text, 'e')) {
        while (length > 1 && text[length - 1] == '0')
            length--;
        length -= length > 1 && text[length - 1] == '.';
    }
    text[length] = '\0';
    return length;
}

size_t number_full(char text[NUMBER_SIZE], double value)
{
    if (isnan(value))
        return stpcpy(text, "NA") - text;
    if (value == rint(value) && fabs(value) < 1e15)
        return number_fixed(text, value, 0);
    if (fabs(value) >= 1e-4 && fabs(value) < 1e9) /* several times faster than printf */
        return without_trailing_zeros(text, number_brief(text, value, 10));
    return snprintf(text, NUMBER_SIZE, "%.10g", value);
}

/* Digit by digit, which measured 16 times as fast as printf, and is most of a large export. */
size_t number_fixed(char text[NUMBER_SIZE], double value, int decimals)
{
    static const double scales[] = {1e0, 1e1, 1e2,  1e3,  1e4,  1e5,  1e6,  1e7,
                                    1e8, 1e9, 1e10, 1e11, 1e12, 1e13, 1e14, 1e15};
    if (isnan(value))
        return stpcpy(text, "NA") - text;
    if ((size_t)decimals >= COUNT_OF(scales) || !(fabs(value) * scales[decimals] < 1e15))
        return snprintf(text, NUMBER_SIZE, "%.15g", value + 0.0);

    uint64_t digits = (uint64_t)(fabs(value) * scales[decimals] + 0.5);
    bool negative = value < 0 && digits > 0;
    char reversed[NUMBER_SIZE];
    size_t length = 0;
    for (int place = 0; digits > 0 || place <= decimals; place++) {
        if (place == decimals && decimals > 0)
            reversed[length++] = '.';
        reversed[length++] = (char)('0' + digits % 10);
        digits /= 10;
    }
    if (negative)
        reversed[length++] = '-';
    for (size_t i = 0; i < length; i++)
        text[i] = reversed[length - 1 - i];
    text[length] = '\0';
    return length;
}

size_t number_brief(char text[NUMBER_SIZE], double value, int digits)
{
    if (value == 0 || !isfinite(value))
        return number_fixed(text, value, 0);
    int exponent = (int)floor(log10(fabs(value) * (1 + 0.5 * pow(10, -digits))));
    if (exponent < -5 || exponent > 9)
        return snprintf(text, NUMBER_SIZE, "%.*e", digits - 1, value);
    return number_fixed(text, value, exponent < digits ? digits - 1 - exponent : 0);
}

const char *number_text(Pool *pool, double value, int digits)
{
    char text[NUMBER_SIZE];
    return pool_strndup(pool, text,
                        without_trailing_zeros(text, number_brief(text, value, digits)));
}
