#include "cli/arguments.h"

#include <string.h>

/* Reads the option at `*at`, and moves past its value if that is the next word. */
static bool parse_option(Pool *pool, Texts words, size_t *at, const SettingGroup *groups,
                         Options *options, Error *error)
{
    const char *word = words.items[*at];
    if (word[1] == 'o')
        word = word[2] ? pool_printf(pool, "--output=%s", word + 2) : "--output";
    const char *name = word + strspn(word, "-");
    const char *equals = strchr(name, '=');
    const Setting *setting =
        settings_find(groups, equals ? pool_strndup(pool, name, equals - name) : name, error);
    if (!setting)
        return false;
    if (word[1] != '-')
        return FAIL_USAGE(error, "%s needs two dashes: --%s", word, setting->name);

    const char *value = equals ? equals + 1 : "yes";
    if (!equals && setting->type != SETTING_FLAG) {
        if (*at + 1 == words.count || strncmp(words.items[*at + 1], "--", 2) == 0)
            return FAIL_USAGE(error, "--%s needs a value", setting->name);
        value = words.items[++*at];
    }
    return options_add(options, setting, value, error) ||
           FAIL_WITHIN(error, "--%s: ", setting->name);
}

bool arguments_parse(Pool *pool, Texts words, const SettingGroup *groups, Arguments *arguments,
                     Error *error)
{
    *arguments = (Arguments){.options = options_new(pool)};
    bool only_operands = false;
    for (size_t at = 0; at < words.count; at++) {
        const char *word = words.items[at];
        if (only_operands || word[0] != '-' || word[1] == '\0')
            texts_add(pool, &arguments->operands, word);
        else if (strcmp(word, "--") == 0)
            only_operands = true;
        else if (strcmp(word, "--help") == 0 || strcmp(word, "-h") == 0)
            arguments->help = true;
        else if (!parse_option(pool, words, &at, groups, arguments->options, error))
            return false;
    }
    return true;
}

const char *arguments_peek(Texts words, const char *option)
{
    const char *value = NULL;
    size_t length = strlen(option);
    for (size_t at = 0; at < words.count; at++) {
        const char *word = words.items[at];
        if (strncmp(word, option, length) == 0 && word[length] == '=')
            value = word + length + 1;
        else if (strcmp(word, option) == 0 && at + 1 < words.count)
            value = words.items[at + 1];
    }
    return value;
}

bool arguments_at_most(const Arguments *arguments, size_t operands, Error *error)
{
    return arguments->operands.count <= operands ||
           FAIL_USAGE(error,
                      "unexpected '%s'; join a list with commas, and quote a value that has spaces",
                      arguments->operands.items[operands]);
}
