#include "generate/target/sieve.h"

#include "generate/columns.h"
#include "generate/source/inequalities.h"
#include "generate/source/unseen_pairs.h"
#include "pkcov/expr/expression.h"

#include <math.h>
#include <string.h>

/* The parts between each '&' outside brackets and quotes; the whole if a '|' joins any of them. */
static Texts conjuncts(Pool *pool, const char *text)
{
    Texts parts = {0};
    const char *start = text;
    int depth = 0;
    char quote = 0;
    for (const char *c = text; *c; c++) {
        if (quote || strchr("\"'`", *c)) {
            quote = !quote ? *c : *c == quote ? 0 : quote;
            continue;
        }
        depth += (*c == '(') - (*c == ')');
        if (depth == 0 && *c == '|')
            return (Texts){pool_copy(pool, &text, 1, sizeof text), 1};
        if (depth == 0 && *c == '&') {
            if (c > start)
                texts_add(pool, &parts, text_trimmed(pool, start, (size_t)(c - start)));
            start = c + 1;
        }
    }
    texts_add(pool, &parts, text_trimmed(pool, start, strlen(start)));
    return parts;
}

bool sieve_require(Pool *pool, Sieve *sieve, const char *text, const Table *table, Error *error)
{
    Texts parts = conjuncts(pool, text);
    for (size_t i = 0; i < parts.count; i++) {
        const Expression *condition = condition_parse(pool, parts.items[i], table, error);
        if (!condition)
            return FAIL_WITHIN(error, "require: ");
        PUSH(pool, sieve->criteria, sieve->count) =
            (Criterion){CRITERION_CONDITION, parts.items[i], condition};
    }
    return true;
}

/* The user may ask for what no real subject has. */
static bool is_overruled(const Inequality *rule, const Source *source, const CheckedTarget *checked)
{
    const size_t columns[] = {rule->total, rule->parts[0], rule->parts[rule->part_count - 1]};
    size_t given = 0;
    for (size_t k = 0; k < COUNT_OF(columns); k++) {
        const Column *column = &source->table->columns[columns[k]];
        if (checked->borrowing && checked->borrowing->borrowed[columns[k]] && !column->unit)
            return true;
        given += checked->given && checked->given->columns[columns[k]].values;
        for (const Range *range = checked->ranges; range < checked->ranges + checked->range_count;
             range++) {
            if (range->column == columns[k] && range_count_within(source, *range) == 0 &&
                !column->unit)
                return true;
        }
    }
    return given == COUNT_OF(columns);
}

void sieve_require_sense(Pool *pool, Sieve *sieve, const Source *source, CheckedTarget *checked)
{
    Texts rules = {0};
    for (size_t k = 0; k < source->inequalities.count; k++) {
        const Inequality *rule = &source->inequalities.items[k];
        if (is_overruled(rule, source, checked))
            continue;
        PUSH(pool, sieve->criteria, sieve->count) =
            (Criterion){CRITERION_INEQUALITY, rule->text, .column = rule->total, .rule = rule};
        texts_add(pool, &rules, rule->text);
    }
    if (rules.count > 0)
        texts_printf(pool, &checked->notes, "As for every real subject: %s.",
                     texts_join(pool, rules, "; "));
    const Table *table = source->table;
    for (size_t g = 0; g < source->unseen.count; g++) {
        const UnseenPairs *gap = &source->unseen.items[g];
        const Column *first = &table->columns[gap->first], *second = &table->columns[gap->second];
        if (!memchr(gap->kinds, PAIR_IMPOSSIBLE, first->levels.count * second->levels.count))
            continue;
        const char *text =
            pool_printf(pool, "%s and %s combine as in the source", first->name, second->name);
        PUSH(pool, sieve->criteria, sieve->count) =
            (Criterion){CRITERION_POSSIBLE, text, .gap = gap};
    }
    for (size_t c = 0; c < table->width; c++) {
        if (!table->columns[c].formula || checked->left_out[c] ||
            stats_moments(source->real->columns[c].values, table->rows).count < table->rows)
            continue;
        const char *text = pool_printf(pool, "%s can be computed", table->columns[c].name);
        PUSH(pool, sieve->criteria, sieve->count) =
            (Criterion){CRITERION_BOUNDS, text, .column = c, .low = -INFINITY, .high = INFINITY};
    }
}

static void evaluate(const Criterion *criterion, const Table *rows, const Table *wanted,
                     double *met)
{
    const double *values = rows->columns[criterion->column].values;
    switch (criterion->kind) {
    case CRITERION_CONDITION:
        expression_evaluate(criterion->condition, rows, met);
        break;
    case CRITERION_BOUNDS:
        for (size_t i = 0; i < rows->rows; i++)
            met[i] = (values[i] >= criterion->low) & (values[i] <= criterion->high);
        break;
    case CRITERION_POSSIBLE:
        for (size_t i = 0; i < rows->rows; i++)
            met[i] = pair_kind_of_row(criterion->gap, rows, i) != PAIR_IMPOSSIBLE;
        break;
    case CRITERION_INEQUALITY:
        for (size_t i = 0; i < rows->rows; i++)
            met[i] = inequality_holds(criterion->rule, rows, i);
        break;
    case CRITERION_AS_GIVEN:
        for (size_t i = 0; i < rows->rows; i++)
            met[i] = values[i] == wanted->columns[criterion->column].values[i];
        break;
    }
}

bool *sieve_sift(Pool *pool, const Sieve *sieve, const Table *rows, const Table *wanted,
                 SieveTally *tally)
{
    bool *passes = POOL_NEW(pool, bool, rows->rows);
    memset(passes, true, rows->rows);
    double *met = POOL_NEW(pool, double, rows->rows);
    for (size_t k = 0; k < sieve->count; k++) {
        evaluate(&sieve->criteria[k], rows, wanted, met);
        size_t meeting = 0;
        for (size_t i = 0; i < rows->rows; i++) {
            passes[i] &= met[i] == 1;
            meeting += met[i] == 1;
        }
        tally->meeting[k] += meeting;
    }
    tally->drawn += rows->rows;
    for (size_t i = 0; i < rows->rows; i++)
        tally->passed += passes[i];
    return passes;
}

/* What the source has of the number that a criterion is about. */
static const char *source_range(Pool *pool, const Criterion *criterion, const Source *source)
{
    const Column *column = &source->table->columns[criterion->column];
    if (criterion->kind == CRITERION_CONDITION) {
        Texts names = expression_columns(criterion->condition);
        column = names.count == 1 ? table_find(source->table, names.items[0], NULL) : NULL;
    }
    if (!column || is_category(column) || criterion->kind == CRITERION_POSSIBLE)
        return "";
    Moments seen = source->moments[column - source->table->columns];
    return pool_printf(pool, " In the source, %s runs from %.4g to %.4g%s.", column->name, seen.min,
                       seen.max,
                       criterion->kind == CRITERION_CONDITION && !column->formula
                           ? "; only {{range}} goes beyond that"
                           : "");
}

bool sieve_blame(const Sieve *sieve, const Source *source, const SieveTally *tally, Error *error)
{
    size_t hardest = 0;
    for (size_t k = 0; k < sieve->count; k++)
        hardest = tally->meeting[k] < tally->meeting[hardest] ? k : hardest;
    const Criterion *criterion = &sieve->criteria[hardest];
    size_t meeting = tally->meeting[hardest];
    double percent = 100 / (double)tally->drawn;
    Pool *pool = pool_new();
    const char *together = "";
    if (meeting > tally->passed)
        together = pool_printf(pool, ", and %.2g%% together with the other criteria",
                               percent * (double)tally->passed);
    error_set(error, false,
              "the criterion '%s' cannot be met: its acceptance rate is %.2g%% (%zu of %zu "
              "subjects drawn)%s.%s Loosen it, or use a source nearer to it",
              criterion->text, percent * (double)meeting, meeting, tally->drawn, together,
              source_range(pool, criterion, source));
    pool_free(pool);
    return false;
}
