/* The one reader: delimited text, xlsx, SAS, Stata and SPSS, told apart by their content. */
#ifndef PKCOV_TABLE_READER_H
#define PKCOV_TABLE_READER_H

#include "pkcov/base/team.h"
#include "pkcov/table/dataset.h"

#define MAX_FILE_BYTES ((size_t)8 << 30)
#define MAX_UNPACKED_BYTES ((size_t)2 << 30) /* of a part of an xlsx file */
#define MAX_STREAM_BYTES ((size_t)2 << 30)
enum {
    MAX_ROWS = 50000000,
    MAX_COLUMNS = 20000,
    MAX_CELLS = 1000000000,
    MAX_LEVELS = 1000,
    MAX_FIELD_BYTES = 1 << 17,
    MAX_LINE_BYTES = 1 << 22,
};

typedef enum {
    SEPARATOR_AUTO,
    SEPARATOR_COMMA,
    SEPARATOR_SEMICOLON,
    SEPARATOR_TAB,
    SEPARATOR_BAR,
    SEPARATOR_SPACE,
} Separator;
extern const char *const separator_names[];

typedef enum {
    DECIMAL_AUTO,
    DECIMAL_POINT,
    DECIMAL_COMMA,
} Decimal;

typedef enum {
    ANSWER_AUTO,
    ANSWER_YES,
    ANSWER_NO,
} Answer;

/* Corrections to the reader's decisions. Zeroed, it leaves them all to the reader. */
typedef struct {
    const char *sheet;
    const char *encoding;
    int separator;      /* a Separator */
    int decimal;        /* a Decimal */
    const char *header; /* a line number, or "none" */
    int units;          /* an Answer: whether the row under the header holds units */
    int comments;       /* an Answer: whether rows can be comments */
    Texts names;
    Texts missing;    /* as "WORD", or "COLUMN=WORD" */
    Texts map;        /* as "DV=CONC,CMT=none" */
    Texts replace;    /* as "WORD=VALUE" */
    const char *id;   /* a column, or several as "STUDY,ID", or "none" */
    bool id_optional; /* without a subject column, rows are subjects and nothing is said */
    Texts categorical, continuous;
} ReadOptions;

/* Both parts are optional. */
typedef struct {
    Team *team; /* shares the reading, and is polled for cancellation */
    void (*progress)(void *context, size_t done, size_t total);
    void *context;
} Monitor;

/* What to make of the records. */
typedef struct {
    Texts derive; /* as "NAME=EXPR" */
    const char *where;
    Texts columns, exclude;
    Texts units; /* as "DV=ng/mL,AMT=mg" */
    const char *weights;
} Refinement;

/* A pipe, made readable more than once. */
typedef struct Stream Stream;
/* "-" is standard input. */
Stream *stream_open(Pool *pool, const char *path, Error *error);
/* Returns a path to the complete copy. After a cancellation, the next call carries on. */
const char *stream_copy(Stream *stream, const Team *team, Error *error);

/* The records of a regular file, grouped and with their roles. It has no `subjects` yet. */
Dataset *dataset_read(Pool *pool, const char *path, const ReadOptions *options,
                      const Monitor *monitor, Error *error);
/* The same from numbers that are not to be questioned. A subject is a run of rows with one `id`. */
Dataset *dataset_of_numbers(Pool *pool, const Table *table, const uint32_t *lines, size_t id,
                            const ReadOptions *options, Error *error);
/* Derives, filters, and takes the baselines. The result shares memory with `read`. */
Dataset *dataset_refine(Pool *pool, const Dataset *read, const ReadOptions *options,
                        const Refinement *refinement, Error *error);

/* Adds the credit, units and default columns that an INI file states for a bundled set. */
bool dataset_annotate(Pool *pool, Dataset *read, const char *catalogue, Error *error);

#endif
