/* A table of results, for CSV, text and the screen. */
#ifndef PKCOV_RESULT_GRID_H
#define PKCOV_RESULT_GRID_H

#include "pkcov/base/number.h"
#include "pkcov/base/text.h"

/* Colours by role. */
typedef enum {
    INK_PLAIN,
    INK_MUTED,
    INK_FRAME, /* borders and axes */
    INK_ACCENT,
    INK_GOOD,
    INK_BAD,
    INK_NEGATIVE, /* the two ends of a diverging scale */
    INK_POSITIVE,
    INK_FFEM,
    INK_SSCM,
    INK_PACS,
    INK_SERIES, /* the first of SERIES_INKS that tell groups apart; see ink_series */
    SERIES_INKS = 6,
    INK_COUNT = INK_SERIES + SERIES_INKS,
} Ink;

static inline Ink ink_series(size_t index)
{
    return (Ink)(INK_SERIES + index % SERIES_INKS);
}

typedef enum {
    CELL_BLANK,
    CELL_TEXT,
    CELL_NUMBER,  /* `digits` significant digits for people, ten in CSV */
    CELL_ROUNDED, /* `digits` decimals for people, ten significant digits in CSV */
    CELL_FIXED,   /* `digits` decimals everywhere */
    CELL_SPARK,   /* a small histogram of `digits` bins; blank in CSV */
} CellKind;

typedef struct {
    CellKind kind;
    int digits;
    union {
        const char *text;
        double number; /* NaN is "NA" in CSV and "-" for people */
        const double *heights;
    };
    Ink ink;
    float shade;       /* above 0, up to 1: the background is that much of the ink */
    char mark;         /* follows the value for people, such as '#' */
    bool plus;         /* positive numbers show their sign, for people */
    bool spans;        /* text runs on over the blank cells that follow */
    const char *label; /* replaces a code or an unwieldy number, on the screen and in pictures */
} Cell;

typedef struct {
    const char *name;
    const char *group; /* a heading above neighbouring columns that share it, or NULL */
    const char *label; /* replaces the name, on the screen and in pictures; or NULL */
} Heading;

/* What a cursor finds on a table's row or a heat map's cell. */
typedef struct {
    const char *key;     /* names it to the view's keys, and pairs it with a pinned one */
    const char *readout; /* a sentence about it */
} Tag;

typedef struct Grid Grid;
struct Grid {
    Heading *headings;
    size_t width;
    size_t rows;
    Cell *cells;
    size_t cell_count;
    Tag *tags;
    size_t tag_count;
    size_t frozen; /* leading columns that stay in view while the others scroll */
    /* A large table sets `rows` and looks its cells up, in data that outlive the result. */
    Cell (*look_up)(const void *source, size_t row, size_t column);
    const void *source;
    bool labelled; /* cells give their labels; see grid_labelled */
    Pool *pool;
};

/* `headings` as "a,b=its label,c", or NULL to add them one by one before any cell. */
Grid *grid_new(Pool *pool, const char *headings);
Heading *grid_add_heading(Grid *grid, const char *name, const char *group);
/* Cells fill the rows from left to right. */
void grid_add(Grid *grid, Cell cell);
/* Tags the row that was completed last. */
void grid_tag(Grid *grid, const char *key, const char *readout);

/* The same table, with labels in place of the names and codes that CSV and commands use. */
Grid *grid_labelled(Pool *pool, const Grid *grid);
/* A column's name in CSV, where it includes its group. */
const char *grid_column_name(Pool *pool, const Grid *grid, size_t column);
Cell grid_cell(const Grid *grid, size_t row, size_t column);
Tag grid_row_tag(const Grid *grid, size_t row);

Cell cell_blank(void);
/* The text is not copied. */
Cell cell_text(const char *text);
Cell cell_code(const char *code, const char *label);
Cell cell_count(size_t count);
Cell cell_number(double number, int significant_digits);
Cell cell_rounded(double number, int decimals);
Cell cell_fixed(double number, int decimals);
Cell cell_spark(const double *heights, int bins);
Cell cell_inked(Cell cell, Ink ink);
bool cell_is_number(Cell cell);
/* As people read it, without its mark. */
const char *cell_format(Cell cell, char buffer[NUMBER_SIZE]);

#endif
