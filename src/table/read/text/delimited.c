/* Delimited text. The file is streamed, so that only its values take memory. */
#include "table/read/text/pieces.h"

#include <errno.h>
#include <iconv.h>
#include <stdio.h>

enum {
    CHUNK = 1 << 20,
    GLIMPSE = 1 << 18, /* that the separator is judged by */
    UTF8_GROWTH = 4,
};

const char *const separator_names[] = {"auto", "comma", "semicolon", "tab", "bar", "space", NULL};

/* The file as UTF-8, a chunk at a time. */
typedef struct {
    FILE *file;
    iconv_t converter; /* NULL if the file is UTF-8 */
    char *bytes, *text;
    size_t pending; /* bytes of a character that the last chunk cut */
    size_t size, done, total;
    bool undecodable; /* just after this chunk */
} Input;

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
    /* Some encodings hold a letter back, in case an accent follows. */
    if (input->done == input->total)
        iconv(input->converter, NULL, NULL, &to, &room);
    memmove(input->bytes, from, input->pending);
    input->size = to - input->text;
}

typedef struct {
    Pool *pool;
    RowSample sample;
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
static bool is_one_column(const RowSample *sample)
{
    for (size_t i = 1; i < sample->count; i++) {
        const Row *row = &sample->rows[i];
        const char *last = row->fields[row->count - 1].text;
        if (row->count > 2 || (row->count == 2 && (!*last || last[strspn(last, "0123456789")])))
            return false;
    }
    return sample->count > 0 && sample->rows[0].count == 1;
}

static Fit try_separator(Separator separator, const char *text, size_t size)
{
    Trial trial = {.pool = pool_new()};
    Splitter *splitter = splitter_new(trial.pool, separator, size, NULL);
    splitter->take = take_for_trial;
    splitter->context = &trial;
    if (splitter_feed(splitter, text, size))
        splitter_finish(splitter);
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
static Separator find_separator(const char *text, size_t size)
{
    Separator best = SEPARATOR_AUTO;
    Fit most = {0};
    for (Separator each = SEPARATOR_COMMA; each <= SEPARATOR_SPACE; each++) {
        if (each != SEPARATOR_SPACE && !memchr(text, separator_byte(each), size))
            continue;
        Fit fit = try_separator(each, text, size);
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

static bool check_not_binary(Sheet *sheet, const Input *input)
{
    return !memchr(input->text, '\0', input->size) ||
           FAIL(sheet->error, "it is binary, and not an xlsx, SAS, Stata or SPSS file; if it is "
                              "Excel's \"Unicode text\", add {{encoding UTF-16}}");
}

static bool read_all(Sheet *sheet, Pool *scratch, Input *input)
{
    read_chunk(input);
    size_t skipped = input->size >= 3 && memcmp(input->text, "\xef\xbb\xbf", 3) == 0 ? 3 : 0;
    Dialect dialect = {sheet->options->separator, input->text[skipped] == '"'};
    if (!check_not_binary(sheet, input))
        return false;
    if (dialect.separator == SEPARATOR_AUTO)
        dialect.separator = find_separator(
            input->text + skipped, (input->size < GLIMPSE ? input->size : GLIMPSE) - skipped);
    sheet_decide(sheet, "separator", "%s", separator_names[dialect.separator]);

    Rows *rows = rows_new(scratch, sheet, dialect);
    Splitter *splitter = splitter_new(scratch, dialect.separator,
                                      input->total * UTF8_GROWTH + input->size, sheet->error);
    splitter_into(splitter, rows);
    Pieces *pieces = pieces_new(scratch, splitter, rows, sheet);
    for (; input->size > 0 || input->undecodable; read_chunk(input), skipped = 0) {
        /* DOS ends a file with Ctrl-Z. */
        if (input->done == input->total && input->size > skipped)
            input->size -= input->text[input->size - 1] == '\x1a';
        if (!check_not_binary(sheet, input) ||
            !pieces_feed(pieces, input->text + skipped, input->size - skipped) ||
            !sheet_carry_on(sheet, input->done, input->total))
            return false;
        if (input->undecodable)
            return FAIL(sheet->error, "line %zu is not %s text; give another {{encoding}}",
                        splitter->line, sheet->options->encoding);
    }
    if (ferror(input->file))
        return FAIL(sheet->error, "%s", strerror(errno));
    return splitter_finish(splitter) && rows_finish(rows);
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
