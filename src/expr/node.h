/* The tree of an expression. Types are settled as it is built, so evaluation cannot fail. */
#ifndef PKCOV_EXPR_NODE_H
#define PKCOV_EXPR_NODE_H

#include "pkcov/expr/expression.h"

enum {
    MAX_ARGUMENTS = 5
};

typedef enum {
    OP_CONSTANT,
    OP_COLUMN,
    OP_RECODE, /* looks its operand up in `map` */
    OP_CALL,
    OP_IF,
    OP_IS_MISSING,
    OP_NOT,
    OP_AND,
    OP_OR,
    OP_ADD,
    OP_SUBTRACT,
    OP_MULTIPLY,
    OP_DIVIDE,
    OP_MODULO,
    OP_QUOTIENT,
    OP_POWER,
    OP_EQUAL,
    OP_UNEQUAL,
    OP_LESS,
    OP_AT_MOST,
    OP_MORE,
    OP_AT_LEAST,
} Op;

typedef enum {
    TYPE_NUMBER,
    TYPE_TRUTH,
    TYPE_LEVEL, /* an index into `levels` */
} Type;

/*
 * `parameters` has a letter for each: n any number, s the sex, u creatinine's unit, and those of
 * the measurements in clinical.c.
 */
typedef struct {
    const char *name; /* NULL ends a table */
    const char *parameters;
    double (*compute)(const double *arguments);
    const char *usage, *help;
    const char *const *levels; /* if it gives a category, in order and coded from 1 */
    double youngest, oldest;   /* the ages that it is meant for, unless both are 0 */
} Function;

typedef struct Node Node;
struct Node {
    Op op;
    Type type;
    size_t at;   /* in the text */
    size_t cost; /* the nodes that one evaluation may visit */
    const Node *operands[MAX_ARGUMENTS];
    size_t count;
    double number;
    size_t input; /* of a column, among the expression's */
    const Function *function;
    const double *map;
    Texts levels;
    const double *codes; /* behind the levels, or NULL */
    const char *name;    /* of a column */
};

typedef struct {
    size_t at, length, input;
} Mention;

struct Expression {
    const char *text;
    const Node *root;
    Texts names;
    Texts *levels; /* of each input, as it was parsed */
    Mention *mentions;
    size_t mention_count;
    bool is_clinical; /* it calls a formula whose inputs have limits */
};

/* Builders return NULL after a fault, and pass a NULL operand on. */
typedef struct {
    Pool *pool;
    Expression *expression;
    Error *error;
} Builder;

typedef struct {
    const char *name; /* as in female = ..., or NULL */
    const Node *value;
} Argument;

const Node *node_fault(Builder *builder, size_t at, const char *format, ...) PRINTF_LIKE(3, 4);
const Node *node_new(Builder *builder, Node node);
const Node *node_constant(Builder *builder, size_t at, Type type, double number);
const Node *node_word(Builder *builder, size_t at, const char *word);
const Node *node_column(Builder *builder, size_t at, size_t length, const Column *column);
const Node *node_not(Builder *builder, size_t at, const Node *operand);
const Node *node_binary(Builder *builder, Op op, const Node *left, const Node *right);
const Node *node_if(Builder *builder, const Node *test, const Node *yes, const Node *no);
const Node *node_call(Builder *builder, size_t at, const char *name, const Argument *arguments,
                      size_t count);
const Node *node_recode(Builder *builder, const Node *operand, Type type, const double *map);
const Node *node_as_number(Builder *builder, const Node *node);
const Node *node_as_truth(Builder *builder, const Node *node);

extern const Function clinical_functions[];
/* How many of a unit make 1 mg/dL, or NaN. */
double creatinine_scale(const char *unit);
/* Why no patient has these arguments, or NULL. */
const char *clinical_objection(Pool *pool, const Node *call, const double *arguments);

#endif
