/* Learns from the Jacobian of DADT how the amounts can be solved, however the code spells them. */
#include "pk/code/equations.h"

#include <string.h>

typedef Ref Jacobian[MAX_COMPARTMENTS][MAX_COMPARTMENTS]; /* by column, then row */

Ref *with_eta_slopes(Graph *graph, const Ref *refs, size_t count, size_t etas)
{
    Ref *all = POOL_NEW(graph->pool, Ref, count * (1 + etas));
    Ref *slopes = pool_copy(graph->pool, refs, count, sizeof *refs);
    for (size_t a = 0; a <= etas; a++) {
        if (a > 0)
            graph_derive(graph, refs, count, graph_leaf(graph, LEAF_ETA, a - 1), slopes);
        for (size_t i = 0; i < count; i++)
            all[i * (1 + etas) + a] = slopes[i];
    }
    return all;
}

/* The dosing, and then `more`. */
static Routine routine_with_dosing(Pool *pool, Graph *graph, const Equations *equations,
                                   const Ref *more, size_t count, size_t sloped, Carries carries,
                                   const Program *program)
{
    size_t first = program->compartments * DOSING_KINDS, stride = 1 + program->etas;
    Ref *refs = POOL_NEW(graph->pool, Ref, first + count);
    memcpy(refs, equations->dosing, first * sizeof *refs);
    memcpy(refs + first, more, sloped * sizeof *refs);
    Ref *roots = with_eta_slopes(graph, refs, first + count, program->etas);
    for (size_t i = sloped; i < count; i++)
        roots[(first + i) * stride] = more[i];
    return routine_new(pool, graph, roots, (first + count) * stride, carries);
}

Ref without_amounts(Graph *graph, Ref leaf, const void *context)
{
    (void)context;
    return graph->nodes[leaf].operation == LEAF_AMOUNT ? REF_ZERO : leaf;
}

/* Whether nothing but `only` and the compartment itself flows into it. */
static bool fed_only_by(const Program *program, Jacobian jacobian, size_t compartment, size_t only)
{
    for (size_t from = 0; from < program->compartments; from++) {
        if (jacobian[from][compartment] && from != compartment && from != only)
            return false;
    }
    return true;
}

/*
 * The centre's amount is that of a mammillary model, whatever else a side compartment loses: with
 * k21 its whole outflow, and k12 k21 the product of the two rates of exchange.
 */
static void find_star(Graph *graph, Jacobian jacobian, Program *program, Ref rates[STAR_RATES])
{
    const Sampling *sampling = &program->sampling;
    Star star = {1, (int)program->facts.source.default_observation - 1, -1};
    for (size_t k = 0; k < sampling->read_count; k++) {
        bool is_level = sampling->reads[k] == program->compartments;
        if (k > 0 && !is_level)
            return;
        star.central = is_level ? star.central : (int)sampling->reads[k];
    }
    size_t centre = (size_t)star.central;
    rates[STAR_K10] = graph_unary(graph, DO_NEGATE, jacobian[centre][centre]);
    for (size_t side = 0; side < program->compartments; side++) {
        Ref back = jacobian[side][centre],
            out = graph_unary(graph, DO_NEGATE, jacobian[side][side]);
        if (side == centre || !back)
            continue;
        bool is_depot = !jacobian[centre][side];
        if (!out || !fed_only_by(program, jacobian, side, centre) ||
            (is_depot ? star.depot >= 0 : star.modes == 3))
            return;
        Ref share = back == out ? REF_ONE : graph_binary(graph, DO_DIVIDE, back, out);
        if (is_depot) {
            star.depot = (int)side;
            star.leaks = share != REF_ONE;
            rates[STAR_KA] = out;
            rates[STAR_YIELD] = share;
            continue;
        }
        rates[2 * star.modes] = out;
        rates[2 * star.modes - 1] = graph_binary(graph, DO_MULTIPLY, jacobian[centre][side], share);
        rates[STAR_K10] =
            graph_binary(graph, DO_SUBTRACT, rates[STAR_K10], rates[2 * star.modes++ - 1]);
    }
    program->star = star;
}

static void list_flows(Pool *pool, Jacobian jacobian, Program *program)
{
    ProgramFacts *facts = &program->facts;
    for (int from = 0; from < (int)program->compartments; from++) {
        size_t before = facts->flow_count;
        for (int to = 0; to < (int)program->compartments; to++) {
            if (to != from && jacobian[from][to])
                PUSH(pool, facts->flows, facts->flow_count) = (Flow){from, to};
        }
        if (jacobian[from][from] && facts->flow_count == before)
            PUSH(pool, facts->flows, facts->flow_count) = (Flow){from, -1};
    }
}

void system_compile(Pool *pool, Graph *graph, const Equations *equations, Carries carries,
                    Program *program)
{
    size_t n = program->compartments;
    General *general = &program->general;
    Jacobian jacobian;
    Ref refs[MAX_COMPARTMENTS * (1 + MAX_COMPARTMENTS)];
    memcpy(refs, equations->changes, n * sizeof *refs);
    bool linear = true;
    for (size_t column = 0; column < n; column++) {
        graph_derive(graph, equations->changes, n, graph_leaf(graph, LEAF_AMOUNT, column),
                     jacobian[column]);
        for (size_t row = 0; row < n; row++) {
            if (!jacobian[column][row])
                continue;
            linear &= !(graph_needs(graph, jacobian[column][row]) & (ON_AMOUNT | ON_TIME));
            refs[n + general->entry_count] = jacobian[column][row];
            PUSH(pool, general->entries, general->entry_count) =
                (Entry){(uint8_t)row, (uint8_t)column};
        }
    }
    /* A condition on an amount has no derivative, and so does not show in the Jacobian. */
    const bool *live = graph_live(graph, equations->changes, n);
    for (Ref i = 0; i < graph->count; i++) {
        const GraphNode *node = &graph->nodes[i];
        bool steps = node->operation == DO_INT ||
                     (node->operation >= DO_LESS && node->operation <= DO_EQUAL);
        linear &= !live[i] || !(node->needs & ON_TIME || (steps && node->needs & ON_AMOUNT));
    }
    if (linear)
        graph_substitute(graph, refs, n, without_amounts, NULL);
    for (size_t row = 0; row < n && linear; row++)
        general->has_input |= refs[row] != REF_ZERO;
    program->facts.linear = linear;
    list_flows(pool, jacobian, program);
    size_t count = n + general->entry_count;
    general->routine = routine_with_dosing(pool, graph, equations, refs, count, linear ? count : n,
                                           carries, program);

    Ref rates[STAR_RATES] = {0};
    if (n > 0 && linear && !general->has_input && !program->has[DOSING_INITIAL] &&
        !program->facts.source.initially_off)
        find_star(graph, jacobian, program, rates);
    /* The difference loses digits that a built-in model has. */
    if (equations->star[STAR_K10] &&
        program->star.central + 1 == (int)program->facts.source.default_observation)
        rates[STAR_K10] = equations->star[STAR_K10];
    if (program->star.modes > 0)
        program->star.routine = routine_with_dosing(pool, graph, equations, rates, STAR_RATES,
                                                    STAR_RATES, carries, program);
}
