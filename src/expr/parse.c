/* Reads an expression by precedence climbing, with R's operators and their order. */
#include "expr/node.h"

#include <ctype.h>
#include <math.h>
#include <string.h>

typedef enum {
    BINDS_OR = 1,
    BINDS_AND,
    BINDS_NOT,
    BINDS_COMPARISON,
    BINDS_SUM,
    BINDS_PRODUCT,
    BINDS_SPECIAL,
    BINDS_SIGN,
    BINDS_POWER,
} Binding;

typedef struct {
    const char *spelling;
    Binding binding;
    Op op;
} Operator;

/* Longer spellings come first. */
static const Operator operators[] = {
    {"||", BINDS_OR, OP_OR},
    {"|", BINDS_OR, OP_OR},
    {"&&", BINDS_AND, OP_AND},
    {"&", BINDS_AND, OP_AND},
    {"==", BINDS_COMPARISON, OP_EQUAL},
    {"!=", BINDS_COMPARISON, OP_UNEQUAL},
    {"<=", BINDS_COMPARISON, OP_AT_MOST},
    {">=", BINDS_COMPARISON, OP_AT_LEAST},
    {"<", BINDS_COMPARISON, OP_LESS},
    {">", BINDS_COMPARISON, OP_MORE},
    {"+", BINDS_SUM, OP_ADD},
    {"-", BINDS_SUM, OP_SUBTRACT},
    {"**", BINDS_POWER, OP_POWER},
    {"*", BINDS_PRODUCT, OP_MULTIPLY},
    {"/", BINDS_PRODUCT, OP_DIVIDE},
    {"%in%", BINDS_SPECIAL, OP_EQUAL},
    {"%%", BINDS_SPECIAL, OP_MODULO},
    {"%/%", BINDS_SPECIAL, OP_QUOTIENT},
    {"^", BINDS_POWER, OP_POWER},
};

typedef struct {
    Builder builder;
    const Table *table;
    const char *text;
    size_t at, depth;
} Parser;

static const Node *parse_from(Parser *parser, Binding weakest);

static const char *rest(Parser *parser)
{
    parser->at += strspn(parser->text + parser->at, " \t\r\n");
    return parser->text + parser->at;
}

static bool accept(Parser *parser, const char *spelling)
{
    bool found = strncmp(rest(parser), spelling, strlen(spelling)) == 0;
    parser->at += found ? strlen(spelling) : 0;
    return found;
}

static const Node *fault_here(Parser *parser, const char *expected)
{
    const char *found = rest(parser);
    if (*found == '=')
        return node_fault(&parser->builder, parser->at, "to compare, write ==, <= or >=");
    return node_fault(&parser->builder, parser->at, "%s is expected %s", expected,
                      *found ? "here" : "at the end");
}

static size_t name_length(const char *text)
{
    size_t length = 0;
    while (isalnum((unsigned char)text[length]) || text[length] == '_' || text[length] == '.' ||
           (unsigned char)text[length] >= 0x80)
        length++;
    return length;
}

static const Node *parse_number(Parser *parser)
{
    const char *text = rest(parser);
    size_t at = parser->at;
    size_t length = name_length(text);
    if (tolower((unsigned char)text[length - 1]) == 'e' && text[length] &&
        strchr("+-", text[length]))
        length += 1 + name_length(text + length + 1);
    parser->at += length;
    double number;
    if (!number_parse(pool_strndup(parser->builder.pool, text, length), &number))
        return node_fault(&parser->builder, at,
                          "this is not a number; a name like it goes in `backticks`");
    return node_constant(&parser->builder, at, TYPE_NUMBER, number);
}

/* What stands between a pair of quotes, or NULL. Word processors curl them. */
static const char *parse_quoted(Parser *parser, const char *closing)
{
    const char *text = parser->text + parser->at;
    const char *end = strstr(text, closing);
    if (!end) {
        node_fault(&parser->builder, parser->at, "the quote is not closed");
        return NULL;
    }
    parser->at += end - text + strlen(closing);
    return pool_strndup(parser->builder.pool, text, end - text);
}

static const Node *parse_column(Parser *parser, size_t at, const char *name)
{
    Error cause;
    const Column *column = table_find(parser->table, name, &cause);
    if (column)
        return node_column(&parser->builder, at, parser->at - at, column);
    for (size_t i = 0; i < parser->table->width; i++) {
        if (texts_find(parser->table->columns[i].levels, name) >= 0)
            return node_fault(&parser->builder, at, "a level of %s needs quotes: \"%s\"",
                              parser->table->columns[i].name, name);
    }
    return node_fault(&parser->builder, at, "%s", cause.message);
}

static Argument parse_argument(Parser *parser)
{
    const char *text = rest(parser);
    size_t length = name_length(text);
    const char *after = text + length + strspn(text + length, " ");
    Argument argument = {0};
    if (length > 0 && after[0] == '=' && after[1] != '=') {
        argument.name = pool_strndup(parser->builder.pool, text, length);
        parser->at += after + 1 - text;
    }
    argument.value = parse_from(parser, BINDS_OR);
    return argument;
}

/* After the opening bracket. */
static Argument *parse_arguments(Parser *parser, size_t *count)
{
    Argument *arguments = NULL;
    *count = 0;
    do {
        Argument argument = parse_argument(parser);
        if (!argument.value)
            return NULL;
        PUSH(parser->builder.pool, arguments, *count) = argument;
    } while (accept(parser, ","));
    return accept(parser, ")") || fault_here(parser, "',' or ')'") ? arguments : NULL;
}

static const Node *parse_name(Parser *parser)
{
    Builder *builder = &parser->builder;
    size_t at = parser->at;
    size_t length = name_length(parser->text + at);
    const char *name = pool_strndup(builder->pool, parser->text + at, length);
    if (parser->text[at + length + strspn(parser->text + at + length, " ")] == '(') {
        size_t count;
        parser->at += length;
        accept(parser, "(");
        const Argument *arguments = parse_arguments(parser, &count);
        return arguments ? node_call(builder, at, name, arguments, count) : NULL;
    }
    parser->at += length;
    if (strcmp(name, "NA") == 0)
        return node_constant(builder, at, TYPE_TRUTH, NAN);
    if (strcmp(name, "TRUE") == 0 || strcmp(name, "FALSE") == 0)
        return node_constant(builder, at, TYPE_TRUTH, *name == 'T');
    return parse_column(parser, at, name);
}

static const Node *parse_operand(Parser *parser)
{
    static const char *const quotes[][2] = {
        {"\"", "\""}, {"'", "'"}, {"\u201c", "\u201d"}, {"\u2018", "\u2019"}, {"`", "`"}};
    Builder *builder = &parser->builder;
    const char *text = rest(parser);
    size_t at = parser->at;
    for (size_t i = 0; i < COUNT_OF(quotes); i++) {
        if (!accept(parser, quotes[i][0]))
            continue;
        const char *word = parse_quoted(parser, quotes[i][1]);
        if (!word)
            return NULL;
        return *text == '`' ? parse_column(parser, at, word) : node_word(builder, at, word);
    }
    if (accept(parser, "(")) {
        const Node *inner = parse_from(parser, BINDS_OR);
        return !inner || accept(parser, ")") ? inner : fault_here(parser, "')'");
    }
    if (accept(parser, "!"))
        return node_not(builder, at, parse_from(parser, BINDS_NOT));
    if (accept(parser, "-") || accept(parser, "+")) {
        const Node *zero = node_constant(builder, at, TYPE_NUMBER, 0);
        return node_binary(builder, *text == '-' ? OP_SUBTRACT : OP_ADD, zero,
                           parse_from(parser, BINDS_SIGN));
    }
    if (isdigit((unsigned char)text[text[0] == '.']))
        return parse_number(parser);
    return name_length(text) ? parse_name(parser) : fault_here(parser, "a number or a column");
}

static const Node *parse_membership(Parser *parser, const Node *left)
{
    if (!accept(parser, "c") || !accept(parser, "("))
        return fault_here(parser, "a list such as c(1, 2)");
    size_t count;
    const Argument *members = parse_arguments(parser, &count);
    const Node *any = NULL;
    for (size_t i = 0; members && i < count && (any || i == 0); i++) {
        const Node *equal = node_binary(&parser->builder, OP_EQUAL, left, members[i].value);
        any = i == 0 ? equal : node_binary(&parser->builder, OP_OR, any, equal);
    }
    return any;
}

static const Operator *next_operator(Parser *parser)
{
    const char *text = rest(parser);
    for (size_t i = 0; i < COUNT_OF(operators); i++) {
        if (strncmp(text, operators[i].spelling, strlen(operators[i].spelling)) == 0)
            return &operators[i];
    }
    return NULL;
}

static const Node *parse_from(Parser *parser, Binding weakest)
{
    if (++parser->depth > MAX_EXPRESSION_DEPTH)
        return node_fault(&parser->builder, parser->at, "it is nested deeper than the limit of %d",
                          MAX_EXPRESSION_DEPTH);
    const Node *left = parse_operand(parser);
    const Operator *last = NULL;
    for (const Operator *next; left && (next = next_operator(parser)) && next->binding >= weakest;
         last = next) {
        if (last && last->binding == BINDS_COMPARISON && next->binding == BINDS_COMPARISON)
            return node_fault(&parser->builder, parser->at,
                              "comparisons do not chain; join them, as in AGE > 18 & AGE < 65");
        parser->at += strlen(next->spelling);
        if (next->binding == BINDS_SPECIAL && next->op == OP_EQUAL) {
            left = parse_membership(parser, left);
        } else {
            const Node *right = parse_from(parser, next->binding + (next->op != OP_POWER));
            left = node_binary(&parser->builder, next->op, left, right);
        }
    }
    parser->depth--;
    return left;
}

static const Expression *parse(Pool *pool, const char *text, const Table *table, bool condition,
                               Error *error)
{
    if (strlen(text) > MAX_EXPRESSION_BYTES) {
        error_set(error, false, "the expression is over the limit of %d bytes",
                  MAX_EXPRESSION_BYTES);
        return NULL;
    }
    Expression *expression = POOL_NEW(pool, Expression, 1);
    expression->text = pool_strdup(pool, text);
    Parser parser = {
        .builder = {pool, expression, error}, .table = table, .text = expression->text};
    const Node *root = parse_from(&parser, BINDS_OR);
    if (root && *rest(&parser))
        root = fault_here(&parser, "an operator such as + or &");
    expression->root = condition ? node_as_truth(&parser.builder, root) : root;
    return expression->root ? expression : NULL;
}

const Expression *expression_parse(Pool *pool, const char *text, const Table *table, Error *error)
{
    return parse(pool, text, table, false, error);
}

const Expression *condition_parse(Pool *pool, const char *text, const Table *table, Error *error)
{
    return parse(pool, text, table, true, error);
}

Texts expression_columns(const Expression *expression)
{
    return expression->names;
}

bool expression_gives_levels(const Expression *expression)
{
    return expression->root->type == TYPE_LEVEL;
}

const char *expression_text(const Expression *expression)
{
    return expression->text;
}
