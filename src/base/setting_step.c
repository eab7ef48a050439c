/* What an arrow key does to a setting. */
#include "pkcov/base/settings.h"

#include "pkcov/base/number.h"

#include <math.h>

static bool is_single_number(const Setting *setting)
{
    return setting->type == SETTING_COUNT || setting->type == SETTING_REAL;
}

bool setting_has_steps(const Setting *setting)
{
    return setting->stops || setting->choices || setting->type == SETTING_FLAG ||
           is_single_number(setting);
}

static Texts own_stops(Pool *pool, const Setting *setting)
{
    Texts stops = {0};
    if (!setting->initial && !is_single_number(setting))
        texts_add(pool, &stops, "");
    if (setting->type == SETTING_CHOICES && !setting->stops)
        texts_add(pool, &stops, "all");
    Texts listed = setting->stops || !setting->choices ? text_split(pool, setting->stops, "|")
                                                       : texts_of(setting->choices);
    texts_extend(pool, &stops, listed);
    return stops;
}

static const char *cycle(Texts stops, const char *text, int direction)
{
    int at = texts_find(stops, text);
    if (at < 0)
        return stops.items[direction > 0 ? 0 : stops.count - 1];
    return stops.items[(at + stops.count + direction) % stops.count];
}

/* The nearest stop beyond `value`, which need not be a stop itself. */
static double next_stop(Texts stops, double value, int direction)
{
    double next = value;
    for (size_t i = 0; i < stops.count; i++) {
        double stop;
        if (number_parse(stops.items[i], &stop) && (stop - value) * direction > 0 &&
            (next == value || fabs(stop - value) < fabs(next - value)))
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

const char *setting_step(Pool *pool, const Setting *setting, const char *text, Texts stops,
                         int direction)
{
    if (setting->type == SETTING_FLAG) {
        bool on = false;
        setting_parse(pool, &(Setting){.type = SETTING_FLAG}, text, &on, NULL);
        return on ? "no" : "yes";
    }
    if (!stops.count)
        stops = own_stops(pool, setting);
    double value;
    /* A formula that is only a number moves as one. */
    if (setting->type == SETTING_TEXT && setting->max > 0 && number_parse(text, &value))
        return number_text(pool, next_stop(stops, value, direction), 10);
    if (!is_single_number(setting))
        return stops.count ? cycle(stops, text, direction) : text;
    if (number_parse(text, &value))
        value = next_number(setting, stops, value, direction);
    else if (!stops.count || !number_parse(stops.items[0], &value))
        value = 0;
    value = fmin(fmax(value, setting->min), setting->max);
    return number_text(pool, setting->type == SETTING_COUNT ? floor(value) : value, 10);
}
