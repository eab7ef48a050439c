#include "pk/code/graph.h"

#include <string.h>

static uint64_t bits_of(double number)
{
    uint64_t bits;
    memcpy(&bits, &number, sizeof bits);
    return bits;
}

static Ref *place_of(const Graph *graph, const GraphNode *node)
{
    const uint64_t odd = 0x9e3779b97f4a7c15; /* Fibonacci hashing */
    uint64_t hash = (bits_of(node->number) ^ bits_of(node->number) >> 32) + node->operation;
    for (size_t i = 0; i < COUNT_OF(node->operands); i++)
        hash = (hash + node->operands[i]) * odd;
    for (size_t at = hash >> 32;; at++) {
        Ref *place = &graph->table[at & (graph->table_size - 1)];
        const GraphNode *other = &graph->nodes[*place];
        if (*place == 0 || (other->operation == node->operation &&
                            bits_of(other->number) == bits_of(node->number) &&
                            memcmp(other->operands, node->operands, sizeof node->operands) == 0))
            return place;
    }
}

static Ref intern(Graph *graph, GraphNode node)
{
    if (2 * graph->count >= graph->table_size) {
        graph->table_size *= 4;
        graph->table = POOL_NEW(graph->pool, Ref, graph->table_size);
        for (Ref i = 1; i < graph->count; i++)
            *place_of(graph, &graph->nodes[i]) = i;
    }
    Ref *place = place_of(graph, &node);
    graph->full |= *place == 0 && graph->count == MOST_NODES;
    if (*place == 0 && !graph->full) {
        *place = (Ref)graph->count;
        PUSH(graph->pool, graph->nodes, graph->count) = node;
    }
    return *place;
}

Graph *graph_new(Pool *pool)
{
    Graph *graph = POOL_NEW(pool, Graph, 1);
    *graph = (Graph){pool, .table_size = 512};
    graph->table = POOL_NEW(pool, Ref, graph->table_size);
    PUSH(pool, graph->nodes, graph->count) = (GraphNode){LEAF_NUMBER};
    graph_number(graph, 1);
    return graph;
}

Ref graph_number(Graph *graph, double number)
{
    return number == 0 ? REF_ZERO : intern(graph, (GraphNode){LEAF_NUMBER, .number = number});
}

Ref graph_leaf(Graph *graph, Operation kind, size_t index)
{
    return intern(graph, (GraphNode){kind, {(Ref)index}, .needs = 1U << kind});
}

static Ref combine(Graph *graph, Operation operation, Ref a, Ref b, Ref c)
{
    const GraphNode *nodes = graph->nodes;
    unsigned needs = nodes[a].needs | nodes[b].needs | nodes[c].needs;
    if (!needs)
        return graph_number(
            graph, operation_value(operation, nodes[a].number, nodes[b].number, &nodes[c].number));
    return intern(graph, (GraphNode){operation, {a, b, c}, .needs = needs});
}

Ref graph_unary(Graph *graph, Operation operation, Ref a)
{
    GraphNode inner = graph->nodes[a];
    if ((operation == DO_NEGATE && inner.operation == DO_NEGATE) ||
        (operation == DO_LOG && inner.operation == DO_EXP))
        return inner.operands[0];
    /* It keeps its digits far out in the tail. */
    if (operation == DO_LOG && inner.operation == DO_PHI)
        return combine(graph, DO_LOG_PHI, inner.operands[0], 0, 0);
    return combine(graph, operation, a, 0, 0);
}

static bool moves(const Graph *graph, Ref node)
{
    return graph->nodes[node].needs & (ON_AMOUNT | ON_TIME);
}

/* What a solver's steps leave as it is comes together, so that it is worked out once. */
static Ref multiply(Graph *graph, Ref a, Ref b)
{
    if (moves(graph, b) && !moves(graph, a))
        return multiply(graph, b, a);
    GraphNode inner = graph->nodes[a];
    if (moves(graph, a) && !moves(graph, b) && b > REF_ONE && !(graph->nodes[b].needs & ON_EPS)) {
        int side = moves(graph, inner.operands[0]);
        if (inner.operation == DO_NEGATE)
            return multiply(graph, inner.operands[0], graph_unary(graph, DO_NEGATE, b));
        if (inner.operation == DO_MULTIPLY && !moves(graph, inner.operands[side]))
            return multiply(graph, inner.operands[!side], multiply(graph, inner.operands[side], b));
    }
    if (a == REF_ZERO || b == REF_ONE)
        return a;
    if (b == REF_ZERO || a == REF_ONE)
        return b;
    if (a == b && graph->nodes[a].operation == DO_SQRT)
        return graph->nodes[a].operands[0];
    return combine(graph, DO_MULTIPLY, a < b ? a : b, a < b ? b : a, 0);
}

Ref graph_binary(Graph *graph, Operation operation, Ref a, Ref b)
{
    switch (operation) {
    case DO_ADD:
        return a == REF_ZERO   ? b
               : b == REF_ZERO ? a
                               : combine(graph, operation, a < b ? a : b, a < b ? b : a, 0);
    case DO_SUBTRACT:
        return b == REF_ZERO   ? a
               : a == REF_ZERO ? graph_unary(graph, DO_NEGATE, b)
                               : combine(graph, operation, a, b, 0);
    case DO_MULTIPLY:
        return multiply(graph, a, b);
    case DO_DIVIDE:
        if (moves(graph, a) && !moves(graph, b))
            return multiply(graph, a, combine(graph, operation, REF_ONE, b, 0));
        return a == REF_ZERO || b == REF_ONE ? a : combine(graph, operation, a, b, 0);
    case DO_POWER:
        return b == REF_ONE                  ? a
               : b == REF_ZERO               ? REF_ONE
               : b == graph_number(graph, 2) ? multiply(graph, a, a)
                                             : combine(graph, operation, a, b, 0);
    case DO_AND:
        return a == REF_ZERO || b == REF_ONE   ? a
               : b == REF_ZERO || a == REF_ONE ? b
                                               : combine(graph, operation, a, b, 0);
    case DO_OR:
        return a == REF_ONE || b == REF_ZERO   ? a
               : b == REF_ONE || a == REF_ZERO ? b
                                               : combine(graph, operation, a, b, 0);
    default:
        return combine(graph, operation, a, b, 0);
    }
}

Ref graph_choice(Graph *graph, Ref condition, Ref yes, Ref no)
{
    if (!graph_needs(graph, condition))
        return condition == REF_ZERO ? no : yes;
    return yes == no ? yes : combine(graph, DO_CHOOSE, condition, yes, no);
}

Ref graph_apply(Graph *graph, Operation operation, const Ref operands[3])
{
    int count = operand_count(operation);
    return count == 1   ? graph_unary(graph, operation, operands[0])
           : count == 2 ? graph_binary(graph, operation, operands[0], operands[1])
                        : graph_choice(graph, operands[0], operands[1], operands[2]);
}

static Ref last_of(const Ref *roots, size_t count)
{
    Ref last = 0;
    for (size_t i = 0; i < count; i++)
        last = roots[i] > last ? roots[i] : last;
    return last;
}

static void mark(const Graph *graph, const Ref *roots, size_t count, bool *live)
{
    for (size_t i = 0; i < count; i++)
        live[roots[i]] = true;
    for (Ref i = last_of(roots, count); i > 0; i--) {
        for (int k = 0; live[i] && k < operand_count(graph->nodes[i].operation); k++)
            live[graph->nodes[i].operands[k]] = true;
    }
}

bool *graph_live(const Graph *graph, const Ref *roots, size_t count)
{
    bool *live = POOL_NEW(graph->pool, bool, graph->count);
    mark(graph, roots, count, live);
    return live;
}

/* Gives each live node an image, from those of its operands. */
typedef Ref Mapping(Graph *graph, Ref node, const Ref images[3], const void *context);

static void map_roots(Graph *graph, const Ref *roots, size_t count, Mapping *mapping,
                      const void *context, Ref *results)
{
    Pool *pool = pool_new();
    Ref last = last_of(roots, count), *images = POOL_NEW(pool, Ref, last + 1);
    bool *live = POOL_NEW(pool, bool, last + 1);
    mark(graph, roots, count, live);
    for (Ref i = 0; i <= last; i++) {
        Ref operands[3] = {0};
        for (int k = 0; live[i] && k < operand_count(graph->nodes[i].operation); k++)
            operands[k] = images[graph->nodes[i].operands[k]];
        images[i] = live[i] ? mapping(graph, i, operands, context) : REF_ZERO;
    }
    for (size_t i = 0; i < count; i++)
        results[i] = images[roots[i]];
    pool_free(pool);
}

typedef struct {
    Ref (*replace)(Graph *graph, Ref leaf, const void *context);
    const void *context;
} Substitution;

static Ref substituted(Graph *graph, Ref node, const Ref images[3], const void *context)
{
    const Substitution *substitution = context;
    Operation operation = graph->nodes[node].operation;
    return operand_count(operation) == 0 ? substitution->replace(graph, node, substitution->context)
                                         : graph_apply(graph, operation, images);
}

void graph_substitute(Graph *graph, Ref *roots, size_t count,
                      Ref (*replace)(Graph *graph, Ref leaf, const void *context),
                      const void *context)
{
    map_roots(graph, roots, count, substituted, &(Substitution){replace, context}, roots);
}

#define TIMES(a, b) graph_binary(graph, DO_MULTIPLY, a, b)
#define OVER(a, b) graph_binary(graph, DO_DIVIDE, a, b)
#define PLUS(a, b) graph_binary(graph, DO_ADD, a, b)
#define MINUS(a, b) graph_binary(graph, DO_SUBTRACT, a, b)

/* An empty compartment under a root or a power has no slope to pass on, rather than 0 times
 * infinity. */
static Ref unless_zero(Graph *graph, Ref a, Ref slope)
{
    return graph_choice(graph, graph_binary(graph, DO_EQUAL, a, REF_ZERO), REF_ZERO, slope);
}

/* Of a function of one argument, by that. */
static Ref slope_of(Graph *graph, Ref node)
{
    Operation operation = graph->nodes[node].operation;
    Ref a = graph->nodes[node].operands[0], half = graph_number(graph, 0.5);
    switch (operation) {
    case DO_EXP:
        return node;
    case DO_SQRT:
        return unless_zero(graph, a, OVER(half, node));
    case DO_ABS:
        return graph_choice(graph, graph_binary(graph, DO_LESS, a, REF_ZERO),
                            graph_number(graph, -1), REF_ONE);
    case DO_SIN:
        return graph_unary(graph, DO_COS, a);
    case DO_COS:
        return MINUS(REF_ZERO, graph_unary(graph, DO_SIN, a));
    case DO_TAN:
        return PLUS(REF_ONE, TIMES(node, node));
    case DO_ASIN:
    case DO_ACOS:
        return OVER(graph_number(graph, operation == DO_ASIN ? 1 : -1),
                    graph_unary(graph, DO_SQRT, MINUS(REF_ONE, TIMES(a, a))));
    case DO_ATAN:
        return OVER(REF_ONE, PLUS(REF_ONE, TIMES(a, a)));
    case DO_PHI:
    case DO_LOG_PHI:
        return graph_unary(
            graph, DO_EXP,
            MINUS(MINUS(graph_number(graph, -log(2 * M_PI) / 2), TIMES(half, TIMES(a, a))),
                  operation == DO_PHI ? REF_ZERO : node));
    case DO_GAMLN:
        return graph_unary(graph, DO_DIGAMMA, a);
    case DO_DIGAMMA: /* only in a variance, of an EPS inside GAMLN */
        return graph_number(graph, NAN);
    default:
        return REF_ZERO;
    }
}

static Ref derived(Graph *graph, Ref node, const Ref slopes[3], const void *leaf)
{
    GraphNode own = graph->nodes[node];
    Ref a = own.operands[0], b = own.operands[1];
    if (operand_count(own.operation) == 0)
        return node == *(const Ref *)leaf ? REF_ONE : REF_ZERO;
    if (!(slopes[0] | slopes[1] | slopes[2]))
        return REF_ZERO;
    switch (own.operation) {
    case DO_NEGATE:
    case DO_ADD:
    case DO_SUBTRACT:
        return graph_apply(graph, own.operation, slopes);
    case DO_MULTIPLY:
        return PLUS(TIMES(slopes[0], b), TIMES(a, slopes[1]));
    case DO_DIVIDE:
        return TIMES(MINUS(slopes[0], TIMES(node, slopes[1])), OVER(REF_ONE, b));
    case DO_LOG:
        return OVER(slopes[0], a);
    case DO_POWER:
        return unless_zero(graph, a,
                           TIMES(node, PLUS(TIMES(slopes[0], OVER(b, a)),
                                            TIMES(slopes[1], graph_unary(graph, DO_LOG, a)))));
    case DO_CHOOSE:
        return graph_choice(graph, a, slopes[1], slopes[2]);
    default:
        return TIMES(slope_of(graph, node), slopes[0]);
    }
}

void graph_derive(Graph *graph, const Ref *roots, size_t count, Ref leaf, Ref *derivatives)
{
    map_roots(graph, roots, count, derived, &leaf, derivatives);
}
