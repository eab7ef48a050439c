/* Turns the cells of an xlsx sheet into rows of text, as saving it as CSV would. */
#include "table/infer/dates.h"
#include "table/read/rows.h"
#include "table/read/xlsx/workbook.h"

#include <stdlib.h>

typedef enum {
    CONTENT_NUMBER,
    CONTENT_SHARED,
    CONTENT_TRUTH,
    CONTENT_TEXT,
} Content;

typedef struct {
    Workbook *workbook;
    Rows *rows;
    Row row;
    char *text; /* of the row's fields */
    size_t used;
    size_t next_column;
    Content content;
    CellStyle style;
} Worksheet;

static bool fail_at_row(const Worksheet *worksheet, const char *problem)
{
    return FAIL(worksheet->workbook->sheet->error, "row %zu %s", worksheet->row.line, problem);
}

static bool start_cell(Worksheet *worksheet, const char **attributes)
{
    const Workbook *workbook = worksheet->workbook;
    const char *type = xml_attribute(attributes, "t");
    size_t style = strtoul(xml_attribute(attributes, "s"), NULL, 10);
    size_t column = 0;
    for (const char *c = xml_attribute(attributes, "r");
         *c >= 'A' && *c <= 'Z' && column <= MAX_COLUMNS; c++)
        column = 26 * column + (*c - 'A' + 1);
    worksheet->next_column = column ? column : worksheet->next_column + 1;
    worksheet->style = style < workbook->style_count ? workbook->styles[style] : STYLE_NUMBER;
    if (*type == '\0' || *type == 'n')
        worksheet->content = CONTENT_NUMBER;
    else if (strcmp(type, "s") == 0)
        worksheet->content = CONTENT_SHARED;
    else
        worksheet->content = *type == 'b' ? CONTENT_TRUTH : CONTENT_TEXT;
    return true;
}

static bool on_start(void *context, const char *name, const char **attributes)
{
    Worksheet *worksheet = context;
    if (strcmp(name, "c") == 0)
        return start_cell(worksheet, attributes);
    if (strcmp(name, "row") == 0) {
        size_t line = strtoul(xml_attribute(attributes, "r"), NULL, 10);
        worksheet->row.line = line ? line : worksheet->row.line + 1;
        worksheet->row.count = worksheet->used = worksheet->next_column = 0;
    }
    runs_start_element(&worksheet->workbook->runs, name);
    return true;
}

static bool add_field(Worksheet *worksheet, const char *text, size_t length)
{
    Row *row = &worksheet->row;
    if (length == 0)
        return true;
    if (worksheet->next_column <= row->count || worksheet->next_column > MAX_COLUMNS)
        return fail_at_row(worksheet, "is damaged: its cells are out of order");
    if (worksheet->used + length >= MAX_LINE_BYTES)
        return fail_at_row(worksheet, "is over the limit for one row's text");
    while (row->count + 1 < worksheet->next_column)
        row->fields[row->count++] = (Field){"", 0};
    char *copy = memcpy(worksheet->text + worksheet->used, text, length + 1);
    worksheet->used += length + 1;
    row->fields[row->count++] = (Field){copy, length};
    char *point = worksheet->content == CONTENT_NUMBER ? strchr(copy, '.') : NULL;
    if (point)
        *point = worksheet->workbook->sheet->mark.sign;
    return true;
}

static bool end_cell(Worksheet *worksheet)
{
    Workbook *workbook = worksheet->workbook;
    size_t length;
    const char *text = runs_take(&workbook->runs, &length);
    char date[DATE_SIZE];
    double days;
    if (length > 0 && worksheet->content == CONTENT_SHARED) {
        size_t index = strtoul(text, NULL, 10);
        if (index >= workbook->strings.count)
            return fail_at_row(worksheet, "is damaged: it refers to a text that is not there");
        text = workbook->strings.items[index];
    } else if (length > 0 && worksheet->content == CONTENT_TRUTH) {
        text = *text == '1' ? "TRUE" : "FALSE";
    } else if (worksheet->content == CONTENT_NUMBER && worksheet->style != STYLE_NUMBER &&
               number_parse(text, &days)) {
        bool clock = (worksheet->style == STYLE_CLOCK && days < 10000) || days < 1;
        if (clock ? clock_format(date, days * SECONDS_PER_DAY)
                  : date_format(date, (days + workbook->epoch) * SECONDS_PER_DAY))
            text = date;
    }
    return add_field(worksheet, text, strlen(text));
}

static bool on_end(void *context, const char *name, const char *text, size_t length)
{
    Worksheet *worksheet = context;
    Runs *runs = &worksheet->workbook->runs;
    if (strcmp(name, "v") == 0)
        runs_append(runs, text, length);
    else if (strcmp(name, "c") == 0)
        return end_cell(worksheet);
    else if (strcmp(name, "row") == 0)
        return worksheet->row.count == 0 || rows_add(worksheet->rows, &worksheet->row);
    else
        runs_end_element(runs, name, text, length);
    return true;
}

bool read_worksheet(Workbook *workbook, const char *part)
{
    Worksheet worksheet = {
        .workbook = workbook,
        .rows = rows_new(workbook->scratch, workbook->sheet, (Dialect){SEPARATOR_AUTO}),
        .row.fields = POOL_NEW(workbook->scratch, Field, MAX_COLUMNS),
        .text = must_have(malloc(MAX_LINE_BYTES)),
    };
    pool_defer(workbook->scratch, free, worksheet.text);
    return archive_parse(workbook->archive, part, (XmlHandlers){on_start, on_end, &worksheet}) &&
           rows_finish(worksheet.rows);
}
