/*
 * Which variables a modeller would call parameters: X where there is a TVX, as PsN has it; else the
 * first in which a THETA meets an ETA; and those of a THETA alone that feed none of the others.
 */
#include "pk/code/equations.h"

static bool is_random(const Scope *scope, const Variable *variable)
{
    return (graph_needs(scope->graph, variable->value) & (ON_VALUE | ON_ETA)) ==
           (ON_VALUE | ON_ETA);
}

static bool may_be_parameter(const Scope *scope, const Variable *variable, const bool *live)
{
    unsigned needs = graph_needs(scope->graph, variable->value);
    return variable->assigned &&
           variable->block == (scope->source->advan ? BLOCK_PK : BLOCK_ERROR) &&
           live[variable->value] && (needs & ON_VALUE) && !(needs & (ON_EPS | ON_AMOUNT | ON_TIME));
}

/* A later copy of a variable, or the exponential of a sum, is what its author means. */
static const Variable *as_meant(const Scope *scope, const Variable *variable)
{
    const GraphNode *nodes = scope->graph->nodes;
    for (const Variable *later = variable + 1; later < scope->variables + scope->count; later++) {
        const GraphNode *node = &nodes[later->value];
        bool copy = later->value == variable->value && !is_random(scope, variable) &&
                    later->read_count == 1 &&
                    later->reads[0] == (size_t)(variable - scope->variables);
        if (later->block == variable->block &&
            (copy || (node->operation == DO_EXP && node->operands[0] == variable->value)))
            return later;
    }
    return variable;
}

static void mark_feeders(const Scope *scope, bool *feeds)
{
    for (bool grew = true; grew;) {
        grew = false;
        for (size_t i = scope->count; i-- > 0;) {
            for (size_t k = 0; feeds[i] && k < scope->variables[i].read_count; k++) {
                grew |= !feeds[scope->variables[i].reads[k]];
                feeds[scope->variables[i].reads[k]] = true;
            }
        }
    }
}

static bool first_to_be_random(const Scope *scope, const Variable *variable)
{
    for (size_t k = 0; k < variable->read_count; k++) {
        const Variable *read = &scope->variables[variable->reads[k]];
        if (read != variable && is_random(scope, read))
            return false;
    }
    return is_random(scope, variable);
}

static ProgramParameter parameter_of(Pool *pool, const Scope *scope, const char *name)
{
    const Variable *typical = scope_find(scope, "TV%s", name);
    typical = typical ? typical : scope_find(scope, "%s", name);
    return (ProgramParameter){pool_strdup(pool, name),
                              typical ? pool_strdup(pool, typical->name) : "",
                              typical ? typical->line : 0, -1};
}

ProgramParameter *parameters_find(Pool *pool, const Scope *scope, const bool *live, size_t *count)
{
    ProgramParameter *parameters = POOL_NEW(pool, ProgramParameter, MAX_PARAMETERS);
    Texts given = scope->source->parameters;
    for (*count = 0; *count < given.count; ++*count)
        parameters[*count] = parameter_of(pool, scope, given.items[*count]);
    if (given.count > 0)
        return parameters;
    bool *chosen = POOL_NEW(scope->graph->pool, bool, scope->count);
    for (size_t i = 0; i < scope->count; i++) {
        const Variable *variable = &scope->variables[i];
        if (!may_be_parameter(scope, variable, live))
            continue;
        if (scope_find(scope, "TV%s", variable->name))
            chosen[i] = true;
        else if (first_to_be_random(scope, variable))
            chosen[as_meant(scope, variable) - scope->variables] = true;
    }
    /* Of two names for one value, the one with a TV stands, and else the first. */
    for (size_t i = scope->count; i-- > 0;) {
        const Variable *variable = &scope->variables[i];
        for (size_t k = 0;
             chosen[i] && !scope_find(scope, "TV%s", variable->name) && k < scope->count; k++)
            chosen[i] = k == i || !chosen[k] || scope->variables[k].value != variable->value;
    }
    bool *feeds = pool_copy(scope->graph->pool, chosen, scope->count, sizeof *chosen);
    mark_feeders(scope, feeds);
    for (size_t i = 0; i < scope->count; i++) {
        const Variable *variable = &scope->variables[i];
        if (!feeds[i] && variable->reads_theta && !is_random(scope, variable) &&
            may_be_parameter(scope, variable, live))
            chosen[as_meant(scope, variable) - scope->variables] = true;
    }
    for (size_t i = 0; i < scope->count && *count < MAX_PARAMETERS; i++) {
        if (chosen[i])
            parameters[(*count)++] = parameter_of(pool, scope, scope->variables[i].name);
    }
    return parameters;
}
