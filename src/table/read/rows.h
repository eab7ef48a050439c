/* Rows of text, from a delimited file or a worksheet, with whatever surrounds the table. */
#ifndef PKCOV_TABLE_READ_ROWS_H
#define PKCOV_TABLE_READ_ROWS_H

#include "table/read/sheet.h"

enum {
    SAMPLE_ROWS = 500,
    SAMPLE_FIELDS = 100000
};

typedef struct {
    const char *text; /* trimmed, and ended by a zero */
    size_t length;
} Field;

typedef struct {
    Field *fields;
    size_t count;
    size_t line;
} Row;

/* The first rows that are not blank. */
typedef struct {
    Row *rows;
    size_t count, fields;
} RowSample;

/* What the source knows about its rows. */
typedef struct {
    Separator separator; /* SEPARATOR_AUTO for a worksheet, whose rows have any length */
    bool quoted;         /* the file starts with a quote, as R writes it */
} Dialect;

typedef struct {
    const Row *header, *units; /* either may be NULL */
    size_t first_row;          /* in the sample, after titles, header and units */
    size_t width;              /* of most rows */
    size_t in_use;             /* those of them that are not a spreadsheet's empty margin */
    bool spaced;               /* so that a title has many fields too */
    bool *numeric;             /* for each of those columns */
} Layout;

/* Copies a row, unless it is blank. Returns whether there is room for more. */
bool sample_add(Pool *pool, RowSample *sample, const Row *row);
/* The commonest number of fields, and in `rows` how many have it. */
size_t sample_width(const RowSample *sample, size_t *rows);
size_t row_filled(const Row *row);
/* NONMEM's "TABLE NO. 1". */
bool row_is_table_title(const Row *row);
/* Whether it is that, or starts as comments do. */
bool row_is_marked(const Row *row);

bool layout_find(Sheet *sheet, Pool *scratch, const RowSample *sample, Dialect dialect,
                 Layout *layout);

/* Which rows are comments in this file. Zeroed, none are. */
typedef struct {
    bool marks;    /* those that start with # and the like */
    bool prose;    /* a sentence alone; if the rows are `numbered`, a word alone too */
    bool totals;   /* those headed Total or Mean */
    bool letter_c; /* those that start with a C */
    bool c_column; /* the same, in a column for the purpose */
    bool numbered;
} CommentStyle;

CommentStyle comment_style(const RowSample *body, const Layout *layout, const char *first_name);
bool row_is_comment(const Row *row, CommentStyle style, const Sheet *sheet);

/* From the rows of data, whose first `leading` fields belong to no column. */
void find_decimal_marks(Sheet *sheet, const RowSample *body, size_t leading, Separator separator);

/* Finds the table in the first rows, then passes its rows to the sheet. */
typedef struct Rows Rows;
Rows *rows_new(Pool *scratch, Sheet *sheet, Dialect dialect);
bool rows_add(Rows *rows, const Row *row);
bool rows_finish(Rows *rows);
/* Once the table has been found: takes later rows by the same rules, into a branch of the sheet. */
Rows *rows_branch(const Rows *rows, Sheet *sheet);
void rows_restart(Rows *branch);
/* Appends what a branch has taken since it restarted, after that many lines. */
bool rows_merge(Rows *rows, const Rows *branch, size_t lines);

#endif
