/*
 * CD, conditional distributions, as Smania and Jonsson (2021) ran mice: a virtual subject starts as
 * random source values, and each sweep redraws every x_j from p(x_j | the others), as a Gibbs
 * sampler would. Numbers come by predictive mean matching and categories by logistic regression, so
 * relations are assumed linear. The models see source rows only, so they are fitted once, and a
 * subject costs CHAIN_SWEEPS p^2 products for p columns.
 */
#include "generate/columns.h"
#include "generate/methods/conditional.h"
#include "generate/methods/method.h"

enum {
    PILOT_ROWS = 4096
};

typedef struct {
    const Table *source;
    Evidence evidence;
    Conditional *conditionals; /* of the free columns, left to right */
    size_t count;
    size_t *steered;
    size_t steered_count;
    const void *margins; /* MVND of the steered columns, if any is ranged */
    Pool *pool;
    const Team *team;
} Chain;

static void draw_ranged(const Chain *chain, const Draw *draw, Table *rows)
{
    if (chain->margins)
        mvnd_method.draw(chain->margins, draw,
                         columns_view(draw->scratch, rows, chain->steered, chain->steered_count));
}

static void fit_margins(Pool *pool, Chain *chain, const Frame *frame, Error *error)
{
    Steer *steers = POOL_NEW(pool, Steer, chain->steered_count);
    bool ranged = false;
    for (size_t i = 0; i < chain->steered_count; i++) {
        steers[i] = frame->steers[chain->steered[i]];
        ranged |= steers[i].kind == STEER_RANGED;
    }
    Frame steered = {columns_view(pool, frame->table, chain->steered, chain->steered_count),
                     steers};
    chain->margins = ranged ? mvnd_method.fit(pool, &steered, NULL, error) : NULL;
}

/* Virtual rows as first filled: mice takes its pseudo-rows from these and the source together. */
static ModelMatrix pilot_design(Pool *pool, const Chain *chain, const Frame *frame,
                                ModelMatrix design)
{
    Table *pilot = table_like(pool, frame->table, PILOT_ROWS);
    for (size_t c = 0; c < pilot->width; c++) {
        const Table *from = frame->steers[c].kind == STEER_GIVEN ? frame->given : frame->table;
        for (size_t i = 0; i < PILOT_ROWS; i++)
            pilot->columns[c].values[i] = from->columns[c].values[i * from->rows / PILOT_ROWS];
    }
    Random random;
    random_start(&random, 0, "cd pilot", 0);
    draw_ranged(chain, &(Draw){.scratch = pool, .random = &random}, pilot);
    design.terms = pool_copy(pool, design.terms, design.count, sizeof(Regressor));
    design.rows = PILOT_ROWS;
    for (size_t c = 0; c < pilot->width; c++)
        design.terms[c].values = pilot->columns[c].values;
    return design;
}

static void fit_column(void *context, size_t unit, size_t worker)
{
    (void)worker;
    Chain *chain = context;
    Conditional *conditional = &chain->conditionals[unit];
    *conditional = conditional_fit(chain->pool, &chain->evidence, conditional->column, chain->team);
}

static const void *fit(Pool *pool, const Frame *frame, Team *team, Error *error)
{
    Chain *chain = POOL_NEW(pool, Chain, 1);
    *chain = (Chain){.source = frame->table, .pool = pool, .team = team};
    for (size_t c = 0; c < frame->table->width; c++) {
        if (frame->steers[c].kind == STEER_FREE)
            PUSH(pool, chain->conditionals, chain->count) = (Conditional){.column = c};
        else
            PUSH(pool, chain->steered, chain->steered_count) = c;
    }
    ModelMatrix design = columns_design(pool, frame->table);
    if (chain->steered_count) {
        fit_margins(pool, chain, frame, error);
        ModelMatrix pilot = pilot_design(pool, chain, frame, design);
        double share = (double)frame->subjects / (double)(frame->subjects + design.rows);
        chain->evidence = evidence_new(pool, design, frame->donors, &pilot, share);
    } else {
        chain->evidence = evidence_new(pool, design, frame->donors, NULL, 0);
    }
    return team_run(team, &(Work){chain->count, fit_column, .context = chain}) ? chain : NULL;
}

static void trace_move(Trace *trace, const Chain *chain, const Conditional *conditional, int sweep,
                       const double *scratch, const Table *rows)
{
    Move *move = trace_add(
        trace, conditional_move(trace->pool, conditional, &chain->evidence, scratch, rows->rows));
    move->column = rows->columns[conditional->column].name;
    move->value = rows->columns[conditional->column].values[0];
    move->sweep = sweep + 1;
}

static void draw_rows(const void *model, const Draw *draw, Table *rows)
{
    const Chain *chain = model;
    draw_ranged(chain, draw, rows);
    size_t room = 0;
    for (size_t k = 0; k < chain->count; k++) {
        size_t needed = conditional_room(&chain->conditionals[k], rows->rows);
        room = needed > room ? needed : room;
        /* The first column is redrawn before anything reads it. */
        size_t c = chain->conditionals[k].column;
        const double *real = chain->source->columns[c].values;
        for (size_t i = 0; k > 0 && i < rows->rows; i++)
            rows->columns[c].values[i] = real[random_below(draw->random, chain->source->rows)];
        if (draw->trace && k > 0)
            trace_add(draw->trace,
                      (Move){MOVE_START, rows->columns[c].name, rows->columns[c].values[0]});
    }
    ModelMatrix design = chain->evidence.design;
    design.terms = pool_copy(draw->scratch, design.terms, design.count, sizeof(Regressor));
    design.rows = rows->rows;
    for (size_t c = 0; c < rows->width; c++)
        design.terms[c].values = rows->columns[c].values;

    double *scratch = POOL_NEW(draw->scratch, double, room);
    Random parameters;
    random_start(&parameters, draw->ticket.seed, "cd parameters", draw->ticket.replicate);
    for (int sweep = 0; sweep < CHAIN_SWEEPS; sweep++) {
        for (size_t k = 0; k < chain->count; k++) {
            const Conditional *conditional = &chain->conditionals[k];
            conditional_draw(conditional, &design, &parameters, draw->random, scratch,
                             rows->columns[conditional->column].values);
            if (draw->trace)
                trace_move(draw->trace, chain, conditional, sweep, scratch, rows);
        }
    }
}

const Method cd_method = {.label = "CD",
                          .steers = true,

                          .resample = 500,
                          .fit = fit,
                          .draw = draw_rows};
