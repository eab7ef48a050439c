/* PREDPP's models: from the variables of $PK and $DES to each compartment's rate of change. */
#include "pk/code/equations.h"

#include <string.h>

/* The micro constants from each TRANS. Names that end in __ are pkcov's own. */
#define FROM_ROOTS "K10__=ALPHA*BETA/K21__\nK12__=ALPHA+BETA-K21__-K10__"
#define FROM_THREE_ROOTS                                                                        \
    "K10__=ALPHA*BETA*GAMMA/(K21__*K31__)\nSUM__=ALPHA+BETA+GAMMA\n"                            \
    "K13__=(ALPHA*BETA+ALPHA*GAMMA+BETA*GAMMA+K31__*(K31__-SUM__)-K10__*K21__)/(K21__-K31__)\n" \
    "K12__=SUM__-K10__-K13__-K21__-K31__"
#define FROM_VSS "K10__=CL/V\nK12__=Q/V\nK21__=Q/(VSS-V)"
#define FROM_AOB "K21__=(AOB*BETA+ALPHA)/(AOB+1)\n" FROM_ROOTS

static const struct {
    int advan, trans;
    const char *needs; /* a name after a | will do instead */
    const char *code;
} translations[] = {
    {1, 1, "K", "K10__=K"},
    {1, 2, "CL,V|V1", "K10__=CL/V"},
    {2, 1, "K,KA", "K10__=K"},
    {2, 2, "CL,V|V2,KA", "K10__=CL/V"},
    {3, 1, "K,K12,K21", "K10__=K\nK12__=K12\nK21__=K21"},
    {3, 3, "CL,V,Q,VSS", FROM_VSS},
    {3, 4, "CL,V1|V,Q,V2", "K10__=CL/V1\nK12__=Q/V1\nK21__=Q/V2"},
    {3, 5, "AOB,ALPHA,BETA", FROM_AOB},
    {3, 6, "ALPHA,BETA,K21", "K21__=K21\n" FROM_ROOTS},
    {4, 1, "K,K23,K32,KA", "K10__=K\nK12__=K23\nK21__=K32"},
    {4, 3, "CL,V,Q,VSS,KA", FROM_VSS},
    {4, 4, "CL,V2|V,Q,V3,KA", "K10__=CL/V2\nK12__=Q/V2\nK21__=Q/V3"},
    {4, 5, "AOB,ALPHA,BETA,KA", FROM_AOB},
    {4, 6, "ALPHA,BETA,K32,KA", "K21__=K32\n" FROM_ROOTS},
    {10, 1, "VM,KM", ""},
    {11, 1, "K,K12,K21,K13,K31", "K10__=K\nK12__=K12\nK21__=K21\nK13__=K13\nK31__=K31"},
    {11, 4, "CL,V1,Q2,V2,Q3,V3", "K10__=CL/V1\nK12__=Q2/V1\nK21__=Q2/V2\nK13__=Q3/V1\nK31__=Q3/V3"},
    {11, 6, "ALPHA,BETA,GAMMA,K21,K31", "K21__=K21\nK31__=K31\n" FROM_THREE_ROOTS},
    {12, 1, "K,K23,K32,K24,K42,KA", "K10__=K\nK12__=K23\nK21__=K32\nK13__=K24\nK31__=K42"},
    {12, 4, "CL,V2,Q3,V3,Q4,V4,KA",
     "K10__=CL/V2\nK12__=Q3/V2\nK21__=Q3/V3\nK13__=Q4/V2\nK31__=Q4/V4"},
    {12, 6, "ALPHA,BETA,GAMMA,K32,K42,KA", "K21__=K32\nK31__=K42\n" FROM_THREE_ROOTS},
};

/* A data item may stand for a parameter. */
static Ref value_of(Scope *scope, const char *name, Ref otherwise)
{
    const Variable *variable = scope_find(scope, "%s", name);
    return variable ? variable->value
           : scope_item(scope, name) >= 0 && otherwise == REF_ZERO
               ? graph_leaf(scope->graph, LEAF_ITEM, (size_t)scope_item(scope, name))
               : otherwise;
}

static bool translate(Scope *scope)
{
    Pool *pool = scope->graph->pool;
    const ProgramSource *source = scope->source;
    size_t row = 0;
    while (row < COUNT_OF(translations) &&
           (translations[row].advan != source->advan || translations[row].trans != source->trans))
        row++;
    scope->line = source->pk.line;
    if (row == COUNT_OF(translations))
        return SCOPE_FAIL(scope, "ADVAN%d has no TRANS%d", source->advan, source->trans);
    Texts needs = text_split(pool, translations[row].needs, ","), lines = {0};
    for (size_t i = 0; i < needs.count; i++) {
        Texts names = text_split(pool, needs.items[i], "|");
        if (value_of(scope, names.items[0], REF_ZERO) || scope_find(scope, "%s", names.items[0]))
            continue;
        if (!scope_find(scope, "%s", names.items[names.count - 1]))
            return SCOPE_FAIL(scope, "ADVAN%d TRANS%d needs %s, which $PK does not define",
                              source->advan, source->trans, names.items[0]);
        texts_printf(pool, &lines, "%s=%s", names.items[0], names.items[1]);
    }
    texts_add(pool, &lines, translations[row].code);
    scope->hook_count = 0; /* these lines are not the user's */
    return scope_run(scope, BLOCK_DES, (Code){texts_join(pool, lines, "\n"), source->pk.line});
}

/* A negative `to` is out of the body. */
static void add_flow(Graph *graph, Equations *equations, int from, int to, Ref rate)
{
    Ref flow = graph_binary(graph, DO_MULTIPLY, rate, graph_leaf(graph, LEAF_AMOUNT, (size_t)from));
    equations->changes[from] = graph_binary(graph, DO_SUBTRACT, equations->changes[from], flow);
    if (to >= 0)
        equations->changes[to] = graph_binary(graph, DO_ADD, equations->changes[to], flow);
}

static bool read_built_in(Scope *scope, Equations *equations)
{
    static const char *const names[] = {"K10__", "K12__", "K21__", "K13__", "K31__"};
    Graph *graph = scope->graph;
    size_t hooks = scope->hook_count;
    if (!translate(scope))
        return false;
    scope->hook_count = hooks;
    if (scope->source->advan == 10) {
        Ref amount = graph_leaf(graph, LEAF_AMOUNT, 0);
        add_flow(
            graph, equations, 0, -1,
            graph_binary(graph, DO_DIVIDE, value_of(scope, "VM", REF_ZERO),
                         graph_binary(graph, DO_ADD, value_of(scope, "KM", REF_ZERO), amount)));
        return true;
    }
    Ref *star = equations->star;
    int central = (int)scope->source->default_observation - 1;
    for (size_t i = 0; i < COUNT_OF(names); i++)
        star[i] = value_of(scope, names[i], REF_ZERO);
    add_flow(graph, equations, central, -1, star[STAR_K10]);
    for (int side = central + 1; side < (int)scope->source->compartments.count; side++) {
        add_flow(graph, equations, central, side, star[2 * (side - central) - 1]);
        add_flow(graph, equations, side, central, star[2 * (side - central)]);
    }
    if (central > 0)
        add_flow(graph, equations, 0, central, value_of(scope, "KA", REF_ZERO));
    return true;
}

/* ADVAN5 and 7 take K12 or K1T2, and K10 for the way out. */
static bool read_general_linear(Scope *scope, Equations *equations)
{
    int count = (int)scope->source->compartments.count;
    bool *used = POOL_NEW(scope->graph->pool, bool, scope->count);
    for (int from = 1; from <= count; from++) {
        for (int to = 0; to <= count + 1; to++) {
            const Variable *rate = scope_find(scope, "K%dT%d", from, to);
            rate = rate ? rate : scope_find(scope, "K%d%d", from, to);
            if (!rate || to == from)
                continue;
            scope->line = rate->line;
            if (used[rate - scope->variables])
                return SCOPE_FAIL(scope, "%s names two flows; write it as K%dT%d", rate->name, from,
                                  to);
            used[rate - scope->variables] = true;
            add_flow(scope->graph, equations, from - 1, to > count ? -1 : to - 1, rate->value);
        }
    }
    return true;
}

static bool read_differential(Scope *scope, Equations *equations)
{
    size_t count = scope->source->compartments.count, found = 0, all = 0;
    for (size_t i = 0; i < count; i++) {
        const Variable *change = scope_find(scope, "DADT(%zu)", i + 1);
        equations->changes[i] = change ? change->value : REF_ZERO;
        found += change != NULL;
    }
    for (size_t i = 0; i < scope->count; i++)
        all += strncmp(scope->variables[i].name, "DADT(", 5) == 0;
    scope->line = scope->source->des.text ? scope->source->des.line : scope->source->pk.line;
    return (found > 0 && found == all) ||
           SCOPE_FAIL(scope, "ADVAN%d needs a $DES with DADT(1) to DADT(%zu), as $MODEL has it",
                      scope->source->advan, count);
}

bool equations_read_kinetics(Scope *scope, Equations *equations)
{
    static const char *const prefixes[] = {"F", "ALAG", "R", "D", "S"};
    const ProgramSource *source = scope->source;
    for (size_t i = 0; i < source->compartments.count; i++) {
        for (DosingKind kind = 0; kind < DOSING_KINDS; kind++) {
            const Variable *variable = kind == DOSING_INITIAL
                                           ? scope_find(scope, "A_0(%zu)", i + 1)
                                           : scope_find(scope, "%s%zu", prefixes[kind], i + 1);
            if (!variable && kind == DOSING_PER_SCALE && i + 1 == source->default_observation)
                variable = scope_find(scope, "SC");
            bool is_one = kind == DOSING_AVAILABLE || kind == DOSING_PER_SCALE;
            Ref value = variable && variable->block == BLOCK_PK ? variable->value
                        : is_one                                ? REF_ONE
                                                                : REF_ZERO;
            equations->dosing[i][kind] = kind == DOSING_PER_SCALE
                                             ? graph_binary(scope->graph, DO_DIVIDE, REF_ONE, value)
                                             : value;
        }
    }
    if (source->advan == 5 || source->advan == 7)
        return read_general_linear(scope, equations);
    if (source->advan <= 4 || (source->advan >= 10 && source->advan <= 12))
        return source->advan == 0 || read_built_in(scope, equations);
    return read_differential(scope, equations);
}
