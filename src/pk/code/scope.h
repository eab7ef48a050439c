/* Runs abbreviated code on symbols: each variable ends up as a node of the graph. */
#ifndef PKCOV_PK_CODE_SCOPE_H
#define PKCOV_PK_CODE_SCOPE_H

#include "pk/code/graph.h"
#include "pkcov/pk/program.h"

enum {
    MOST_VARIABLES = 5000,
    MOST_NESTING = 50, /* of brackets, and of IFs */
    MOST_LINES = 10000,
};

typedef enum {
    BLOCK_PK,
    BLOCK_DES,
    BLOCK_ERROR,
} CodeBlock;

typedef struct {
    const char *name; /* as CL or DADT(2) */
    Ref value;
    Ref carry;          /* the leaf that it starts as */
    bool assigned;      /* so far */
    bool recurs;        /* it is read before that, or from itself while it may have no value */
    bool read, revised; /* it has been read, and assigned again after that */
    CodeBlock block;    /* of its first assignment */
    int first_line;     /* that reads or assigns it */
    int line; /* on which the last statement that assigns it ends, with any IF around that */
    bool reads_theta;
    size_t *reads; /* the variables that it is computed from */
    size_t read_count;
} Variable;

typedef struct {
    const char *why;
    int line;
} Refusal;

typedef struct {
    Graph *graph;
    const ProgramSource *source;
    const ProgramParameter *hooks; /* where factors enter, or NULL */
    size_t hook_count;
    Variable *variables;
    size_t count;
    Refusal *refusals; /* by the index of their leaf */
    size_t refusal_count;
    bool samples_only; /* $ERROR runs on no other records */
    CodeBlock block;
    int line;
    size_t target; /* the variable being assigned, or SIZE_MAX */
    Error *error;
} Scope;

/* Before any statement. */
Scope *scope_new(Pool *pool, const ProgramSource *source, Error *error);
bool scope_run(Scope *scope, CodeBlock block, Code code);
/* NULL unless it has been assigned. */
Variable *scope_find(const Scope *scope, const char *format, ...) PRINTF_LIKE(2, 3);

/* What the statements share with the expressions. */

/* Adds it if it is new. SIZE_MAX after an error. */
size_t scope_variable(Scope *scope, const char *name);
/* The index of a data item, or -1. */
int scope_item(const Scope *scope, const char *name);
/* Reads an expression from text in capitals without spaces, and moves past it. */
bool scope_expression(Scope *scope, const char **text, Ref *value);
/* Reads a name, with its subscript if it is an array that code can assign to. "" if there is none.
 */
const char *scope_name(const Scope *scope, const char **text);
#define SCOPE_FAIL(scope, ...)                      \
    (error_set((scope)->error, false, __VA_ARGS__), \
     FAIL_WITHIN((scope)->error, "line %d: ", (scope)->line))

#endif
