/* A file's cells as they were found, each a number, a word or blank. Every format fills one. */
#ifndef PKCOV_TABLE_READ_SHEET_H
#define PKCOV_TABLE_READ_SHEET_H

#include "pkcov/table/reader.h"
#include "table/core/intern.h"
#include "table/core/numeral.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

typedef struct {
    double code;
    const char *text;
    const char *word; /* that is labelled in place of a code, or NULL */
} ValueLabel;

/* A decimal mark. */
typedef struct {
    char sign;
    bool known; /* stated or seen, rather than assumed */
} Mark;

/* What a column has besides its Column, until its cells are understood. */
typedef struct {
    Interner *words;
    double *merged; /* in a branch, each word's cell in the main sheet; 0 until it has one */
    size_t merged_count;
    ValueLabel *labels;
    size_t label_count;
    Mark mark;

    bool is_name; /* of subjects, among whom 1.1 and 1.10 are two */
} RawColumn;

typedef struct {
    Pool *pool;
    const ReadOptions *options;
    const Monitor *monitor;
    Error *error;
    Dataset *dataset; /* takes the notes and decisions */
    Table table;
    RawColumn *raw;
    uint32_t *lines;
    size_t capacity;
    Mark mark;
    bool headerless;
    bool scattered;   /* some subject's rows did not stand together */
    bool is_output;   /* of NONMEM's $TABLE, which writes 0 for a missing value */
    bool quotes_text; /* so that an NA without quotes is missing */

    size_t id; /* the subject column, or NO_COLUMN */
} Sheet;

#define NO_COLUMN SIZE_MAX

Sheet *sheet_new(Pool *pool, const ReadOptions *options, const Monitor *monitor, Error *error);
/* All columns are added before any row. An empty name is made up later. */
bool sheet_add_column(Sheet *sheet, const char *name);
/* The new row's cells must all be set. */
bool sheet_add_row(Sheet *sheet, size_t line);
bool sheet_set_word(Sheet *sheet, size_t column, const char *text, size_t length);
/* An empty sheet with the same columns, for another thread to fill. Its faults are not reported. */
Sheet *sheet_branch(Pool *pool, const Sheet *sheet);
/* Adds a branch's rows, whose lines count on from `lines`. */
bool sheet_append(Sheet *sheet, const Sheet *branch, size_t lines);
/* Fails unless a text is UTF-8. */
bool sheet_check_text(Sheet *sheet, const char *text, size_t line);
/* Reports progress. False if the reading is cancelled. */
bool sheet_carry_on(Sheet *sheet, size_t done, size_t total);

void sheet_note(Sheet *sheet, const char *format, ...) PRINTF_LIKE(2, 3);
Decision *sheet_decide(Sheet *sheet, const char *setting, const char *format, ...)
    PRINTF_LIKE(3, 4);
/* Such as "line 12", for a row. */
const char *sheet_place(const Sheet *sheet, size_t row);

/* These set a cell of the last row. */

static inline void sheet_set_number(Sheet *sheet, size_t column, double value)
{
    sheet->table.columns[column].values[sheet->table.rows - 1] = value;
}

static inline bool sheet_set_text(Sheet *sheet, size_t column, const char *text, size_t length)
{
    double value = NAN;
    const RawColumn *raw = &sheet->raw[column];
    if (length > 0 && !numeral_parse(text, raw->is_name ? NO_MARK : raw->mark.sign, &value))
        return sheet_set_word(sheet, column, text, length);
    sheet_set_number(sheet, column, value);
    return true;
}

/* A word is a NaN that carries its index, so that one array holds a column of any kind. */

#define QUIET_NAN 0x7ff8000000000000U
#define NO_WORD SIZE_MAX

static inline double cell_of_word(size_t index)
{
    uint64_t bits = QUIET_NAN | (index + 1);
    double cell;
    memcpy(&cell, &bits, sizeof cell);
    return cell;
}

static inline size_t word_of_cell(double cell)
{
    uint64_t bits;
    memcpy(&bits, &cell, sizeof bits);
    return isnan(cell) ? (size_t)(uint32_t)bits - 1 : NO_WORD;
}

typedef enum {
    FORMAT_DELIMITED,
    FORMAT_WORKBOOK,
    FORMAT_TRANSPORT,
    FORMAT_SAS,
    FORMAT_STATA,
    FORMAT_SPSS,
} FileFormat;

typedef struct {
    const char *path;
    FILE *file; /* at its start */
    size_t size;
    FileFormat format;
} Opened;

bool read_delimited(Sheet *sheet, const Opened *opened);
bool read_workbook(Sheet *sheet, const Opened *opened);
bool read_readstat(Sheet *sheet, const Opened *opened);

/* The steps from cells to records, in this order. */
bool sheet_name_columns(Sheet *sheet);
bool sheet_clean(Sheet *sheet);
bool sheet_group(Sheet *sheet);
/* Fails if rows with one ID are plainly of different people. */
bool sheet_check_identities(Sheet *sheet);
void sheet_convert_times(Sheet *sheet);
bool sheet_assign_roles(Sheet *sheet);

bool sheet_names_subjects(const Sheet *sheet, const char *name);
/* Whether the names show that rows are events or visits. */
bool sheet_holds_records(const Sheet *sheet);

#endif
