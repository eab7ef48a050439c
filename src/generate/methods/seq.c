/*
 * seq, sequential synthesis in the manner of synthpop (Nowok, Raab and Dibben 2016). It draws from
 * p(x_1) p(x_2 | x_1) ... p(x_p | x_1 ... x_p-1) in one pass, so nothing is iterated.
 *
 * The order is the steered columns (those with a target), the leading number (age, if there is
 * one), the categories, then the other numbers. Each column's step is fitted on its own:
 *     seq_range.c     a number confined to a range
 *     seq_level.c     a category, by multinomial regression
 *     seq_number.c    a number, by regression plus a near subject's residual
 * seq_choose.c and seq_stepwise.c choose a step's predictors by BIC, and seq_input.c makes their
 * splines, and seq_wide.c spares a wide source most of that. It assumes that a trend levels off
 * beyond the source, unless a reference lends it (borrowing.c). A subject costs at most p^2
 * products.
 */
#include "generate/methods/seq.h"

#include "generate/columns.h"
#include "pkcov/numeric/factor.h"
#include "pkcov/numeric/matrix.h"
#include "pkcov/numeric/order.h"

#include <math.h>
#include <strings.h>

enum {
    SAMPLE_ROWS = 20000
};

/* As shares of a steered column's range. */
static const double FAINT_REACH = 0.05, STRONG_REACH = 0.5;

typedef struct {
    const StepKind *kind; /* NULL for a given column */
    const void *model;
} Step;

typedef struct {
    Pool *pool;
    Turn turn;        /* with every column among the earlier ones */
    const Wide *wide; /* or NULL */
    Step *steps;
    size_t steered; /* how many of the first steps are */
} Sequence;

/* The number that goes most with the others. */
static int most_central(const Turn *turn, bool steered)
{
    const Table *table = turn->sample;
    size_t rows = table->rows < 2000 ? table->rows : 2000;
    Pool *pool = pool_new();
    Centred *columns = POOL_NEW(pool, Centred, table->width);
    for (size_t c = 0; c < table->width; c++)
        columns[c] =
            (Centred){table->columns[c].values, stats_moments(table->columns[c].values, rows).mean};
    double *products = POOL_NEW(pool, double, packed_row(table->width)), most = -1;
    matrix_products(columns, table->width, rows, products);
    int best = NO_COLUMN;
    for (size_t c = 0; c < table->width; c++) {
        if (!turn->sorted[c] || steered != (turn->frame->steers[c].kind != STEER_FREE))
            continue;
        double shared = is_lumpy(turn->sorted[c], table->rows) ? 0 : (double)table->width;
        for (size_t other = 0; other < table->width; other++) {
            double squares = *packed_entry(products, c, c) * *packed_entry(products, other, other);
            shared += turn->sorted[other] && squares > 0
                          ? pow(*packed_entry(products, c, other), 2) / squares
                          : 0;
        }
        if (shared > most + 1e-9) {
            most = shared;
            best = (int)c;
        }
    }
    pool_free(pool);
    return best;
}

static int choose_lead(const Turn *turn, bool any_steered)
{
    int age = columns_find_age(turn->sample);
    if (age >= 0 && turn->frame->steers[age].kind != STEER_FREE)
        return age;
    int steered = any_steered ? most_central(turn, true) : NO_COLUMN;
    if (steered != NO_COLUMN)
        return steered;
    return age >= 0 ? age : most_central(turn, false);
}

static int precedence(const Turn *turn, size_t c)
{
    const Column *column = &turn->sample->columns[c];
    if (turn->frame->steers[c].kind != STEER_FREE)
        return 0;
    if ((int)c == turn->lead)
        return 1;
    if (!is_category(column))
        return turn->frame->borrowing && !borrowing_has(turn->frame->borrowing, column->name) ? 5
                                                                                              : 4;
    return strncasecmp(column->name, "SEX", 3) == 0 || text_same(column->name, "GENDER") ? 2 : 3;
}

/*
 * How far a trend is followed beyond the source. One that explains most of a column, as growth
 * does, goes further than a faint one, which is as likely to turn as to go on.
 */
static const double *find_reaches(Pool *pool, const Turn *turn, size_t column)
{
    const Table *sample = turn->sample;
    double *reaches = POOL_NEW(pool, double, sample->width);
    for (size_t c = 0; c < sample->width; c++) {
        if (turn->frame->steers[c].kind == STEER_FREE)
            continue;
        double r = stats_correlation(sample->columns[c].values, sample->columns[column].values,
                                     sample->rows);
        reaches[c] = FAINT_REACH + (STRONG_REACH - FAINT_REACH) * (isnan(r) ? 0 : r * r);
    }
    return reaches;
}

static void fit_step(void *context, size_t unit, size_t worker)
{
    (void)worker;
    Sequence *sequence = context;
    Turn turn = sequence->turn;
    size_t column = turn.earlier[unit];
    turn.earlier_count = unit;
    turn.reaches = find_reaches(sequence->pool, &turn, column);
    turn.lead = NO_COLUMN;
    for (size_t k = 0; k < unit; k++)
        turn.lead = (int)turn.earlier[k] == sequence->turn.lead ? sequence->turn.lead : turn.lead;

    Step *step = &sequence->steps[unit];
    SteerKind steer = turn.frame->steers[column].kind;
    if (steer == STEER_GIVEN)
        return;
    step->kind = steer == STEER_RANGED ? &range_step
                 : turn.sorted[column] ? &number_step
                                       : &level_step;
    if (sequence->wide && step->kind == &number_step)
        wide_narrow(sequence->pool, sequence->wide, &turn);
    step->model = step->kind->fit(sequence->pool, &turn, column);
}

static const void *fit(Pool *pool, const Frame *frame, Team *team, Error *error)
{
    (void)error;
    size_t width = frame->table->width;
    Sequence *sequence = POOL_NEW(pool, Sequence, 1);
    *sequence = (Sequence){pool, .steps = POOL_NEW(pool, Step, width)};
    Turn *turn = &sequence->turn;
    *turn = (Turn){.frame = pool_copy(pool, frame, 1, sizeof *frame),
                   .sample = columns_thinned(pool, frame->table, SAMPLE_ROWS),
                   .moments = columns_moments(pool, frame->table),
                   .sorted = POOL_NEW(pool, double *, width),
                   .unseen = unseen_pairs_find(pool, frame->table),
                   .team = team};
    for (size_t c = 0; c < width; c++) {
        const Column *column = &turn->sample->columns[c];
        if (!is_category(column))
            turn->sorted[c] = order_sorted(pool, column->values, turn->sample->rows);
        sequence->steered += frame->steers[c].kind != STEER_FREE;
    }
    turn->lead = choose_lead(turn, sequence->steered > 0);
    size_t *order = POOL_NEW(pool, size_t, width);
    for (int rank = 0; turn->earlier_count < width; rank++) {
        for (size_t c = 0; c < width; c++) {
            if (precedence(turn, c) == rank)
                order[turn->earlier_count++] = c;
        }
    }
    turn->earlier = order;
    sequence->wide = wide_new(pool, turn);
    return team_run(team, &(Work){width, fit_step, .context = sequence}) ? sequence : NULL;
}

static void draw_step(const Sequence *sequence, size_t k, const Draw *draw, const bool *beyond,
                      Table *rows)
{
    const Step *step = &sequence->steps[k];
    if (step->kind)
        step->kind->draw(step->model, draw, beyond, rows);
}

static void anchor_given(const Sequence *sequence, Passage *passage, const Table *rows)
{
    const Turn *turn = &sequence->turn;
    for (size_t k = 0; k < sequence->steered; k++) {
        if (borrowing_has(turn->frame->borrowing, rows->columns[turn->earlier[k]].name))
            passage_carry(passage, turn->earlier[k], true);
    }
}

/* Draws the free columns. Those that are borrowed or inborn, and for a far target all, are drawn at
 * the source's edge. */
static void draw_borrowing(const Sequence *sequence, const Draw *draw, const bool *beyond,
                           Table *rows)
{
    const Turn *turn = &sequence->turn;
    const bool *within = POOL_NEW(draw->scratch, bool, rows->rows);
    Passage *passage = passage_begin(draw->scratch, turn->frame->borrowing, rows, draw->random);
    anchor_given(sequence, passage, rows);
    for (size_t k = sequence->steered; k < turn->earlier_count; k++) {
        size_t c = turn->earlier[k];
        bool borrowed = borrowing_has(turn->frame->borrowing, rows->columns[c].name);
        if (borrowed || turn->frame->far || column_is_inborn(&rows->columns[c]))
            draw_step(sequence, k, draw, within, passage_anchors(passage));
        else
            draw_step(sequence, k, draw, beyond, rows);
        if (rows->columns[c].meaning == MEANING_SEX)
            anchor_given(sequence, passage, rows);
        if (borrowed)
            passage_carry(passage, c, false);
        if (borrowed && draw->trace)
            passage_retell(passage, c, &draw->trace->moves[draw->trace->count - 1],
                           draw->trace->pool);
    }
}

static void draw_rows(const void *model, const Draw *draw, Table *rows)
{
    const Sequence *sequence = model;
    const Turn *turn = &sequence->turn;
    bool *beyond = POOL_NEW(draw->scratch, bool, rows->rows);
    for (size_t k = 0; k < sequence->steered; k++) {
        draw_step(sequence, k, draw, beyond, rows);
        const double *values = rows->columns[turn->earlier[k]].values;
        Moments moments = turn->moments[turn->earlier[k]];
        for (size_t i = 0; i < rows->rows; i++)
            beyond[i] |= values[i] < moments.min || values[i] > moments.max;
    }
    if (turn->frame->borrowing)
        draw_borrowing(sequence, draw, beyond, rows);
    for (size_t k = sequence->steered; k < turn->earlier_count && !turn->frame->borrowing; k++)
        draw_step(sequence, k, draw, beyond, rows);
}

const Method seq_method = {.label = "seq",
                           .steers = true,

                           .resample = 500,
                           .fit = fit,
                           .draw = draw_rows};
