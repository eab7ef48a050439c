/* What the readers of a control stream's records share. */
#ifndef PKCOV_PK_NONMEM_RECORDS_H
#define PKCOV_PK_NONMEM_RECORDS_H

#include "pkcov/pk/control.h"

/* A word, a quoted text, or one of ( ) , = */
typedef struct {
    const char *text; /* "" at the end */
    int line;
    TextSpan span;
    const char *comment; /* on its line, or NULL */
} Token;

typedef struct {
    Token *tokens;
    size_t count, next;
    const char *record;
    Error *error;
} Tokens;

/* records.c */
bool control_split(Pool *pool, Control *control, Error *error);
/* The first after `after`, which may be NULL. */
const ControlRecord *control_record(const Control *control, const char *name,
                                    const ControlRecord *after);
Tokens tokens_of(Pool *pool, const ControlRecord *record, Error *error);
const Token *tokens_peek(const Tokens *tokens);
const Token *tokens_next(Tokens *tokens);
/* Moves past the next one if it is that, in any letter case. */
bool tokens_take(Tokens *tokens, const char *text);
/* The same for an option, which may be cut down to `least` letters. */
bool tokens_take_option(Tokens *tokens, const char *option, size_t least);
/* An option's value, after an = that may be left out. */
const char *tokens_value(Tokens *tokens);
/* A whole number from 1 to `most`, in brackets if `bracketed`, and else as a value. */
bool tokens_count(Tokens *tokens, bool bracketed, size_t most, size_t *count);
#define TOKENS_FAIL(from, ...)                     \
    (error_set((from)->error, false, __VA_ARGS__), \
     FAIL_WITHIN((from)->error, "line %d, $%s: ",  \
                 (from)->tokens[(from)->next - ((from)->next > 0)].line, (from)->record))
/* With a D for the exponent too, or its sign alone. */
bool fortran_number(const char *text, size_t length, double *number);
/* NULL if it cannot be read, or is over `most` bytes. */
char *file_text(Pool *pool, const char *path, size_t most, size_t *size, Error *error);

typedef struct {
    double value, low, high;
    bool fixed;
    const char *comment, *label;
    TextSpan span; /* of the value */
    const ControlRecord *record;
} DeclaredTheta;

typedef struct {
    DeclaredTheta *items;
    size_t count;
} DeclaredThetas;

/* A block of omega or sigma; a diagonal record gives one for each value. */
typedef struct {
    size_t size;
    double *values;        /* the variances and covariances, as a lower triangle */
    const char **comments; /* by row */
    bool fixed, same;
    const ControlRecord *record;
    TextSpan *spans; /* of the values; NULL unless each stands there as it is */
} DeclaredBlock;

typedef struct {
    DeclaredBlock *items;
    size_t count;
} DeclaredBlocks;

/* values.c: from all records of that name. */
bool thetas_read(Pool *pool, const Control *control, const char *name, DeclaredThetas *thetas,
                 Error *error);
bool blocks_read(Pool *pool, const Control *control, const char *name, DeclaredBlocks *blocks,
                 Error *error);

/* declarations.c: gives the model its values and any prior, and the source their numbers and
 * labels. */
bool control_declare(Pool *pool, Control *control, bool with_prior, ProgramSource *source,
                     Error *error);
/* Once the program is compiled. */
void control_name_values(Pool *pool, Control *control);

/* options.c */
bool control_read_input(Pool *pool, Control *control, ProgramSource *source, Error *error);
bool control_read_structure(Pool *pool, const Control *control, ProgramSource *source,
                            Error *error);
bool control_read_replacements(Pool *pool, const Control *control, ProgramSource *source,
                               Error *error);
bool control_read_estimation(Pool *pool, Control *control, ProgramSource *source, bool *with_prior,
                             Error *error);
void source_add_replacement(Pool *pool, ProgramSource *source, const char *from, const char *to);

/* The column with that label or synonym, or -1. */
int control_column(const Control *control, const char *label);

#endif
