/*
 * Code often transforms both sides: Y is a logarithm, a root or a Box-Cox power of a level, behind
 * guards and weights that pick an endpoint. This reads the level back out of it.
 */
#include "pk/code/equations.h"

enum {
    DEEPEST = 12 /* which also bounds the work, as shared nodes are visited again */
};

typedef struct {
    Ref level;
    bool transformed, logged;
    bool weighted; /* by what a record says, as with COM1*Y1 */
} Reading;

static bool is_level(const Graph *graph, Ref node)
{
    return graph_needs(graph, node) & (ON_AMOUNT | ON_ETA);
}

/* ABS(F) + 1E-30 is a guard, and no other level. */
static Ref unguarded(const Graph *graph, Ref node)
{
    GraphNode own = graph->nodes[node];
    int side = !graph_needs(graph, own.operands[0]);
    if (own.operation == DO_ADD && !graph_needs(graph, own.operands[!side]))
        return unguarded(graph, own.operands[side]);
    return own.operation == DO_ABS ? own.operands[0] : node;
}

static Reading read_node(Graph *graph, Ref node, int depth);

static Reading joined(Ref level, Reading a, Reading b)
{
    return (Reading){level, a.transformed || b.transformed, a.logged || b.logged, true};
}

static Reading read_choice(Graph *graph, GraphNode own, int depth)
{
    Reading yes = read_node(graph, own.operands[1], depth),
            no = read_node(graph, own.operands[2], depth);
    /* So is IF (F.GT.0) IPRED=LOG(F). */
    if (is_level(graph, own.operands[0]) && yes.transformed && !is_level(graph, no.level))
        return yes;
    if (is_level(graph, own.operands[0]) && no.transformed && !is_level(graph, yes.level))
        return no;
    return joined(graph_choice(graph, own.operands[0], yes.level, no.level), yes, no);
}

static Reading read_binary(Graph *graph, Ref node, int depth)
{
    GraphNode own = graph->nodes[node];
    int side = !is_level(graph, own.operands[0]);
    Ref other = own.operands[!side];
    bool adds = own.operation == DO_ADD || own.operation == DO_SUBTRACT;
    Reading inner = read_node(graph, own.operands[side], depth);
    if (!adds && !(graph_needs(graph, other) & ~(unsigned)(1 << LEAF_ITEM)))
        return (Reading){
            inner.transformed ? graph_choice(graph, other, inner.level, REF_ZERO) : node,
            inner.transformed, inner.logged, inner.weighted || graph_needs(graph, other)};
    if (!graph_needs(graph, other))
        return inner;
    Reading rest = read_node(graph, other, depth);
    if (own.operation == DO_ADD && inner.weighted && rest.weighted)
        return joined(graph_binary(graph, DO_ADD, inner.level, rest.level), inner, rest);
    if (adds && graph->nodes[own.operands[0]].operation == DO_LOG &&
        graph->nodes[own.operands[1]].operation == DO_LOG)
        return (Reading){graph_binary(graph, own.operation == DO_ADD ? DO_MULTIPLY : DO_DIVIDE,
                                      graph->nodes[own.operands[0]].operands[0],
                                      graph->nodes[own.operands[1]].operands[0]),
                         true, true};
    return (Reading){node};
}

static Reading read_node(Graph *graph, Ref node, int depth)
{
    GraphNode own = graph->nodes[node];
    Reading reading = {node};
    if (!is_level(graph, node) || depth == DEEPEST)
        return reading;
    if (own.operation == DO_LOG || own.operation == DO_SQRT ||
        (own.operation == DO_POWER && !graph_needs(graph, own.operands[1])))
        return (Reading){unguarded(graph, own.operands[0]), true, own.operation == DO_LOG};
    if (own.operation == DO_CHOOSE)
        reading = read_choice(graph, own, depth + 1);
    else if (own.operation >= DO_ADD && own.operation <= DO_DIVIDE)
        reading = read_binary(graph, node, depth + 1);
    reading.level = reading.transformed ? reading.level : node;
    return reading;
}

Ref level_behind(Graph *graph, Ref y, bool *logged)
{
    Reading reading = read_node(graph, y, 0);
    *logged = reading.logged;
    return reading.level;
}
