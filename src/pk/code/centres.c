/*
 * Finds each eta's centre, as compiled.h describes it, in any code. The objective's derivative by
 * a THETA that only moves centres then follows from those by the etas, and needs no prediction.
 */
#include "pk/code/equations.h"

typedef struct {
    Graph *graph;
    size_t size; /* of the graph when the search began */
    const bool *live;
    uint32_t *uses;
    Ref *user;       /* the last */
    uint8_t *spared; /* by node: 1 + the operand that is part of a centre; or 0 */
} Search;

static void count_uses(Search *search, const Ref *roots, size_t count)
{
    for (size_t i = 0; i < count; i++)
        search->uses[roots[i]] += 2;
    for (Ref i = 0; i < search->size; i++) {
        const GraphNode *node = &search->graph->nodes[i];
        for (int k = 0; search->live[i] && k < operand_count(node->operation); k++) {
            search->uses[node->operands[k]]++;
            search->user[node->operands[k]] = i;
        }
    }
}

/* Goes up from the eta through sums, one EXP and products, while nothing else reads them. */
static Ref find_centre(Search *search, Ref *top)
{
    Graph *graph = search->graph;
    Ref sum = REF_ZERO, product = REF_ONE;
    bool exponentiated = false;
    while (*top < search->size && search->uses[*top] == 1) {
        Ref user = search->user[*top];
        GraphNode node = graph->nodes[user];
        int side = node.operands[0] == *top;
        Ref other = node.operands[side];
        bool fixed = !(graph_needs(graph, other) & ~(ON_VALUE | ON_RECORD));
        bool adds =
            !exponentiated && (node.operation == DO_ADD || (node.operation == DO_SUBTRACT && side));
        bool scales = exponentiated &&
                      (node.operation == DO_MULTIPLY || (node.operation == DO_DIVIDE && side));
        if (search->spared[user] || (scales && !fixed) ||
            !(adds || scales || (!exponentiated && node.operation == DO_EXP)))
            break;
        exponentiated |= node.operation == DO_EXP;
        if ((adds || scales) && fixed) {
            *(adds ? &sum : &product) =
                graph_binary(graph, node.operation, adds ? sum : product, other);
            search->spared[user] = (uint8_t)(1 + side);
        }
        *top = user;
    }
    *top = exponentiated ? *top : REF_ZERO;
    return graph_binary(graph, DO_ADD, sum,
                        graph_unary(graph, DO_LOG, graph_unary(graph, DO_ABS, product)));
}

/* What the roots are computed from, other than through the centres. */
static bool *reached_otherwise(const Search *search, const Ref *roots, size_t count,
                               Carries carries)
{
    const Graph *graph = search->graph;
    bool *reached = POOL_NEW(graph->pool, bool, search->size);
    for (size_t i = 0; i < count; i++)
        reached[roots[i]] = true;
    /* A value that is carried from record to record has no derivative here. */
    for (Ref i = 0; i < search->size; i++) {
        if (search->live[i] && graph->nodes[i].operation == LEAF_CARRY)
            reached[carries.finals[graph->nodes[i].operands[0]]] = true;
    }
    for (Ref i = (Ref)search->size; i-- > 0;) {
        for (int k = 0; reached[i] && k < operand_count(graph->nodes[i].operation); k++)
            reached[graph->nodes[i].operands[k]] |= search->spared[i] != 1 + k;
    }
    return reached;
}

void centres_compile(Pool *pool, Graph *graph, const Ref *roots, size_t count,
                     const Equations *equations, Carries carries, Program *program)
{
    Pool *scratch = graph->pool;
    Centres *centres = &program->centres;
    Search search = {graph,
                     graph->count,
                     routine_live(graph, roots, count, carries),
                     POOL_NEW(scratch, uint32_t, graph->count),
                     POOL_NEW(scratch, Ref, graph->count),
                     POOL_NEW(scratch, uint8_t, graph->count)};
    count_uses(&search, roots, count);
    Ref *outputs = NULL, slopes[MAX_ETAS];
    size_t total = 0, dosed = program->facts.source.default_dose;
    centres->lag_eta = -1;
    for (size_t a = 0; a < program->etas; a++) {
        Ref top = graph_leaf(graph, LEAF_ETA, a), centre = find_centre(&search, &top);
        PUSH(scratch, outputs, total) = centre;
        if (dosed && top != REF_ZERO && top == equations->dosing[dosed - 1][DOSING_LAG] &&
            centres->lag_eta < 0)
            centres->lag_eta = (int)a;
    }
    const bool *reached = reached_otherwise(&search, roots, count, carries);
    for (Ref i = 0; i < search.size; i++) {
        GraphNode leaf = graph->nodes[i];
        if (!search.live[i] || reached[i] ||
            (leaf.operation != LEAF_VALUE && leaf.operation != LEAF_FACTOR))
            continue;
        graph_derive(graph, outputs, program->etas, i, slopes);
        for (size_t a = 0; a < program->etas; a++) {
            if (slopes[a] == REF_ZERO)
                continue;
            PUSH(pool, centres->inputs, centres->count) =
                (CentreInput){leaf.operation, leaf.operands[0], a};
            PUSH(scratch, outputs, total) = leaf.operation == LEAF_FACTOR
                                                ? graph_binary(graph, DO_MULTIPLY, slopes[a], i)
                                                : slopes[a];
        }
    }
    centres->routine = routine_new(pool, graph, outputs, total, carries);
}
