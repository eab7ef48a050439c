/*
 * BS, the bootstrap (Efron 1979): whole rows, each with probability 1 / n, with replacement. It
 * assumes nothing and makes nobody new. A subject costs one draw and one copy.
 */
#include "generate/methods/method.h"

static const void *fit(Pool *pool, const Frame *frame, Team *team, Error *error)
{
    (void)pool, (void)team, (void)error;
    return frame->table;
}

static void draw_rows(const void *model, const Draw *draw, Table *rows)
{
    const Table *source = model;
    size_t *picks = POOL_NEW(draw->scratch, size_t, rows->rows);
    for (size_t i = 0; i < rows->rows; i++)
        picks[i] = random_below(draw->random, source->rows);
    if (draw->trace)
        trace_add(draw->trace, (Move){MOVE_LIFT, .first = picks[0]});
    for (size_t c = 0; c < rows->width; c++) {
        for (size_t i = 0; i < rows->rows; i++)
            rows->columns[c].values[i] = source->columns[c].values[picks[i]];
    }
}

const Method bs_method = {.label = "BS", .whole_rows = true, .fit = fit, .draw = draw_rows};
