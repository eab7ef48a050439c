/* Tells titles, header and units from data, by what the columns hold further down. */
#include "table/infer/vocabulary.h"
#include "table/read/rows.h"

enum {
    TITLE_ROWS_WITH_NUMBERS = 12
};

size_t row_filled(const Row *row)
{
    size_t filled = 0;
    for (size_t i = 0; i < row->count; i++)
        filled += row->fields[i].length > 0;
    return filled;
}

bool row_is_table_title(const Row *row)
{
    const char *first = row->fields[0].text;
    if (strcmp(first, "TABLE") == 0)
        return row->count > 1 && strcmp(row->fields[1].text, "NO.") == 0;
    return strncmp(first, "TABLE NO.", 9) == 0;
}

bool row_is_marked(const Row *row)
{
    const char *first = row->fields[0].text;
    return (*first && strchr("#;@", *first) && !word_is_missing(first)) ||
           strncmp(first, "//", 2) == 0 || strncmp(first, "```", 3) == 0 || row_is_table_title(row);
}

bool sample_add(Pool *pool, RowSample *sample, const Row *row)
{
    if (row_filled(row) > 0) {
        size_t size = 0;
        for (size_t i = 0; i < row->count; i++)
            size += row->fields[i].length + 1;
        char *text = pool_alloc(pool, size, 1);
        Row copy = {POOL_NEW(pool, Field, row->count), row->count, row->line};
        for (size_t i = 0; i < row->count; i++) {
            copy.fields[i] = (Field){text, row->fields[i].length};
            text = text_put(text, row->fields[i].text, row->fields[i].length + 1);
        }
        PUSH(pool, sample->rows, sample->count) = copy;
        sample->fields += row->count;
    }
    return sample->count < SAMPLE_ROWS && (sample->fields < SAMPLE_FIELDS || sample->count < 20);
}

size_t sample_width(const RowSample *sample, size_t *rows)
{
    size_t width = 0;
    *rows = 0;
    for (size_t i = sample->count; i-- > 0;) {
        size_t count = sample->rows[i].count;
        if (count == width || row_is_marked(&sample->rows[i]))
            continue;
        size_t alike = 0;
        for (size_t j = 0; j <= i; j++)
            alike += sample->rows[j].count == count;
        if (alike > *rows || (alike == *rows && width == 1)) {
            *rows = alike;
            width = count;
        }
    }
    return width || !sample->count ? width : sample->rows[sample->count - 1].count;
}

/* A column is numeric if, from its first number down, numbers are not outnumbered by words. */
static void census_columns(Pool *pool, const RowSample *sample, Layout *layout)
{
    layout->numeric = POOL_NEW(pool, bool, layout->width);
    for (size_t j = 0; j < layout->width; j++) {
        size_t filled = 0;
        size_t numbers = 0;
        size_t words = 0;
        for (size_t i = 0; i < sample->count; i++) {
            const Row *row = &sample->rows[i];
            if (j >= row->count || row->fields[j].length == 0)
                continue;
            filled++;
            if (is_numeral(row->fields[j].text))
                numbers++;
            else if (numbers > 0 && !word_is_missing(row->fields[j].text))
                words++;
        }
        layout->numeric[j] = numbers > 0 && numbers >= words;
        layout->in_use += filled > 1;
    }
    layout->in_use += layout->in_use == 0;
}

typedef struct {
    size_t numbers, words; /* in the numeric columns */
    size_t filled, known, units;
    bool names_subject;
} Tally;

static Tally tally_of(const Row *row, const Layout *layout)
{
    Tally tally = {0};
    for (size_t j = 0; j < row->count; j++) {
        const char *text = row->fields[j].text;
        bool numeric = j < layout->width && layout->numeric[j];
        if (word_is_missing(text))
            continue;
        tally.filled++;
        if (is_numeral(text)) {
            tally.numbers += numeric;
            continue;
        }
        NameKind kind = name_kind(text);
        tally.words += numeric;
        tally.known += kind != NAME_UNKNOWN;
        tally.units += numeric && word_is_unit(text) && kind == NAME_UNKNOWN;
        tally.names_subject |= kind == NAME_SUBJECT;
    }
    return tally;
}

/* How much a row looks like the header; 0 if it cannot be. */
static double header_score(const Row *row, Tally tally, const Layout *layout)
{
    bool named = tally.words > tally.numbers || tally.numbers == 0 || tally.names_subject;
    size_t width = layout->width;
    double in_use = (double)layout->in_use;
    if (!named || tally.filled == 0 || (tally.known == 0 && tally.filled == 1 && in_use > 2))
        return 0;
    double filled = fmin((double)tally.filled, in_use);
    double score = (filled + tally.known - 0.9 * tally.units - 0.5 * tally.numbers) / in_use;
    size_t misfit = row->count > width ? row->count - width : width - row->count;
    return score * (misfit == 0 ? 1 : misfit == 1 ? 0.8 : 0.3) * (row_is_marked(row) ? 0.95 : 1);
}

/* The index of the best row above the data, or the sample's size if there is none. */
static size_t guess_header(const RowSample *sample, const Layout *layout)
{
    size_t header = sample->count;
    double best = 0;
    size_t data_rows = 0;
    bool any_numeric = memchr(layout->numeric, true, layout->width) != NULL;
    for (size_t i = 0; i < sample->count && data_rows < TITLE_ROWS_WITH_NUMBERS; i++) {
        const Row *row = &sample->rows[i];
        Tally tally = tally_of(row, layout);
        double score = header_score(row, tally, layout);
        bool prose = row_is_marked(row) || (2 * tally.filled <= layout->in_use && best < 0.5);
        data_rows +=
            tally.numbers > 0 && score == 0 && !prose && (row->count >= layout->width || best >= 1);
        /* Among equals the lower row wins. Below what looked like data, only known names do. */
        bool wins = data_rows == 0 ? score > best || (score == best && tally.words > 0 && score > 0)
                                   : score > best && tally.words > 0 && tally.known > 0;
        if (wins) {
            best = score;
            header = i;
        }
        if (!any_numeric && best >= 1)
            break;
    }
    if (header == sample->count)
        return header;
    /* Above numbers alone, a row without a name for them is data too. */
    Tally tally = tally_of(&sample->rows[header], layout);
    bool fits = sample->rows[header].count == layout->width;
    bool is_title = best < 0.3 && (layout->spaced || 2 * tally.filled < layout->in_use);
    bool is_data = any_numeric && fits && !tally.words && !tally.known;
    return is_title || is_data ? sample->count : header;
}

static bool find_header(Sheet *sheet, const RowSample *sample, const Layout *layout, size_t *header)
{
    const char *given = sheet->options->header;
    *header = given ? sample->count : guess_header(sample, layout);
    if (!given || text_same(given, "none"))
        return true;
    double line;
    if (!number_parse(given, &line))
        return FAIL_USAGE(sheet->error, "{{header}} takes a line number or 'none', not '%s'",
                          given);
    for (*header = 0; *header < sample->count; ++*header) {
        if (sample->rows[*header].line == line)
            return true;
    }
    return FAIL(sheet->error, "{{header}}: line %s is blank, or not among the first %zu with text",
                given, sample->count);
}

/* Units, or a second row of labels: words in every numeric column that has anything. */
static bool is_second_header(const Row *row, const Layout *layout)
{
    Tally tally = tally_of(row, layout);
    return tally.numbers == 0 && (tally.units > 0 || (tally.words > 1 && !row_is_marked(row)));
}

/* Without a header, the data start at the first row with numbers where they belong. */
static size_t find_first_row(const RowSample *sample, const Layout *layout)
{
    for (size_t i = 0; i < sample->count; i++) {
        Tally tally = tally_of(&sample->rows[i], layout);
        if (tally.numbers > tally.words || (tally.filled > 1 && tally.words == 0))
            return i;
    }
    return 0;
}

/* NONMEM ignores its header, so that may use other separators than the data, or be a $INPUT. */
static void split_odd_header(Pool *pool, Row *row, const Layout *layout)
{
    Texts fields = {0};
    for (size_t i = 0; i < row->count; i++)
        texts_add(pool, &fields, row->fields[i].text);
    Texts names = text_split(pool, texts_join(pool, fields, " "), " \t,;");
    size_t first = names.count > 0 && word_is_in(names.items[0], " $INPUT # @ ");
    first += names.count == layout->width + 1 && !first && text_same(names.items[0], "C");
    if (names.count - first != layout->width)
        return;
    Row split = {POOL_NEW(pool, Field, layout->width), layout->width, row->line};
    for (size_t i = 0; i < split.count; i++)
        split.fields[i] = (Field){names.items[first + i], strlen(names.items[first + i])};
    Tally tally = tally_of(&split, layout);
    if (tally.names_subject && tally.known > 1 && tally.numbers == 0)
        *row = split;
}

bool layout_find(Sheet *sheet, Pool *scratch, const RowSample *sample, Dialect dialect,
                 Layout *layout)
{
    size_t alike;
    size_t header;
    *layout = (Layout){.width = sample_width(sample, &alike),
                       .spaced = dialect.separator == SEPARATOR_SPACE};
    census_columns(scratch, sample, layout);
    size_t first = find_first_row(sample, layout);
    if (first > 0 && sample->rows[first - 1].count != layout->width)
        split_odd_header(scratch, &sample->rows[first - 1], layout);
    if (!find_header(sheet, sample, layout, &header))
        return false;
    if (header == sample->count) {
        layout->first_row = first;
        return true;
    }
    layout->header = &sample->rows[header];
    layout->first_row = header + 1;
    int units = sheet->options->units;
    if (layout->first_row < sample->count && units != ANSWER_NO &&
        (units == ANSWER_YES || is_second_header(layout->header + 1, layout)))
        layout->units = &sample->rows[layout->first_row++];
    return true;
}
