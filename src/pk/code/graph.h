/*
 * A model's code as one graph of expressions. Equal expressions share a node, an IF becomes a
 * choice between two values, and every node comes after its operands.
 */
#ifndef PKCOV_PK_CODE_GRAPH_H
#define PKCOV_PK_CODE_GRAPH_H

#include "pk/code/operation.h"
#include "pkcov/base/pool.h"

typedef uint32_t Ref;

enum {
    REF_ZERO,
    REF_ONE,
    MOST_NODES = 1 << 20,
};

/* What a node depends on, a bit for each kind of leaf. */
enum {
    ON_VALUE = 1 << LEAF_VALUE,
    ON_RECORD = 1 << LEAF_ITEM | 1 << LEAF_FACTOR | 1 << LEAF_CARRY,
    ON_ETA = 1 << LEAF_ETA,
    ON_EPS = 1 << LEAF_EPS,
    ON_AMOUNT = 1 << LEAF_AMOUNT,
    ON_TIME = 1 << LEAF_TIME,
};

typedef struct {
    Operation operation;
    Ref operands[3]; /* a leaf has its index in the first */
    double number;
    unsigned needs;
} GraphNode;

typedef struct {
    Pool *pool;
    GraphNode *nodes;
    size_t count;
    Ref *table; /* open addressing; 0 is free */
    size_t table_size;
    bool full; /* past MOST_NODES, after which every new node is zero */
} Graph;

Graph *graph_new(Pool *pool);
Ref graph_number(Graph *graph, double number);
Ref graph_leaf(Graph *graph, Operation kind, size_t index);
/* These fold constants and drop what changes nothing. */
Ref graph_unary(Graph *graph, Operation operation, Ref a);
Ref graph_binary(Graph *graph, Operation operation, Ref a, Ref b);
Ref graph_choice(Graph *graph, Ref condition, Ref yes, Ref no);
Ref graph_apply(Graph *graph, Operation operation, const Ref operands[3]);

static inline unsigned graph_needs(const Graph *graph, Ref node)
{
    return graph->nodes[node].needs;
}

/* A flag for each node so far: whether some root is computed from it. */
bool *graph_live(const Graph *graph, const Ref *roots, size_t count);
/* Rebuilds the roots in place, with `replace`'s answer for each leaf. */
void graph_substitute(Graph *graph, Ref *roots, size_t count,
                      Ref (*replace)(Graph *graph, Ref leaf, const void *context),
                      const void *context);
/* The derivative of each root by a leaf. */
void graph_derive(Graph *graph, const Ref *roots, size_t count, Ref leaf, Ref *derivatives);

#endif
