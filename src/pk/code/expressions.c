/* Fortran's expressions, and NM-TRAN's names within them. */
#include "pk/code/scope.h"

#include "pkcov/base/number.h"

#include <ctype.h>
#include <string.h>

typedef struct {
    Scope *scope;
    Graph *graph;
    const char *at;
    int depth;
} Parser;

static bool parse_binary(Parser *parser, int level, Ref *value);

static bool take(Parser *parser, const char *word)
{
    bool found = strncmp(parser->at, word, strlen(word)) == 0;
    parser->at += found ? strlen(word) : 0;
    return found;
}

static bool unexpected(const Parser *parser)
{
    return *parser->at
               ? SCOPE_FAIL(parser->scope, "cannot read the code from '%.20s' on", parser->at)
               : SCOPE_FAIL(parser->scope,
                            "the statement ends too soon; a line goes on after an &");
}

static bool parse_number(Parser *parser, Ref *value)
{
    const char *end = parser->at + strspn(parser->at, "0123456789");
    /* In 1.EQ.2 the point belongs to the operator. */
    size_t letters = *end == '.' ? strspn(end + 1, "ABCDEFGHIJKLMNOPQRSTUVWXYZ") : 0;
    if (*end == '.' && !(letters > 1 && end[1 + letters] == '.'))
        end += 1 + strspn(end + 1, "0123456789");
    size_t sign = *end == 'E' || *end == 'D' ? end[1] == '+' || end[1] == '-' : 0;
    if ((*end == 'E' || *end == 'D') && isdigit((unsigned char)end[1 + sign]))
        end += 1 + sign + strspn(end + 1 + sign, "0123456789");
    char *numeral = pool_strndup(parser->graph->pool, parser->at, end - parser->at);
    if (strchr(numeral, 'D'))
        *strchr(numeral, 'D') = 'E';
    double number;
    if (!number_parse(numeral, &number))
        return unexpected(parser);
    parser->at = end;
    *value = graph_number(parser->graph, number);
    return true;
}

const char *scope_name(const Scope *scope, const char **text)
{
    const char *start = *text;
    while (isalpha((unsigned char)**text) ||
           (*text > start && (isdigit((unsigned char)**text) || **text == '_')))
        ++*text;
    const char *name = pool_strndup(scope->graph->pool, start, *text - start);
    size_t digits = **text == '(' ? strspn(*text + 1, "0123456789") : 0;
    if (digits == 0 || (*text)[1 + digits] != ')' || !list_holds("DADT,A_0,A_INITIAL,P", name))
        return name;
    const char *number = *text + 1 + strspn(*text + 1, "0");
    *text += digits + 2;
    return pool_printf(scope->graph->pool, "%s(%.*s", text_same(name, "A_INITIAL") ? "A_0" : name,
                       (int)(*text - number), number);
}

static Ref refuse(Parser *parser, const char *what)
{
    Scope *scope = parser->scope;
    PUSH(parser->graph->pool, scope->refusals, scope->refusal_count) =
        (Refusal){pool_printf(parser->graph->pool, "%s is not supported", what), scope->line};
    return graph_leaf(parser->graph, LEAF_REFUSED, scope->refusal_count - 1);
}

static bool subscript(const Parser *parser, const char *name, Ref argument, size_t most,
                      size_t *index)
{
    double number = parser->graph->nodes[argument].number;
    if (graph_needs(parser->graph, argument) || number != floor(number))
        return SCOPE_FAIL(parser->scope, "%s takes a whole number here, and no variable", name);
    if (number < 1 || number > (double)most)
        return SCOPE_FAIL(parser->scope, "there is no %s(%g); the model has %zu", name, number,
                          most);
    *index = (size_t)number - 1;
    return true;
}

static bool array_element(Parser *parser, const char *name, const Ref *arguments, size_t count,
                          Ref *value)
{
    Scope *scope = parser->scope;
    const ProgramSource *source = scope->source;
    size_t i, j;
    if (text_same(name, "SIGMA")) {
        if (!subscript(parser, name, arguments[0], source->eps_count, &i) ||
            !subscript(parser, name, arguments[count - 1], source->eps_count, &j))
            return false;
        size_t slot =
            source->sigma_slots ? source->sigma_slots[i * source->eps_count + j] : NO_SLOT;
        *value = slot == NO_SLOT ? REF_ZERO : graph_leaf(parser->graph, LEAF_VALUE, slot);
        return true;
    }
    Operation kind = text_same(name, "THETA") ? LEAF_VALUE
                     : text_same(name, "ETA") ? LEAF_ETA
                     : text_same(name, "A")   ? LEAF_AMOUNT
                                              : LEAF_EPS;
    size_t most = kind == LEAF_VALUE ? source->theta_count
                  : kind == LEAF_ETA ? source->eta_count
                  : kind == LEAF_EPS ? source->eps_count
                                     : source->compartments.count;
    if (kind == LEAF_AMOUNT && (scope->block == BLOCK_PK ||
                                parser->graph->nodes[arguments[0]].number == (double)most + 1)) {
        *value = refuse(parser,
                        scope->block == BLOCK_PK ? "an amount in $PK" : "the output compartment");
        return true;
    }
    if (count > 1 || !subscript(parser, name, arguments[0], most, &i))
        return count > 1 ? SCOPE_FAIL(scope, "%s takes one subscript", name) : false;
    if (kind == LEAF_VALUE && scope->target != SIZE_MAX)
        scope->variables[scope->target].reads_theta = true;
    *value = graph_leaf(parser->graph, kind,
                        kind == LEAF_VALUE && source->theta_slots ? source->theta_slots[i] : i);
    return true;
}

static Ref larger(Graph *graph, Ref a, Ref b)
{
    return graph_choice(graph, graph_binary(graph, DO_LESS, a, b), b, a);
}

static Ref smaller(Graph *graph, Ref a, Ref b)
{
    return graph_choice(graph, graph_binary(graph, DO_LESS, b, a), b, a);
}

/* The argument that NONMEM's protected function, such as PLOG, passes on. */
static Ref protect(Graph *graph, const char *name, Ref a)
{
    const double smallest = 2.8e-103, largest_exponent = 100;
    if (text_same(name, "EXP"))
        return smaller(graph, a, graph_number(graph, largest_exponent));
    if (list_holds("LOG,LOG10,SQRT", name))
        return larger(graph, a, text_same(name, "SQRT") ? REF_ZERO : graph_number(graph, smallest));
    return a;
}

static bool function_value(Parser *parser, const char *given, const Ref *arguments, size_t count,
                           Ref *value)
{
    static const struct {
        const char *name;
        Operation operation;
    } functions[] = {{"EXP", DO_EXP},   {"LOG", DO_LOG},    {"LOG10", DO_LOG}, {"SQRT", DO_SQRT},
                     {"ABS", DO_ABS},   {"SIN", DO_SIN},    {"COS", DO_COS},   {"TAN", DO_TAN},
                     {"ASIN", DO_ASIN}, {"ACOS", DO_ACOS},  {"ATAN", DO_ATAN}, {"INT", DO_INT},
                     {"PHI", DO_PHI},   {"GAMLN", DO_GAMLN}};
    Graph *graph = parser->graph;
    bool guarded = list_holds("PEXP,PLOG,PLOG10,PSQRT", given);
    const char *name =
        given +
        (guarded ||
         list_holds("DEXP,DLOG,DLOG10,DSQRT,DABS,DSIN,DCOS,DTAN,DASIN,DACOS,DATAN,DINT,DMOD",
                    given));
    Ref a = arguments[0], b = arguments[count - 1];
    for (size_t i = 0; i < COUNT_OF(functions) && count == 1; i++) {
        if (!text_same(name, functions[i].name))
            continue;
        *value =
            graph_unary(graph, functions[i].operation,
                        guarded || parser->scope->source->protected ? protect(graph, name, a) : a);
        if (text_same(name, "LOG10"))
            *value = graph_binary(graph, DO_MULTIPLY, *value, graph_number(graph, M_LOG10E));
        return true;
    }
    if (count == 2 && list_holds("MIN,DMIN1,MAX,DMAX1", name))
        *value = strstr(name, "MIN") ? smaller(graph, a, b) : larger(graph, a, b);
    else if (count == 2 && text_same(name, "MOD"))
        *value = graph_binary(
            graph, DO_SUBTRACT, a,
            graph_binary(graph, DO_MULTIPLY, b,
                         graph_unary(graph, DO_INT, graph_binary(graph, DO_DIVIDE, a, b))));
    else
        *value = refuse(parser, pool_printf(graph->pool, "%s() with %zu argument%s", given, count,
                                            count > 1 ? "s" : ""));
    return true;
}

static bool parse_call(Parser *parser, const char *name, Ref *value)
{
    Ref arguments[2];
    size_t count = 0;
    do {
        if (!parse_binary(parser, 0, &arguments[count++ > 0]))
            return false;
    } while (take(parser, ","));
    if (!take(parser, ")"))
        return unexpected(parser);
    if (count > 2) {
        *value = refuse(parser,
                        pool_printf(parser->graph->pool, "%s() with %zu arguments", name, count));
        return true;
    }
    return list_holds("THETA,ETA,EPS,ERR,A,SIGMA", name)
               ? array_element(parser, name, arguments, count, value)
               : function_value(parser, name, arguments, count, value);
}

static bool variable_value(Parser *parser, const char *name, Ref *value)
{
    Scope *scope = parser->scope;
    size_t index = scope_variable(scope, name);
    if (index == SIZE_MAX)
        return false;
    Variable *variable = &scope->variables[index];
    variable->recurs |=
        !variable->assigned || (index == scope->target && variable->value == variable->carry);
    variable->read = true;
    if (scope->target != SIZE_MAX) {
        Variable *target = &scope->variables[scope->target];
        PUSH(parser->graph->pool, target->reads, target->read_count) = index;
    }
    *value = variable->value;
    return true;
}

static bool parse_name(Parser *parser, Ref *value)
{
    Scope *scope = parser->scope;
    Graph *graph = parser->graph;
    const char *name = scope_name(scope, &parser->at);
    if (!*name)
        return unexpected(parser);
    if (take(parser, "("))
        return parse_call(parser, name, value);
    const Variable *own = scope_find(scope, "%s", name);
    const Variable *held = scope->block == BLOCK_PK ? scope_find(scope, "%s'", name) : NULL;
    if (scope_item(scope, name) >= 0)
        *value = held ? held->value : graph_leaf(graph, LEAF_ITEM, (size_t)scope_item(scope, name));
    else if (!own && text_same(name, "T") && scope->block == BLOCK_DES)
        *value = graph_leaf(graph, LEAF_TIME, 0);
    else if (!own && text_same(name, "F") && scope->block == BLOCK_ERROR && scope->source->advan)
        *value = graph_leaf(graph, LEAF_AMOUNT, scope->source->compartments.count);
    else if (!own &&
             list_holds("ICALL,COMACT,NPDE_MODE,IREP", name)) /* as they are during estimation */
        *value = graph_number(graph, text_same(name, "ICALL") ? 2 : 0);
    else if (!own &&
             list_holds("MIXNUM,MIXEST,MIXP,DOSTIM,NEWL2,TSTATE,MNOW,NIREC,NDREC,NINDR,LIREC,PRED,"
                        "RES,WRES",
                        name))
        *value = refuse(parser, name);
    else
        return variable_value(parser, name, value);
    return true;
}

static bool parse_operand(Parser *parser, Ref *value)
{
    if (take(parser, "("))
        return parse_binary(parser, 0, value) && (take(parser, ")") || unexpected(parser));
    if (isdigit((unsigned char)parser->at[*parser->at == '.']))
        return parse_number(parser, value);
    return parse_name(parser, value);
}

enum {
    LEVEL_NOT = 2,
    LEVEL_PRODUCT = 4,
    LEVEL_POWER,
};

/* Longer spellings come first. */
static const struct {
    const char *spelling;
    int level;
    Operation operation;
    bool swaps, negates;
} operators[] = {
    {".OR.", 0, DO_OR},
    {".AND.", 1, DO_AND},
    {".EQ.", 2, DO_EQUAL},
    {"==", 2, DO_EQUAL},
    {".EQN.", 2, DO_EQUAL},
    {".NEN.", 2, DO_EQUAL, .negates = true},
    {".NE.", 2, DO_EQUAL, .negates = true},
    {"/=", 2, DO_EQUAL, .negates = true},
    {".LE.", 2, DO_AT_MOST},
    {"<=", 2, DO_AT_MOST},
    {".GE.", 2, DO_AT_MOST, true},
    {">=", 2, DO_AT_MOST, true},
    {".LT.", 2, DO_LESS},
    {"<", 2, DO_LESS},
    {".GT.", 2, DO_LESS, true},
    {">", 2, DO_LESS, true},
    {"+", 3, DO_ADD},
    {"-", 3, DO_SUBTRACT},
    {"**", LEVEL_POWER, DO_POWER},
    {"*", LEVEL_PRODUCT, DO_MULTIPLY},
    {"/", LEVEL_PRODUCT, DO_DIVIDE},
};

static bool parse_first(Parser *parser, int level, Ref *value)
{
    bool negated = take(parser, ".NOT."), minus = !negated && take(parser, "-");
    if (!negated && !minus && !take(parser, "+"))
        return parse_operand(parser, value);
    if (!parse_binary(parser,
                      negated                 ? LEVEL_NOT
                      : level > LEVEL_PRODUCT ? level
                                              : LEVEL_POWER,
                      value))
        return false;
    if (negated || minus)
        *value = graph_unary(parser->graph, negated ? DO_NOT : DO_NEGATE, *value);
    return true;
}

/* By precedence climbing: takes the operators of `level` and above. */
static bool parse_binary(Parser *parser, int level, Ref *value)
{
    if (++parser->depth > 4 * MOST_NESTING)
        return SCOPE_FAIL(parser->scope,
                          "the expression is nested too deeply; split it in several");
    if (!parse_first(parser, level, value))
        return false;
    for (;;) {
        size_t i = 0;
        while (i < COUNT_OF(operators) &&
               strncmp(parser->at, operators[i].spelling, strlen(operators[i].spelling)) != 0)
            i++;
        if (i == COUNT_OF(operators) || operators[i].level < level)
            break;
        parser->at += strlen(operators[i].spelling);
        Ref right = REF_ZERO;
        if (!parse_binary(parser, operators[i].level + (operators[i].level < LEVEL_POWER), &right))
            return false;
        *value =
            graph_binary(parser->graph, operators[i].operation, operators[i].swaps ? right : *value,
                         operators[i].swaps ? *value : right);
        if (operators[i].negates)
            *value = graph_unary(parser->graph, DO_NOT, *value);
    }
    parser->depth--;
    return true;
}

bool scope_expression(Scope *scope, const char **text, Ref *value)
{
    Parser parser = {scope, scope->graph, *text};
    bool read = parse_binary(&parser, 0, value);
    *text = parser.at;
    return read;
}
