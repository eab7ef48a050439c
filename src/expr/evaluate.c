/* Evaluates a tree node by node, over blocks of rows. */
#include "expr/node.h"
#include "table/core/intern.h"
#include "table/core/levels.h"
#include "table/core/numeral.h"

#include <math.h>

enum {
    BLOCK = 64 /* rows at a time */
};

/* For functions with blocks on the stack, which a long sum must not hold at each of its terms. */
#define OWN_FRAME __attribute__((noinline))

typedef struct {
    const double *values; /* NULL if the table lacks the column */
    const double *map;    /* to the levels as they were parsed, if these differ */
} Input;

typedef struct {
    Pool *pool;
    const Input *inputs;
    size_t first, count; /* the rows of this block */
    Audit *audit;        /* NULL unless auditing */
    uint64_t ignored;    /* a bit for each row whose result is not needed, so is not audited */
    const Column *age;
} Scope;

static void evaluate(const Node *node, const Scope *scope, double *values);

static void audit_call(const Node *call, const double *arguments, const Scope *scope, size_t row)
{
    const Function *function = call->function;
    Audit *audit = scope->audit;
    if (!audit->impossible) {
        audit->impossible = clinical_objection(scope->pool, call, arguments);
        audit->row = row;
    }
    double age = scope->age ? column_number(scope->age, row) : NAN;
    if (function->parameters[0] == 'a')
        age = arguments[0];
    if (!audit->caution && function->oldest > 0 &&
        (age < function->youngest || age >= function->oldest))
        audit->caution =
            pool_printf(scope->pool, "%s is meant for %s, but is applied at age %g", function->name,
                        isinf(function->oldest) ? "adults" : "ages 1 to 18", age);
}

OWN_FRAME static void evaluate_call(const Node *node, const Scope *scope, double *values)
{
    double arguments[BLOCK][MAX_ARGUMENTS] = {{0}};
    double zeros[BLOCK] = {0}; /* or NaN, where an argument is missing */
    for (size_t j = 0; j < node->count; j++) {
        evaluate(node->operands[j], scope, values);
        for (size_t i = 0; i < scope->count; i++) {
            arguments[i][j] = values[i];
            zeros[i] += 0 * values[i];
        }
    }
    for (size_t i = 0; i < scope->count; i++) {
        values[i] = isnan(zeros[i]) ? NAN : node->function->compute(arguments[i]);
        if (scope->audit && !isnan(zeros[i]) && !(scope->ignored >> i & 1))
            audit_call(node, arguments[i], scope, scope->first + i);
    }
}

/* The scope of an operand that only matters where `tests` differ from `needless`. */
static Scope narrowed(const Scope *scope, const double *tests, double needless)
{
    Scope inner = *scope;
    for (size_t i = 0; scope->audit && i < scope->count; i++)
        inner.ignored |= (uint64_t)(tests[i] == needless || isnan(tests[i])) << i;
    return inner;
}

OWN_FRAME static void choose(const Node *node, const Scope *scope, double *tests)
{
    double yes[BLOCK];
    double no[BLOCK];
    Scope when_true = narrowed(scope, tests, 0);
    Scope when_false = narrowed(scope, tests, 1);
    evaluate(node->operands[1], &when_true, yes);
    evaluate(node->operands[2], &when_false, no);
    for (size_t i = 0; i < scope->count; i++)
        tests[i] = isnan(tests[i]) ? NAN : tests[i] ? yes[i] : no[i];
}

static double compare(Op op, double a, double b)
{
    static const bool holds[][3] = {
        /* when less, equal, more */
        [OP_EQUAL] = {0, 1, 0},   [OP_UNEQUAL] = {1, 0, 1}, [OP_LESS] = {1, 0, 0},
        [OP_AT_MOST] = {1, 1, 0}, [OP_MORE] = {0, 0, 1},    [OP_AT_LEAST] = {0, 1, 1}};
    return isunordered(a, b) ? NAN : (double)holds[op][(a >= b) + (a > b)];
}

static inline double combine(Op op, double a, double b)
{
    switch (op) {
    case OP_AND: /* As in R, one side can settle the answer although the other is missing. */
        return a == 0 || b == 0 ? 0 : a * b;
    case OP_OR:
        return a == 1 || b == 1 ? 1 : a + b;
    case OP_ADD:
        return a + b;
    case OP_SUBTRACT:
        return a - b;
    case OP_MULTIPLY:
        return a * b;
    case OP_DIVIDE:
        return a / b;
    case OP_MODULO:
        return a - floor(a / b) * b;
    case OP_QUOTIENT:
        return floor(a / b);
    case OP_POWER:
        return b == 2 ? a * a : isunordered(a, b) ? NAN : pow(a, b);
    default:
        return compare(op, a, b);
    }
}

OWN_FRAME static void combine_with_right(const Node *node, const Scope *scope, double *left)
{
    double right[BLOCK];
    Op op = node->op;
    Scope inner = op == OP_AND || op == OP_OR ? narrowed(scope, left, op == OP_OR) : *scope;
    evaluate(node->operands[1], &inner, right);
    for (size_t i = 0; i < scope->count; i++)
        left[i] = combine(op, left[i], right[i]);
}

static void fetch(const Node *node, const Scope *scope, double *values)
{
    const Input *input = node->op == OP_COLUMN ? &scope->inputs[node->input] : &(Input){0};
    for (size_t i = 0; i < scope->count; i++)
        values[i] = input->values           ? input->values[scope->first + i]
                    : node->op == OP_COLUMN ? NAN
                                            : node->number;
    if (input->map)
        values_recode(values, scope->count, input->map);
}

static void evaluate(const Node *node, const Scope *scope, double *values)
{
    if (node->count == 0) {
        fetch(node, scope, values);
        return;
    }
    if (node->op == OP_CALL) {
        evaluate_call(node, scope, values);
        return;
    }
    evaluate(node->operands[0], scope, values);
    if (node->op == OP_RECODE) {
        values_recode(values, scope->count, node->map);
    } else if (node->op == OP_IF) {
        choose(node, scope, values);
    } else if (node->count == 2) {
        combine_with_right(node, scope, values);
    } else {
        for (size_t i = 0; i < scope->count; i++)
            values[i] = node->op == OP_NOT ? 1 - values[i] : isnan(values[i]) != 0;
    }
}

/* A filter drops the levels that nobody has any more, after the formulas were parsed. */
static const double *map_levels(Pool *pool, Texts from, Texts to)
{
    if (from.items == to.items || from.count == 0)
        return NULL;
    Interner *words = interner_new(pool);
    for (size_t i = 0; i < to.count; i++)
        intern_text(words, to.items[i]);
    double *map = POOL_NEW(pool, double, from.count);
    for (size_t i = 0; i < from.count; i++) {
        size_t index = intern_text(words, from.items[i]);
        map[i] = index < to.count ? (double)index : NAN;
    }
    return map;
}

static Scope scope_new(Pool *pool, const Expression *expression, const Table *table)
{
    Input *inputs = POOL_NEW(pool, Input, expression->names.count);
    for (size_t i = 0; i < expression->names.count; i++) {
        const Column *column = table_find(table, expression->names.items[i], NULL);
        Texts parsed = expression->levels[i];
        if (column && parsed.count == 0)
            inputs[i] = (Input){column->values, column->codes};
        else if (column && column->levels.count > 0)
            inputs[i] = (Input){column->values, map_levels(pool, column->levels, parsed)};
    }
    return (Scope){.pool = pool, .inputs = inputs};
}

static bool next_block(Scope *scope, size_t rows)
{
    scope->first += scope->count;
    scope->count = rows - scope->first < BLOCK ? rows - scope->first : BLOCK;
    return scope->count > 0;
}

void expression_evaluate(const Expression *expression, const Table *table, double *values)
{
    Scope scope = scope_new(pool_new(), expression, table);
    double block[BLOCK];
    while (next_block(&scope, table->rows)) {
        evaluate(expression->root, &scope, block);
        for (size_t i = 0; i < scope.count; i++)
            values[scope.first + i] = fabs(block[i]) <= MAX_MAGNITUDE ? block[i] : NAN;
    }
    pool_free(scope.pool);
}

Audit expression_audit(Pool *pool, const Expression *expression, const Table *table)
{
    Audit audit = {0};
    Scope scope = scope_new(pool, expression, table);
    double block[BLOCK];
    scope.audit = &audit;
    scope.age = table_meant(table, MEANING_AGE);
    while (expression->is_clinical && !audit.impossible && next_block(&scope, table->rows))
        evaluate(expression->root, &scope, block);
    return audit;
}
