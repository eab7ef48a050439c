#include "generate/holes.h"

#include "generate/columns.h"
#include "generate/conditional.h"

#include <math.h>

enum {
    MOST_DONORS = 20000
};

typedef struct {
    size_t column;
    size_t *missing, *present;
    size_t missing_count, present_count;
} Holes;

static Holes find_holes(Pool *pool, const Table *table, size_t column)
{
    const double *values = table->columns[column].values;
    size_t missing = 0;
    for (size_t i = 0; i < table->rows; i++)
        missing += isnan(values[i]) != 0;
    if (missing == 0)
        return (Holes){0};
    size_t present = table->rows - missing;
    size_t wanted = present < MOST_DONORS ? present : MOST_DONORS;
    Holes holes = {column, POOL_NEW(pool, size_t, missing), order_sample(pool, present, wanted)};
    for (size_t i = 0; i < table->rows; i++) {
        if (isnan(values[i]))
            holes.missing[holes.missing_count++] = i;
        else if (holes.present_count < wanted &&
                 holes.present[holes.present_count] == i - holes.missing_count)
            holes.present[holes.present_count++] = i;
    }
    return holes;
}

static void redraw(Table *table, const Design *all, const Holes *holes, Random *random,
                   const Team *team)
{
    Pool *pool = pool_new();
    Design known = design_take(pool, all, holes->present, holes->present_count);
    Design unknown = design_take(pool, all, holes->missing, holes->missing_count);
    Evidence evidence = evidence_new(pool, known, CHAIN_DONORS, NULL, 0);
    Conditional conditional = conditional_fit(pool, &evidence, holes->column, team);
    double *scratch = POOL_NEW(pool, double, conditional_room(&conditional, unknown.rows));
    double *drawn = POOL_NEW(pool, double, unknown.rows);
    conditional_draw(&conditional, &unknown, random, random, scratch, drawn);
    for (size_t i = 0; i < unknown.rows; i++)
        table->columns[holes->column].values[holes->missing[i]] = drawn[i];
    pool_free(pool);
}

bool holes_fill(Table *table, const Team *team)
{
    Pool *pool = pool_new();
    Random random;
    random_start(&random, 0, "holes", 0);
    Holes *all = NULL;
    size_t count = 0;
    for (size_t c = 0; c < table->width; c++) {
        Holes holes = find_holes(pool, table, c);
        double *values = table->columns[c].values;
        for (size_t i = 0; i < holes.missing_count; i++)
            values[holes.missing[i]] =
                values[holes.present[random_below(&random, holes.present_count)]];
        if (holes.missing_count)
            PUSH(pool, all, count) = holes;
    }
    Design design = columns_design(pool, table);
    /* A lone incomplete column has complete predictors, so one sweep settles it. */
    size_t steps = count > 1 ? CHAIN_SWEEPS * count : count;
    for (size_t step = 0; step < steps && !team_cancelled(team); step++)
        redraw(table, &design, &all[step % count], &random, team);
    pool_free(pool);
    return !team_cancelled(team);
}
