#include "table/read/rows.h"

#include "table/infer/vocabulary.h"

#include <ctype.h>

typedef struct {
    size_t count, first_line;
} Skipped;

struct Rows {
    Pool *scratch;
    Sheet *sheet;
    Dialect dialect;
    RowSample sample;
    RowSample body; /* the part of it below the headings */
    Layout layout;
    bool started;
    size_t leading;     /* fields before the first column: R's row name */
    size_t least, most; /* the fields that a row may have */
    CommentStyle style;
    Skipped comments, headers;
};

Rows *rows_new(Pool *scratch, Sheet *sheet, Dialect dialect)
{
    Rows *rows = POOL_NEW(scratch, Rows, 1);
    *rows = (Rows){.scratch = scratch, .sheet = sheet, .dialect = dialect};
    return rows;
}

static bool is_worksheet(const Rows *rows)
{
    return rows->dialect.separator == SEPARATOR_AUTO;
}

/* Whether the second fields start at 1, or are codes such as S-001 that never repeat. */
static bool second_fields_name_subjects(const RowSample *body)
{
    if (strcmp(body->rows[0].fields[1].text, "1") == 0)
        return true;
    for (size_t i = 0; i < body->count; i++) {
        const char *text = body->rows[i].fields[1].text;
        if (!strpbrk(text, "0123456789"))
            return false;
        for (size_t j = 0; j < i; j++) {
            if (strcmp(text, body->rows[j].fields[1].text) == 0)
                return false;
        }
    }
    return body->count >= 10;
}

/* R's write.table has no heading for its row names. An unquoted separator looks much the same. */
static bool has_unheaded_names(const Rows *rows)
{
    const Layout *layout = &rows->layout;
    if (is_worksheet(rows) || layout->header->count + 1 != layout->width || rows->body.count == 0)
        return false;
    double last = 0;
    for (size_t i = 0; i < rows->body.count; i++) {
        const Row *row = &rows->body.rows[i];
        double number;
        if (row->count != layout->width || row->fields[row->count - 1].length == 0)
            return false;
        if (!rows->dialect.quoted && !(number_parse(row->fields[0].text, &number) && number > last))
            return false;
        last = rows->dialect.quoted ? 0 : number;
    }
    return rows->dialect.quoted || rows->dialect.separator == SEPARATOR_TAB ||
           (rows->dialect.separator == SEPARATOR_SPACE && second_fields_name_subjects(&rows->body));
}

/* "#ID", "@ID" and "CID" hide a header from NONMEM. */
static const char *unmarked(const char *name)
{
    name += strspn(name, "#@; ");
    bool hidden = *name == 'C' && word_is_in(name + 1 + strspn(name + 1, " "), " ID ");
    return hidden ? name + 1 + strspn(name + 1, " ") : name;
}

static const char *heading(const Row *row, size_t shift, size_t column)
{
    size_t at = column + shift;
    if (!row || at >= row->count)
        return "";
    return at == 0 ? unmarked(row->fields[0].text) : row->fields[at].text;
}

static bool add_columns(Rows *rows, size_t shift, size_t width)
{
    Sheet *sheet = rows->sheet;
    const Layout *layout = &rows->layout;
    bool has_units = false;
    for (size_t j = 0; layout->units && j < width; j++)
        has_units |= word_is_unit(heading(layout->units, shift, j));
    has_units |= sheet->options->units == ANSWER_YES;
    /* Between spaces, a blank leaves no trace of which column has no unit. */
    if (layout->units && layout->units->count != layout->header->count && !is_worksheet(rows))
        has_units &= rows->dialect.separator != SEPARATOR_SPACE;

    for (size_t j = 0; j < width; j++) {
        const char *name = heading(layout->header, shift, j);
        const char *second = heading(layout->units, shift, j);
        if (!sheet_check_text(sheet, name, layout->header ? layout->header->line : 0) ||
            !sheet_check_text(sheet, second, layout->units ? layout->units->line : 0) ||
            !sheet_add_column(sheet, name))
            return false;
        Column *column = &sheet->table.columns[j];
        if (has_units && !word_is_missing(second))
            column->unit = pool_strdup(sheet->pool, second);
    }
    return true;
}

static void find_columns(Rows *rows, size_t *shift, size_t *width)
{
    const Layout *layout = &rows->layout;
    const Row *header = layout->header;
    *width = rows->least = rows->most = layout->width;
    if (rows->sheet->options->comments != ANSWER_NO)
        rows->style = comment_style(&rows->body, layout, heading(header, 0, 0));
    if (!header)
        return;
    bool lone_mark = word_is_in(header->fields[0].text, " # @ ; C ");
    if (lone_mark && header->count == layout->width + 1) {
        *shift = 1;
        rows->style.c_column = false;
    } else if (has_unheaded_names(rows)) {
        rows->leading = 1;
        sheet_note(
            rows->sheet,
            "Every row has one field more than the header, which was taken for R's row name.");
    }
    size_t named = header->count;
    while (named > *shift + 1 && header->fields[named - 1].length == 0)
        named--;
    *width = header->count - *shift;
    rows->least = named - *shift + rows->leading;
    rows->most = *width + rows->leading;
}

static void report_layout(Rows *rows)
{
    Sheet *sheet = rows->sheet;
    const Layout *layout = &rows->layout;
    const char *line = sheet->dataset->line_word;
    size_t titles =
        layout->header ? (size_t)(layout->header - rows->sample.rows) : layout->first_row;
    const char *above =
        titles == 0 ? "" : pool_printf(rows->scratch, ", below %zu of title", titles);
    if (layout->header)
        sheet_decide(sheet, "header", "%s %zu%s", line, layout->header->line, above);
    else
        sheet_decide(sheet, "header", "none%s", above);
    if (layout->units) {
        sheet_decide(sheet, "units", "%s %zu", line, layout->units->line);
        if (sheet->options->units == ANSWER_AUTO)
            sheet_note(sheet, "Units or labels were read from %s %zu; {{units no}} makes it data.",
                       line, layout->units->line);
    } else {
        sheet_decide(sheet, "units", "no row of units");
    }
    if (titles > (size_t)row_is_table_title(rows->sample.rows) && !sheet->options->header)
        sheet_note(sheet, "The table starts at %s %zu; what stands above it was taken for a title.",
                   line, rows->sample.rows[titles].line);
}

static bool is_same_row(const Row *row, const Row *other)
{
    if (!other || row->count > other->count)
        return false;
    for (size_t i = 0; i < other->count; i++) {
        if (!text_same(i < row->count ? row->fields[i].text : "", other->fields[i].text))
            return false;
    }
    return true;
}

static bool skips(Rows *rows, const Row *row)
{
    const char *first = row->fields[0].text;
    if (isdigit((unsigned char)*first))
        return false;
    if (*first == '\0' && row_filled(row) == 0)
        return true;
    Skipped *skipped = &rows->comments;
    if (is_same_row(row, rows->layout.header) || is_same_row(row, rows->layout.units) ||
        row_is_table_title(row))
        skipped = &rows->headers;
    else if (!row_is_comment(row, rows->style, rows->sheet))
        return false;
    if (skipped->count++ == 0)
        skipped->first_line = row->line;
    return true;
}

static bool check_width(Rows *rows, const Row *row)
{
    size_t count = row->count;
    /* Empty fields at the end are harmless if they are the file's habit. */
    while (count > rows->most && row->fields[count - 1].length == 0 &&
           (row->count == rows->layout.width || is_worksheet(rows)))
        count--;
    if (count <= rows->most && (count >= rows->least || is_worksheet(rows)))
        return true;
    const char *remedy = count > rows->most ? "put quotes around text that holds the separator"
                                            : "write a missing value as a dot";
    return FAIL(rows->sheet->error, "%s %zu has %zu field%s, but %s %zu; %s, or mend that %s",
                rows->sheet->dataset->line_word, row->line, row->count, row->count == 1 ? "" : "s",
                rows->layout.header ? "the header has" : "the others have", rows->most, remedy,
                rows->sheet->dataset->line_word);
}

static bool take(Rows *rows, const Row *row)
{
    Sheet *sheet = rows->sheet;
    if (skips(rows, row))
        return true;
    if ((row->count != rows->most && !check_width(rows, row)) || !sheet_add_row(sheet, row->line))
        return false;
    for (size_t j = 0; j < sheet->table.width; j++) {
        size_t at = j + rows->leading;
        Field field = at < row->count ? row->fields[at] : (Field){"", 0};
        if (!sheet_set_text(sheet, j, field.text, field.length))
            return false;
    }
    return true;
}

/* A worksheet leaves out the blank cells that end a row. */
static void pad_sample(Rows *rows)
{
    size_t width = 0;
    for (size_t i = 0; i < rows->sample.count; i++)
        width = rows->sample.rows[i].count > width ? rows->sample.rows[i].count : width;
    for (size_t i = 0; i < rows->sample.count; i++) {
        Row *row = &rows->sample.rows[i];
        Field *fields = POOL_NEW(rows->scratch, Field, width);
        for (size_t j = 0; j < width; j++)
            fields[j] = j < row->count ? row->fields[j] : (Field){"", 0};
        *row = (Row){fields, width, row->line};
    }
}

static bool start(Rows *rows)
{
    Sheet *sheet = rows->sheet;
    size_t shift = 0;
    size_t width = 0;
    rows->started = true;
    if (rows->sample.count == 0)
        return FAIL(sheet->error, "it is empty");
    if (is_worksheet(rows))
        pad_sample(rows);
    if (!layout_find(sheet, rows->scratch, &rows->sample, rows->dialect, &rows->layout))
        return false;
    sheet->headerless = !rows->layout.header;
    size_t first = rows->layout.first_row;
    rows->body = (RowSample){rows->sample.rows + first, rows->sample.count - first};
    report_layout(rows);
    find_columns(rows, &shift, &width);
    if (!add_columns(rows, shift, width))
        return false;
    sheet->table.columns[0].dropped = rows->style.c_column;
    sheet->quotes_text = rows->dialect.quoted;
    sheet->is_output = row_is_table_title(rows->sample.rows);
    if (!is_worksheet(rows))
        find_decimal_marks(sheet, &rows->body, rows->leading, rows->dialect.separator);
    for (size_t i = 0; i < rows->body.count; i++) {
        if (!take(rows, &rows->body.rows[i]))
            return false;
    }
    return true;
}

bool rows_add(Rows *rows, const Row *row)
{
    if (rows->started)
        return take(rows, row);
    return sample_add(rows->scratch, &rows->sample, row) || start(rows);
}

Rows *rows_branch(const Rows *rows, Sheet *sheet)
{
    Rows *branch = pool_copy(rows->scratch, rows, 1, sizeof *rows);
    branch->sheet = sheet;
    return branch;
}

void rows_restart(Rows *branch)
{
    branch->comments = branch->headers = (Skipped){0};
    branch->sheet->table.rows = 0;
}

bool rows_merge(Rows *rows, const Rows *branch, size_t lines)
{
    if (rows->comments.count == 0)
        rows->comments.first_line = lines + branch->comments.first_line;
    rows->comments.count += branch->comments.count;
    rows->headers.count += branch->headers.count;
    return sheet_append(rows->sheet, branch->sheet, lines);
}

bool rows_finish(Rows *rows)
{
    Sheet *sheet = rows->sheet;
    const char *line = sheet->dataset->line_word;
    if (!rows->started && !start(rows))
        return false;
    sheet_decide(sheet, "comments", "skipped: %zu, and %zu repeated headers", rows->comments.count,
                 rows->headers.count);
    if (rows->comments.count)
        sheet_note(
            sheet,
            "Comments and totals skipped: %zu, the first at %s %zu. {{comments no}} keeps them.",
            rows->comments.count, line, rows->comments.first_line);
    return true;
}
