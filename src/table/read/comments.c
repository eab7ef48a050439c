/* Tells comments from data. What marks a comment in one file starts every ID in another. */
#include "table/infer/vocabulary.h"
#include "table/read/rows.h"

#include <ctype.h>

static bool starts_with_c(const char *text)
{
    return (*text == 'C' || *text == 'c') && !isalpha((unsigned char)text[1]);
}

/* Decides which rows are comments, from what the first column usually holds. */
CommentStyle comment_style(const RowSample *body, const Layout *layout, const char *first_name)
{
    size_t marked = 0;
    size_t spaced = 0;
    size_t lettered = 0;
    size_t others = 0;
    size_t count = body->count;
    for (size_t i = 0; i < count; i++) {
        const Row *row = &body->rows[i];
        const char *text = row->fields[0].text;
        marked += row_is_marked(row) && row->count == layout->width;
        spaced += strchr(text, ' ') && row_filled(row) > 1 && row->count >= layout->width;
        lettered += toupper((unsigned char)*text) == 'C';
        others += toupper((unsigned char)*text) != 'C' && !word_is_missing(text) &&
                  strcmp(text, "0") != 0 && !row_is_marked(row);
    }
    CommentStyle style;
    style.marks = 2 * marked <= count;
    style.prose = spaced == 0 && layout->width > 1;
    style.c_column =
        others == 0 && lettered < count &&
        (text_same(first_name, "C") ||
         (lettered > 0 &&
          (!layout->header || word_is_in(first_name, " COMMENT COMMENTS IGNORE CFLAG "))));
    style.totals = layout->numeric[0] || name_kind(first_name) == NAME_SUBJECT;
    style.letter_c = layout->numeric[0] && !style.c_column;
    style.numbered = layout->numeric[0];
    return style;
}

static bool holds_number(const Row *row)
{
    for (size_t i = 0; i < row->count; i++) {
        if (is_numeral(row->fields[i].text))
            return true;
    }
    return false;
}

bool row_is_comment(const Row *row, CommentStyle style, const Sheet *sheet)
{
    const char *first = row->fields[0].text;
    if (style.c_column && toupper((unsigned char)*first) == 'C')
        return true;
    if (style.totals && word_is_total(first))
        return true;
    /* C101 may be a subject, except to NONMEM. */
    if (style.letter_c && starts_with_c(first))
        return !isdigit((unsigned char)first[1]) || sheet_holds_records(sheet);
    if (style.marks && row_is_marked(row))
        return true;
    if (style.prose && style.numbered && isalpha((unsigned char)*first))
        return row_filled(row) == 1 || (strchr(first, ' ') && !holds_number(row));
    return style.prose && row_filled(row) == 1 && strchr(first, ' ');
}
