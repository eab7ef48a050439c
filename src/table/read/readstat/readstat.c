/* SAS, Stata and SPSS files, through ReadStat. */
#include "pkcov/base/files.h"
#include "table/infer/dates.h"
#include "table/infer/vocabulary.h"
#include "table/read/sheet.h"

#include <readstat.h>
#include <stdlib.h>
#include <strings.h>

enum {
    XPT_RECORD = 80
};

#define SAS_EPOCH (-315619200.0)    /* 1960, also Stata's; in seconds from 1970 */
#define SPSS_EPOCH (-12219379200.0) /* 14 October 1582 */

typedef struct {
    const char *label_set;
    double seconds; /* in one unit of a date or time; 0 for a plain number */
    bool is_clock;
} Variable;

typedef struct {
    ValueLabel *labels;
    size_t count;
} LabelSet;

typedef struct {
    Sheet *sheet;
    Pool *scratch;
    FileFormat format;
    Variable *variables;
    size_t variable_count;
    Interner *set_names;
    LabelSet *sets;
    size_t set_count;
    long promised_rows; /* -1 if the file does not say */
    size_t row_bytes, file_bytes;
} Reader;

static int carry_on(bool fine)
{
    return fine ? READSTAT_HANDLER_OK : READSTAT_HANDLER_ABORT;
}

static int on_metadata(readstat_metadata_t *metadata, void *context)
{
    Reader *reader = context;
    reader->promised_rows = readstat_get_row_count(metadata);
    return carry_on(
        reader->promised_rows <= MAX_ROWS ||
        FAIL(reader->sheet->error, "it has more than %d rows, which is the limit", MAX_ROWS));
}

/* Whether a name starts with any in a list such as "A,B". */
static bool starts_with_any(Pool *pool, const char *name, const char *list)
{
    Texts starts = text_split(pool, list, ",");
    for (size_t i = 0; i < starts.count; i++) {
        if (strncasecmp(name, starts.items[i], strlen(starts.items[i])) == 0)
            return true;
    }
    return false;
}

/* SAS's families of formats, which SPSS's are among, and Stata's. */
static void read_display_format(const Reader *reader, const char *format, Variable *variable)
{
    Pool *pool = reader->scratch;
    char *name = pool_strdup(pool, format ? format : "");
    size_t length = strlen(name);
    while (length > 0 && strchr("0123456789.", name[length - 1]))
        name[--length] = '\0';
    const char *iso = strstr(name, "8601") ? strstr(name, "8601") + 4 : "";
    variable->is_clock =
        word_is_in(name, " TIME TIMEAMPM HHMM HOUR MMSS TOD DTIME MTIME NLTIME NLTIMAP ") ||
        word_is_in(iso, " TM TZ TX LZ ");
    if (variable->is_clock || word_is_in(iso, " DT DZ DX DN LX ") ||
        word_is_in(
            name,
            " DATETIME DATEAMPM MDYAMPM YMDHMS EURDFDT DTDATE DTMONYY DTWKDATX DTYEAR DTYYQC ") ||
        starts_with_any(pool, name, "NLDATM"))
        variable->seconds = 1;
    else if (text_same(iso, "DA") ||
             word_is_in(name, " DATE ADATE EDATE JDATE SDATE QYR MOYR WKYR DAY DOWNAME JULDAY "
                              "JULIAN MONNAME MONTH MONYY QTR QTRR WEEKDATE WEEKDATX WEEKDAY WEEKU "
                              "WEEKV WEEKW WORDDATE WORDDATX YEAR NENGO MINGUO HDATE HEBDATE ") ||
             starts_with_any(pool, name,
                             "DDMMYY,MMDDYY,MMYY,YYMM,YYMON,YYQ,YYWEEK,NLDATE,EURDF,PDJUL"))
        variable->seconds = reader->format == FORMAT_SPSS ? 1 : SECONDS_PER_DAY;
    else if (starts_with_any(pool, name, "%tc,%-tc"))
        variable->seconds = 0.001;
    else if (starts_with_any(pool, name, "%td,%-td,%d,%-d"))
        variable->seconds = SECONDS_PER_DAY;
}

static int on_variable(int index, readstat_variable_t *source, const char *label_set, void *context)
{
    Reader *reader = context;
    Sheet *sheet = reader->sheet;
    const char *name = readstat_variable_get_name(source);
    const char *label = readstat_variable_get_label(source);
    if ((size_t)index != sheet->table.width || sheet->table.rows > 0)
        return carry_on(FAIL(sheet->error, "it is damaged: its columns are out of order"));
    if (!sheet_add_column(sheet, name ? name : ""))
        return carry_on(false);
    Column *column = &sheet->table.columns[index];
    if (label && *label) {
        const char *bracket = strrchr(label, '(');
        column->about = pool_strdup(sheet->pool, label);
        column->unit = bracket && word_is_unit(bracket) ? pool_strdup(sheet->pool, bracket) : NULL;
    }
    Variable variable = {.label_set = label_set ? pool_strdup(reader->scratch, label_set) : NULL};
    read_display_format(reader, readstat_variable_get_format(source), &variable);
    PUSH(reader->scratch, reader->variables, reader->variable_count) = variable;
    reader->row_bytes += readstat_variable_get_storage_width(source);
    return carry_on(true);
}

static double number_of(readstat_value_t value)
{
    double number = readstat_double_value(value);
    if (readstat_value_type(value) != READSTAT_TYPE_FLOAT)
        return number;
    /* Stata's single precision holds the 66.7 that was typed as 66.699997. */
    char text[NUMBER_SIZE];
    snprintf(text, sizeof text, "%.7g", number);
    return (float)strtod(text, NULL) == (float)number ? strtod(text, NULL) : number;
}

static bool set_number(const Reader *reader, size_t column, double number)
{
    const Variable *variable = &reader->variables[column];
    double seconds = number * variable->seconds;
    char text[DATE_SIZE];
    size_t length = 0;
    if (variable->is_clock)
        length = clock_format(text, seconds);
    else if (variable->seconds > 0)
        length =
            date_format(text, seconds + (reader->format == FORMAT_SPSS ? SPSS_EPOCH : SAS_EPOCH));
    sheet_set_number(reader->sheet, column, fabs(number) <= MAX_MAGNITUDE ? number : NAN);
    return length == 0 || sheet_set_word(reader->sheet, column, text, length);
}

static bool start_row(Sheet *sheet)
{
    if (!sheet_add_row(sheet, sheet->table.rows + 1))
        return false;
    for (size_t i = 0; i < sheet->table.width; i++)
        sheet_set_number(sheet, i, NAN);
    return true;
}

static int on_value(int row, readstat_variable_t *variable, readstat_value_t value, void *context)
{
    Reader *reader = context;
    Sheet *sheet = reader->sheet;
    size_t column = (size_t)readstat_variable_get_index(variable);
    if ((size_t)row == sheet->table.rows && !start_row(sheet))
        return carry_on(false);
    if ((size_t)row + 1 != sheet->table.rows || column >= sheet->table.width)
        return carry_on(FAIL(sheet->error, "it is damaged: its values are out of order"));
    if (readstat_value_is_missing(value, variable))
        return carry_on(true);
    if (readstat_value_type_class(value) == READSTAT_TYPE_CLASS_NUMERIC)
        return carry_on(set_number(reader, column, number_of(value)));
    const char *text = readstat_string_value(value);
    text = text ? text + strspn(text, " ") : "";
    text = strcmp(text, "NA") == 0 ? TEXT_NA : text;
    return carry_on(sheet_set_text(sheet, column, text, strlen(text)));
}

static LabelSet *label_set_named(Reader *reader, const char *name)
{
    size_t index = intern_text(reader->set_names, name);
    if (index == reader->set_count)
        PUSH(reader->scratch, reader->sets, reader->set_count) = (LabelSet){0};
    return &reader->sets[index];
}

static int on_label(const char *name, readstat_value_t value, const char *text, void *context)
{
    Reader *reader = context;
    Pool *pool = reader->sheet->pool;
    if (!name || !text)
        return carry_on(true);
    ValueLabel label = {NAN, pool_strdup(pool, text)};
    const char *word = readstat_string_value(value);
    if (readstat_value_type_class(value) == READSTAT_TYPE_CLASS_NUMERIC)
        label.code = number_of(value);
    else if (word &&
             !numeral_parse(label.word = text_trimmed(pool, word, strlen(word)), '.', &label.code))
        label.code = NAN;
    LabelSet *set = label_set_named(reader, name);
    PUSH(pool, set->labels, set->count) = label;
    return carry_on(true);
}

static int on_progress(double share, void *context)
{
    Reader *reader = context;
    size_t done = share > 0 && share <= 1 ? (size_t)(share * (double)reader->file_bytes) : 0;
    return carry_on(sheet_carry_on(reader->sheet, done, reader->file_bytes));
}

static bool fail_truncated(Sheet *sheet)
{
    return FAIL(sheet->error, "it is cut short or damaged after row %zu; copy or export it again",
                sheet->table.rows);
}

/* ReadStat takes a cut transport file for a short one, and a second data set for more rows. */
static bool scan_transport(Reader *reader, FILE *file, size_t *data_start)
{
    static const char header[] = "HEADER RECORD*******";
    char record[XPT_RECORD];
    size_t members = 0;
    for (size_t end = XPT_RECORD; fread(record, XPT_RECORD, 1, file) == 1; end += XPT_RECORD) {
        if (memcmp(record, header, strlen(header)) != 0)
            continue;
        members += memcmp(record + strlen(header), "MEMB", 4) == 0;
        if (memcmp(record + strlen(header), "OBS", 3) == 0)
            *data_start = end;
    }
    return members <= 1 ||
           FAIL(reader->sheet->error, "it holds %zu data sets; export the one you need by itself",
                members);
}

static bool ends_with(FILE *file, const char *ending, size_t length)
{
    char last[XPT_RECORD];
    return length <= sizeof last && fseeko(file, -(off_t)length, SEEK_END) == 0 &&
           fread(last, 1, length, file) == length && memcmp(last, ending, length) == 0;
}

static bool is_complete(const Reader *reader, FILE *file, size_t data_start)
{
    static const char stata_end[] = "</stata_dta>";
    if (reader->promised_rows >= 0 && (size_t)reader->promised_rows != reader->sheet->table.rows)
        return false;
    if (reader->format == FORMAT_STATA)
        return fgetc(file) != '<' || ends_with(file, stata_end, strlen(stata_end));
    if (reader->format != FORMAT_TRANSPORT)
        return true;
    char blanks[XPT_RECORD];
    memset(blanks, ' ', sizeof blanks);
    return reader->file_bytes % XPT_RECORD == 0 && reader->row_bytes > 0 &&
           ends_with(file, blanks, (reader->file_bytes - data_start) % reader->row_bytes);
}

/* SAS keeps value labels in a catalog beside the data. */
static readstat_error_t parse_sas(Reader *reader, readstat_parser_t *parser, const char *path)
{
    readstat_error_t status = readstat_parse_sas7bdat(parser, path, reader);
    const char *catalog = path_resolve(reader->scratch, "formats.sas7bcat", path);
    if (status != READSTAT_OK || !file_exists(catalog))
        return status;
    readstat_set_metadata_handler(parser, NULL);
    if (readstat_parse_sas7bcat(parser, catalog, reader) != READSTAT_OK)
        sheet_note(reader->sheet, "The value labels in %s cannot be read.", catalog);
    return status;
}

static readstat_error_t parse(Reader *reader, const char *path)
{
    readstat_parser_t *parser = must_have(readstat_parser_init());
    readstat_set_metadata_handler(parser, on_metadata);
    readstat_set_variable_handler(parser, on_variable);
    readstat_set_value_handler(parser, on_value);
    readstat_set_value_label_handler(parser, on_label);
    readstat_set_progress_handler(parser, on_progress);
    readstat_set_file_character_encoding(parser, reader->sheet->options->encoding);
    readstat_error_t status;
    if (reader->format == FORMAT_SAS)
        status = parse_sas(reader, parser, path);
    else if (reader->format == FORMAT_TRANSPORT)
        status = readstat_parse_xport(parser, path, reader);
    else if (reader->format == FORMAT_STATA)
        status = readstat_parse_dta(parser, path, reader);
    else
        status = readstat_parse_sav(parser, path, reader);
    readstat_parser_free(parser);
    return status;
}

static bool read_file(Reader *reader, const char *path, FILE *file)
{
    Sheet *sheet = reader->sheet;
    size_t data_start = 0;
    if (reader->format == FORMAT_TRANSPORT && !scan_transport(reader, file, &data_start))
        return false;
    readstat_error_t status = parse(reader, path);
    if (status == READSTAT_ERROR_USER_ABORT)
        return false;
    if (status == READSTAT_ERROR_UNSUPPORTED_CHARSET ||
        (status >= READSTAT_ERROR_CONVERT && status <= READSTAT_ERROR_CONVERT_LONG_STRING))
        return FAIL(sheet->error,
                    "the text near row %zu cannot be decoded; name the file's encoding, as in "
                    "{{encoding windows-1252}}",
                    sheet->table.rows);
    if (status != READSTAT_OK)
        return fail_truncated(sheet) ||
               FAIL_WITHIN(sheet->error, "%s: ", readstat_error_message(status));
    if (!is_complete(reader, file, data_start))
        return fail_truncated(sheet);
    for (size_t i = 0; i < reader->variable_count; i++) {
        const char *name = reader->variables[i].label_set;
        const LabelSet *set = name ? label_set_named(reader, name) : &(LabelSet){0};
        sheet->raw[i].labels = set->labels;
        sheet->raw[i].label_count = set->count;
    }
    return true;
}

bool read_readstat(Sheet *sheet, const Opened *opened)
{
    const char *encoding = sheet->options->encoding;
    Reader reader = {sheet, pool_new(), opened->format, .file_bytes = opened->size};
    reader.set_names = interner_new(reader.scratch);

    sheet_decide(sheet, "encoding", "%s", encoding ? encoding : "as the file states, else UTF-8");
    bool read = read_file(&reader, opened->path, opened->file);
    pool_free(reader.scratch);
    return read;
}
