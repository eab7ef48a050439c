/* Reads what share/data/catalogue.ini says about a bundled set. */
#include "pkcov/base/ini.h"
#include "pkcov/table/reader.h"

#include <string.h>

static bool take_entry(Pool *pool, Dataset *dataset, const IniEntry *entry, Error *error)
{
    bool unused = strcmp(entry->key, "unused") == 0;
    if (strcmp(entry->key, "credit") == 0) {
        dataset->credit = entry->value;
    } else if (strcmp(entry->key, "synthetic") == 0) {
        dataset->synthetic = true;
    } else if (strcmp(entry->key, "derive") == 0) {
        texts_add(pool, &dataset->default_derive, entry->value);
    } else if (strcmp(entry->key, "about") != 0) {
        /* The user's --names may have renamed it. */
        Column *column = table_find(dataset->records, unused ? entry->value : entry->key, NULL);
        Texts parts = text_split(pool, entry->value, "|");
        if (parts.count == 0)
            return FAIL(error, "%s has no value", entry->key);
        if (column && unused) {
            column->used = false;
        } else if (column) {
            column->about = parts.items[0];
            column->unit = parts.count > 1 ? parts.items[1] : NULL;
        }
    }
    return true;
}

bool dataset_annotate(Pool *pool, Dataset *read, const char *catalogue, Error *error)
{
    Ini ini;
    read->bundled = true;
    if (!ini_read(pool, catalogue, &ini, error))
        return false;
    const IniSection *section = ini_section(&ini, read->name);
    for (size_t i = 0; section && i < section->count; i++) {
        if (!take_entry(pool, read, &section->entries[i], error))
            return ini_fail_at(&ini, section->entries[i].line, error);
    }
    return true;
}
