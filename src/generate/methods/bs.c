/*
 * BS, the bootstrap (Efron 1979): whole rows, each with probability 1 / n or by its weight, with
 * replacement. It assumes nothing and makes nobody new. A subject costs one draw and one copy.
 */
#include "generate/methods/method.h"

#include "pkcov/numeric/order.h"

typedef struct {
    const Table *source;
    Ladder covered; /* the running sum of its weights, if it has any */
} Urn;

static const void *fit(Pool *pool, const Frame *frame, Team *team, Error *error)
{
    (void)team, (void)error;
    const Table *source = frame->table;
    Urn *urn = pool_copy(pool, &(Urn){source}, 1, sizeof *urn);
    if (!source->weights)
        return urn;
    double *sums = pool_copy(pool, source->weights, source->rows, sizeof *sums);
    for (size_t i = 1; i < source->rows; i++)
        sums[i] += sums[i - 1];
    urn->covered = ladder_new(pool, sums, source->rows);
    return urn;
}

static void draw_rows(const void *model, const Draw *draw, Table *rows)
{
    const Urn *urn = model;
    const Table *source = urn->source;
    size_t *picks = POOL_NEW(draw->scratch, size_t, rows->rows);
    for (size_t i = 0; i < rows->rows; i++)
        picks[i] = source->weights
                       ? ladder_rank(&urn->covered, random_uniform(draw->random) *
                                                        urn->covered.rungs[source->rows - 1])
                       : random_below(draw->random, source->rows);
    if (draw->trace)
        trace_add(draw->trace, (Move){MOVE_LIFT, .first = picks[0]});
    for (size_t c = 0; c < rows->width; c++) {
        for (size_t i = 0; i < rows->rows; i++)
            rows->columns[c].values[i] = source->columns[c].values[picks[i]];
    }
}

const Method bs_method = {.label = "BS", .whole_rows = true, .fit = fit, .draw = draw_rows};
