/* INI files as people type them: indented, commented, with a title, and with any line end. */
#ifndef PKCOV_BASE_INI_H
#define PKCOV_BASE_INI_H

#include "pkcov/base/text.h"

#include <stdio.h>

typedef struct {
    const char *key;
    const char *value; /* without its comment, and without quotes around the whole */
    int line;
    const char *prose; /* all that follows the =, for text that may hold ; or # */
} IniEntry;

typedef struct {
    const char *name;
    int line;
    IniEntry *entries;
    size_t count;
} IniSection;

/* Everything in file order; a name may occur twice. */
typedef struct {
    const char *path;
    IniSection *sections;
    size_t count;
} Ini;

bool ini_read(Pool *pool, const char *path, Ini *ini, Error *error);
/* In one of iconv's encodings; NULL is UTF-8. */
bool ini_read_encoded(Pool *pool, const char *path, const char *encoding, Ini *ini, Error *error);
/* `path` is for messages. */
bool ini_read_text(Pool *pool, const char *path, const char *text, Ini *ini, Error *error);
/* The first with that name in any letter case, or NULL. A NULL section has no entries. */
const IniSection *ini_section(const Ini *ini, const char *name);
const IniEntry *ini_entry(const IniSection *section, const char *key);
/* Puts the file and line before the error's message, and returns false. */
bool ini_fail_at(const Ini *ini, int line, Error *error);

/* Writes `key = value` so that it reads back the same. */
void ini_write(FILE *stream, const char *key, const char *value);

#endif
