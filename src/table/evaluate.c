#include "table/levels.h"
#include "table/node.h"
#include "table/words.h"

#include <math.h>

typedef struct {
    const double *values; /* NULL if the table lacks the column */
    const double *map;    /* to the levels as they were parsed, if these differ */
} Input;

typedef struct {
    Pool *pool;
    const Input *inputs;
    size_t row;
    Audit *audit; /* NULL unless auditing */
    const Column *age;
} Scope;

static double evaluate(const Node *node, const Scope *scope);

static void audit_call(const Node *call, const double *arguments, const Scope *scope)
{
    const Function *function = call->function;
    Audit *audit = scope->audit;
    if (!audit->impossible) {
        audit->impossible = clinical_objection(scope->pool, call, arguments);
        audit->row = scope->row;
    }
    double age = scope->age ? column_number(scope->age, scope->row) : NAN;
    if (function->parameters[0] == 'a')
        age = arguments[0];
    if (!audit->caution && function->oldest > 0 &&
        (age < function->youngest || age >= function->oldest))
        audit->caution =
            pool_printf(scope->pool, "%s is meant for %s, but is applied at age %g", function->name,
                        isinf(function->oldest) ? "adults" : "ages 1 to 18", age);
}

static double evaluate_call(const Node *node, const Scope *scope)
{
    double arguments[MAX_ARGUMENTS] = {0};
    for (size_t i = 0; i < node->count; i++) {
        arguments[i] = evaluate(node->operands[i], scope);
        if (isnan(arguments[i]))
            return NAN;
    }
    if (scope->audit)
        audit_call(node, arguments, scope);
    return node->function->compute(arguments);
}

/* As in R, one side can settle the answer although the other is missing. */
static double evaluate_logic(const Node *node, const Scope *scope)
{
    double decisive = node->op == OP_OR;
    double left = evaluate(node->operands[0], scope);
    if (left == decisive)
        return decisive;
    double right = evaluate(node->operands[1], scope);
    return right == decisive || !isnan(left) ? right : NAN;
}

static double combine(Op op, double a, double b)
{
    if (isnan(a) || isnan(b))
        return NAN;
    switch (op) {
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
        return b == 2 ? a * a : pow(a, b);
    case OP_EQUAL:
        return a == b;
    case OP_UNEQUAL:
        return a != b;
    case OP_LESS:
        return a < b;
    case OP_AT_MOST:
        return a <= b;
    case OP_MORE:
        return a > b;
    default:
        return a >= b;
    }
}

static double look_up(const double *map, double index)
{
    return isnan(index) ? NAN : map[(int)index];
}

static double evaluate(const Node *node, const Scope *scope)
{
    switch (node->op) {
    case OP_CONSTANT:
        return node->number;
    case OP_COLUMN: {
        const Input *input = &scope->inputs[node->input];
        double value = input->values ? input->values[scope->row] : NAN;
        return input->map ? look_up(input->map, value) : value;
    }
    case OP_RECODE:
        return look_up(node->map, evaluate(node->operands[0], scope));
    case OP_CALL:
        return evaluate_call(node, scope);
    case OP_IF: {
        double test = evaluate(node->operands[0], scope);
        return isnan(test) ? NAN : evaluate(node->operands[test ? 1 : 2], scope);
    }
    case OP_IS_MISSING:
        return isnan(evaluate(node->operands[0], scope)) ? 1 : 0;
    case OP_NOT:
        return 1 - evaluate(node->operands[0], scope);
    case OP_AND:
    case OP_OR:
        return evaluate_logic(node, scope);
    default: {
        double left = evaluate(node->operands[0], scope);
        return combine(node->op, left, evaluate(node->operands[1], scope));
    }
    }
}

/* A filter drops the levels that nobody has any more, after the formulas were parsed. */
static const double *map_levels(Pool *pool, Texts from, Texts to)
{
    if (from.items == to.items || from.count == 0)
        return NULL;
    Words *words = words_new(pool);
    for (size_t i = 0; i < to.count; i++)
        words_add_text(words, to.items[i]);
    double *map = POOL_NEW(pool, double, from.count);
    for (size_t i = 0; i < from.count; i++) {
        size_t index = words_add_text(words, from.items[i]);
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

void expression_evaluate(const Expression *expression, const Table *table, double *values)
{
    Scope scope = scope_new(pool_new(), expression, table);
    for (; scope.row < table->rows; scope.row++) {
        double value = evaluate(expression->root, &scope);
        values[scope.row] = isfinite(value) ? value : NAN;
    }
    pool_free(scope.pool);
}

Audit expression_audit(Pool *pool, const Expression *expression, const Table *table)
{
    Audit audit = {0};
    Scope scope = scope_new(pool, expression, table);
    scope.audit = &audit;
    scope.age = table_find(table, "AGE", NULL);
    for (; scope.row < table->rows && !audit.impossible; scope.row++)
        evaluate(expression->root, &scope);
    return audit;
}
