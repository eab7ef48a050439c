/* The XML parts of a zip archive, streamed through Expat. */
#ifndef PKCOV_TABLE_READ_XLSX_XML_H
#define PKCOV_TABLE_READ_XLSX_XML_H

#include "table/read/sheet.h"

typedef struct Archive Archive;

/* Names come without their namespace prefix. A handler returns false to fail the reading. */
typedef struct {
    bool (*start)(void *context, const char *name, const char **attributes);
    /* `text` is what the element holds, if it has no children. Optional. */
    bool (*end)(void *context, const char *name, const char *text, size_t length);
    void *context;
} XmlHandlers;

Archive *archive_open(Pool *pool, Sheet *sheet, const char *path);
bool archive_has(const Archive *archive, const char *part);
bool archive_parse(Archive *archive, const char *part, XmlHandlers handlers);
/* "" if it is absent. */
const char *xml_attribute(const char **attributes, const char *name);

#endif
