/* A data file by NM-TRAN's rules: $DATA's filters, its separators, and its dates and clock times.
 */
#include "pk/nonmem/records.h"

#include <ctype.h>
#include <math.h>
#include <string.h>

#define MOST_BYTES ((size_t)4 << 30)

typedef struct {
    const char *text;
    size_t length;
} Field;

typedef struct {
    size_t column;
    const char *test; /* EQ and NE compare the text; any other the numbers */
    const char *value;
    double number;
} Condition;

typedef struct {
    Pool *pool;
    const Control *control;
    char comment;
    Condition *conditions;
    size_t condition_count;
    bool accepting;
    size_t most_rows;
    double null, last20;
    double divisors[2],
        scales[2];            /* of TRANSLATE, for TIME and II; the second is 10 to its decimals */
    int time, interval, date; /* columns, or -1 */
    bool clock;               /* times are to become hours from each subject's first */
    double *days;
    ControlData *data;
    size_t line;
    Error *error;
} Reader;

static bool add_condition(Reader *reader, Tokens *tokens, const char *text)
{
    static const char *const tests[][2] = {
        {".EQN.", "="}, {".NEN.", "!"}, {".EQ.", "EQ"}, {".NE.", "NE"},
        {".GE.", ">="}, {".LE.", "<="}, {".GT.", ">"},  {".LT.", "<"},
        {"==", "EQ"},   {"/=", "NE"},   {">=", ">="},   {"<=", "<="},
        {">", ">"},     {"<", "<"},     {"=", "EQ"},    {" ", "EQ"}};
    Pool *pool = reader->pool;
    size_t length = strcspn(text, ".=/<> "), i = 0;
    const char *label = pool_strndup(pool, text, length),
               *rest = text + length +
                       (text[length] == ' ' && strchr(".=/<>", text[length + 1]) &&
                        !isdigit((unsigned char)text[length + 1 + (text[length + 1] != 0)]));
    while (i < COUNT_OF(tests) && strncasecmp(rest, tests[i][0], strlen(tests[i][0])) != 0)
        i++;
    int column = control_column(reader->control, label);
    if (column < 0 || i == COUNT_OF(tests))
        return column < 0 ? TOKENS_FAIL(tokens, "'%.20s' is not in $INPUT", label)
                          : TOKENS_FAIL(tokens, "cannot read the condition '%.30s'", text);
    rest += strlen(tests[i][0]);
    rest += strspn(rest, " \"'");
    Condition condition = {(size_t)column, tests[i][1],
                           pool_strndup(pool, rest, strcspn(rest, " \"'"))};
    if (!isalpha((unsigned char)*condition.test) &&
        !fortran_number(condition.value, strlen(condition.value), &condition.number))
        return TOKENS_FAIL(tokens, "'%.30s' compares numbers, and '%.20s' is none", text,
                           condition.value);
    PUSH(pool, reader->conditions, reader->condition_count) = condition;
    return reader->condition_count <= 100 || TOKENS_FAIL(tokens, "there may be 100 conditions");
}

/* The texts between the commas of a list in brackets, whose opening one has been taken. */
static Texts take_list(Pool *pool, Tokens *tokens)
{
    Texts parts = {0};
    for (const Token *token, *last = NULL;
         *(token = tokens_next(tokens))->text && *token->text != ')'; last = token)
        texts_printf(pool, &parts, "%s%s", last && last->span.end < token->span.start ? " " : "",
                     token->text);
    return text_split(pool, texts_join(pool, parts, ""), ",");
}

static bool read_filter(Reader *reader, Tokens *tokens, bool accepting)
{
    tokens_take(tokens, "=");
    if (!tokens_take(tokens, "(")) {
        const char *text = tokens_next(tokens)->text;
        reader->comment = *text;
        return (strlen(text) == 1 && !accepting) ||
               TOKENS_FAIL(tokens, "give one character, or conditions in brackets");
    }
    if (reader->condition_count > 0 && accepting != reader->accepting)
        return TOKENS_FAIL(tokens,
                           "NM-TRAN takes lists for IGNORE or for ACCEPT, but not for both");
    reader->accepting = accepting;
    Texts conditions = take_list(reader->pool, tokens);
    for (size_t i = 0; i < conditions.count; i++) {
        if (!add_condition(reader, tokens, conditions.items[i]))
            return false;
    }
    return true;
}

static bool read_translation(Reader *reader, Tokens *tokens)
{
    tokens_take(tokens, "=");
    Texts list = tokens_take(tokens, "(") ? take_list(reader->pool, tokens) : (Texts){0};
    for (size_t i = 0; i < list.count; i++) {
        Texts parts = text_split(reader->pool, list.items[i], "/");
        size_t which = parts.count > 0 && text_same(parts.items[0], "II");
        const char *point = parts.count > 1 ? strchr(parts.items[1], '.') : NULL;
        double decimals = point && point[1] ? (double)strlen(point + 1) : 2;
        if (parts.count < 2 || !list_holds("TIME,II", parts.items[0]) ||
            !number_parse(parts.items[1], &reader->divisors[which]) ||
            !(reader->divisors[which] > 0) ||
            (parts.count > 2 && !number_parse(parts.items[2], &decimals)))
            return TOKENS_FAIL(tokens, "write TRANSLATE=(TIME/24, II/24)");
        reader->scales[which] = pow(10, fmin(fmax(decimals, 0), 12));
        reader->clock |= which == 0;
    }
    return true;
}

static bool read_options(Reader *reader)
{
    Tokens tokens =
        tokens_of(reader->pool, control_record(reader->control, "DATA", NULL), reader->error);
    tokens_next(&tokens);
    for (bool fine = true; fine;) {
        if (tokens.next == tokens.count)
            return true;
        if (tokens_take_option(&tokens, "IGNORE", 3))
            fine = read_filter(reader, &tokens, false);
        else if (tokens_take_option(&tokens, "ACCEPT", 3))
            fine = read_filter(reader, &tokens, true);
        else if (tokens_take_option(&tokens, "RECORDS", 3) ||
                 tokens_take_option(&tokens, "NRECORDS", 4))
            fine = tokens_count(&tokens, false, MAX_ROWS, &reader->most_rows);
        else if (tokens_take_option(&tokens, "TRANSLATE", 3))
            fine = read_translation(reader, &tokens);
        else if (tokens_take(&tokens, "NULL"))
            number_parse(tokens_value(&tokens), &reader->null);
        else if (tokens_take(&tokens, "LAST20"))
            number_parse(tokens_value(&tokens), &reader->last20);
        else if (tokens_take(&tokens, "LRECL"))
            tokens_value(&tokens);
        else if (!tokens_take(&tokens, ",") &&
                 !list_holds("WIDE,NOWIDE,REWIND,NOREWIND,CHECKOUT,CHECKDATA,BLANKOK,NOFDATACSV",
                             tokens_next(&tokens)->text))
            fine =
                TOKENS_FAIL(&tokens, "%.20s is not supported",
                            *tokens_peek(&tokens)[-1].text == '(' ? "a Fortran format"
                                                                  : tokens_peek(&tokens)[-1].text);
    }
    return false;
}

/* Commas, tabs and runs of blanks part the fields. A row that ends early has nulls for the rest. */
static void split_row(const char *at, const char *end, Field *fields, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        while (at < end && *at == ' ')
            at++;
        fields[i].text = at;
        while (at < end && *at != ' ' && *at != ',' && *at != '\t')
            at++;
        fields[i].length = at - fields[i].text;
        while (at < end && *at == ' ')
            at++;
        at += at < end && (*at == ',' || *at == '\t');
    }
}

static bool number_in(const Reader *reader, Field field, double *number)
{
    *number = field.length == 0 || *field.text == '.' ? reader->null : 0;
    return field.length == 0 || (field.length == 1 && strchr(".+-", *field.text)) ||
           fortran_number(field.text, field.length, number);
}

static bool fail_on(const Reader *reader, size_t column, Field field, const char *fault)
{
    return FAIL(reader->error, "line %zu, item %zu (%s): '%.*s' %s", reader->line, column + 1,
                reader->control->columns[column].label,
                (int)(field.length < 24 ? field.length : 24), field.text, fault);
}

static bool is_kept(const Reader *reader, const Field *fields, bool *kept)
{
    bool met = false;
    for (const Condition *condition = reader->conditions;
         condition < reader->conditions + reader->condition_count && !met; condition++) {
        Field field = fields[condition->column];
        const char *test = condition->test;
        double value;
        if (isalpha((unsigned char)*test))
            met = (*test == 'E') == (field.length == strlen(condition->value) &&
                                     memcmp(field.text, condition->value, field.length) == 0);
        else if (!number_in(reader, field, &value))
            return fail_on(reader, condition->column, field,
                           "is not a number, and $DATA compares it as one");
        else
            met = value == condition->number
                      ? strchr(test, '=') != NULL
                      : *test == '!' || *test == (value < condition->number ? '<' : '>');
    }
    *kept = met == reader->accepting;
    return true;
}

/* Up to three whole numbers, with anything between them. The parts begin at 0. */
static size_t parts_of(Field field, double parts[3])
{
    size_t count = 0;
    for (size_t i = 0; i < field.length; i++) {
        bool digit = isdigit((unsigned char)field.text[i]);
        count += digit && (i == 0 || !isdigit((unsigned char)field.text[i - 1]));
        if (digit && count >= 1 && count <= 3)
            parts[count - 1] = 10 * parts[count - 1] + (field.text[i] - '0');
    }
    return count;
}

/* One number is a day. Else the label gives the order: DATE is month, day and year. */
static bool read_date(const Reader *reader, Field field, double *day)
{
    static const char *const orders[] = {"mdy", "dmy", "ymd", "ydm"};
    char last = reader->control->columns[reader->date].label[3];
    const char *order = orders[isdigit((unsigned char)last) ? last - '0' : 0];
    double parts[3] = {0}, year = 1, month = 0, date = 0;
    size_t count = parts_of(field, parts);
    if (count < 2)
        return number_in(reader, field, day);
    for (size_t i = 0; *order && count <= 3 && i < 3; order++) {
        if (*order != 'y' || count == 3)
            *(*order == 'y' ? &year : *order == 'm' ? &month : &date) = parts[i++];
    }
    year += count < 3 || year >= 100 ? 0 : year <= reader->last20 ? 2000 : 1900;
    /* A year that begins in March has its leap day last. */
    double years = year - (month < 3), months = month + (month < 3 ? 9 : -3);
    *day = 365 * years + floor(years / 4) - floor(years / 100) + floor(years / 400) +
           floor((153 * months + 2) / 5) + date;
    return month >= 1 && month <= 12 && date >= 1 && date <= 31;
}

static bool add_row(Reader *reader, const Field *fields)
{
    ControlData *data = reader->data;
    for (size_t i = 0; i < reader->control->column_count; i++) {
        double parts[3] = {0},
               *value = data->columns[i] ? &data->columns[i][data->rows] : &parts[0];
        bool timed = ((int)i == reader->time || (int)i == reader->interval) &&
                     memchr(fields[i].text, ':', fields[i].length);
        if ((int)i == reader->date) {
            if (!read_date(reader, fields[i], &reader->days[data->rows]))
                return fail_on(reader, i, fields[i],
                               "is no date in the order that its label stands for");
            *value = reader->days[data->rows];
        } else if (timed) {
            parts_of(fields[i], parts);
            *value = parts[0] + parts[1] / 60 + parts[2] / 3600;
            *value = (int)i == reader->interval ? round(100 * *value) / 100 : *value;
            reader->clock |= (int)i == reader->time;
        } else if (data->columns[i] && !number_in(reader, fields[i], value)) {
            return fail_on(
                reader, i, fields[i],
                data->rows == 0
                    ? "is not a number. If this is a header, $DATA needs IGNORE=@"
                    : "is not a number. NM-TRAN takes text only in an item that $INPUT drops");
        }
    }
    data->lines[data->rows++] = (uint32_t)reader->line;
    return true;
}

static double *column_of(const Reader *reader, const char *label)
{
    int column = control_column(reader->control, label);
    return column < 0 ? NULL : reader->data->columns[column];
}

/* NM-TRAN writes these times with two decimals, and NONMEM gets no more. */
static void translate_times(const Reader *reader)
{
    double *times = column_of(reader, "TIME"), *intervals = column_of(reader, "II"), origin = 0;
    const double *ids = column_of(reader, "ID"), *events = column_of(reader, "EVID");
    for (size_t row = 0; row < reader->data->rows; row++) {
        if (intervals && reader->divisors[1] != 1)
            intervals[row] =
                round(intervals[row] / reader->divisors[1] * reader->scales[1]) / reader->scales[1];
        if (!times || !(reader->clock || reader->date >= 0))
            continue;
        double hours = times[row] + 24 * reader->days[row];
        origin =
            row == 0 || ids[row] != ids[row - 1] || (events && events[row] >= 3) ? hours : origin;
        times[row] =
            round((hours - origin) / reader->divisors[0] * reader->scales[0]) / reader->scales[0];
    }
}

static bool is_comment(const Reader *reader, const char *line)
{
    const char *first = line + strspn(line, " \t");
    return reader->comment == '@' ? *first == '@' || *first == '#' || isalpha((unsigned char)*first)
                                  : *line == reader->comment;
}

static bool read_rows(Reader *reader, const char *text, size_t size)
{
    const Control *control = reader->control;
    ControlData *data = reader->data;
    size_t lines = 1;
    for (const char *at = text; (at = memchr(at, '\n', text + size - at)); at++)
        lines++;
    if (lines > MAX_ROWS || lines * control->column_count > MAX_CELLS)
        return FAIL(reader->error, "it is over the limit of %d rows or %d cells", MAX_ROWS,
                    MAX_CELLS);
    for (size_t i = 0; i < control->column_count; i++)
        data->columns[i] =
            control->columns[i].dropped ? NULL : POOL_NEW(reader->pool, double, lines);
    data->lines = POOL_NEW(reader->pool, uint32_t, lines);
    reader->days = POOL_NEW(reader->pool, double, lines);
    Field *fields = POOL_NEW(reader->pool, Field, control->column_count);
    for (const char *line = text, *next; line < text + size && data->rows_read < reader->most_rows;
         line = next + 1) {
        next = memchr(line, '\n', text + size - line);
        next = next ? next : text + size;
        const char *end = next;
        while (end > line && (isspace((unsigned char)end[-1]) || end[-1] == '\x1a'))
            end--;
        reader->line++;
        if (end == line || is_comment(reader, line))
            continue;
        data->rows_read++;
        bool kept = false;
        split_row(line, end, fields, control->column_count);
        if (!is_kept(reader, fields, &kept) || (kept && !add_row(reader, fields)))
            return false;
    }
    return data->rows > 0 || FAIL(reader->error, "$DATA leaves none of its rows");
}

/* Items go by their place, so another file's header must show that each is in its own. */
static bool check_header(Pool *pool, const Control *control, const char *text, Error *error)
{
    size_t size, length = strcspn(text, "\r\n");
    const char *own = file_text(pool, control->data_path, MOST_BYTES, &size, NULL);
    Field *fields = POOL_NEW(pool, Field, control->column_count);
    split_row(text + strspn(text, "#@"), text + length, fields, control->column_count);
    for (size_t i = 0; i < control->column_count && !(own && strncmp(own, text, length) == 0);
         i++) {
        const char *name = pool_strndup(pool, fields[i].text, fields[i].length);
        int column = control_column(control, name);
        if (column >= 0 && (size_t)column != i && !control->columns[column].dropped)
            return FAIL(error, "line 1: %s is item %zu here, but item %d in $INPUT", name, i + 1,
                        column + 1);
    }
    return true;
}

const ControlData *control_read_data(Pool *pool, const Control *control, const char *path,
                                     Error *error)
{
    ControlData *data = POOL_NEW(pool, ControlData, 1);
    data->path = pool_strdup(pool, path);
    data->columns = POOL_NEW(pool, double *, control->column_count);
    Reader reader = {pool,
                     control,
                     '#',
                     .most_rows = SIZE_MAX,
                     .last20 = 50,
                     {1, 1},
                     {100, 100},
                     control_column(control, "TIME"),
                     control_column(control, "II"),
                     -1,
                     .data = data,
                     .error = error};
    for (size_t i = 0; i < control->column_count; i++)
        reader.date =
            list_holds("DATE,DAT1,DAT2,DAT3", control->columns[i].label) ? (int)i : reader.date;
    if (!read_options(&reader)) {
        error_prefix(error, "%s, ", control->path);
        return NULL;
    }
    Pool *scratch = pool_new();
    size_t size;
    const char *text = file_text(scratch, path, MOST_BYTES, &size, error);
    bool read = text &&
                (path == control->data_path || check_header(scratch, control, text, error)) &&
                read_rows(&reader, text, size);
    pool_free(scratch);
    if (read)
        translate_times(&reader);
    else if (text)
        error_prefix(error, "%s, ", path);
    else
        error_set(error, false,
                  "%s, line %d: cannot read the data file %s: %s. If it lies elsewhere, give "
                  "{{data-file FILE}}",
                  control->path, control_record(control, "DATA", NULL)->line, path,
                  pool_strdup(pool, error->message));
    return read ? data : NULL;
}
