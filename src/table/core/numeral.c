#include "table/core/numeral.h"

#include "pkcov/base/text.h"

#include <ctype.h>
#include <math.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

enum {
    EXACT_DIGITS = 15,
    EXACT_POWER = 22,
    LONGEST = 400,
};

static const double powers[] = {1e0,  1e1,  1e2,  1e3,  1e4,  1e5,  1e6,  1e7,
                                1e8,  1e9,  1e10, 1e11, 1e12, 1e13, 1e14, 1e15,
                                1e16, 1e17, 1e18, 1e19, 1e20, 1e21, 1e22};

static bool is_digit(char c)
{
    return (unsigned)(c - '0') < 10;
}

static const char *take_digits(const char *text, uint64_t *digits)
{
    for (; is_digit(*text); text++)
        *digits = *digits * 10 + (unsigned)(*text - '0');
    return text;
}

/* All the rest of a text. Fortran drops the letter to make room for a third digit. */
static bool parse_exponent(const char *text, bool has_fraction, int *exponent)
{
    bool lettered = (*text | ' ') == 'e' || (*text | ' ') == 'd';
    text += lettered;
    bool has_sign = *text == '-' || *text == '+';
    uint64_t digits = 0;
    const char *end = take_digits(text + has_sign, &digits);
    ptrdiff_t count = end - text - has_sign;
    *exponent = (*text == '-' ? -1 : 1) * (int)(digits % 1000);
    if (*end || count < 1 || count > 3)
        return false;
    return lettered || (has_sign && has_fraction && count == 3);
}

/* strtod rounds correctly where one multiplication would not. */
static bool round_slowly(const char *start, const char *end, int exponent, double *value)
{
    char plain[LONGEST + 16];
    if (end - start > LONGEST)
        return false;
    char *at = plain;
    for (; start < end; start++) {
        if (is_digit(*start))
            *at++ = *start;
    }
    *at++ = 'e';
    *at++ = exponent < 0 ? '-' : '+';
    for (int place = 1000; place; place /= 10)
        *at++ = (char)('0' + abs(exponent) / place % 10);
    *at = '\0';
    double rounded = strtod(plain, NULL);
    *value = rounded <= MAX_MAGNITUDE ? rounded : *value;
    return rounded <= MAX_MAGNITUDE;
}

static inline bool parse(const char *text, char mark, bool names_too, double *value)
{
    const char *start = text + (*text == '-' || *text == '+');
    uint64_t digits = 0;
    const char *end = take_digits(start, &digits);
    ptrdiff_t whole = end - start;
    ptrdiff_t fraction = 0;
    if (*end == mark) {
        const char *first = end + 1;
        end = take_digits(first, &digits);
        fraction = end - first;
    } else if (!names_too && whole > 1 && (*start == '0' || whole > EXACT_DIGITS)) {
        return false;
    }
    int exponent = 0;
    if (whole + fraction == 0 || (*end && !parse_exponent(end, fraction > 0, &exponent)))
        return false;

    exponent -= (int)fraction;
    if (whole + fraction > EXACT_DIGITS || abs(exponent) > EXACT_POWER) {
        if (!round_slowly(start, end, exponent, value))
            return false;
    } else {
        double exact = (double)(int64_t)digits;
        *value = exponent < 0 ? exact / powers[-exponent] : exact * powers[exponent];
    }
    if (*text == '-')
        *value = 0 - *value;
    return true;
}

bool numeral_parse(const char *text, char mark, double *value)
{
    return parse(text, mark, false, value);
}

/* The length of what separates thousands here, or 0. */
static size_t group_mark(const char *text, char mark)
{
    static const char *const marks[] = {",", ".", " ", "'", "\u00a0", "\u202f", "\u2019", NULL};
    for (const char *const *each = marks; *each; each++) {
        size_t length = strlen(*each);
        if (*text != mark && strncmp(text, *each, length) == 0)
            return strspn(text + length, "0123456789") == 3 ? length : 0;
    }
    return 0;
}

/* Copies a text, with ASCII for a typographic minus and for East Asian full-width digits. */
static void copy_as_ascii(char *copy, const char *text)
{
    for (; *text; copy++) {
        bool minus = strncmp(text, "\u2212", 3) == 0;
        bool wide = strncmp(text, "\xef\xbc", 2) == 0 && (unsigned char)text[2] > 0x80;
        *copy = minus ? '-' : wide ? (char)((unsigned char)text[2] - 0x60) : *text;
        text += minus || wide ? 3 : 1;
    }
    *copy = '\0';
}

bool numeral_parse_loosely(const char *text, char mark, double *value)
{
    char ascii[LONGEST + 1];
    char plain[LONGEST + 1];
    char *end = plain;
    if (isalpha((unsigned char)*text) || strnlen(text, LONGEST) == LONGEST)
        return false;
    copy_as_ascii(ascii, text);
    text = ascii;
    if (*text == '-')
        *end++ = *text++;
    size_t leading = strspn(text, "0123456789");
    bool groups = leading >= 1 && leading <= 3 && *text != '0';
    end = text_put(end, text, leading);
    text += leading;
    for (size_t length; groups && (length = group_mark(text, mark)); text += length + 3)
        end = text_put(end, text + length, 3);
    memcpy(end, text, strlen(text) + 1);
    return parse(plain, mark, true, value);
}

bool is_numeral(const char *text)
{
    double value;
    return numeral_parse_loosely(text, '.', &value) || numeral_parse_loosely(text, ',', &value);
}

bool numeral_is_ambiguous(const char *text)
{
    double point;
    double comma;
    return numeral_parse_loosely(text, '.', &point) && numeral_parse_loosely(text, ',', &comma) &&
           point != comma;
}

/* The tolerance forgives the last bits of a number that was stored in binary. */
static double count_inexact(const double *values, size_t count, double scale)
{
    double inexact = 0;
    for (size_t i = 0; i < count; i++) {
        double scaled = fabs(values[i]) * scale;
        double whole = scaled + 0x1p52 - 0x1p52; /* rint, in a form that vectorises */
        inexact += isgreater(fabs(scaled - whole), 2e-15 * scaled) ? 1 : 0;
    }
    return inexact;
}

int decimals_needed(const double *values, size_t count)
{
    enum {
        BLOCK = 256
    };
    int decimals = 0;
    for (size_t at = 0; at < count; at += BLOCK) {
        size_t size = count - at < BLOCK ? count - at : BLOCK;
        while (decimals < EXACT_DIGITS && count_inexact(values + at, size, powers[decimals]) > 0)
            decimals++;
    }
    return decimals;
}
