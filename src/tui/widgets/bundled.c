/* What comes with pkcov, for the lists that offer it. */
#include "pkcov/base/files.h"
#include "tui/core/workbench.h"

static const char *value_in(const Ini *ini, const char *section, const char *key)
{
    const IniEntry *entry = ini_entry(ini_section(ini, section), key);
    return entry ? entry->value : "";
}

static Ini read_shared(Pool *pool, const char *name)
{
    Ini ini;
    Error error;
    return ini_read(pool, share_path(pool, name), &ini, &error) ? ini : (Ini){0};
}

Entries bundled_sets(Pool *pool)
{
    Ini catalogue = read_shared(pool, "data/catalogue.ini");
    Texts names = share_list(pool, "data", "csv");
    Entries sets = {0};
    for (size_t i = 0; i < names.count; i++) {
        const char *name = names.items[i];
        const char *path = share_path(pool, pool_printf(pool, "data/%s.csv", name));
        PUSH(pool, sets.items, sets.count) =
            (Entry){name, value_in(&catalogue, name, "about"), file_exists(name) ? path : name};
    }
    return sets;
}

Entries bundled_lessons(Pool *pool)
{
    Texts names = share_list(pool, "lessons", "ini");
    Entries lessons = {0};
    for (size_t i = 0; i < names.count; i++) {
        const char *file = pool_printf(pool, "lessons/%s.ini", names.items[i]);
        Ini ini = read_shared(pool, file);
        PUSH(pool, lessons.items, lessons.count) =
            (Entry){value_in(&ini, "lesson", "title"), value_in(&ini, "lesson", "summary"),
                    share_path(pool, file)};
    }
    return lessons;
}

Entries bundled_terms(Pool *pool)
{
    Ini ini = read_shared(pool, "glossary.ini");
    const IniSection *section = ini_section(&ini, "glossary");
    Entries terms = {0};
    for (size_t i = 0; section && i < section->count; i++) {
        const IniEntry *term = &section->entries[i];
        PUSH(pool, terms.items, terms.count) = (Entry){term->key, term->value, term->key};
    }
    return terms;
}
