/* The type rules of operators. */

#include "expr/node.h"
#include "table/core/intern.h"

#include <math.h>
#include <string.h>

enum {
    MAX_COST = 100000,
    CONTEXT = 30, /* bytes of the text shown on either side of a fault */
    LEVELS_SHOWN = 8,
};

static size_t character_start(const char *text, size_t at)
{
    while (at > 0 && ((unsigned char)text[at] & 0xc0) == 0x80)
        at--;
    return at;
}

const Node *node_fault(Builder *builder, size_t at, const char *format, ...)
{
    Pool *pool = builder->pool;
    va_list arguments;
    va_start(arguments, format);
    const char *problem = pool_vprintf(pool, format, arguments);
    va_end(arguments);
    const char *text = builder->expression->text;
    size_t from = character_start(text, at > CONTEXT ? at - CONTEXT : 0);
    size_t to = character_start(text, at + strnlen(text + at, CONTEXT));
    const char *before =
        pool_printf(pool, "%s%.*s", from ? "..." : "", (int)(at - from), text + from);
    error_set(builder->error, false, "%s\n  %s%.*s%s\n  %*s^", problem, before,
              (int)(to > at ? to - at : 0), text + at, text[to] ? "..." : "", text_width(before),
              "");
    return NULL;
}

const Node *node_new(Builder *builder, Node node)
{
    node.cost = 1;
    for (size_t i = 0; i < node.count; i++) {
        if (!node.operands[i])
            return NULL;
        node.cost += node.operands[i]->cost;
    }
    if (node.cost > MAX_COST)
        return node_fault(builder, node.at, "the expression is too complex; derive it in steps");
    return pool_copy(builder->pool, &node, 1, sizeof node);
}

const Node *node_constant(Builder *builder, size_t at, Type type, double number)
{
    return node_new(builder, (Node){.op = OP_CONSTANT, .type = type, .at = at, .number = number});
}

const Node *node_word(Builder *builder, size_t at, const char *word)
{
    Node node = {.op = OP_CONSTANT, .type = TYPE_LEVEL, .at = at};
    texts_add(builder->pool, &node.levels, word);
    return node_new(builder, node);
}

const Node *node_column(Builder *builder, size_t at, size_t length, const Column *column)
{
    Expression *expression = builder->expression;
    if (column->fault)
        return node_fault(builder, at, "%s", column->fault);
    size_t input = 0;
    while (input < expression->names.count &&
           strcmp(expression->names.items[input], column->name) != 0)
        input++;
    if (input == expression->names.count) {
        size_t count = input;
        texts_add(builder->pool, &expression->names, column->name);
        PUSH(builder->pool, expression->levels, count) = column->levels;
    }
    PUSH(builder->pool, expression->mentions, expression->mention_count) =
        (Mention){at, length, input};
    return node_new(builder, (Node){.op = OP_COLUMN,
                                    .type = column->levels.count ? TYPE_LEVEL : TYPE_NUMBER,
                                    .at = at,
                                    .input = input,
                                    .levels = column->levels,
                                    .codes = column->codes,
                                    .name = column->name});
}

static Node recoding(const Node *operand, Type type, const double *map)
{
    return (Node){.op = OP_RECODE,
                  .type = type,
                  .at = operand->at,
                  .operands = {operand},
                  .count = 1,
                  .map = map,
                  .name = operand->name};
}

const Node *node_recode(Builder *builder, const Node *operand, Type type, const double *map)
{
    return node_new(builder, recoding(operand, type, map));
}

static const char *list_levels(Pool *pool, Texts levels)
{
    Texts shown = {0};
    for (size_t i = 0; i < levels.count && i < LEVELS_SHOWN; i++)
        texts_printf(pool, &shown, "\"%.40s\"", levels.items[i]);
    if (levels.count > LEVELS_SHOWN)
        texts_add(pool, &shown, "...");
    return texts_join(pool, shown, ", ");
}

const Node *node_as_number(Builder *builder, const Node *node)
{
    if (!node || node->type != TYPE_LEVEL)
        return node;
    if (node->codes)
        return node_recode(builder, node, TYPE_NUMBER, node->codes);
    return node_fault(builder, node->at, "a number is needed, but %s holds words: %s",
                      node->name ? node->name : "this", list_levels(builder->pool, node->levels));
}

static bool is_missing(const Node *node)
{
    return node->op == OP_CONSTANT && isnan(node->number);
}

const Node *node_as_truth(Builder *builder, const Node *node)
{
    if (!node || node->type == TYPE_TRUTH)
        return node;
    bool binary = node->codes != NULL;
    for (size_t i = 0; binary && i < node->levels.count; i++)
        binary = node->codes[i] == 0 || node->codes[i] == 1;
    if (binary)
        return node_recode(builder, node, TYPE_TRUTH, node->codes);
    return node_fault(builder, node->at,
                      "this must be true or false: compare it, as in AGE >= 65 or SEX == \"F\"");
}

const Node *node_not(Builder *builder, size_t at, const Node *operand)
{
    return node_new(builder, (Node){.op = OP_NOT,
                                    .type = TYPE_TRUTH,
                                    .at = at,
                                    .operands = {node_as_truth(builder, operand)},
                                    .count = 1});
}

/* Gives both sides the same levels, in sorted order. */
static void unify(Builder *builder, const Node *sides[2])
{
    Pool *pool = builder->pool;
    Interner *words = interner_new(pool);
    for (size_t side = 0; side < 2; side++) {
        for (size_t i = 0; i < sides[side]->levels.count; i++)
            intern_text(words, sides[side]->levels.items[i]);
    }
    Texts levels = {POOL_NEW(pool, const char *, words->texts.count), words->texts.count};
    const double *ranks = level_ranks(pool, words->texts);
    for (size_t i = 0; i < levels.count; i++)
        levels.items[(size_t)ranks[i]] = words->texts.items[i];
    for (size_t side = 0; side < 2; side++) {
        double *map = POOL_NEW(pool, double, sides[side]->levels.count);
        for (size_t i = 0; i < sides[side]->levels.count; i++)
            map[i] = ranks[intern_text(words, sides[side]->levels.items[i])];
        Node node = recoding(sides[side], TYPE_LEVEL, map);
        node.levels = levels;
        sides[side] = node_new(builder, node);
    }
}

static bool is_literal(const Node *node)
{
    return node->op == OP_CONSTANT && node->type == TYPE_LEVEL;
}

/* A word that is not a level is a slip, and must not just select nobody. */
static const Node *level_of(Builder *builder, const Node *word, const Node *category)
{
    const char *text = word->levels.items[0];
    int level = texts_find(category->levels, text);
    if (level >= 0)
        return node_constant(builder, word->at, TYPE_NUMBER, level);
    return node_fault(builder, word->at, "%s is never \"%.40s\"; it is %s",
                      category->name ? category->name : "this", text,
                      list_levels(builder->pool, category->levels));
}

static void make_numbers(Builder *builder, const Node *sides[2])
{
    sides[0] = node_as_number(builder, sides[0]);
    sides[1] = sides[0] ? node_as_number(builder, sides[1]) : NULL;
}

static void make_comparable(Builder *builder, Op op, const Node *sides[2])
{
    size_t literal = is_literal(sides[1]) ? 1 : 0;
    const Node *other = sides[1 - literal];
    double number;
    if (is_literal(sides[literal]) && other->type != TYPE_LEVEL &&
        number_parse(sides[literal]->levels.items[0], &number))
        sides[literal] = node_constant(builder, sides[literal]->at, TYPE_NUMBER, number);
    else if (sides[0]->type != TYPE_LEVEL || sides[1]->type != TYPE_LEVEL ||
             (sides[0]->codes && sides[1]->codes))
        make_numbers(builder, sides);
    else if (is_literal(sides[literal]) && !is_literal(other) && (op <= OP_UNEQUAL || other->codes))
        sides[literal] = level_of(builder, sides[literal], other);
    else
        unify(builder, sides);
}

const Node *node_binary(Builder *builder, Op op, const Node *left, const Node *right)
{
    if (!left || !right)
        return NULL;
    Node node = {
        .op = op, .type = TYPE_TRUTH, .at = left->at, .operands = {left, right}, .count = 2};
    if (op == OP_AND || op == OP_OR) {
        node.operands[0] = node_as_truth(builder, left);
        node.operands[1] = node.operands[0] ? node_as_truth(builder, right) : NULL;
    } else if (op < OP_EQUAL) {
        node.type = TYPE_NUMBER;
        make_numbers(builder, node.operands);
    } else if (is_missing(left) || is_missing(right)) {
        return node_fault(builder, right->at, "nothing compares with NA; use is.na(...)");
    } else {
        make_comparable(builder, op, node.operands);
    }
    return node_new(builder, node);
}

const Node *node_if(Builder *builder, const Node *test, const Node *yes, const Node *no)
{
    Node node = {.op = OP_IF,
                 .at = test->at,
                 .operands = {node_as_truth(builder, test), yes, no},
                 .count = 3};
    const Node **sides = node.operands + 1;
    if (!node.operands[0])
        return NULL;
    bool words =
        (yes->type == TYPE_LEVEL || is_missing(yes)) && (no->type == TYPE_LEVEL || is_missing(no));
    if (is_missing(yes) || is_missing(no)) {
        const Node *given = is_missing(yes) ? no : yes;
        node.type = given->type;
        node.levels = given->levels;
        node.codes = given->codes;
    } else if (words && (!yes->codes || !no->codes || yes->op == OP_CALL)) {
        unify(builder, sides);
        node.type = TYPE_LEVEL;
        node.levels = sides[0] ? sides[0]->levels : node.levels;
    } else {
        make_numbers(builder, sides);
        node.type = yes->type == no->type && yes->type == TYPE_TRUTH ? TYPE_TRUTH : TYPE_NUMBER;
    }
    return node_new(builder, node);
}
