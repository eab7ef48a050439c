#include "pkcov/base/remedy.h"

#include <stdio.h>
#include <string.h>

const char *wording_as_option(Pool *pool, const char *setting, const char *value)
{
    return pool_printf(pool, "--%s%s%s", setting, value ? " " : "",
                       value ? text_for_shell(pool, value) : "");
}

const char *remedy_worded(Pool *pool, const char *message, Wording *wording)
{
    Texts pieces = {0};
    for (const char *open = message, *close;
         (open = strstr(open, "{{")) && (close = strstr(open, "}}")); open++) {
        const char *name = open + 2, *end = name + strspn(name, "abcdefghijklmnopqrstuvwxyz-");
        if (end == name || (end != close && *end != ' '))
            continue; /* the user's own braces */
        const char *value = end < close ? pool_strndup(pool, end + 1, close - end - 1) : NULL;
        texts_printf(pool, &pieces, "%.*s%s", (int)(open - message), message,
                     wording(pool, pool_strndup(pool, name, end - name), value));
        message = close + 2;
        open = close + 1;
    }
    texts_add(pool, &pieces, message);
    return texts_join(pool, pieces, "");
}

static const char *wording_as_line(Pool *pool, const char *setting, const char *value)
{
    return pool_printf(pool, "\n{%s%s%s\n", setting, value ? " " : "", value ? value : "");
}

void remedy_word_error(Error *error, Wording *wording)
{

    Pool *pool = pool_new();
    const char *message = pool_strdup(pool, error->message);
    Texts lines = text_split(pool, remedy_worded(pool, message, wording_as_line), "\n"),
          remedies = {0};
    for (size_t i = 0; i < lines.count; i++) {
        if (*lines.items[i] == '{' && texts_find(remedies, lines.items[i] + 1) < 0)
            texts_add(pool, &remedies, lines.items[i] + 1);
    }
    error_set(error, error->usage, "%s", remedy_worded(pool, message, wording));
    snprintf(error->remedies, sizeof error->remedies, "%s", texts_join(pool, remedies, "\n"));
    pool_free(pool);
}
