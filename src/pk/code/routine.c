#include "pk/code/routine.h"

bool *routine_live(const Graph *graph, const Ref *roots, size_t count, Carries carries)
{
    Ref *all = NULL;
    size_t total = 0;
    for (size_t i = 0; i < count; i++)
        PUSH(graph->pool, all, total) = roots[i];
    for (;;) {
        bool *live = graph_live(graph, all, total);
        size_t before = total;
        for (Ref i = 0; i < graph->count; i++) {
            const GraphNode *node = &graph->nodes[i];
            if (live[i] && node->operation == LEAF_CARRY &&
                !live[carries.finals[node->operands[0]]])
                PUSH(graph->pool, all, total) = carries.finals[node->operands[0]];
        }
        if (total == before)
            return live;
    }
}

static RoutineStage stage_of(const GraphNode *node)
{
    return node->needs & (ON_AMOUNT | ON_TIME) ? STAGE_AMOUNT
           : node->needs & ON_ETA              ? STAGE_ETA
           : node->needs & ON_RECORD           ? STAGE_RECORD
                                               : STAGE_MODEL;
}

/* Numbers the live nodes, those first that must be kept from a record. */
static Register *assign_registers(const Graph *graph, const Ref *roots, size_t count,
                                  const bool *live, Routine *routine)
{
    bool *wanted_later = POOL_NEW(graph->pool, bool, graph->count);
    for (size_t i = 0; i < count; i++)
        wanted_later[roots[i]] = true;
    for (Ref i = 0; i < graph->count; i++) {
        const GraphNode *node = &graph->nodes[i];
        for (int k = 0;
             live[i] && stage_of(node) > STAGE_RECORD && k < operand_count(node->operation); k++)
            wanted_later[node->operands[k]] = true;
    }
    Register *registers = POOL_NEW(graph->pool, Register, graph->count);
    for (int keeping = 1; keeping >= 0; keeping--) {
        routine->kept = routine->register_count;
        for (Ref i = 0; i < graph->count; i++) {
            if (live[i] &&
                keeping == (wanted_later[i] && stage_of(&graph->nodes[i]) == STAGE_RECORD))
                registers[i] = (Register)routine->register_count++;
        }
    }
    return registers;
}

static void add_leaf(Pool *pool, Routine *routine, const GraphNode *node, Register to,
                     const Register *registers, Carries carries)
{
    uint32_t index = node->operands[0];
    Loads *loads = &routine->loads[node->operation];
    if (node->operation == LEAF_NUMBER)
        routine->registers[to] = node->number;
    else
        PUSH(pool, loads->items, loads->count) =
            (Load){to, node->operation == LEAF_CARRY ? registers[carries.finals[index]] : index};
    if (node->operation == LEAF_ITEM)
        routine->item_mask |= item_bit(index);
    routine->recurs |= node->operation == LEAF_CARRY && carries.recurs[index];
}

Routine routine_new(Pool *pool, const Graph *graph, const Ref *roots, size_t count, Carries carries)
{
    Routine routine = {0};
    const bool *live = routine_live(graph, roots, count, carries);
    const Register *registers = assign_registers(graph, roots, count, live, &routine);
    routine.registers = POOL_NEW(pool, double, routine.register_count + 1);
    routine.instructions = POOL_NEW(pool, Instruction, routine.register_count);
    size_t written = 0;
    for (RoutineStage stage = 0; stage < STAGE_COUNT; routine.starts[++stage] = written) {
        for (Ref i = 0; i < graph->count; i++) {
            const GraphNode *node = &graph->nodes[i];
            if (!live[i] || stage_of(node) != stage)
                continue;
            if (operand_count(node->operation) == 0)
                add_leaf(pool, &routine, node, registers[i], registers, carries);
            else
                routine.instructions[written++] =
                    (Instruction){node->operation, registers[i], registers[node->operands[0]],
                                  registers[node->operands[1]], registers[node->operands[2]]};
        }
    }
    routine.roots = POOL_NEW(pool, Register, count);
    for (size_t i = 0; i < count; i++)
        routine.roots[i] = registers[roots[i]];
    return routine;
}
