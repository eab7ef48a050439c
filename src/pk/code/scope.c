/* The variables of some code. */
#include "pk/code/scope.h"

#include <stdio.h>
#include <string.h>

static size_t index_of(const Scope *scope, const char *name)
{
    size_t i = 0;
    while (i < scope->count &&
           (*scope->variables[i].name != *name || strcmp(scope->variables[i].name, name) != 0))
        i++;
    return i;
}

Variable *scope_find(const Scope *scope, const char *format, ...)
{
    char name[64];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(name, sizeof name, format, arguments);
    va_end(arguments);
    size_t i = index_of(scope, name);
    return i < scope->count && scope->variables[i].assigned ? &scope->variables[i] : NULL;
}

size_t scope_variable(Scope *scope, const char *name)
{
    size_t i = index_of(scope, name);
    if (i == MOST_VARIABLES || strlen(name) > 60) {
        SCOPE_FAIL(scope, "the code may have %d variables, with names of 60 characters",
                   MOST_VARIABLES);
        return SIZE_MAX;
    }
    if (i == scope->count) {
        Ref carry = graph_leaf(scope->graph, LEAF_CARRY, i);
        PUSH(scope->graph->pool, scope->variables, scope->count) =
            (Variable){name, carry, carry, .first_line = scope->line};
    }
    return i;
}

int scope_item(const Scope *scope, const char *name)
{
    for (size_t i = 0; i < scope->source->item_count; i++) {
        const Item *item = &scope->source->items[i];
        if (text_same(item->name, name) || (item->synonym && text_same(item->synonym, name)))
            return (int)i;
    }
    return -1;
}

static void preset(Scope *scope, const char *name, Ref value)
{
    size_t index = scope_variable(scope, name);
    scope->variables[index].value = value;
    scope->variables[index].assigned = true;
    scope->variables[index].block = BLOCK_ERROR;
}

Scope *scope_new(Pool *pool, const ProgramSource *source, Error *error)
{
    Scope *scope = POOL_NEW(pool, Scope, 1);
    *scope = (Scope){graph_new(pool), source, .target = SIZE_MAX, .error = error};
    preset(scope, "F_FLAG", graph_number(scope->graph, source->y));
    preset(scope, "EXIT", REF_ZERO);
    return scope;
}
