#include "pkcov/render/writer.h"

#include <string.h>

/* A spreadsheet would compute it. A plain number is safe, and so are signs alone, as in +/-. */
static bool looks_like_formula(const char *text)
{
    double number;
    text += strspn(text, " \t\n");
    if (!*text || !strchr("=+-@", *text) || !text[1])
        return false;
    return text[strspn(text, "+-/ ")] && !number_parse(text, &number);
}

static void write_text(FILE *stream, const char *text)
{
    bool quoted = strpbrk(text, ",;\"\n\t") || strcmp(text, "NA") == 0; /* the word, not a gap */
    if (quoted)
        putc_unlocked('"', stream);
    if (looks_like_formula(text))
        putc_unlocked('\'', stream);
    while (*text) {
        const char *start = text;
        if (text_next(&text) == L'?' && *start != '\n' && *start != '\t') {
            putc_unlocked('?', stream);
            continue;
        }
        if (*start == '"')
            putc_unlocked('"', stream);
        while (start < text)
            putc_unlocked(*start++, stream);
    }
    if (quoted)
        putc_unlocked('"', stream);
}

static void write_cell(FILE *stream, Cell cell)
{
    char buffer[NUMBER_SIZE];
    if (cell.kind == CELL_TEXT) {
        write_text(stream, cell.text);
    } else if (cell_is_number(cell)) {
        size_t length = cell.kind == CELL_FIXED ? number_fixed(buffer, cell.number, cell.digits)
                                                : number_full(buffer, cell.number);
        for (size_t i = 0; i < length; i++)
            putc_unlocked(buffer[i], stream);
    }
}

static void write_headings(FILE *stream, const Grid *grid)
{
    Pool *pool = pool_new();
    for (size_t i = 0; i < grid->width; i++) {
        write_text(stream, grid_column_name(pool, grid, i));
        putc_unlocked(i + 1 < grid->width ? ',' : '\n', stream);
    }
    pool_free(pool);
}

void write_csv(FILE *stream, const Grid *grid, bool with_headings)
{
    if (with_headings)
        write_headings(stream, grid);
    for (size_t row = 0; row < grid->rows && !ferror(stream); row++) {
        for (size_t i = 0; i < grid->width; i++) {
            write_cell(stream, grid_cell(grid, row, i));
            putc_unlocked(i + 1 < grid->width ? ',' : '\n', stream);
        }
    }
}
