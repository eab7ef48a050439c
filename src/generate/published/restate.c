/* Changes to a table's lines, without changing its file. */
#include "generate/published/published.h"

#include <string.h>

/* A figure for everyone would count for nothing beside those by stratum, so they go. */
static void drop_strata(Pool *pool, Ini *ini, const char *name)
{
    size_t kept = 0;
    for (size_t i = 0; i < ini->count; i++) {
        Texts parts = text_split(pool, ini->sections[i].name, ":");
        if (parts.count < 2 || !text_same(parts.items[0], name) || text_same(name, "correlations"))
            ini->sections[kept++] = ini->sections[i];
    }
    ini->count = kept;
}

bool published_restate(Pool *pool, Ini *ini, const char *text, Error *error)
{
    size_t slash = strcspn(text, "/"), equals = strcspn(text, "=");
    if (slash == 0 || slash + 1 >= equals || !text[equals])
        return FAIL_USAGE(
            error, "{{restate}} '%s' should read SECTION/KEY=VALUE, as in AGE/mean=60", text);
    const char *name = text_trimmed(pool, text, slash);
    IniEntry line = {text_trimmed(pool, text + slash + 1, equals - slash - 1),
                     text_trimmed(pool, text + equals + 1, strlen(text + equals + 1))};
    line.prose = line.value;
    drop_strata(pool, ini, name);
    IniSection *section = (IniSection *)ini_section(ini, name);
    if (!section) {
        PUSH(pool, ini->sections, ini->count) = (IniSection){name};
        section = &ini->sections[ini->count - 1];
    }
    IniEntry *entry = (IniEntry *)ini_entry(section, line.key);
    if (entry && *line.value)
        *entry = line;
    else if (*line.value)
        PUSH(pool, section->entries, section->count) = line;
    else if (entry)
        memmove(entry, entry + 1, (section->entries + --section->count - entry) * sizeof *entry);
    return true;
}
