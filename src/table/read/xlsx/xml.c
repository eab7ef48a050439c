#include "table/read/xlsx/xml.h"

#include <expat.h>
#include <zip.h>

enum {
    CHUNK = 1 << 16,
    MAX_DEPTH = 100,
};

struct Archive {
    zip_t *zip;
    Sheet *sheet;
    XML_Parser parser;
    XmlHandlers handlers;
    size_t depth, length;
    size_t quiet; /* bytes since the last tag, all of which Expat may be holding */
    bool failed;
    char text[MAX_FIELD_BYTES + 2];
};

static void close_zip(void *zip)
{
    zip_discard(zip);
}

static bool fail_damaged(Sheet *sheet, const char *detail)
{
    return FAIL(sheet->error, "it is cut short or damaged (%s); copy or save it again", detail);
}

Archive *archive_open(Pool *pool, Sheet *sheet, const char *path)
{
    zip_t *zip = zip_open(path, ZIP_RDONLY, NULL);
    if (!zip) {
        fail_damaged(sheet, "not a complete zip archive");
        return NULL;
    }
    pool_defer(pool, close_zip, zip);
    Archive *archive = POOL_NEW(pool, Archive, 1);
    archive->zip = zip;
    archive->sheet = sheet;
    return archive;
}

bool archive_has(const Archive *archive, const char *part)
{
    return zip_name_locate(archive->zip, part, ZIP_FL_NOCASE) >= 0;
}

static const char *local_name(const char *name)
{
    const char *local = name;
    for (; *name; name++)
        local = *name == ':' ? name + 1 : local;
    return local;
}

const char *xml_attribute(const char **attributes, const char *name)
{
    for (; *attributes; attributes += 2) {
        if (strcmp(local_name(attributes[0]), name) == 0)
            return attributes[1];
    }
    return "";
}

static void stop(Archive *archive)
{
    archive->failed = true;
    XML_StopParser(archive->parser, false);
}

static void on_start(void *context, const char *name, const char **attributes)
{
    Archive *archive = context;
    archive->length = archive->quiet = 0;
    if (archive->failed)
        return;
    if (++archive->depth > MAX_DEPTH
            ? !fail_damaged(archive->sheet, "nested too deeply")
            : !archive->handlers.start(archive->handlers.context, local_name(name), attributes))
        stop(archive);
}

static void on_end(void *context, const char *name)
{
    Archive *archive = context;
    XmlHandlers handlers = archive->handlers;
    archive->depth--;
    archive->text[archive->length] = '\0';
    if (!archive->failed && handlers.end &&
        !handlers.end(handlers.context, local_name(name), archive->text, archive->length))
        stop(archive);
    archive->length = 0;
}

/* Keeps one byte more than a field may have, so that the limit is seen to be passed. */
static void on_text(void *context, const char *text, int length)
{
    Archive *archive = context;
    size_t room = MAX_FIELD_BYTES + 1 - archive->length;
    size_t taken = (size_t)length < room ? (size_t)length : room;
    memcpy(archive->text + archive->length, text, taken);
    archive->length += taken;
}

static bool feed(Archive *archive, zip_file_t *file, size_t size)
{
    for (size_t done = 0;;) {
        void *buffer = must_have(XML_GetBuffer(archive->parser, CHUNK));
        zip_int64_t count = zip_fread(file, buffer, CHUNK);
        if (count < 0)
            return fail_damaged(archive->sheet, zip_file_strerror(file));
        done += count;
        archive->quiet += count;
        if (done > size || archive->quiet > 16 * (size_t)MAX_FIELD_BYTES)
            return fail_damaged(archive->sheet, "a part is larger than it can be");
        if (XML_ParseBuffer(archive->parser, (int)count, count == 0) != XML_STATUS_OK)
            return !archive->failed &&
                   fail_damaged(archive->sheet, XML_ErrorString(XML_GetErrorCode(archive->parser)));
        if (count == 0)
            return true;
        if (!sheet_carry_on(archive->sheet, done, size))
            return false;
    }
}

bool archive_parse(Archive *archive, const char *part, XmlHandlers handlers)
{
    zip_stat_t status;
    if (zip_stat(archive->zip, part, ZIP_FL_NOCASE, &status) != 0)
        return fail_damaged(archive->sheet, "a part is missing");
    if (status.size > MAX_UNPACKED_BYTES)
        return FAIL(archive->sheet->error,
                    "it unpacks to more than the limit of %zu GB; save the "
                    "sheet as CSV",
                    MAX_UNPACKED_BYTES >> 30);
    zip_file_t *file = zip_fopen_index(archive->zip, status.index, 0);
    if (!file)
        return fail_damaged(archive->sheet, zip_strerror(archive->zip));
    archive->handlers = handlers;
    archive->parser = must_have(XML_ParserCreate(NULL));
    XML_SetUserData(archive->parser, archive);
    XML_SetElementHandler(archive->parser, on_start, on_end);
    XML_SetCharacterDataHandler(archive->parser, on_text);
    bool parsed = feed(archive, file, status.size);
    XML_ParserFree(archive->parser);
    zip_fclose(file);
    return parsed;
}
