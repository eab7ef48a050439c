/* Changes to a table's lines, without changing its file. */
#include "generate/published/published.h"

#include "pkcov/base/number.h"

#include <string.h>

static bool is_stratum_of(Pool *pool, const IniSection *section, const char *name)
{
    Texts parts = text_split(pool, section->name, ":");
    return parts.count > 1 && text_same(parts.items[0], name) && !text_same(name, "correlations");
}

/* A new mean, or median for want of one, takes the other figures along, in the strata too. */
static bool move_centre(Pool *pool, Ini *ini, const char *name, IniEntry line)
{
    const IniSection *own = ini_section(ini, name);
    const IniEntry *mean = own ? ini_entry(own, "mean") : NULL;
    const IniEntry *centre = own && !mean ? ini_entry(own, "median") : mean;
    double from, to;
    if (!centre || !text_same(centre->key, line.key) || !number_parse(centre->value, &from) ||
        !number_parse(line.value, &to))
        return false;
    for (IniSection *section = ini->sections; section < ini->sections + ini->count; section++) {
        if (section == own || is_stratum_of(pool, section, name))
            figures_move(pool, section, from, to);
    }
    return true;
}

/* Any other figure for everyone would count for nothing beside those by stratum, so they go. */
static void drop_strata(Pool *pool, Ini *ini, const char *name, Texts *notes)
{
    size_t kept = 0;
    for (size_t i = 0; i < ini->count; i++) {
        if (!is_stratum_of(pool, &ini->sections[i], name))
            ini->sections[kept++] = ini->sections[i];
    }
    if (kept < ini->count)
        texts_printf(
            pool, notes,
            "%s is now the same in every stratum, since a figure for everyone was changed.", name);
    ini->count = kept;
}

bool published_restate(Pool *pool, Ini *ini, const char *text, Texts *notes, Error *error)
{
    size_t slash = strcspn(text, "/"), equals = strcspn(text, "=");
    if (slash == 0 || slash + 1 >= equals || !text[equals])
        return FAIL_USAGE(
            error, "{{restate}} '%s' should read SECTION/KEY=VALUE, as in AGE/mean=60", text);
    const char *name = text_trimmed(pool, text, slash);
    IniEntry line = {text_trimmed(pool, text + slash + 1, equals - slash - 1),
                     text_trimmed(pool, text + equals + 1, strlen(text + equals + 1))};
    line.prose = line.value;
    if (!move_centre(pool, ini, name, line))
        drop_strata(pool, ini, name, notes);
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
