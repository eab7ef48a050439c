/* What an arrow key does to a setting. */
#include "pkcov/base/settings.h"

#include "pkcov/base/number.h"

#include <math.h>

enum {
    MOST_NUMBERS = 100
};

Texts setting_stops(Pool *pool, const Setting *setting, Texts stops)
{
    if (setting->type == SETTING_FLAG)
        return text_split(pool, "no|yes", "|");
    if (stops.count)
        return stops;
    if (!setting->initial)
        texts_add(pool, &stops, "");
    if (setting->type == SETTING_CHOICES && !setting->stops)
        texts_add(pool, &stops, "all");
    Texts listed = setting->stops || !setting->choices ? text_split(pool, setting->stops, "|")
                                                       : texts_of(setting->choices);
    texts_extend(pool, &stops, listed);
    return stops;
}

/* The nearest stop beyond `value`, which need not be a stop itself. */
static double next_stop(Texts stops, double value, int direction)
{
    double next = value;
    for (size_t i = 0; i < stops.count; i++) {
        double stop;
        if (number_parse(stops.items[i], &stop) && (stop - value) * direction > 0 &&
            (next == value || (next - stop) * direction > 0))
            next = stop;
    }
    return next;
}

/* Along 1, 2, 5, 10. */
static double next_round_number(double value, int direction)
{
    static const double rungs[] = {0.5, 1, 2, 5, 10, 20};
    if (value <= 0)
        return value + direction;
    double decade = pow(10, floor(log10(value)));
    size_t at = 1;
    while (rungs[at] * decade < value * (1 + direction * 1e-9))
        at++;
    return rungs[direction > 0 ? at : at - 1] * decade;
}

static double next_number(const Setting *setting, Texts stops, double value, int direction)
{
    if (stops.count)
        return next_stop(stops, value, direction);
    if (setting->step == 0)
        return next_round_number(value, direction);
    double steps = value / setting->step + direction * 1e-6;
    return setting->step * (direction > 0 ? ceil(steps) : floor(steps));
}

const char *setting_step_number(Pool *pool, const Setting *setting, const char *text, Texts stops,
                                int direction)
{
    double value;
    if (!stops.count)
        stops = text_split(pool, setting->stops, "|");
    if (number_parse(text, &value))
        value = next_number(setting, stops, value, direction);
    else if (!stops.count || !number_parse(stops.items[0], &value))
        value = 0;
    if (setting->min < setting->max)
        value = fmin(fmax(value, setting->min), setting->max);
    return number_text(pool, setting->type == SETTING_COUNT ? floor(value) : value, 10);
}

Texts setting_numbers(Pool *pool, const Setting *setting, Texts stops)
{
    Texts numbers = {0};
    const char *number = setting_step_number(pool, setting, "-1e300", stops, 1);
    while (texts_find(numbers, number) < 0) {
        if (numbers.count == MOST_NUMBERS)
            return (Texts){0};
        texts_add(pool, &numbers, number);
        number = setting_step_number(pool, setting, number, stops, 1);
    }
    return numbers;
}
