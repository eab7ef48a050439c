/* Finds the sheets, strings and date styles of an xlsx file. */
#include "table/read/xlsx/workbook.h"

#include "pkcov/base/files.h"

#include <assert.h>
#include <ctype.h>
#include <stdlib.h>
#include <wchar.h>

#define EPOCH_1900 (-25569.0)
#define EPOCH_1904 (-24107.0)

enum {
    MAX_SHEETS = 10000,
    MAX_STYLES = 100000,
};

typedef struct {
    Workbook *workbook;
    Texts names, relations;
    size_t first_visible;
    const char *relation; /* of the chosen sheet */
    const char *folder;   /* that the targets of relationships start from */
    const char *book_part, *sheet_part, *strings_part, *styles_part;
    Interner *strings;
    Interner *format_ids;
    CellStyle *formats;
    size_t format_count;
    bool in_cell_styles;
} Contents;

static bool start_in_workbook(void *context, const char *name, const char **attributes)
{
    Contents *contents = context;
    Workbook *workbook = contents->workbook;
    Pool *pool = workbook->sheet->pool;
    if (strcmp(name, "workbookPr") == 0 &&
        list_holds("1,true", xml_attribute(attributes, "date1904")))
        workbook->epoch = EPOCH_1904;
    if (strcmp(name, "sheet") != 0)
        return true;
    if (contents->first_visible == contents->names.count &&
        text_find(xml_attribute(attributes, "state"), "hidden"))
        contents->first_visible++;
    texts_add(pool, &contents->names, pool_strdup(pool, xml_attribute(attributes, "name")));
    texts_add(pool, &contents->relations, pool_strdup(pool, xml_attribute(attributes, "id")));
    return contents->names.count <= MAX_SHEETS ||
           FAIL(workbook->sheet->error, "it has more than %d sheets", MAX_SHEETS);
}

/* A part's name is the writer's choice; its relationship says what it is. */
static bool start_in_relations(void *context, const char *name, const char **attributes)
{
    Contents *contents = context;
    if (strcmp(name, "Relationship") != 0)
        return true;
    const char *target = xml_attribute(attributes, "Target");
    const char *type = path_name(xml_attribute(attributes, "Type"));
    const char **part =
        strcmp(type, "officeDocument") == 0  ? &contents->book_part
        : strcmp(type, "sharedStrings") == 0 ? &contents->strings_part
        : strcmp(type, "styles") == 0        ? &contents->styles_part
        : contents->relation && strcmp(xml_attribute(attributes, "Id"), contents->relation) == 0
            ? &contents->sheet_part
            : NULL;
    if (part && !*part)
        *part = pool_printf(contents->workbook->scratch, "%s%s",
                            *target == '/' ? "" : contents->folder, target + (*target == '/'));
    return true;
}

static bool start_in_strings(void *context, const char *name, const char **attributes)
{
    (void)attributes;
    runs_start_element(&((Contents *)context)->workbook->runs, name);
    return true;
}

static bool end_in_strings(void *context, const char *name, const char *text, size_t length)
{
    Contents *contents = context;
    Workbook *workbook = contents->workbook;
    runs_end_element(&workbook->runs, name, text, length);
    if (strcmp(name, "si") != 0)
        return true;
    text = runs_take(&workbook->runs, &length);
    size_t index = intern(contents->strings, text, length);
    texts_add(workbook->scratch, &workbook->strings, contents->strings->texts.items[index]);
    return workbook->strings.count <= MAX_ROWS ||
           FAIL(workbook->sheet->error, "it has more than %d different texts", MAX_ROWS);
}

/* Outside quotes and brackets, d and y show a date, and h and s a time. */
static CellStyle style_of_code(const char *code)
{
    CellStyle style = STYLE_NUMBER;
    for (; *code; code++) {
        char letter = (char)tolower((unsigned char)*code);
        const char *closing = strchr(code + 1, letter == '[' ? ']' : '"');
        if ((letter == '"' || letter == '[') && closing) {
            style = strncasecmp(code, "[h", 2) == 0 ? STYLE_CLOCK : style;
            code = closing;
        } else if (strchr("\\_*", letter) && code[1]) {
            code++;
        } else if (letter == 'd' || letter == 'y') {
            return STYLE_DATE;
        } else if (letter == 'h' || letter == 's') {
            style = STYLE_CLOCK;
        }
    }
    return style;
}

static CellStyle style_of_builtin(long id)
{
    if ((id >= 18 && id <= 21) || (id >= 45 && id <= 47))
        return STYLE_CLOCK;
    bool east_asian = (id >= 27 && id <= 36) || (id >= 50 && id <= 58);
    return (id >= 14 && id <= 22) || east_asian ? STYLE_DATE : STYLE_NUMBER;
}

static CellStyle *format_numbered(Contents *contents, const char *id)
{
    size_t index = intern_text(contents->format_ids, id);
    if (index == contents->format_count)
        PUSH(contents->workbook->scratch, contents->formats, contents->format_count) =
            style_of_builtin(strtol(id, NULL, 10));
    return &contents->formats[index];
}

static bool start_in_styles(void *context, const char *name, const char **attributes)
{
    Contents *contents = context;
    Workbook *workbook = contents->workbook;
    const char *id = xml_attribute(attributes, "numFmtId");
    if (strcmp(name, "cellXfs") == 0 || strcmp(name, "cellStyleXfs") == 0)
        contents->in_cell_styles = strcmp(name, "cellXfs") == 0;
    else if (strcmp(name, "numFmt") == 0 && workbook->style_count == 0)
        *format_numbered(contents, id) = style_of_code(xml_attribute(attributes, "formatCode"));
    else if (strcmp(name, "xf") == 0 && contents->in_cell_styles)
        PUSH(workbook->scratch, workbook->styles, workbook->style_count) =
            *format_numbered(contents, id);
    return workbook->style_count + contents->format_count <= MAX_STYLES ||
           FAIL(workbook->sheet->error, "it has more than %d styles", MAX_STYLES);
}

static bool choose_sheet(Contents *contents, size_t *chosen)
{
    Sheet *sheet = contents->workbook->sheet;
    Texts names = contents->names;
    const char *wanted = sheet->options->sheet;
    const char *all = texts_join(sheet->pool, names, ", ");
    double number;
    *chosen = wanted ? (size_t)texts_find(names, wanted) : contents->first_visible;
    if (wanted && *chosen >= names.count && number_parse(wanted, &number) && number >= 1 &&
        number <= (double)names.count)
        *chosen = (size_t)number - 1;
    if (*chosen >= names.count || *chosen >= contents->relations.count)
        return FAIL(sheet->error, "it has no sheet '%s'; give {{sheet}} one of: %s",
                    wanted ? wanted : "1", all);
    assert(contents->relations.items && names.items);
    contents->relation = contents->relations.items[*chosen];
    sheet_decide(sheet, "sheet", "%s", names.items[*chosen])->choices = names;
    if (!wanted && names.count > 1) {
        sheet_note(sheet, "Read the sheet %s; {{sheet}} picks another of: %.300s.",
                   names.items[*chosen], all);
        sheet->dataset->advice =
            pool_printf(sheet->pool, "That is the sheet %s; {{sheet}} picks another of: %.300s",
                        names.items[*chosen], all);
    }
    return true;
}

static bool read_if_present(Contents *contents, const char *part, XmlHandlers handlers)
{
    Archive *archive = contents->workbook->archive;
    handlers.context = contents;
    return !part || !archive_has(archive, part) || archive_parse(archive, part, handlers);
}

static bool read_parts(Workbook *workbook)
{
    Pool *pool = workbook->scratch;
    Contents contents = {.workbook = workbook,
                         .folder = "",
                         .strings = interner_new(pool),
                         .format_ids = interner_new(pool)};
    if (!read_if_present(&contents, "_rels/.rels", (XmlHandlers){start_in_relations}))
        return false;
    const char *book = contents.book_part ? contents.book_part : "xl/workbook.xml";
    if (!archive_has(workbook->archive, book) || !text_find(path_name(book), "book"))
        return FAIL(
            workbook->sheet->error,
            "it is a zip archive, but not an xlsx file; unpack it, or save it as xlsx or CSV");
    contents.folder = path_resolve(pool, "", book);
    const char *relations = pool_printf(pool, "%s_rels/%s.rels", contents.folder, path_name(book));
    size_t chosen;
    return read_if_present(&contents, book, (XmlHandlers){start_in_workbook}) &&
           choose_sheet(&contents, &chosen) &&
           read_if_present(&contents, relations, (XmlHandlers){start_in_relations}) &&
           read_if_present(&contents,
                           contents.strings_part ? contents.strings_part : "xl/sharedStrings.xml",
                           (XmlHandlers){start_in_strings, end_in_strings}) &&
           read_if_present(&contents, contents.styles_part ? contents.styles_part : "xl/styles.xml",
                           (XmlHandlers){start_in_styles}) &&
           read_worksheet(workbook, contents.sheet_part ? contents.sheet_part : "");
}

bool read_workbook(Sheet *sheet, const Opened *opened)
{
    Pool *scratch = pool_new();
    Workbook *workbook = POOL_NEW(scratch, Workbook, 1);
    workbook->sheet = sheet;
    workbook->scratch = scratch;
    workbook->epoch = EPOCH_1900;
    workbook->archive = archive_open(scratch, sheet, opened->path);
    bool read = workbook->archive && read_parts(workbook);
    pool_free(scratch);
    return read;
}
