/* Derived columns. Their levels are fixed by the formula, so virtual subjects get no new ones. */
#include "table/prepare/derive.h"

#include "expr/node.h"
#include "pkcov/table/reader.h"
#include "table/core/levels.h"
#include "table/core/numeral.h"
#include "table/infer/vocabulary.h"

#include <math.h>
#include <string.h>

enum {
    SIGNIFICANT_DIGITS = 7 /* of a computed value that is written out */
};

void column_derive(const Column *column, const Table *table, double *values)
{
    const Node *root = column->formula->root;
    expression_evaluate(column->formula, table, values);
    if (root->type == TYPE_LEVEL && column->levels.count == 0)
        values_recode(values, table->rows, root->codes);
    else if (root->type != TYPE_LEVEL && column->levels.count > 0)
        values_encode(values, table->rows, column->codes, column->levels.count);
}

void table_derive(Table *table)
{
    for (size_t i = 0; i < table->width; i++) {
        const Column *column = &table->columns[i];
        if (column->formula)
            column_derive(column, table, column->values);
    }
}

/* Lists the outcomes of nested ifelse, if all are whole constants. */
static bool list_outcomes(Pool *pool, const Node *node, double **outcomes, size_t *count)
{
    if (node->op == OP_IF)
        return list_outcomes(pool, node->operands[1], outcomes, count) &&
               list_outcomes(pool, node->operands[2], outcomes, count);
    PUSH(pool, *outcomes, *count) = node->number;
    return node->op == OP_CONSTANT && !(node->number > floor(node->number));
}

static void set_levels(Pool *pool, Column *column)
{
    const Node *root = column->formula->root;
    double *outcomes = NULL;
    size_t count = 0;
    if (root->type == TYPE_LEVEL) {
        column->role = root->levels.count > MAX_LEVELS ? ROLE_TEXT : ROLE_CATEGORICAL;
        column->levels = root->levels;
        column->codes = root->codes;
    } else if (root->type == TYPE_TRUTH) {
        column_set_codes(pool, column, (const double[]){0, 1}, 2);
    } else if (root->op == OP_IF && list_outcomes(pool, root, &outcomes, &count)) {
        double *codes = POOL_NEW(pool, double, count);
        column_set_codes(pool, column, codes, distinct_numbers(outcomes, count, codes, count));
    }
}

static int decimals_of(const double *values, size_t rows)
{
    double largest = 0;
    for (size_t row = 0; row < rows; row++)
        largest = fabs(values[row]) > largest ? fabs(values[row]) : largest;
    int enough = largest > 0 ? SIGNIFICANT_DIGITS - 1 - (int)floor(log10(largest)) : 0;
    int needed = decimals_needed(values, rows);
    return needed <= enough ? needed : enough > 0 ? enough : 0;
}

const char *definition_name(Pool *pool, const char *definition, Error *error)
{
    size_t length = strcspn(definition, "=");
    const char *name = text_trimmed(pool, definition, length);
    bool quoted = *name == '`' && strchr(name + 1, '`') == name + strlen(name) - 1;
    name = quoted ? pool_strndup(pool, name + 1, strlen(name) - 2) : name;
    if (definition[length] && definition[length + 1] != '=' && *name &&
        (quoted || !strpbrk(name, "<>!,`()")))
        return name;
    error_set(error, true, "'%.60s' is not NAME=EXPR, such as 'BMI=WT/(HT/100)^2'", definition);
    return NULL;
}

/* CRCL=pmin(CRCL,150) stands for pmin((the earlier formula),150). */
static const char *with_formula_inlined(Pool *pool, const Expression *expression, const Column *old)
{
    Texts pieces = {0};
    size_t done = 0;
    size_t length = 0;
    for (size_t i = 0; i < expression->mention_count && length <= MAX_EXPRESSION_BYTES; i++) {
        Mention mention = expression->mentions[i];
        if (strcmp(expression->names.items[mention.input], old->name) != 0)
            continue;
        texts_printf(pool, &pieces, "%.*s(%s)", (int)(mention.at - done), expression->text + done,
                     old->formula->text);
        done = mention.at + mention.length;
        length += strlen(old->formula->text);
    }
    texts_add(pool, &pieces, expression->text + done);
    return texts_join(pool, pieces, "");
}

static bool check_unread(const Table *table, const Column *old, Error *error)
{
    for (size_t i = 0; i < table->width; i++) {
        const Column *column = &table->columns[i];
        if (column->formula && texts_find(column->formula->names, old->name) >= 0)
            return FAIL(error, "%s was derived from the earlier %s; change %s first", column->name,
                        old->name, old->name);
    }
    return true;
}

static Column *append(Pool *pool, Table *table, const Column *column, const Column *replaced)
{
    Column *columns = POOL_NEW(pool, Column, table->width + 1);
    size_t width = 0;
    for (size_t i = 0; i < table->width; i++) {
        Column old = table->columns[i];
        if (&table->columns[i] == replaced) {
            if (old.formula)
                continue;
            do
                old.name = pool_printf(pool, "%s_FILE", old.name);
            while (table_find(table, old.name, NULL));
            old.used = false;
        }
        columns[width++] = old;
    }
    columns[width] = *column;
    table->columns = columns;
    table->width = width + 1;
    return &columns[width];
}

/* A conversion that leaves most values as they were, such as a cap, leaves the unit too. */
static bool keeps_scale(const Column *converted, const Column *old, size_t rows)
{
    size_t same = 0, changed = 0;
    for (size_t row = 0; row < rows; row++) {
        double before = column_number(old, row), after = column_number(converted, row);
        same += before == after && before != 0;
        changed += islessgreater(before, after) != 0;
    }
    return same > changed;
}

Column *table_add_derived(Pool *pool, Table *table, const char *definition, Error *error)
{
    Column column = {.name = definition_name(pool, definition, error)};
    if (!column.name)
        return NULL;
    const char *text = strchr(definition, '=') + 1;
    column.formula = expression_parse(pool, text + strspn(text, " "), table, error);
    Column *old = table_find(table, column.name, NULL);
    if (!column.formula || (old && !check_unread(table, old, error)))
        return NULL;
    bool converts = old && texts_find(column.formula->names, old->name) >= 0;
    if (converts && old->formula) {
        text = with_formula_inlined(pool, column.formula, old);
        column.formula = expression_parse(pool, text, table, error);
        if (!column.formula)
            return NULL;
    }
    set_levels(pool, &column);
    NameKind kind = name_kind(column.name);
    if (kind == NAME_TIME || kind == NAME_EVENT || (old && old->role == ROLE_EVENT))
        column.role = ROLE_EVENT;
    column.used = column.role <= ROLE_CATEGORICAL;
    column.values = POOL_NEW(pool, double, table->rows);
    column_derive(&column, table, column.values);
    column.decimals = decimals_of(column.values, table->rows);
    if (!converts || old->formula)
        return append(pool, table, &column, old);

    column.about = pool_printf(pool, "converted by %s", column.formula->text);
    column.unit = keeps_scale(&column, old, table->rows) ? old->unit : NULL;
    column.formula = NULL;
    column.name = old->name;
    *old = column;
    return old;
}
