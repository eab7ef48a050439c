#include "pkcov/base/ini.h"

#include <ctype.h>
#include <errno.h>
#include <fcntl.h>
#include <iconv.h>
#include <ini.h>

#include <stdint.h>
#include <string.h>

enum {
    MAX_FILE = 1 << 20,
    MAX_LINE = 1 << 16,
    MAX_SECTION_NAME = 48
};

/* inih reports keys but not sections, so each heading is followed by this entry. */
static const char section_marker[] = "\001=";

typedef struct {
    Pool *pool;
    Ini *ini;
    const char *rest;
    int line;
    bool after_heading;
    const char
        *value; /* of the line that inih has been given, until it has taken that for an entry */
    const char *fault;
} Reader;

static const char *const malformed = "expected [section] or key = value; start a comment with ';'";

/* Text pasted from a word processor or a web page brings no-break spaces along. */
static void copy_line(char *copy, const char *line, size_t length)
{
    for (size_t at = 0; at < length; at++) {
        bool no_break = strncmp(line + at, "\xC2\xA0", 2) == 0;
        *copy++ = (char)(no_break ? ' ' : line[at]);
        at += no_break;
    }
    *copy = '\0';
}

/* inih splits long lines and finds comments inside quotes, so it is given a line without its value.
 */
static char *next_line(char *buffer, int size, void *context)
{
    Reader *reader = context;
    reader->fault = reader->value && !reader->fault ? malformed : reader->fault;
    if (reader->after_heading) {
        reader->after_heading = false;
        reader->value = "";
        return memcpy(buffer, section_marker, sizeof section_marker);
    }
    if (*reader->rest == '\0' || reader->fault)
        return NULL;
    size_t length = strcspn(reader->rest, "\r\n");
    char *line = pool_alloc(reader->pool, length + 1, 1);
    copy_line(line, reader->rest, length);
    line = text_trimmed(reader->pool, line, strlen(line));
    reader->rest +=
        length + (reader->rest[length] != '\0') + !strncmp(reader->rest + length, "\r\n", 2);
    reader->line++;

    bool heading = line[0] == '[', is_title = !reader->ini->count && !heading && !strchr(line, '=');
    if (is_title || strchr(";#", line[0]))
        return memcpy(buffer, "", 1);
    size_t head = strcspn(line, heading ? "]" : "=:");
    reader->fault = length > MAX_LINE ? "the line is over 65,000 bytes long"
                    : heading && head > MAX_SECTION_NAME
                        ? "a section's name may have 47 bytes at most"
                    : !line[head]             ? malformed
                    : head + 4 > (size_t)size ? "a key may have 190 bytes at most"
                                              : NULL;
    if (reader->fault)
        return NULL;
    reader->after_heading = heading;
    reader->value =
        heading ? NULL : text_trimmed(reader->pool, line + head + 1, strlen(line + head + 1));
    line[head + 1] = '\0';
    return memcpy(buffer, line, head + 2);
}

/* Up to a ';' or '#' that follows a space outside quotes. */
static size_t length_before_comment(const char *value)
{
    size_t at = 0;
    for (; value[at]; at++) {
        const char *closing = strchr("\"'", value[at]) ? strchr(value + at + 1, value[at]) : NULL;
        if (closing)
            at = closing - value;
        else if (at == 0 ? value[at] == ';' || !strncmp(value, "# ", 2)
                         : strchr(";#", value[at]) && isspace((unsigned char)value[at - 1]))
            break;
    }
    return at;
}

/* Whether all of `value` is one quotation, in which a doubled quote stands for a quote. */
static bool is_quotation(const char *value)
{
    char quote = value[0];
    if (quote != '"' && quote != '\'')
        return false;
    const char *at = strchr(value + 1, quote);
    while (at && at[1] == quote)
        at = strchr(at + 2, quote);
    return at && at[1] == '\0';
}

static const char *plain_value(Pool *pool, const char *raw)
{
    char *value = text_trimmed(pool, raw, length_before_comment(raw));
    if (!is_quotation(value))
        return value;
    char quote = value[0];
    char *end = value;
    for (const char *at = value + 1; at[1]; at += *at == quote ? 2 : 1)
        *end++ = *at;
    *end = '\0';
    return value;
}

static int add_entry(void *context, const char *section, const char *key, const char *blank)
{
    (void)blank;
    Reader *reader = context;
    const char *value = reader->value;
    reader->value = NULL;
    Pool *pool = reader->pool;
    Ini *ini = reader->ini;
    if (key[0] == section_marker[0]) {
        const char *name = text_trimmed(pool, section, strlen(section));
        PUSH(pool, ini->sections, ini->count) =
            (IniSection){name, reader->line, POOL_NEW(pool, IniEntry, 0)};
    } else if (ini->count > 0) {
        IniSection *last = &ini->sections[ini->count - 1];
        PUSH(pool, last->entries, last->count) =
            (IniEntry){pool_strdup(pool, key), plain_value(pool, value), reader->line, value};
    } else {
        reader->fault = "this key belongs to no section; put a [section] line above it";
    }
    return !reader->fault;
}

bool ini_read_text(Pool *pool, const char *path, const char *text, Ini *ini, Error *error)
{

    *ini = (Ini){pool_strdup(pool, path), POOL_NEW(pool, IniSection, 0)};
    Reader reader = {.pool = pool, .ini = ini, .rest = text};
    reader.rest += strncmp(text, "\xEF\xBB\xBF", 3) == 0 ? 3 : 0;
    if (ini_parse_stream(next_line, &reader, add_entry, &reader) == 0 && !reader.fault)
        return true;
    error_set(error, false, "%s", reader.fault ? reader.fault : malformed);
    return ini_fail_at(ini, reader.line, error);
}

/* NULL unless all of it is text in that encoding. */
static const char *decode(Pool *pool, char *bytes, size_t size, iconv_t converter)
{
    size_t room = 4 * size;
    char *text = pool_alloc(pool, room + 1, 1), *end = text;
    bool whole = iconv(converter, &bytes, &size, &end, &room) != (size_t)-1;
    iconv(converter, NULL, NULL, &end, &room);
    return whole && text + strlen(text) == end ? text : NULL;
}

bool ini_read_encoded(Pool *pool, const char *path, const char *encoding, Ini *ini, Error *error)
{
    /* Opening a pipe would wait for a writer that may never come. */
    int descriptor = open(path, O_RDONLY | O_NONBLOCK | O_CLOEXEC);
    if (descriptor < 0)
        return FAIL(error, "cannot read %s: %s", path, strerror(errno));
    fcntl(descriptor, F_SETFL, 0);
    FILE *stream = must_have(fdopen(descriptor, "r"));
    char *bytes = pool_alloc(pool, MAX_FILE + 1, 1);
    size_t size = fread(bytes, 1, MAX_FILE + 1, stream);
    int cause = ferror(stream) ? errno : 0;
    fclose(stream);
    if (cause)
        return FAIL(error, "cannot read %s: %s", path, strerror(cause));
    if (size > MAX_FILE)
        return FAIL(error, "%s is over 1 MB, the limit for an INI file", path);
    iconv_t converter = iconv_open("UTF-8", encoding ? encoding : "UTF-8");
    if ((intptr_t)converter == -1)
        return FAIL_USAGE(error, "there is no encoding '%s'; `iconv -l` lists them", encoding);
    /* A stray byte in a comment does no harm, so only a named encoding is checked throughout. */
    const char *text = encoding                ? decode(pool, bytes, size, converter)
                       : strlen(bytes) == size ? bytes
                                               : NULL;
    iconv_close(converter);
    if (!text)
        return FAIL(error, "%s is not %s text; save it again as UTF-8", path,
                    encoding ? encoding : "UTF-8");
    return ini_read_text(pool, path, text, ini, error);
}

bool ini_read(Pool *pool, const char *path, Ini *ini, Error *error)
{
    return ini_read_encoded(pool, path, NULL, ini, error);
}

const IniSection *ini_section(const Ini *ini, const char *name)
{
    for (size_t i = 0; i < ini->count; i++) {
        if (text_same(ini->sections[i].name, name))
            return &ini->sections[i];
    }
    return NULL;
}

const IniEntry *ini_entry(const IniSection *section, const char *key)
{
    for (size_t i = 0; section && i < section->count; i++) {
        if (text_same(section->entries[i].key, key))
            return &section->entries[i];
    }
    return NULL;
}

bool ini_fail_at(const Ini *ini, int line, Error *error)
{
    if (error)
        error->usage = false;
    return line ? FAIL_WITHIN(error, "%s, line %d: ", ini->path, line)
                : FAIL_WITHIN(error, "%s, as changed: ", ini->path);
}

void ini_write(FILE *stream, const char *key, const char *value)
{
    if (value[length_before_comment(value)] == '\0' && !is_quotation(value)) {
        fprintf(stream, "%s =%s%s\n", key, *value ? " " : "", value);
        return;
    }
    fprintf(stream, "%s = \"", key);
    for (; *value; value++) {
        if (*value == '"')
            fputc('"', stream);
        fputc(*value, stream);
    }
    fputs("\"\n", stream);
}
