/* The formulas of a treatment, and the columns that they need. */
#include "pkcov/numeric/stats.h"
#include "study/exposure/state.h"

void treatment_need(Pool *pool, Treatment *treatment, Texts columns)
{
    for (size_t i = 0; i < columns.count; i++) {
        if (texts_find(treatment->needed, columns.items[i]) < 0)
            texts_add(pool, &treatment->needed, columns.items[i]);
    }
}

/* A column's name may not be a valid expression as it stands. */
const Expression *treatment_parse(Pool *pool, const char *text, const Table *table,
                                  Treatment *treatment, Error *error)
{
    const char *quoted = table_find(table, text, NULL) ? pool_printf(pool, "`%s`", text) : text;
    const Expression *expression = expression_parse(pool, quoted, table, error);
    if (expression)
        treatment_need(pool, treatment, expression_columns(expression));
    return expression;
}

double source_quantile(Pool *pool, const Expression *expression, const Table *subjects,
                       double probability)
{
    double *values = POOL_NEW(pool, double, subjects->rows);
    expression_evaluate(expression, subjects, values);
    return stats_quantile(values, stats_present(values, subjects->rows, values), probability);
}
