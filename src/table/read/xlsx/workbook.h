/* What the sheets of an xlsx file share. */
#ifndef PKCOV_TABLE_READ_XLSX_WORKBOOK_H
#define PKCOV_TABLE_READ_XLSX_WORKBOOK_H

#include "table/read/xlsx/xml.h"

typedef enum {
    STYLE_NUMBER,
    STYLE_DATE,
    STYLE_CLOCK,
} CellStyle;

/* A string that comes in runs, without its phonetic guide. */
typedef struct {
    char text[MAX_FIELD_BYTES + 2];
    size_t length;
    bool in_guide;
} Runs;

typedef struct {
    Sheet *sheet;
    Pool *scratch;
    Archive *archive;
    Texts strings;
    CellStyle *styles;
    size_t style_count;
    double epoch; /* of day 0, in days from 1970 */
    Runs runs;
} Workbook;

void runs_start_element(Runs *runs, const char *name);
void runs_end_element(Runs *runs, const char *name, const char *text, size_t length);
void runs_append(Runs *runs, const char *text, size_t length);
/* Returns the string, trimmed, and starts the next. */
const char *runs_take(Runs *runs, size_t *length);

bool read_worksheet(Workbook *workbook, const char *part);

#endif
