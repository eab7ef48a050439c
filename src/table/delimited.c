/* Delimited text, split by libcsv. The file is streamed, so that only its values take memory. */
#include "table/rows.h"

#include <csv.h>
#include <errno.h>
#include <iconv.h>
#include <stdio.h>
#include <stdlib.h>

enum {
    CHUNK = 1 << 18,
    UTF8_GROWTH = 4,
};

const char *const separator_names[] = {"auto", "comma", "semicolon", "tab", "bar", "space", NULL};
static const char separator_bytes[] = "?,;\t| ";

/* The file as UTF-8, a chunk at a time. */
typedef struct {
    FILE *file;
    iconv_t converter; /* NULL if the file is UTF-8 */
    char *bytes, *text;
    size_t pending; /* bytes of a character that the last chunk cut */
    size_t size, done, total;
    bool undecodable; /* just after this chunk */
} Input;

typedef struct {
    struct csv_parser csv;
    Sheet *sheet;
    Separator separator;
    Row row;
    char *text; /* of the row's fields */
    size_t used, room;
    size_t line;
    bool after_return, has_quotes, stopped;
    bool (*take)(void *context, const Row *row);
    void *context;
} Splitter;

static void close_converter(void *converter)
{
    iconv_close(converter);
}

static bool open_input(Pool *pool, Input *input, const char *encoding, Error *error)
{
    input->text = input->bytes = pool_alloc(pool, CHUNK, 1);
    if (!encoding)
        return true;
    input->converter = iconv_open("UTF-8", encoding);
    if ((intptr_t)input->converter == -1)
        return FAIL_USAGE(error, "there is no encoding '%s'; `iconv -l` lists them", encoding);
    pool_defer(pool, close_converter, input->converter);
    input->text = pool_alloc(pool, CHUNK, UTF8_GROWTH);
    return true;
}

static void read_chunk(Input *input)
{
    size_t fresh = fread(input->bytes + input->pending, 1, CHUNK - input->pending, input->file);
    input->done += fresh;
    input->size = fresh;
    if (!input->converter)
        return;
    char *from = input->bytes;
    char *to = input->text;
    size_t room = (size_t)CHUNK * UTF8_GROWTH;
    input->pending += fresh;
    if (iconv(input->converter, &from, &input->pending, &to, &room) == (size_t)-1)
        input->undecodable = errno == EILSEQ || to == input->text;
    memmove(input->bytes, from, input->pending);
    input->size = to - input->text;
}

static void stop(Splitter *splitter, const char *problem, int limit)
{
    error_set(splitter->sheet->error, false, "line %zu has more than %d %s, which is the limit",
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
    splitter->row.fields[splitter->row.count++] = (Field){copy, length};
}

/* Counts the line breaks within quotes. A field that holds whole rows has lost its end quote. */
static bool count_inner_lines(Splitter *splitter)
{
    const Row *row = &splitter->row;
    char separator = separator_bytes[splitter->separator];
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
            return FAIL(splitter->sheet->error, "line %zu opens a quote that it does not close",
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

static Splitter *splitter_new(Pool *pool, Sheet *sheet, Separator separator, size_t most_bytes)
{
    size_t room = most_bytes < MAX_LINE_BYTES ? most_bytes + 1 : MAX_LINE_BYTES;
    Splitter *splitter = POOL_NEW(pool, Splitter, 1);
    *splitter = (Splitter){
        .sheet = sheet,
        .separator = separator,
        .line = 1,
        .row.fields =
            must_have(malloc((room <= MAX_COLUMNS ? room : MAX_COLUMNS + 1) * sizeof(Field))),
        .text = must_have(malloc(room)),
        .room = room,
    };
    csv_init(&splitter->csv, CSV_REPALL_NL | CSV_EMPTY_IS_NULL | CSV_APPEND_NULL);
    csv_set_delim(&splitter->csv, separator_bytes[separator]);
    csv_set_blk_size(&splitter->csv, MAX_FIELD_BYTES / 4);
    if (separator == SEPARATOR_SPACE)
        csv_set_space_func(&splitter->csv, is_never_space);
    pool_defer(pool, release_splitter, splitter);
    return splitter;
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

/* In pieces, so that a reader that has seen enough can stop. */
static bool split(Splitter *splitter, const char *text, size_t size)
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
        size_t parsed = csv_parse(&splitter->csv, from, length, on_field, on_row_end, splitter);
        must_have(parsed == length ? splitter : NULL);
        if (!splitter->stopped && csv_get_buffer_size(&splitter->csv) > 2 * (size_t)MAX_FIELD_BYTES)
            stop(splitter, "bytes in one field (is a quote not closed?)", MAX_FIELD_BYTES);
    }
    return !splitter->stopped;
}

/* Not strict before the end, so that 5'10" and quotes within a title are plain text. */
static bool split_last(Splitter *splitter)
{
    csv_set_opts(&splitter->csv, csv_get_opts(&splitter->csv) | CSV_STRICT | CSV_STRICT_FINI);
    if (csv_fini(&splitter->csv, on_field, on_row_end, splitter) != 0 && !splitter->stopped)
        return FAIL(splitter->sheet->error, "line %zu opens a quote that is never closed",
                    splitter->line);
    return !splitter->stopped;
}

typedef struct {
    Pool *pool;
    Sample sample;
} Trial;

static bool take_for_trial(void *context, const Row *row)
{
    Trial *trial = context;
    return sample_add(trial->pool, &trial->sample, row);
}

typedef struct {
    size_t rows;    /* that split into the same number of fields */
    size_t numbers; /* among the fields */
    bool is_even;   /* all the rows do */
} Fit;

/* One heading above numbers such as 70,5. */
static bool is_one_column(const Sample *sample)
{
    for (size_t i = 1; i < sample->count; i++) {
        const Row *row = &sample->rows[i];
        const char *last = row->fields[row->count - 1].text;
        if (row->count > 2 || (row->count == 2 && (!*last || last[strspn(last, "0123456789")])))
            return false;
    }
    return sample->count > 0 && sample->rows[0].count == 1;
}

static Fit try_separator(Sheet *sheet, Separator separator, const char *text, size_t size)
{
    Trial trial = {.pool = pool_new()};
    Splitter *splitter = splitter_new(trial.pool, sheet, separator, size);
    splitter->take = take_for_trial;
    splitter->context = &trial;
    if (split(splitter, text, size))
        split_last(splitter);
    Fit fit = {0};
    if (sample_width(&trial.sample, &fit.rows) < 2 ||
        (separator == SEPARATOR_COMMA && is_one_column(&trial.sample)))
        fit.rows = 0;
    for (size_t i = 0; i < trial.sample.count && fit.rows > 0; i++) {
        const Row *row = &trial.sample.rows[i];
        for (size_t j = 0; j < row->count; j++)
            fit.numbers += is_numeral(row->fields[j].text);
    }
    fit.is_even = fit.rows == trial.sample.count;
    if (splitter->row.count > MAX_COLUMNS)
        fit.rows = SAMPLE_FIELDS;
    pool_free(trial.pool);
    return fit;
}

/* The right separator gives even rows and frees the numbers. Spaces also occur within text. */
static Separator find_separator(Sheet *sheet, const char *text, size_t size)
{
    Separator best = SEPARATOR_AUTO;
    Fit most = {0};
    for (Separator each = SEPARATOR_COMMA; each <= SEPARATOR_SPACE; each++) {
        if (each != SEPARATOR_SPACE && !memchr(text, separator_bytes[each], size))
            continue;
        Fit fit = try_separator(sheet, each, text, size);
        bool better = fit.rows + fit.numbers > most.rows + most.numbers;
        if (each == SEPARATOR_SPACE && fit.rows > most.rows)
            better &= fit.numbers >= most.numbers && (fit.numbers > 0 || fit.is_even);
        else if (each == SEPARATOR_SPACE)
            better &= fit.rows == most.rows && best != SEPARATOR_TAB;
        if (better) {
            best = each;
            most = fit;
        }
    }
    return best == SEPARATOR_AUTO ? SEPARATOR_TAB : best;
}

static bool take_for_sheet(void *context, const Row *row)
{
    return rows_add(context, row);
}

static bool check_not_binary(Sheet *sheet, const Input *input)
{
    return !memchr(input->text, '\0', input->size) ||
           FAIL(sheet->error, "it is binary, and not an xlsx, SAS, Stata or SPSS file; if it is "
                              "Excel's \"Unicode text\", add --encoding UTF-16");
}

static bool read_all(Sheet *sheet, Pool *scratch, Input *input)
{
    read_chunk(input);
    size_t skipped = input->size >= 3 && memcmp(input->text, "\xef\xbb\xbf", 3) == 0 ? 3 : 0;
    Dialect dialect = {sheet->options->separator, input->text[skipped] == '"'};
    if (!check_not_binary(sheet, input))
        return false;
    if (dialect.separator == SEPARATOR_AUTO)
        dialect.separator = find_separator(sheet, input->text + skipped, input->size - skipped);
    sheet_decide(sheet, "separator", "%s", separator_names[dialect.separator]);

    Rows *rows = rows_new(scratch, sheet, dialect);
    Splitter *splitter =
        splitter_new(scratch, sheet, dialect.separator, input->total * UTF8_GROWTH + input->size);
    splitter->take = take_for_sheet;
    splitter->context = rows;
    for (; input->size > 0 || input->undecodable; read_chunk(input), skipped = 0) {
        /* DOS ends a file with Ctrl-Z. */
        if (input->done == input->total && input->size > skipped)
            input->size -= input->text[input->size - 1] == '\x1a';
        if (!check_not_binary(sheet, input) ||
            !split(splitter, input->text + skipped, input->size - skipped) ||
            !sheet_carry_on(sheet, input->done, input->total))
            return false;
        if (input->undecodable)
            return FAIL(sheet->error, "line %zu is not %s text; give another --encoding",
                        splitter->line, sheet->options->encoding);
    }
    if (ferror(input->file))
        return FAIL(sheet->error, "%s", strerror(errno));
    return split_last(splitter) && rows_finish(rows);
}

bool read_delimited(Sheet *sheet, const Opened *opened)
{
    const char *encoding = sheet->options->encoding;
    sheet->dataset->line_word = "line";
    sheet_decide(sheet, "encoding", "%s", encoding ? encoding : "UTF-8");
    Pool *scratch = pool_new();
    Input input = {.file = opened->file, .total = opened->size};
    bool read =
        open_input(scratch, &input, encoding, sheet->error) && read_all(sheet, scratch, &input);
    pool_free(scratch);
    return read;
}
