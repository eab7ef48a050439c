/* From abbreviated code to the routines of compiled.h. Derivatives are taken symbolically, once. */
#include "pk/code/equations.h"

#include <string.h>

typedef struct {
    Pool *pool; /* of the program */
    Scope *scope;
    Graph *graph;
    Equations equations;
    Carries carries;
    Program *program;
} Compiler;

static Ref *all_refs(Equations *equations)
{
    return (Ref *)equations;
}

static bool run_code(Scope *scope, Equations *equations)
{
    const ProgramSource *source = scope->source;
    *equations = (Equations){0};
    if (!scope_run(scope, BLOCK_PK, source->pk) || !scope_run(scope, BLOCK_DES, source->des) ||
        !equations_read_kinetics(scope, equations) || !scope_run(scope, BLOCK_ERROR, source->error))
        return false;
    const Variable *y = scope_find(scope, "Y"), *prediction = scope_find(scope, "IPRED");
    prediction = prediction ? prediction : scope_find(scope, "IPRE");
    scope->line = source->error.line;
    if (!y)
        return SCOPE_FAIL(scope, "the code does not define Y");
    equations->y = y->value;
    equations->flag = scope_find(scope, "F_FLAG")->value;
    equations->exit = scope_find(scope, "EXIT")->value;
    equations->prediction = prediction ? prediction->value : graph_number(scope->graph, NAN);
    for (size_t p = 0; p < scope->hook_count; p++) {
        const Variable *parameter = scope_find(scope, "%s", scope->hooks[p].name);
        equations->parameters[p] = parameter ? parameter->value : REF_ZERO;
    }
    return true;
}

static Ref refuse(Scope *scope, const char *format, const Variable *variable)
{
    Pool *pool = scope->graph->pool;
    PUSH(pool, scope->refusals, scope->refusal_count) =
        (Refusal){pool_printf(pool, "%s%s", variable->name, format), variable->first_line};
    return graph_leaf(scope->graph, LEAF_REFUSED, scope->refusal_count - 1);
}

/* As in NM-TRAN, a random variable is 0 where no branch defines it, and any other keeps its value.
 */
static Ref resolve_carry(Graph *graph, Ref leaf, const void *context)
{
    Scope *scope = (Scope *)context;
    if (graph->nodes[leaf].operation != LEAF_CARRY)
        return leaf;
    const Variable *variable = &scope->variables[graph->nodes[leaf].operands[0]];
    bool random = graph_needs(graph, variable->value) & (ON_ETA | ON_EPS | ON_AMOUNT | ON_TIME);
    if (!variable->assigned)
        return refuse(scope, " is not defined; check its spelling, or assign it first", variable);
    if (random && variable->recurs)
        return refuse(scope,
                      ", a random variable that is carried from record to record, is not supported",
                      variable);
    return random || variable->block == BLOCK_DES ? REF_ZERO : leaf;
}

static void resolve_carries(Compiler *compiler)
{
    Scope *scope = compiler->scope;
    Ref *refs = POOL_NEW(compiler->graph->pool, Ref, scope->count + EQUATION_REFS);
    bool *recurs = POOL_NEW(compiler->graph->pool, bool, scope->count);
    for (size_t i = 0; i < scope->count; i++) {
        refs[i] = scope->variables[i].value;
        recurs[i] = scope->variables[i].recurs || scope->variables[i].revised;
        if (scope->samples_only && scope->variables[i].block == BLOCK_ERROR)
            refs[i] = graph_choice(
                compiler->graph,
                graph_leaf(compiler->graph, LEAF_ITEM, (size_t)scope_item(scope, "EVID")),
                scope->variables[i].carry, refs[i]);
    }
    memcpy(refs + scope->count, &compiler->equations, sizeof(Equations));
    graph_substitute(compiler->graph, refs, scope->count + EQUATION_REFS, resolve_carry, scope);
    memcpy(&compiler->equations, refs + scope->count, sizeof(Equations));
    compiler->carries = (Carries){refs, recurs};
}

static Ref without_eps(Graph *graph, Ref leaf, const void *context)
{
    (void)context;
    return graph->nodes[leaf].operation == LEAF_EPS ? REF_ZERO : leaf;
}

/* To the first order in the epsilons, as NONMEM takes it. */
static Ref residual_variance(Compiler *compiler)
{
    Graph *graph = compiler->graph;
    const ProgramSource *source = compiler->scope->source;
    Ref slopes[MAX_EPSILONS], variance = REF_ZERO;
    for (size_t i = 0; i < source->eps_count; i++)
        graph_derive(graph, &compiler->equations.y, 1, graph_leaf(graph, LEAF_EPS, i), &slopes[i]);
    graph_substitute(graph, slopes, source->eps_count, without_eps, NULL);
    for (size_t i = 0; i < source->eps_count; i++) {
        for (size_t j = 0; j <= i; j++) {
            size_t slot =
                source->sigma_slots ? source->sigma_slots[i * source->eps_count + j] : NO_SLOT;
            Ref sigma = slot != NO_SLOT                  ? graph_leaf(graph, LEAF_VALUE, slot)
                        : !source->sigma_slots && i == j ? REF_ONE
                                                         : REF_ZERO;
            sigma = graph_binary(graph, DO_MULTIPLY, sigma, graph_number(graph, i == j ? 1 : 2));
            variance =
                graph_binary(graph, DO_ADD, variance,
                             graph_binary(graph, DO_MULTIPLY, sigma,
                                          graph_binary(graph, DO_MULTIPLY, slopes[i], slopes[j])));
        }
    }
    return variance;
}

/* Takes the logarithm into the branches, where it may meet PHI. */
static Ref log_of_branches(Graph *graph, Ref node, int depth)
{
    GraphNode own = graph->nodes[node];
    if (own.operation != DO_CHOOSE || depth == 8)
        return graph_unary(graph, DO_LOG, node);
    return graph_choice(graph, own.operands[0], log_of_branches(graph, own.operands[1], depth + 1),
                        log_of_branches(graph, own.operands[2], depth + 1));
}

enum {
    OUTPUT_SHOWN = SAMPLE_OUTPUTS,
    OUTPUT_LEVEL,
};

static void find_outputs(Compiler *compiler, Ref outputs[OUTPUT_LEVEL + 1])
{
    Graph *graph = compiler->graph;
    const Equations *equations = &compiler->equations;
    ProgramFacts *facts = &compiler->program->facts;
    Ref variance = residual_variance(compiler),
        plain[] = {equations->y, equations->prediction, equations->flag, equations->exit};
    graph_substitute(graph, plain, COUNT_OF(plain), without_eps, NULL);
    Ref y = plain[0], flag = plain[2], observed = graph_binary(graph, DO_EQUAL, flag, REF_ZERO);
    Ref deviance = graph_choice(
        graph, graph_binary(graph, DO_EQUAL, flag, REF_ONE),
        graph_binary(graph, DO_MULTIPLY, graph_number(graph, -2), log_of_branches(graph, y, 0)), y);
    outputs[SAMPLE_MEAN] = graph_choice(graph, plain[3], graph_number(graph, NAN),
                                        graph_choice(graph, observed, y, deviance));
    outputs[SAMPLE_VARIANCE] = graph_choice(graph, observed, variance, graph_number(graph, -1));
    Ref shown = graph_choice(graph, observed, y,
                             graph_needs(graph, plain[1]) >> LEAF_REFUSED ? graph_number(graph, NAN)
                                                                          : plain[1]);
    outputs[OUTPUT_LEVEL] = level_behind(graph, shown, &facts->predicts_log);
    outputs[OUTPUT_SHOWN] = facts->source.logged ? outputs[OUTPUT_LEVEL] : shown;
    facts->has_likelihood = observed != REF_ONE;
    const bool *live = graph_live(graph, &outputs[SAMPLE_MEAN], 1);
    for (Ref i = 0; i < graph->count && facts->has_likelihood; i++)
        facts->censors |= live[i] && (graph->nodes[i].operation == DO_PHI ||
                                      graph->nodes[i].operation == DO_LOG_PHI);
    facts->interacts = graph_needs(graph, variance) & (ON_ETA | ON_AMOUNT);
}

static void compile_sampling(Compiler *compiler, const Ref outputs[OUTPUT_LEVEL + 1])
{
    Graph *graph = compiler->graph;
    Program *program = compiler->program;
    Sampling *sampling = &program->sampling;
    const bool *live = graph_live(graph, outputs, OUTPUT_LEVEL + 1);
    for (size_t size = graph->count, i = 0; i <= program->compartments; i++) {
        Ref amount = graph_leaf(graph, LEAF_AMOUNT, i);
        if (amount < size && live[amount])
            PUSH(compiler->pool, sampling->reads, sampling->read_count) = i;
        program->facts.reads_level = amount < size && live[amount];
    }
    size_t stride = 1 + sampling->read_count + program->etas;
    Ref *roots = POOL_NEW(graph->pool, Ref, SAMPLE_OUTPUTS * stride + 2), slopes[OUTPUT_LEVEL + 1];
    memcpy(slopes, outputs, sizeof slopes);
    for (size_t k = 0; k < stride; k++) {
        bool by_eta = k > sampling->read_count;
        if (k > 0)
            graph_derive(graph, outputs, OUTPUT_LEVEL + 1,
                         by_eta ? graph_leaf(graph, LEAF_ETA, k - 1 - sampling->read_count)
                                : graph_leaf(graph, LEAF_AMOUNT, sampling->reads[k - 1]),
                         slopes);
        for (size_t i = 0; i < SAMPLE_OUTPUTS; i++) {
            roots[i * stride + k] = slopes[i];
            sampling->direct |=
                (by_eta && slopes[i] != REF_ZERO) || graph_needs(graph, slopes[i]) & ON_TIME;
        }
        if (k == 1 && sampling->read_count == 1) {
            Ref empty = outputs[OUTPUT_LEVEL];
            graph_substitute(graph, &empty, 1, without_amounts, NULL);
            sampling->proportional =
                empty == REF_ZERO &&
                !(graph_needs(graph, slopes[OUTPUT_LEVEL]) & (ON_AMOUNT | ON_TIME));
        }
    }
    memcpy(&roots[SAMPLE_OUTPUTS * stride], &outputs[OUTPUT_SHOWN], 2 * sizeof *roots);
    sampling->routine =
        routine_new(compiler->pool, graph, roots, SAMPLE_OUTPUTS * stride + 2, compiler->carries);
    /* The amounts are handed over in the order of the reads. */
    Loads amounts = sampling->routine.loads[LEAF_AMOUNT];
    for (Load *load = amounts.items; load < amounts.items + amounts.count; load++) {
        uint32_t k = 0;
        while (sampling->reads[k] != load->from)
            k++;
        load->from = k;
    }
}

static bool check_refusals(Compiler *compiler, const bool *live, size_t size)
{
    Scope *scope = compiler->scope;
    for (Ref i = 0; i < size; i++) {
        const GraphNode *node = &compiler->graph->nodes[i];
        if (!live[i] || (node->operation != LEAF_REFUSED && node->operation != LEAF_EPS))
            continue;
        if (node->operation == LEAF_EPS)
            return SCOPE_FAIL(scope, "an EPS can enter only Y");
        scope->line = scope->refusals[node->operands[0]].line;
        return SCOPE_FAIL(scope, "%s", scope->refusals[node->operands[0]].why);
    }
    return true;
}

static Ref with_newind(Graph *graph, Ref leaf, const void *context)
{
    const Ref *pair = context;
    (void)graph;
    return leaf == pair[0] ? pair[1] : leaf;
}

/* Subjects are taken in any order, so none is the first. */
static bool check_newind(Compiler *compiler, const Ref *roots, size_t count, const bool *live)
{
    Graph *graph = compiler->graph;
    Scope *scope = compiler->scope;
    size_t size = graph->count, total = 0;
    int item = scope_item(scope, "NEWIND");
    Ref leaf = item < 0 ? REF_ZERO : graph_leaf(graph, LEAF_ITEM, (size_t)item), *first = NULL;
    if (item < 0 || leaf >= size || !live[leaf])
        return true;
    for (size_t i = 0; i < count + scope->count; i++) {
        Ref ref = i < count ? roots[i] : compiler->carries.finals[i - count];
        if (live[ref])
            PUSH(graph->pool, first, total) = ref;
    }
    Ref *later = pool_copy(graph->pool, first, total, sizeof *first);
    graph_substitute(graph, first, total, with_newind, (Ref[]){leaf, REF_ZERO});
    graph_substitute(graph, later, total, with_newind, (Ref[]){leaf, REF_ONE});
    scope->line = scope->source->pk.text ? scope->source->pk.line : scope->source->error.line;
    return !first || memcmp(first, later, total * sizeof *first) == 0 ||
           SCOPE_FAIL(scope, "code that tells NEWIND 0 from 1 is not supported; test NEWIND.NE.2");
}

static bool *items_behind(Compiler *compiler, const Ref *roots, size_t count)
{
    bool *items = POOL_NEW(compiler->pool, bool, compiler->scope->source->item_count);
    const bool *live = routine_live(compiler->graph, roots, count, compiler->carries);
    for (Ref i = 0; i < compiler->graph->count; i++) {
        if (live[i] && compiler->graph->nodes[i].operation == LEAF_ITEM)
            items[compiler->graph->nodes[i].operands[0]] = true;
    }
    return items;
}

/* The items whose comparisons choose what a sample's prediction is of. */
static bool *items_that_choose(Compiler *compiler, Ref mean)
{
    Graph *graph = compiler->graph;
    Ref *conditions = NULL;
    size_t count = 0;
    const bool *live = graph_live(graph, &mean, 1);
    for (Ref i = 0; i < graph->count; i++) {
        const GraphNode *node = &graph->nodes[i];
        bool switches =
            node->operation == DO_CHOOSE &&
            (graph_needs(graph, node->operands[1]) ^ graph_needs(graph, node->operands[2]) ||
             node->needs & ON_AMOUNT || !(node->needs & ON_VALUE));
        if (live[i] && switches && !(graph_needs(graph, node->operands[0]) & ~ON_RECORD))
            PUSH(graph->pool, conditions, count) = node->operands[0];
    }
    return items_behind(compiler, conditions, count);
}

/* Which etas and values act on the amounts. */
static void survey_kinetics(Compiler *compiler)
{
    Graph *graph = compiler->graph;
    Program *program = compiler->program;
    Equations *equations = &compiler->equations;
    for (size_t i = 0; i < program->compartments; i++) {
        for (DosingKind kind = 0; kind < DOSING_KINDS; kind++) {
            bool is_one = kind == DOSING_AVAILABLE || kind == DOSING_PER_SCALE;
            program->has[kind] |=
                (uint32_t)(equations->dosing[i][kind] != (is_one ? REF_ONE : REF_ZERO)) << i;
        }
    }
    const bool *live = routine_live(graph, all_refs(equations),
                                    offsetof(Equations, star) / sizeof(Ref), compiler->carries);
    bool acts[MAX_ETAS] = {0};
    for (Ref i = 0; i < graph->count; i++) {
        const GraphNode *node = &graph->nodes[i];
        if (node->operation == LEAF_VALUE && node->operands[0] >= program->slots)
            program->slots = node->operands[0] + 1;
        if (live[i] && node->operation == LEAF_ETA)
            acts[node->operands[0]] = true;
    }
    program->kinetic = POOL_NEW(compiler->pool, bool, program->slots);
    for (Ref i = 0; i < graph->count; i++) {
        if (live[i] && graph->nodes[i].operation == LEAF_VALUE)
            program->kinetic[graph->nodes[i].operands[0]] = true;
    }
    for (size_t a = 0; a < program->etas; a++) {
        if (acts[a])
            program->lanes[program->lane_count++] = a;
    }
}

static void compile_parameters(Compiler *compiler, const bool *live, size_t size)
{
    Graph *graph = compiler->graph;
    ProgramFacts *facts = &compiler->program->facts;
    Ref *refs = compiler->equations.parameters;
    for (size_t p = 0; p < facts->parameter_count; p++) {
        Ref factor = graph_leaf(graph, LEAF_FACTOR, p);
        facts->parameters[p].items_read = items_behind(compiler, &refs[p], 1);
        if (factor >= size || !live[factor])
            facts->parameters[p].line = 0;
        if (refs[p] >= size || !live[refs[p]] ||
            graph_needs(graph, refs[p]) & ~(ON_VALUE | ON_RECORD | ON_ETA))
            refs[p] = graph_number(graph, NAN);
    }
    size_t etas = compiler->program->etas;
    const Ref *slopes = with_eta_slopes(graph, refs, facts->parameter_count, etas);
    for (size_t p = 0; p < facts->parameter_count; p++) {
        for (size_t a = etas; a-- > 0;)
            facts->parameters[p].eta =
                slopes[p * (1 + etas) + 1 + a] ? (int)a : facts->parameters[p].eta;
    }
    compiler->program->parameters =
        routine_new(compiler->pool, graph, refs, facts->parameter_count, compiler->carries);
}

static bool compile(Compiler *compiler)
{
    Program *program = compiler->program;
    Equations *equations = &compiler->equations;
    resolve_carries(compiler);
    Ref outputs[OUTPUT_LEVEL + 1], roots[EQUATION_REFS];
    find_outputs(compiler, outputs);
    /* A scale counts only through F. */
    const bool *sampled = graph_live(compiler->graph, outputs, OUTPUT_LEVEL + 1);
    size_t size = compiler->graph->count, count = 0;
    Ref level = graph_leaf(compiler->graph, LEAF_AMOUNT, program->compartments);
    for (size_t i = 0; i < program->compartments; i++) {
        if (level >= size || !sampled[level])
            equations->dosing[i][DOSING_PER_SCALE] = REF_ONE;
        for (DosingKind kind = 0; kind < DOSING_KINDS; kind++)
            roots[count++] = equations->dosing[i][kind];
        roots[count++] = equations->changes[i];
    }
    roots[count++] = outputs[SAMPLE_MEAN];
    roots[count++] = outputs[SAMPLE_VARIANCE];
    const bool *live = routine_live(compiler->graph, roots, count, compiler->carries);
    size = compiler->graph->count;
    if (!check_refusals(compiler, live, size) || !check_newind(compiler, roots, count, live))
        return false;
    program->facts.items_read = items_behind(compiler, roots, count);
    program->facts.items_flagged = items_behind(compiler, &equations->flag, 1);
    program->facts.items_chosen = items_that_choose(compiler, outputs[SAMPLE_MEAN]);
    const bool *kinetic = items_behind(compiler, roots, count - 2),
               *sampling = items_behind(compiler, &outputs[SAMPLE_MEAN], 1);
    for (size_t i = 0; i < compiler->scope->source->item_count; i++)
        program->facts.items_chosen[i] |= program->compartments > 0 && sampling[i] && !kinetic[i];
    centres_compile(compiler->pool, compiler->graph, roots, count, equations, compiler->carries,
                    program);
    survey_kinetics(compiler);
    compile_sampling(compiler, outputs);
    system_compile(compiler->pool, compiler->graph, equations, compiler->carries, program);
    compile_parameters(compiler, live, size);
    return !compiler->graph->full ||
           SCOPE_FAIL(compiler->scope, "the code and its derivatives take more than %d operations",
                      MOST_NODES);
}

/* The code runs twice: to learn its parameters, and then with a factor on each. */
const Program *program_compile(Pool *pool, const ProgramSource *source, Error *error)
{
    Pool *scratch = pool_new();
    Program *program = POOL_NEW(pool, Program, 1);
    *program = (Program){{*source}, source->compartments.count, source->eta_count};
    Compiler compiler = {pool, scope_new(scratch, source, error), .program = program};
    bool compiled = run_code(compiler.scope, &compiler.equations);
    if (compiled) {
        ProgramFacts *facts = &program->facts;
        const bool *live = graph_live(compiler.scope->graph, all_refs(&compiler.equations),
                                      offsetof(Equations, prediction) / sizeof(Ref));
        facts->parameters = parameters_find(pool, compiler.scope, live, &facts->parameter_count);
        compiler.scope = scope_new(scratch, source, error);
        compiler.scope->hooks = facts->parameters;
        compiler.scope->hook_count = facts->parameter_count;
        compiler.graph = compiler.scope->graph;
        compiled = run_code(compiler.scope, &compiler.equations) && compile(&compiler);
    }
    pool_free(scratch);
    return compiled ? program : NULL;
}

const ProgramFacts *program_facts(const Program *program)
{
    return &program->facts;
}

bool program_models_rate(const Program *program, size_t compartment, double rate)
{
    return program->has[rate == -1 ? DOSING_RATE : DOSING_DURATION] >> (compartment - 1) & 1;
}

bool program_can_switch(const Program *program, size_t compartment)
{
    bool feeds = false, fed = false;
    for (const Entry *entry = program->general.entries;
         entry < program->general.entries + program->general.entry_count; entry++) {
        feeds |= entry->column + 1U == compartment && entry->row != entry->column;
        fed |= entry->row + 1U == compartment && entry->row != entry->column;
    }
    return !feeds || (!fed && program->facts.linear && !program->general.has_input);
}
