#include "pkcov/base/options.h"

#include <string.h>

typedef struct {
    const Setting *setting;
    const char *text; /* NULL once reset */
} Option;

struct Options {
    Pool *pool;
    Option *given;
    size_t count;
};

Options *options_new(Pool *pool)
{
    Options *options = POOL_NEW(pool, Options, 1);
    options->pool = pool;
    return options;
}

static Option *find(const Options *options, const Setting *setting)
{
    for (size_t i = 0; i < options->count; i++) {
        if (options->given[i].setting == setting)
            return &options->given[i];
    }
    return NULL;
}

static void store(Options *options, const Setting *setting, const char *text)
{
    Option *option = find(options, setting);
    if (!option)
        option = &PUSH(options->pool, options->given, options->count);
    *option = (Option){setting, text ? pool_strdup(options->pool, text) : NULL};
}

void options_merge(Options *options, const Options *other)
{
    for (size_t i = 0; i < other->count; i++) {
        if (other->given[i].text)
            store(options, other->given[i].setting, other->given[i].text);
    }
}

Options *options_copy(Pool *pool, const Options *options)
{
    Options *copy = options_new(pool);
    options_merge(copy, options);
    return copy;
}

Options *options_within(Pool *pool, const Options *options, const SettingGroup *groups)
{
    Options *copy = options_new(pool);
    for (const SettingGroup *group = groups; group->settings; group++) {
        for (const Setting *setting = group->settings; setting->name; setting++) {
            const Option *option = find(options, setting);
            if (option && option->text)
                store(copy, setting, option->text);
        }
    }
    return copy;
}

bool options_set(Options *options, const Setting *setting, const char *text, Error *error)
{
    if (setting->type != SETTING_REPEATED && strchr(text, '\n'))
        return FAIL_USAGE(error, "the value must be on one line");
    Pool *scratch = pool_new();
    text = text_trimmed(scratch, text, strlen(text));
    void *target = pool_alloc(scratch, setting->offset + sizeof(Texts), 1);
    bool valid = setting_parse(scratch, setting, text, target, error);
    if (valid)
        store(options, setting, *text ? text : NULL);
    pool_free(scratch);
    return valid;
}

bool options_add(Options *options, const Setting *setting, const char *text, Error *error)
{
    if (setting->type == SETTING_REPEATED && options_given(options, setting))
        text = pool_printf(options->pool, "%s\n%s", options_get(options, setting), text);
    return options_set(options, setting, text, error);
}

void options_reset(Options *options, const Setting *setting)
{
    store(options, setting, NULL);
}

static const char *initial(const Setting *setting)
{
    if (setting->initial)
        return setting->initial;
    return setting->type == SETTING_FLAG ? "no" : "";
}

bool options_given(const Options *options, const Setting *setting)
{
    const Option *option = find(options, setting);
    return option && option->text;
}

const char *options_get(const Options *options, const Setting *setting)
{
    const Option *option = find(options, setting);
    return option && option->text ? option->text : initial(setting);
}

Texts options_values(Pool *pool, const Options *options, const Setting *setting)
{
    return text_split(pool, options_given(options, setting) ? options_get(options, setting) : NULL,
                      "\n");
}

bool options_changed(const Options *options, const Setting *setting)
{
    return strcmp(options_get(options, setting), initial(setting)) != 0;
}

void options_fill(Pool *pool, const Options *options, const SettingGroup *groups, void *target)
{
    for (const SettingGroup *group = groups; group->settings; group++) {
        for (const Setting *setting = group->settings; setting->name; setting++)
            setting_parse(pool, setting, options_get(options, setting),
                          (char *)target + group->offset, NULL);
    }
}
