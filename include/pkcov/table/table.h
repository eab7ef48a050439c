/* Columns of data: the records of a file, the subjects' baselines, or a virtual population. */
#ifndef PKCOV_TABLE_TABLE_H
#define PKCOV_TABLE_TABLE_H

#include "pkcov/base/number.h"
#include "pkcov/base/text.h"
#include "pkcov/table/meaning.h"

typedef enum {
    ROLE_CONTINUOUS,
    ROLE_CATEGORICAL,
    ROLE_IDENTIFIER,
    ROLE_EVENT,  /* TIME, AMT, DV and the like */
    ROLE_TEXT,   /* free text and dates */
    ROLE_SURVEY, /* a survey's weights and strata */
} Role;

const char *role_name(Role role);

typedef struct Expression Expression;

typedef struct {
    const char *name;
    const char *unit; /* NULL if unknown */
    Role role;
    Meaning meaning;
    const char *reason;        /* for the meaning */
    bool dropped;              /* NONMEM would not read it */
    bool used;                 /* one of the covariates to use */
    bool varies;               /* within some subject */
    int decimals;              /* enough to write any value as the source had it */
    double *values;            /* NaN if missing; an index into `levels` where there are any */
    Texts levels;              /* in sorted order; none if the values are plain numbers */
    const double *codes;       /* the number behind each level; NULL if the levels are words */
    const Expression *formula; /* of a derived column, else NULL */
    const char *about;         /* what it holds, if the source says so */
    const char *fault;         /* why it must not be computed with, and the remedy; else NULL */
    Texts strays;              /* the words among its numbers, if those are the fault */
} Column;

typedef struct {
    Column *columns;
    size_t width;
    size_t rows;
    const double
        *weights; /* how many people each row stands for, in proportion; NULL if all alike */
} Table;

/* The number in a row as the source had it, whatever the column's role. NaN for a word. */
double column_number(const Column *column, size_t row);
/* The value in a row as text, in `buffer` or in the column's levels. "NA" if it is missing. */
const char *column_text(const Column *column, size_t row, char buffer[NUMBER_SIZE]);
/* The name with its unit, for an axis. */
const char *column_label(Pool *pool, const Column *column);
/* In backticks, if it holds a comma or a colon. */
const char *column_name_in_list(Pool *pool, const Column *column);

/* Each level's place in alphabetical order, which over 1,000 words of free text are not kept in. */
const double *level_ranks(Pool *pool, Texts levels);

/* Of a category, among the rows that have one, by their weights. */
double *level_percentages(Pool *pool, const Table *table, size_t column);

/* In any letter case. The error names the nearest column; a NULL `error` asks for no message. */
Column *table_find(const Table *table, const char *name, Error *error);
/* The first column with that meaning, or NULL. */
Column *table_meant(const Table *table, Meaning meaning);
/* The same columns, with room for `rows` values of their own. */
Table *table_like(Pool *pool, const Table *table, size_t rows);
/* A copy of the listed rows. */
Table *table_take(Pool *pool, const Table *table, const size_t *rows, size_t count);
/* `count` rows of a table that has weights, rising, and each as often as its weight asks. */
size_t *table_weighted_rows(Pool *pool, const Table *table, size_t count);
/* For what cannot use weights: a copy of at least `least` such rows, or else the table itself. */
const Table *table_unweighted(Pool *pool, const Table *table, size_t least);

static inline double table_weight(const Table *table, size_t row)
{
    return table->weights ? table->weights[row] : 1;
}

#endif
