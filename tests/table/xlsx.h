/* Writes xlsx files from their XML, for tests and fuzzing. */
#ifndef PKCOV_TESTS_XLSX_H
#define PKCOV_TESTS_XLSX_H

#include "pkcov/base/text.h"

#include <string.h>
#include <zip.h>

/* What stands inside the root element of each part. NULL leaves the usual, or nothing. */
typedef struct {
    const char *rows, *second_rows, *strings, *styles, *sheets;
} XlsxParts;

static inline void add_part(Pool *pool, zip_t *zip, const char *name, const char *inside)
{
    const char *xml = pool_printf(pool, "<root>%s</root>", inside ? inside : "");
    zip_source_t *source = zip_source_buffer(zip, xml, strlen(xml), 0);
    zip_set_file_compression(zip, zip_file_add(zip, name, source, 0), ZIP_CM_STORE, 0);
}

static inline bool write_xlsx(Pool *pool, const char *path, XlsxParts parts)
{
    zip_t *zip = zip_open(path, ZIP_CREATE | ZIP_TRUNCATE, NULL);
    add_part(pool, zip, "xl/workbook.xml",
             parts.sheets ? parts.sheets
                          : "<sheet name='One' r:id='a'/><sheet name='Two' r:id='b'/>");
    add_part(
        pool, zip, "xl/_rels/workbook.xml.rels",
        "<Relationship Id='a' Target='first.xml'/><Relationship Id='b' Target='/xl/second.xml'/>");
    add_part(pool, zip, "xl/first.xml", parts.rows);
    add_part(pool, zip, "xl/second.xml", parts.second_rows);
    add_part(pool, zip, "xl/sharedStrings.xml", parts.strings);
    add_part(pool, zip, "xl/styles.xml", parts.styles);
    return zip_close(zip) == 0;
}

#endif
