#include "pkcov/base/settings.h"

#include "pkcov/base/files.h"
#include "pkcov/base/number.h"

#include <assert.h>
#include <math.h>
#include <string.h>

enum {
    MAX_LIST = 101
};

static bool parse_number(const Setting *setting, const char *text, double *value, Error *error)
{
    bool whole = setting->type == SETTING_COUNT || setting->type == SETTING_COUNTS;
    bool parsed = number_parse(text, value);
    if (parsed && *value >= setting->min && *value <= setting->max &&
        (!whole || *value == floor(*value)))
        return true;
    const char *remedy = !parsed && strchr(text, ',') ? " (one value, with a decimal point)" : "";
    return FAIL_USAGE(error, "'%s' is not a %s from %.10g to %.10g%s", text,
                      whole ? "whole number" : "number", setting->min, setting->max, remedy);
}

/* Fills in the "..." of "0,0.1,...,1", up to but without `last`. */
static bool continue_list(Pool *pool, Reals *list, double last, Error *error)
{
    double from = list->items[list->count - 1];
    double step = from - list->items[list->count - 2];
    double steps = (last - from) / step;
    if (!(steps > 0.5) || fabs(steps - rint(steps)) > 1e-6)
        return FAIL_USAGE(error, "steps of %g from %g do not reach %g", step, from, last);
    for (int i = 1; i < rint(steps) && list->count <= MAX_LIST; i++)
        PUSH(pool, list->items, list->count) = rint((from + i * step) * 1e10) / 1e10;
    return true;
}

static bool parse_list(Pool *pool, const Setting *setting, const char *text, Reals *list,
                       Error *error)
{
    Texts pieces = text_split(pool, text, ",; \t");
    *list = (Reals){0};
    for (size_t i = 0; i < pieces.count; i++) {
        bool continued = strcmp(pieces.items[i], "...") == 0;
        if (continued && (list->count < 2 || ++i == pieces.count))
            return FAIL_USAGE(error, "'...' needs two values before it and one after it");
        double value;
        if (!parse_number(setting, pieces.items[i], &value, error) ||
            (continued && !continue_list(pool, list, value, error)))
            return false;
        PUSH(pool, list->items, list->count) = value;
        if (list->count > MAX_LIST)
            return FAIL_USAGE(error, "a list takes at most %d values", MAX_LIST);
    }
    return !*text || list->count || FAIL_USAGE(error, "'%s' holds no number", text);
}

static bool parse_choice(Pool *pool, const char *const *array, const char *text, int *index,
                         Error *error)
{
    Texts choices = texts_of(array);
    *index = texts_find(choices, text);
    return *index >= 0 || FAIL_USAGE(error, "'%s' is not one of %s; did you mean '%s'?", text,
                                     texts_join(pool, choices, ", "), texts_nearest(choices, text));
}

static bool parse_choices(Pool *pool, const Setting *setting, const char *text, unsigned *bits,
                          Error *error)
{
    bool all = text_same(text, "all");
    Texts pieces = all ? texts_of(setting->choices) : text_split(pool, text, ",; \t");
    *bits = 0;
    for (size_t i = 0; i < pieces.count; i++) {
        int index;
        if (!parse_choice(pool, setting->choices, pieces.items[i], &index, error))
            return false;
        *bits |= 1U << index;
    }
    return !*text || *bits || FAIL_USAGE(error, "'%s' holds no choice", text);
}

static bool parse_flag(const char *text, bool *flag, Error *error)
{
    static const char *const words[] = {"no", "yes", "false", "true", "off", "on", "0", "1", NULL};
    int index = *text ? texts_find(texts_of(words), text) : 0;
    *flag = index % 2 == 1;
    return index >= 0 || FAIL_USAGE(error, "'%s' is neither yes nor no", text);
}

bool setting_parse(Pool *pool, const Setting *setting, const char *text, void *target, Error *error)
{
    void *field = (char *)target + setting->offset;
    double number = 0;
    switch (setting->type) {
    case SETTING_FLAG:
        return parse_flag(text, field, error);
    case SETTING_COUNT:
        if (*text && !parse_number(setting, text, &number, error))
            return false;
        *(size_t *)field = (size_t)number;
        return true;
    case SETTING_REAL:
        *(double *)field = NAN;
        return !*text || parse_number(setting, text, field, error);
    case SETTING_CHOICE:
        *(int *)field = -1;
        return !*text || parse_choice(pool, setting->choices, text, field, error);
    case SETTING_CHOICES:
        return parse_choices(pool, setting, text, field, error);
    case SETTING_COUNTS:
    case SETTING_REALS:
        return parse_list(pool, setting, text, field, error);
    case SETTING_TEXT:
    case SETTING_PATH:
        *(const char **)field = *text ? pool_strdup(pool, text) : NULL;
        return true;
    case SETTING_NAMES:
    case SETTING_REPEATED:
        *(Texts *)field = text_split(pool, text, setting->type == SETTING_NAMES ? ",\"" : "\n");
        return true;
    }
    return false;
}

const char *setting_from_line(Pool *pool, const Setting *setting, const char *line)
{
    char *text = pool_strdup(pool, line);
    for (char *at = text; setting->type == SETTING_REPEATED && *at; at++) {
        if (strchr("\"'", *at) && strchr(at + 1, *at))
            at = strchr(at + 1, *at);
        else if (*at == ';')
            *at = '\n';
    }
    return text;
}

const char *setting_label(const Setting *setting)
{
    return setting->label ? setting->label : setting->name;
}

const char *setting_word(Pool *pool, const Setting *setting, const char *value)
{
    if (setting->type == SETTING_PATH)
        return path_name(value);
    Texts pieces = text_split(pool, value, setting->words ? ",\n" : "\n");
    Texts words = text_split(pool, setting->words, "|");
    for (size_t i = 0; i < pieces.count && words.count; i++) {
        int choice = texts_find(texts_of(setting->choices), pieces.items[i]);
        pieces.items[i] = choice < 0 ? pieces.items[i] : words.items[choice];
    }
    return texts_join(pool, pieces, setting->words ? ", " : "; ");
}

const Setting *setting_in(const Setting *table, const char *name)
{
    while (table->name && strcmp(table->name, name) != 0)
        table++;
    assert(table->name);
    return table;
}

const Setting *settings_find(const SettingGroup *groups, const char *name, Error *error)
{
    Pool *pool = pool_new();
    char *spelling = pool_strdup(pool, name);
    for (char *c = spelling; (c = strpbrk(c, "_ "));)
        *c = '-';
    const Setting *found = NULL;
    Texts names = {0};
    for (const SettingGroup *group = groups; group->settings; group++) {
        for (const Setting *setting = group->settings; setting->name && !found; setting++) {
            texts_add(pool, &names, setting->name);
            if (text_same(setting->name, spelling))
                found = setting;
        }
    }
    if (!found)
        error_set(error, true, "there is no setting '%s'; did you mean '%s'?", name,
                  texts_nearest(names, spelling));
    pool_free(pool);
    return found;
}
