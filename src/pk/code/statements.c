/* Assignments and IFs. Both branches of an IF are run, and each variable then chooses between them.
 */
#include "pk/code/scope.h"

#include <ctype.h>
#include <string.h>

typedef struct {
    const char *text; /* in capitals, without spaces and comments */
    int line;
} Statement;

typedef struct {
    Scope *scope;
    Statement *statements;
    size_t count, next;
} Runner;

static bool starts(const char *text, const char *word)
{
    return strncmp(text, word, strlen(word)) == 0;
}

static bool is_in_name(char c)
{
    return isalnum((unsigned char)c) || c == '_';
}

static const char *replaced(const Scope *scope, const char *text)
{
    Pool *pool = scope->graph->pool;
    Texts parts = {0};
    const char *rest = text;
    for (const char *at = text; *at && scope->source->replacement_count > 0; at++) {
        for (size_t i = 0; i < scope->source->replacement_count && at >= rest &&
                           (at == text || !is_in_name(at[-1]));
             i++) {
            Replacement replacement = scope->source->replacements[i];
            size_t length = strlen(replacement.from);
            if (starts(at, replacement.from) &&
                !(is_in_name(at[length - 1]) && is_in_name(at[length]))) {
                texts_printf(pool, &parts, "%.*s%s", (int)(at - rest), rest, replacement.to);
                rest = at + length;
            }
        }
    }
    texts_add(pool, &parts, rest);
    return parts.count > 1 ? texts_join(pool, parts, "") : text;
}

static void split(Runner *runner, Code code)
{
    Pool *pool = runner->scope->graph->pool;
    char *start = pool_alloc(pool, 2 * strlen(code.text) + 2, 1), *end = start;
    int line = code.line;
    for (const char *at = code.text; *at; line++) {
        for (; *at && *at != '\n' && *at != ';'; at++) {
            if (!isspace((unsigned char)*at))
                *end++ = (char)toupper((unsigned char)*at);
        }
        at += strcspn(at, "\n");
        at += *at == '\n';
        if (end > start && end[-1] == '&' && *at) {
            *--end = '\0';
        } else if (end > start) {
            PUSH(pool, runner->statements, runner->count) =
                (Statement){replaced(runner->scope, start), line};
            start = ++end;
        }
    }
}

static bool refuse_statement(Scope *scope, const char *text)
{
    static const char *const known[][2] = {{"\"", "verbatim Fortran"}, {"DOWHILE", "DO WHILE"},
                                           {"CALL", "CALL"},           {"WRITE", "WRITE"},
                                           {"PRINT", "PRINT"},         {"RETURN", "RETURN"},
                                           {"INCLUDE", "INCLUDE"},     {"MTIME", "MTIME"},
                                           {"MTDIFF", "MTIME"},        {"COM(", "COM"},
                                           {"CORRL2", "CORRL2"},       {"A_U", "A_U"},
                                           {"I_SS", "I_SS"},           {"COMRES", "COMRES"}};
    for (size_t i = 0; i < COUNT_OF(known); i++) {
        if (starts(text, known[i][0]))
            return SCOPE_FAIL(scope, "%s is not supported", known[i][1]);
    }
    return SCOPE_FAIL(scope, "cannot read '%.30s' as an assignment or an IF", text);
}

static Ref item_named(const Scope *scope, const char *name)
{
    int item = scope_item(scope, name);
    return item < 0 ? REF_ZERO : graph_leaf(scope->graph, LEAF_ITEM, (size_t)item);
}

/* Code that runs only on a subject's first record, or at each new time, is the same as code that
 * always runs, on the items as they were then. Those are the variables such as WT'. */
static bool hold_items(Scope *scope, bool each_time)
{
    Graph *graph = scope->graph;
    size_t time = scope_variable(scope, "TIME'");
    Ref skipped =
        graph_binary(graph, DO_EQUAL, item_named(scope, "NEWIND"), graph_number(graph, 2));
    if (each_time && time != SIZE_MAX)
        skipped = graph_binary(
            graph, DO_MULTIPLY, skipped,
            graph_binary(graph, DO_EQUAL, item_named(scope, "TIME"), scope->variables[time].carry));
    for (size_t i = 0; i < 2 * scope->source->item_count; i++) {
        const Item *item = &scope->source->items[i / 2];
        const char *name = i % 2 ? item->synonym : item->name;
        if (!name || item->kind == ITEM_FRESH)
            continue;
        size_t index = scope_variable(scope, pool_printf(graph->pool, "%s'", name));
        if (index == SIZE_MAX)
            return false;
        Variable *held = &scope->variables[index];
        held->value = graph_choice(graph, skipped, held->carry, item_named(scope, name));
        held->assigned = true;
    }
    return true;
}

/* CALLFL, or one of the phrases that stand for it. */
static bool take_calling(Scope *scope, const char *text)
{
    bool once = strstr(text, "ONCE") || text_same(text, "CALLFL=1"),
         timed = strstr(text, "TIME") || text_same(text, "CALLFL=0");
    if (scope->block == BLOCK_PK && (once || timed))
        return hold_items(scope, !once);
    if (scope->block == BLOCK_ERROR && (strstr(text, "OBS") || text_same(text, "CALLFL=0")))
        return (scope->samples_only = true);
    return list_holds("CALLFL=-1,CALLFL=-2,(EVERYEVENT),(NON-EVENT),(ADDITIONAL),(LAGGED)", text) ||
           SCOPE_FAIL(scope, "%.30s is not supported here", text);
}

static bool assign(Scope *scope, const char *text)
{
    const char *rest = text, *name = scope_name(scope, &rest);
    if (starts(text, "EXIT") && *rest != '=') {
        scope_find(scope, "EXIT")->value = REF_ONE;
        return true;
    }
    if (starts(text, "CALLFL=") || *text == '(')
        return take_calling(scope, text);
    if (text_same(text, "COMRES=-1"))
        return true;
    if (!*name || *rest++ != '=' || list_holds("MTDIFF,A_UFLG,I_SS,COMRES", name))
        return refuse_statement(scope, text);
    if (list_holds("TSCALE,XSCALE,YLO,YUP,CTLO,CTUP,PRED_IGNORE_DATA,EXCL_BY", name))
        return SCOPE_FAIL(scope, "%.30s is not supported", text);
    if (scope_item(scope, name) >= 0)
        return SCOPE_FAIL(scope, "%s is a data item, which code cannot change", name);
    Ref value;
    size_t target = scope->target = scope_variable(scope, name);
    bool read = target != SIZE_MAX && scope_expression(scope, &rest, &value);
    scope->target = SIZE_MAX;
    if (!read || *rest)
        return read ? SCOPE_FAIL(scope, "cannot read the code from '%.20s' on", rest) : false;
    Variable *variable = &scope->variables[target];
    variable->block = variable->assigned ? variable->block : scope->block;
    variable->value = value;
    variable->revised |= variable->read;
    variable->assigned = true;
    variable->line = -1;
    return true;
}

static bool opens_block(const char *text)
{
    size_t length = strlen(text);
    return starts(text, "IF(") && length > 5 && strcmp(text + length - 5, ")THEN") == 0;
}

static bool ends_branch(const char *text)
{
    return list_holds("ELSE,ENDIF", text) || starts(text, "ELSEIF(");
}

/* Past a branch that estimation never takes, such as one for simulation. */
static void skip_branch(Runner *runner)
{
    for (int depth = 0; runner->next < runner->count; runner->next++) {
        const char *text = runner->statements[runner->next].text;
        if (depth == 0 && ends_branch(text))
            return;
        depth += opens_block(text) - text_same(text, "ENDIF");
    }
}

static bool run_if(Runner *runner, const char *text, int depth);

static bool run_statement(Runner *runner, int depth)
{
    Statement statement = runner->statements[runner->next++];
    runner->scope->line = statement.line;
    return starts(statement.text, "IF(") ? run_if(runner, statement.text + 2, depth + 1)
                                         : assign(runner->scope, statement.text);
}

static bool run_branch(Runner *runner, bool taken, int depth)
{
    if (!taken)
        skip_branch(runner);
    while (runner->next < runner->count && !ends_branch(runner->statements[runner->next].text)) {
        if (!run_statement(runner, depth))
            return false;
    }
    return runner->next < runner->count || SCOPE_FAIL(runner->scope, "an IF has no ENDIF");
}

/* Swaps the variables' values with those in `values`, where a variable that is new has none yet. */
static Ref *swap_values(Scope *scope, Pool *pool, const Ref *values, size_t count)
{
    Ref *before = POOL_NEW(pool, Ref, scope->count);
    for (size_t i = 0; i < scope->count; i++) {
        before[i] = scope->variables[i].value;
        if (values)
            scope->variables[i].value = i < count ? values[i] : scope->variables[i].carry;
    }
    return before;
}

static bool run_else(Runner *runner, bool taken, int depth)
{
    Statement statement = runner->statements[runner->next++];
    runner->scope->line = statement.line;
    if (text_same(statement.text, "ENDIF"))
        return true;
    if (starts(statement.text, "ELSEIF("))
        return opens_block(statement.text + 4) ? run_if(runner, statement.text + 6, depth + 1)
                                               : SCOPE_FAIL(runner->scope, "ELSE IF needs THEN");
    return run_branch(runner, taken, depth) &&
           (text_same(runner->statements[runner->next++].text, "ENDIF") ||
            SCOPE_FAIL(runner->scope, "an IF has a branch after its ELSE"));
}

/* `text` begins at the condition's bracket. */
static bool run_if(Runner *runner, const char *text, int depth)
{
    Scope *scope = runner->scope;
    Ref condition;
    text++;
    if (depth > 4 * MOST_NESTING)
        return SCOPE_FAIL(scope, "IFs and ELSE IFs are nested more than %d deep", 4 * MOST_NESTING);
    if (!scope_expression(scope, &text, &condition))
        return false;
    if (*text++ != ')')
        return SCOPE_FAIL(scope, "the condition of an IF needs its closing bracket");
    Pool *pool = pool_new();
    bool block = text_same(text, "THEN"), possible = condition != REF_ZERO;
    size_t known = scope->count;
    const Ref *before = swap_values(scope, pool, NULL, 0);
    bool fine = block ? run_branch(runner, possible, depth) : !possible || assign(scope, text);
    size_t then_count = scope->count;
    const Ref *then = swap_values(scope, pool, before, known);
    fine = fine && (!block || run_else(runner, condition != REF_ONE, depth));
    for (size_t i = 0; i < scope->count; i++) {
        Variable *variable = &scope->variables[i];
        variable->value = graph_choice(scope->graph, condition,
                                       i < then_count ? then[i] : variable->carry, variable->value);
    }
    pool_free(pool);
    return fine;
}

/* After a statement that no IF holds. */
static void settle(Scope *scope, int line)
{
    for (size_t i = 0; i < scope->count; i++) {
        if (scope->variables[i].line < 0)
            scope->variables[i].line = line;
    }
    for (size_t p = 0; p < scope->hook_count; p++) {
        Variable *typical =
            scope->hooks[p].line == line ? scope_find(scope, "%s", scope->hooks[p].typical) : NULL;
        if (typical)
            typical->value = graph_binary(scope->graph, DO_MULTIPLY, typical->value,
                                          graph_leaf(scope->graph, LEAF_FACTOR, p));
    }
}

bool scope_run(Scope *scope, CodeBlock block, Code code)
{
    Runner runner = {scope};
    scope->block = block;
    scope->line = code.line;
    if (code.text)
        split(&runner, code);
    if (runner.count > MOST_LINES)
        return SCOPE_FAIL(scope, "a block of code may have %d statements", MOST_LINES);
    while (runner.next < runner.count) {
        if (ends_branch(runner.statements[runner.next].text)) {
            scope->line = runner.statements[runner.next].line;
            return SCOPE_FAIL(scope, "this has no IF ... THEN before it");
        }
        if (!run_statement(&runner, 0))
            return false;
        settle(scope, runner.statements[runner.next - 1].line);
    }
    return true;
}
