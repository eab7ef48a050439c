/*
 * Single imputation by chained equations (van Buuren and Groothuis-Oudshoorn 2011), with the models
 * of CD. It assumes that values are missing at random. Each sweep refits every incomplete column,
 * on the columns that go most with it.
 */
#include "generate/source/impute.h"

#include "generate/columns.h"
#include "generate/methods/conditional.h"
#include "generate/methods/screen.h"

#include <math.h>

enum {

    MOST_PREDICTORS = 25, /* beyond which van Buuren finds no gain */
};

typedef struct {
    size_t column;
    size_t *missing, *present;
    size_t missing_count, present_count;
    Terms terms;
} Imputation;

static Imputation find_missing(Pool *pool, const Table *table, size_t column)
{
    const double *values = table->columns[column].values;
    size_t missing = 0;
    for (size_t i = 0; i < table->rows; i++)
        missing += isnan(values[i]) != 0;
    if (missing == 0)
        return (Imputation){0};
    size_t present = table->rows - missing;
    size_t wanted = present < MOST_DONORS ? present : MOST_DONORS;
    Imputation imputation = {column, POOL_NEW(pool, size_t, missing),
                             order_sample(pool, present, wanted)};
    for (size_t i = 0; i < table->rows; i++) {
        if (isnan(values[i]))
            imputation.missing[imputation.missing_count++] = i;
        else if (imputation.present_count < wanted &&
                 imputation.present[imputation.present_count] == i - imputation.missing_count)
            imputation.present[imputation.present_count++] = i;
    }
    return imputation;
}

static void redraw(Table *table, const ModelMatrix *all, const Imputation *imputation,
                   Random *random, const Team *team)
{
    Pool *pool = pool_new();
    ModelMatrix own = terms_of(pool, all, imputation->terms);
    ModelMatrix known =
        model_matrix_take(pool, &own, imputation->present, imputation->present_count);
    ModelMatrix unknown =
        model_matrix_take(pool, &own, imputation->missing, imputation->missing_count);
    Evidence evidence = evidence_new(pool, known, NULL, CHAIN_DONORS, NULL, 0);
    Conditional conditional =
        conditional_fit(pool, &evidence, terms_place(imputation->terms, imputation->column), team);
    double *scratch = POOL_NEW(pool, double, conditional_room(&conditional, unknown.rows));
    double *drawn = POOL_NEW(pool, double, unknown.rows);
    conditional_draw(&conditional, &unknown, random, random, scratch, drawn);
    for (size_t i = 0; i < unknown.rows; i++)
        table->columns[imputation->column].values[imputation->missing[i]] = drawn[i];
    pool_free(pool);
}

bool impute_missing(Table *table, const Team *team)
{
    Pool *pool = pool_new();
    Random random;
    random_start(&random, 0, "holes", 0);
    Imputation *all = NULL;
    size_t count = 0;
    for (size_t c = 0; c < table->width; c++) {
        Imputation imputation = find_missing(pool, table, c);
        double *values = table->columns[c].values;
        for (size_t i = 0; i < imputation.missing_count; i++)
            values[imputation.missing[i]] =
                values[imputation.present[random_below(&random, imputation.present_count)]];
        if (imputation.missing_count)
            PUSH(pool, all, count) = imputation;
    }
    ModelMatrix design = columns_design(pool, table);
    Screen screen =
        screen_new(pool, columns_design(pool, columns_thinned(pool, table, MOST_DONORS)));
    for (size_t k = 0; k < count; k++)
        all[k].terms = screen_supported(pool, &screen, all[k].column, MOST_PREDICTORS);
    /* A lone incomplete column has complete predictors, so one sweep settles it. */
    size_t steps = count > 1 ? CHAIN_SWEEPS * count : count;
    for (size_t step = 0; step < steps && !team_cancelled(team); step++)
        redraw(table, &design, &all[step % count], &random, team);
    pool_free(pool);
    return !team_cancelled(team);
}
