#include "generate/source/inequalities.h"

#include "generate/columns.h"

#include <math.h>
#include <stdlib.h>

enum {
    MOST_RULES = 24,   /* as each costs some redrawing */
    MOST_PARTS = 12,   /* of one total, whose sums are tried */
    MOST_TRIED = 2000, /* rows, to learn what chance would do */
};

/* Sums of decimals are inexact. */
static double slack(double total)
{
    return 1e-9 * fabs(total);
}

/* The parts come from one row and the total from another. */
static double excess(const Inequality *rule, const Table *table, size_t row, size_t total_row)
{
    double sum = -table->columns[rule->total].values[total_row];
    for (size_t k = 0; k < rule->part_count; k++)
        sum += table->columns[rule->parts[k]].values[row];
    return sum;
}

bool inequality_holds(const Inequality *rule, const Table *table, size_t row)
{
    double over = excess(rule, table, row, row),
           near = slack(table->columns[rule->total].values[row]);
    return !(rule->strict ? over >= -near : over > near);
}

static bool always_holds(const Inequality *rule, const Table *table)
{
    size_t row = 0;
    while (row < table->rows && inequality_holds(rule, table, row))
        row++;
    return row == table->rows;
}

/* Gives each subject the totals of others. A sum counts only where neither part alone is over. */
static double breaches_by_chance(const Inequality *rule, const Table *table)
{
    const size_t partners = 8;
    size_t rows = table->rows, tried = rows < MOST_TRIED ? rows : MOST_TRIED, breaches = 0;
    for (size_t i = 0; i < tried * partners; i++) {
        size_t row = i / partners * rows / tried,
               other = (row + 1 + (i % partners) * (rows - 1) / partners) % rows;
        double total = table->columns[rule->total].values[other];
        breaches +=
            !isnan(excess(rule, table, row, row) + excess(rule, table, other, other)) &&
            excess(rule, table, row, other) > slack(total) &&
            (rule->part_count == 1 || fmax(table->columns[rule->parts[0]].values[row],
                                           table->columns[rule->parts[1]].values[row]) <= total);
    }
    return (double)breaches / (double)(tried * partners) * (double)rows;
}

static bool is_measurement(const Column *column)
{
    return !is_category(column) && !column->formula;
}

/* That age in years is under weight in kg is no rule. */
static bool are_comparable(const Column *a, const Column *b)
{
    bool ages = a->meaning == MEANING_AGE || b->meaning == MEANING_AGE;
    bool sizes =
        a->meaning && b->meaning && (a->meaning == MEANING_HEIGHT || b->meaning == MEANING_HEIGHT);
    return a != b && is_measurement(a) && is_measurement(b) &&
           (a->unit && b->unit ? text_same(a->unit, b->unit)
                               : !(a->meaning && b->meaning && ages) && !sizes);
}

static void consider(Pool *pool, Inequalities *list, Inequality rule, const Table *table,
                     double surprising)
{
    /* Columns that are equal throughout are carried along. */
    Inequality reverse = {{rule.total}, 1, rule.parts[0]};
    if ((rule.surprise = breaches_by_chance(&rule, table)) < surprising ||
        always_holds(&reverse, table))
        return;
    rule.strict = true;
    rule.strict = always_holds(&rule, table);
    const Column *columns = table->columns;
    rule.text = pool_printf(pool, "%s%s%s %s %s", columns[rule.parts[0]].name,
                            rule.part_count > 1 ? " + " : "",
                            rule.part_count > 1 ? columns[rule.parts[1]].name : "",
                            rule.strict ? "<" : "<=", columns[rule.total].name);
    PUSH(pool, list->items, list->count) = rule;
}

static int by_surprise(const void *a, const void *b)
{
    const Inequality *first = a, *second = b;
    return (first->surprise < second->surprise) - (first->surprise > second->surprise);
}

Inequalities inequalities_find(Pool *pool, const Table *table)
{
    Inequalities list = {0};
    Pool *scratch = pool_new();
    const Moments *moments = columns_moments(scratch, table);
    /* A rule holds by luck with probability exp(-surprise), and there are many to try. */
    double surprising = 1.5 + 2 * log((double)table->width);
    for (size_t total = 0; total < table->width; total++) {
        size_t parts[MOST_PARTS], count = 0;
        for (size_t c = 0; c < table->width; c++) {
            Inequality rule = {{c}, 1, total};
            bool apart = moments[c].max <= moments[total].min;
            if (!are_comparable(&table->columns[c], &table->columns[total]) ||
                !(apart || always_holds(&rule, table)))
                continue;
            if (!apart)
                consider(pool, &list, rule, table, surprising);
            if (count < MOST_PARTS && moments[c].min >= 0)
                parts[count++] = c;
        }
        for (size_t i = 0; i < count * count; i++) {
            Inequality rule = {{parts[i / count], parts[i % count]}, 2, total};
            if (i / count < i % count &&
                moments[rule.parts[0]].max + moments[rule.parts[1]].max > moments[total].min &&
                always_holds(&rule, table))
                consider(pool, &list, rule, table, surprising + log((double)count));
        }
    }
    pool_free(scratch);
    if (list.count > MOST_RULES) {
        qsort(list.items, list.count, sizeof *list.items, by_surprise);
        list.count = MOST_RULES;
    }
    return list;
}
