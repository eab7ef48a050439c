#include "table/read/text/splitter.h"

#include "table/infer/vocabulary.h"

#include <stdlib.h>

char separator_byte(Separator separator)
{
    return "?,;\t| "[separator];
}

static void stop(Splitter *splitter, const char *problem, int limit)
{
    error_set(splitter->error, false, "line %zu has more than %d %s, which is the limit",
              splitter->line, limit, problem);
    splitter->stopped = true;
}

static bool has_room(Splitter *splitter, size_t length)
{
    if (splitter->row.count > MAX_COLUMNS)
        stop(splitter, "columns", MAX_COLUMNS);
    else if (splitter->used + length >= splitter->room)
        stop(splitter, "bytes", MAX_LINE_BYTES);
    return !splitter->stopped;
}

static bool is_padding(char c)
{
    return c == ' ' || c == '\t';
}

static void on_field(void *bytes, size_t length, void *context)
{
    Splitter *splitter = context;
    if (splitter->stopped || (!bytes && splitter->separator == SEPARATOR_SPACE) ||
        !has_room(splitter, length))
        return;
    /* For a few bytes, this loop is quicker than a call. */
    const char *text = bytes ? bytes : "";
    char *copy = splitter->text + splitter->used;
    for (size_t i = 0; (copy[i] = text[i]); i++)
        continue;
    splitter->used += length + 1;
    if (splitter->has_quotes) {
        while (length > 0 && is_padding(copy[length - 1]))
            copy[--length] = '\0';
        for (; is_padding(*copy); length--)
            copy++;
    }
    bool text_na = splitter->in_quotes && strcmp(copy, "NA") == 0;
    splitter->in_quotes = false;
    splitter->row.fields[splitter->row.count++] =
        text_na ? (Field){TEXT_NA, strlen(TEXT_NA)} : (Field){copy, length};
}

/* Counts the line breaks within quotes. A field that holds whole rows has lost its end quote. */
static bool count_inner_lines(Splitter *splitter)
{
    const Row *row = &splitter->row;
    char separator = separator_byte(splitter->separator);
    for (size_t i = 0; i < row->count; i++) {
        const char *text = row->fields[i].text;
        if (!strpbrk(text, "\r\n"))
            continue;
        size_t separators = 0;
        for (const char *c = text; *c; c++) {
            splitter->line += *c == '\n' || (*c == '\r' && c[1] != '\n');
            separators += *c == separator && c[1] != ' ';
        }
        if (separators > 0 && separators + 1 >= row->count)
            return FAIL(splitter->error, "line %zu opens a quote that it does not close",
                        row->line);
    }
    return true;
}

static void on_row_end(int terminator, void *context)
{
    Splitter *splitter = context;
    Row *row = &splitter->row;
    if (splitter->stopped)
        return;
    row->line = splitter->line;
    if (row->count > 0) {
        bool breaks = splitter->has_quotes && (memchr(splitter->text, '\n', splitter->used) ||
                                               memchr(splitter->text, '\r', splitter->used));
        splitter->stopped =
            (breaks && !count_inner_lines(splitter)) || !splitter->take(splitter->context, row);
    }
    splitter->line += !(terminator == '\n' && splitter->after_return && row->count == 0);
    splitter->after_return = terminator == '\r';
    row->count = splitter->used = 0;
}

static int is_never_space(unsigned char c)
{
    (void)c;
    return 0;
}

static void release_splitter(void *resource)
{
    Splitter *splitter = resource;
    csv_free(&splitter->csv);
    free(splitter->text);
    free(splitter->row.fields);
}

Splitter *splitter_new(Pool *pool, Separator separator, size_t most_bytes, Error *error)
{
    size_t room = most_bytes < MAX_LINE_BYTES ? most_bytes + 1 : MAX_LINE_BYTES;
    Splitter *splitter = POOL_NEW(pool, Splitter, 1);
    *splitter = (Splitter){
        .error = error,
        .separator = separator,
        .line = 1,
        .row.fields =
            must_have(malloc((room <= MAX_COLUMNS ? room : MAX_COLUMNS + 1) * sizeof(Field))),
        .text = must_have(malloc(room)),
        .room = room,
    };
    csv_init(&splitter->csv, CSV_REPALL_NL | CSV_EMPTY_IS_NULL | CSV_APPEND_NULL);
    csv_set_delim(&splitter->csv, separator_byte(separator));
    csv_set_blk_size(&splitter->csv, MAX_FIELD_BYTES / 4);
    if (separator == SEPARATOR_SPACE)
        csv_set_space_func(&splitter->csv, is_never_space);
    pool_defer(pool, release_splitter, splitter);
    return splitter;
}

static bool take_for_rows(void *context, const Row *row)
{
    return rows_add(context, row);
}

void splitter_into(Splitter *splitter, Rows *rows)
{
    splitter->take = take_for_rows;
    splitter->context = rows;
}

/* Tabs become spaces. Runs shrink to one, which spares libcsv an empty field for each. */
static size_t squeeze_spaces(char *to, const char *from, size_t length, bool shrink)
{
    size_t kept = 0;
    bool after_space = false;
    for (size_t i = 0; i < length; i++) {
        bool space = is_padding(from[i]);
        to[kept] = space ? ' ' : from[i];
        kept += !(space & after_space & shrink);
        after_space = space;
    }
    return kept;
}

/* libcsv does not say whether a field had quotes, so it is paused and asked within each "NA". */
static void parse(Splitter *splitter, const char *text, size_t size)
{
    for (const char *end = text + size; text < end;) {
        const char *na = splitter->has_quotes ? memmem(text, end - text, "\"NA\"", 4) : NULL;
        size_t length = (na ? na + 1 : end) - text;
        size_t parsed = csv_parse(&splitter->csv, text, length, on_field, on_row_end, splitter);
        must_have(parsed == length ? splitter : NULL);
        splitter->in_quotes = splitter->csv.quoted;
        text += length;
    }
}

/* In pieces, so that a reader that has seen enough can stop. */
bool splitter_feed(Splitter *splitter, const char *text, size_t size)
{
    char piece[4096];
    splitter->has_quotes |= memchr(text, '"', size) != NULL;
    for (size_t at = 0; at < size && !splitter->stopped; at += sizeof piece) {
        size_t length = size - at < sizeof piece ? size - at : sizeof piece;
        const char *from = text + at;
        if (splitter->separator == SEPARATOR_SPACE) {
            length = squeeze_spaces(piece, from, length, !splitter->has_quotes);
            from = piece;
        }
        parse(splitter, from, length);
        if (!splitter->stopped && csv_get_buffer_size(&splitter->csv) > 2 * (size_t)MAX_FIELD_BYTES)
            stop(splitter, "bytes in one field (is a quote not closed?)", MAX_FIELD_BYTES);
    }
    return !splitter->stopped;
}

/* Not strict before the end, so that 5'10" and quotes within a title are plain text. */
bool splitter_finish(Splitter *splitter)
{
    csv_set_opts(&splitter->csv, csv_get_opts(&splitter->csv) | CSV_STRICT | CSV_STRICT_FINI);
    if (csv_fini(&splitter->csv, on_field, on_row_end, splitter) != 0 && !splitter->stopped)
        return FAIL(splitter->error, "line %zu opens a quote that is never closed", splitter->line);
    return !splitter->stopped;
}
