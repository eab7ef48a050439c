/*
 * CD, conditional distributions, as Smania and Jonsson (2021) ran mice: a virtual subject starts as
 * random source values, and each sweep redraws every x_j from p(x_j | the others), as a Gibbs
 * sampler would. Numbers come by predictive mean matching and categories by logistic regression, so
 * relations are assumed linear. The models see source rows only, so they are fitted once, and a
 * subject costs CHAIN_SWEEPS p^2 products for p columns. Among more columns than the subjects
 * support, each is drawn given those that go most with it, or the chain would drift off on
 * coefficients that are all chance.
 */
#include "generate/columns.h"
#include "generate/methods/conditional.h"
#include "generate/methods/method.h"
#include "generate/methods/screen.h"

enum {
    PILOT_ROWS = 4096,
    MOST_PREDICTORS = 50,
};

/* How one column is redrawn. */
typedef struct {
    size_t column;
    Terms terms;
    Evidence evidence;
    Conditional conditional;
} Link;

typedef struct {
    const Table *source; /* of the values to start from */
    Evidence evidence;
    Screen screen;
    ModelMatrix pilot; /* without terms unless a column is steered */
    double share;      /* of the pilot in the pseudo-rows */
    Link *links;       /* of the free columns, left to right */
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
    Pool *pool = chain->pool;
    Link *link = &chain->links[unit];
    link->terms = screen_supported(pool, &chain->screen, link->column, MOST_PREDICTORS);
    link->evidence = chain->evidence;
    if (link->terms.count < chain->source->width) {
        ModelMatrix pilot =
            chain->pilot.terms ? terms_of(pool, &chain->pilot, link->terms) : chain->pilot;
        link->evidence =
            evidence_new(pool, terms_of(pool, &chain->evidence.design, link->terms), NULL,
                         chain->evidence.donors, pilot.terms ? &pilot : NULL, chain->share);
    }
    link->conditional =
        conditional_fit(pool, &link->evidence, terms_place(link->terms, link->column), chain->team);
}

static const void *fit(Pool *pool, const Frame *frame, Team *team, Error *error)
{
    Chain *chain = POOL_NEW(pool, Chain, 1);
    *chain = (Chain){
        .source = columns_thinned(pool, frame->table, MOST_DONORS), .pool = pool, .team = team};
    for (size_t c = 0; c < frame->table->width; c++) {
        if (frame->steers[c].kind == STEER_FREE)
            PUSH(pool, chain->links, chain->count) = (Link){.column = c};
        else
            PUSH(pool, chain->steered, chain->steered_count) = c;
    }
    ModelMatrix design = columns_design(pool, frame->table);
    if (chain->steered_count) {
        fit_margins(pool, chain, frame, error);
        chain->pilot = pilot_design(pool, chain, frame, design);
        chain->share = (double)frame->subjects / (double)(frame->subjects + design.rows);
    }
    chain->screen = screen_new(pool, design);
    chain->evidence = evidence_new(pool, design, chain->screen.gram, frame->donors,
                                   chain->pilot.terms ? &chain->pilot : NULL, chain->share);
    return team_run(team, &(Work){chain->count, fit_column, .context = chain}) ? chain : NULL;
}

static void trace_move(Trace *trace, const Link *link, int sweep, const double *scratch,
                       const Table *rows)
{
    Move *move = trace_add(trace, conditional_move(trace->pool, &link->conditional, &link->evidence,
                                                   scratch, rows->rows));
    move->column = rows->columns[link->column].name;
    move->value = rows->columns[link->column].values[0];
    move->sweep = sweep + 1;
}

static void draw_rows(const void *model, const Draw *draw, Table *rows)
{
    const Chain *chain = model;
    draw_ranged(chain, draw, rows);
    size_t room = 0;
    for (size_t k = 0; k < chain->count; k++) {
        size_t needed = conditional_room(&chain->links[k].conditional, rows->rows);
        room = needed > room ? needed : room;
        /* The first column is redrawn before anything reads it. */
        size_t c = chain->links[k].column;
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
            const Link *link = &chain->links[k];
            ModelMatrix own = terms_of(draw->scratch, &design, link->terms);
            conditional_draw(&link->conditional, &own, &parameters, draw->random, scratch,
                             rows->columns[link->column].values);
            if (draw->trace)
                trace_move(draw->trace, link, sweep, scratch, rows);
        }
    }
}

const Method cd_method = {.label = "CD",
                          .steers = true,

                          .resample = 500,
                          .fit = fit,
                          .draw = draw_rows};
