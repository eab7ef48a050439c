/*
 * A number: y = G(x'b + e), a regression on the earlier columns plus a real residual, as in the
 * local residual draws of Schenker and Taylor (1996).
 *
 * e comes from one of the source subjects who are near in three ways: in the same Group (a level of
 * the most telling category), in the same Stratum of the leading number, and among its nearest in
 * x'b. So spread and skew may change with all three. A lumpy number takes that subject's own value
 * instead, so that zeros, counts and scores stay what they are.
 *
 * G maps the group's drawn quantiles onto its real ones, which restores the bounds and ceilings
 * that a sum knows nothing of. A draw costs x'b and two table look-ups.
 */
#include "generate/columns.h"
#include "generate/methods/donors.h"
#include "generate/methods/seq.h"
#include "pkcov/numeric/vector.h"

#include <math.h>
#include <string.h>

enum {
    NEIGHBOURS = 50,
    LUMPY_NEIGHBOURS = 10,
    SMALLEST_GROUP = 20,
    TRIAL_DRAWS = 6000,
};

/* The source subjects of one group within a stratum of the leading column. */
typedef struct {
    Donors donors;     /* their values are places in `donations` */
    double *donations; /* residuals or values, rising, with the two ends repeated */
} Stratum;

typedef struct {
    Ladder cuts;
    Stratum *strata;
    Ladder drawn;           /* the quantiles of prediction plus residual */
    const double *real;     /* the same quantiles of the response */
    double lowest, highest; /* of the prediction */
} Group;

typedef struct {
    Regression model;
    int lead;
    bool whole;
    double floor; /* keeps the source's sign */
    const Group **groups;
} NumberStep;

/* The sample under the chosen model. */
typedef struct {
    const double *lead, *response, *predictions;
    size_t rows;
} Fitted;

static Stratum stratum_new(Pool *pool, const NumberStep *step, Fitted fitted, const size_t *rows,
                           size_t count)
{
    Pool *scratch = pool_new();
    const double *predictions = order_take(scratch, fitted.predictions, rows, count);
    double *donations = order_take(scratch, fitted.response, rows, count);
    if (!step->model.lumpy)
        vector_add(donations, predictions, count, -1, 0);
    uint32_t *order = POOL_NEW(scratch, uint32_t, count);
    order_rising(donations, count, order);
    double *places = POOL_NEW(scratch, double, count);
    Stratum stratum = {.donations = POOL_NEW(pool, double, count + 2)};
    for (size_t i = 0; i < count; i++) {
        places[order[i]] = (double)i + 1;
        stratum.donations[i + 1] = donations[order[i]];
    }
    stratum.donations[0] = stratum.donations[1];
    stratum.donations[count + 1] = stratum.donations[count];
    stratum.donors = donors_new(pool, predictions, places, count,
                                step->model.lumpy ? LUMPY_NEIGHBOURS : NEIGHBOURS);
    pool_free(scratch);
    return stratum;
}

/* A point up to halfway to the next donation: a new value, from the same distribution. */
static inline double donation_near(const Stratum *stratum, double place)
{
    const double *donation = &stratum->donations[(int)place];
    return donation[0] + (place - (int)place) * (donation[1] - donation[0]);
}

static inline const Stratum *stratum_at(const Group *group, const double *lead, size_t row)
{
    return &group->strata[lead ? ladder_rank(&group->cuts, lead[row]) : 0];
}

/* For up to a batch of predictions: each with a neighbour's residual, or if lumpy that neighbour's
 * value. */
static void draw_near(const Stratum *const *strata, bool lumpy, const double *predictions,
                      size_t count, Random *random, double *values)
{
    const Donors *donors[LADDER_BATCH] = {0};
    uint32_t bits[2 * LADDER_BATCH], picks[LADDER_BATCH] = {0};
    size_t each = lumpy ? 1 : 2;
    random_fill(random, bits, each * count);
    for (size_t i = 0; i < count; i++) {
        donors[i] = &strata[i]->donors;
        picks[i] = bits[each * i];
    }
    donors_pick(donors, predictions, picks, count, values);
    for (size_t i = 0; i < count; i++)
        __builtin_prefetch(&strata[i]->donations[(int)values[i]]);
    for (size_t i = 0; i < count; i++)
        values[i] =
            lumpy ? strata[i]->donations[(int)values[i]]
                  : predictions[i] +
                        donation_near(strata[i], values[i] + random_unit(bits[2 * i + 1]) - 0.5);
}

/* Draws for the group's own subjects, to learn which real value has the rank of each drawn one. */
static void match_quantiles(Pool *pool, Group *group, Fitted fitted, const size_t *rows,
                            size_t count, size_t turns)
{
    Pool *scratch = pool_new();
    Random random;
    random_start(&random, 0, "seq quantiles", 0);
    double *drawn = POOL_NEW(scratch, double, (count * turns));
    for (size_t first = 0; first < count * turns; first += LADDER_BATCH) {
        const Stratum *strata[LADDER_BATCH];
        double predictions[LADDER_BATCH];
        size_t size = 0;
        for (; size < LADDER_BATCH && first + size < count * turns; size++) {
            strata[size] = stratum_at(group, fitted.lead, rows[(first + size) / turns]);
            predictions[size] = fitted.predictions[rows[(first + size) / turns]];
        }
        draw_near(strata, false, predictions, size, &random, drawn + first);
    }
    drawn = order_sorted(scratch, drawn, count * turns);
    for (size_t i = 0; i < count; i++)
        drawn[i] = drawn[i * turns + turns / 2];
    group->drawn = ladder_new(pool, drawn, count);
    group->real = order_sorted(pool, order_take(scratch, fitted.response, rows, count), count);
    pool_free(scratch);
}

/* `rank` is the value's among the drawn ones. */
static inline double real_quantile(const Group *group, double value, size_t rank)
{
    if (rank == 0 || rank == group->drawn.count)
        return group->real[rank ? rank - 1 : 0];
    const double *drawn = group->drawn.rungs + rank - 1, *real = group->real + rank - 1;
    return real[0] + (value - drawn[0]) / (drawn[1] - drawn[0]) * (real[1] - real[0]);
}

/* `rows` are by rising lead. The strata make a neighbourhood about as wide one way as the other. */
static const Group *group_new(Pool *pool, const NumberStep *step, Fitted fitted, const size_t *rows,
                              size_t count)
{
    size_t wanted = fitted.lead ? (size_t)fmax(1, sqrt((double)count / NEIGHBOURS)) : 1;
    Group *group = POOL_NEW(pool, Group, 1);
    *group = (Group){
        .strata = POOL_NEW(pool, Stratum, wanted), .lowest = INFINITY, .highest = -INFINITY};
    double *cuts = POOL_NEW(pool, double, wanted);
    size_t made = 0;
    for (size_t first = 0, end; first < count; first = end, made++) {
        end = first + (count - first) / (wanted - made);
        while (fitted.lead && end < count && fitted.lead[rows[end]] == fitted.lead[rows[end - 1]])
            end++;
        end = count - end < NEIGHBOURS ? count : end;
        if (fitted.lead && end < count)
            cuts[made] = (fitted.lead[rows[end - 1]] + fitted.lead[rows[end]]) / 2;
        group->strata[made] = stratum_new(pool, step, fitted, rows + first, end - first);
        group->lowest = fmin(group->lowest, group->strata[made].donors.lowest);
        group->highest = fmax(group->highest, group->strata[made].donors.highest);
    }
    group->cuts = ladder_new(pool, cuts, made - 1);
    if (!step->model.lumpy && step->model.inputs.count > 0)
        match_quantiles(pool, group, fitted, rows, count, 1 + TRIAL_DRAWS / (fitted.rows + 1));
    return group;
}

/* A level with too few subjects draws on all of them. */
static void make_groups(Pool *pool, Pool *scratch, const Turn *turn, NumberStep *step,
                        Fitted fitted)
{
    size_t count = turn->sample->rows;
    uint32_t *order = POOL_NEW(scratch, uint32_t, count);
    order_rising(fitted.lead ? fitted.lead : fitted.response, count, order);
    size_t *everyone = POOL_NEW(scratch, size_t, count),
           *members = POOL_NEW(scratch, size_t, count);
    for (size_t i = 0; i < count; i++)
        everyone[i] = order[i];
    const Column *by =
        step->model.grouped_by == NO_COLUMN ? NULL : &turn->sample->columns[step->model.grouped_by];
    size_t levels = by ? by->levels.count : 1;
    step->groups = POOL_NEW(pool, const Group *, levels);
    const Group *pooled = NULL;
    for (size_t level = 0; level < levels; level++) {
        size_t size = 0;
        for (size_t i = 0; by && i < count; i++) {
            if (by->values[everyone[i]] == (double)level)
                members[size++] = everyone[i];
        }
        bool own = size >= (step->model.lumpy ? 1 : SMALLEST_GROUP);
        if (!own && !pooled)
            pooled = group_new(pool, step, fitted, everyone, count);
        step->groups[level] = own ? group_new(pool, step, fitted, members, size) : pooled;
    }
}

static const void *fit_step(Pool *pool, const Turn *turn, size_t column)
{
    Pool *scratch = pool_new();
    const Table *sample = turn->sample;
    NumberStep *step = POOL_NEW(pool, NumberStep, 1);
    *step = (NumberStep){{column}, turn->lead, .whole = sample->columns[column].decimals == 0};
    step->model.lumpy = is_lumpy(turn->sorted[column], sample->rows);
    Fitted fitted = {.response = seq_choose(pool, scratch, turn, &step->model),
                     .rows = sample->rows};
    double min = turn->moments[column].min;
    step->floor = min < 0 || step->model.logged ? -INFINITY : min / 4;
    fitted.lead = turn->lead == NO_COLUMN ? NULL : sample->columns[turn->lead].values;
    double *predictions = POOL_NEW(scratch, double, sample->rows);
    ModelMatrix design = inputs_design(scratch, step->model.inputs, sample);
    model_matrix_predict(&design, step->model.coefficients, predictions);
    fitted.predictions = predictions;
    make_groups(pool, scratch, turn, step, fitted);
    pool_free(scratch);
    return step;
}

/* With nothing to go by, every source subject is a neighbour. */
static void draw_margin(const NumberStep *step, const Draw *draw, double *values, size_t rows)
{
    const Stratum *stratum = step->groups[0]->strata;
    seq_uniforms(draw, values, rows);
    for (size_t i = 0; i < rows; i++) {
        double place = 0.5 + values[i] * (double)stratum->donors.count;
        values[i] = step->model.lumpy ? stratum->donations[(int)(place + 0.5)]
                                      : step->model.coefficients[0] + donation_near(stratum, place);
    }
}

/* Replaces the predictions of up to a batch of rows by their values. */
static void draw_batch(const NumberStep *step, Random *random, const bool *beyond, Table *rows,
                       size_t first, size_t count)
{
    const Regression *model = &step->model;
    double *values = rows->columns[model->column].values + first, drawn[LADDER_BATCH];
    const double *lead = step->lead == NO_COLUMN ? NULL : rows->columns[step->lead].values;
    const double *by =
        model->grouped_by == NO_COLUMN ? NULL : rows->columns[model->grouped_by].values;
    const Group *groups[LADDER_BATCH];
    const Stratum *strata[LADDER_BATCH] = {0};
    const Ladder *ladders[LADDER_BATCH] = {0};
    size_t ranks[LADDER_BATCH];
    for (size_t i = 0; i < count; i++) {
        groups[i] = step->groups[by ? (int)by[first + i] : 0];
        strata[i] = stratum_at(groups[i], lead, first + i);
        ladders[i] = &groups[i]->drawn;
    }
    draw_near(strata, model->lumpy, values, count, random, drawn);
    if (!model->lumpy) {
        ladder_ranks(ladders, drawn, count, ranks);
        for (size_t i = 0; i < count; i++)
            __builtin_prefetch(&groups[i]->real[ranks[i]]);
        for (size_t i = 0; i < count; i++) {
            /* Where extrapolation has outrun every real prediction, the source's bounds do not
             * hold. */
            bool outrun = beyond[first + i] &&
                          (values[i] < groups[i]->lowest || values[i] > groups[i]->highest);
            drawn[i] = outrun ? drawn[i] : real_quantile(groups[i], drawn[i], ranks[i]);
        }
    }
    for (size_t i = 0; i < count; i++)
        values[i] = drawn[i] > step->floor ? drawn[i] : step->floor;
}

static void draw_conditional(const NumberStep *step, Random *random, const bool *beyond,
                             Table *rows)
{
    const Regression *model = &step->model;
    double *values = rows->columns[model->column].values;
    Pool *pool = pool_new();
    ModelMatrix design = inputs_design(pool, model->inputs, rows);
    model_matrix_predict(&design, model->coefficients, values);
    pool_free(pool);
    for (size_t first = 0; first < rows->rows; first += LADDER_BATCH)
        draw_batch(step, random, beyond, rows, first,
                   rows->rows - first < LADDER_BATCH ? rows->rows - first : LADDER_BATCH);
}

/* The first row's prediction, and how that would change along the leading number. */
static Move curve_move(Pool *pool, const NumberStep *step, const Table *rows)
{
    enum {
        POINTS = 40
    };
    const Column *column = &rows->columns[step->model.column];
    Move move = {MOVE_RESIDUAL, column->name, column->values[0], .count = POINTS};
    Table *copies = table_take(pool, rows, POOL_NEW(pool, size_t, POINTS + 1), POINTS + 1);
    if (step->lead != NO_COLUMN) {
        Moments lead = stats_moments(rows->columns[step->lead].values, rows->rows);
        double *along = copies->columns[step->lead].values;
        for (size_t i = 0; i < POINTS; i++)
            along[i] = lead.min + (lead.max - lead.min) * (double)i / (POINTS - 1);
        move.along = rows->columns[step->lead].name;
        move.x = along;
    }
    double *predictions = POOL_NEW(pool, double, POINTS + 1);
    ModelMatrix design = inputs_design(pool, step->model.inputs, copies);
    model_matrix_predict(&design, step->model.coefficients, predictions);
    if (step->model.logged)
        vector_exp(predictions, POINTS + 1);
    move.y = predictions;
    move.expected = predictions[POINTS];
    return move;
}

static void draw_step(const void *model, const Draw *draw, const bool *beyond, Table *rows)
{
    const NumberStep *step = model;
    Column *column = &rows->columns[step->model.column];
    if (step->model.inputs.count == 0)
        draw_margin(step, draw, column->values, rows->rows);
    else
        draw_conditional(step, draw->random, beyond, rows);
    if (step->model.logged)
        vector_exp(column->values, rows->rows);
    if (step->whole)
        column_round(column, rows->rows, step->model.logged || step->floor > 0);
    if (draw->trace)
        trace_add(draw->trace, step->model.inputs.count
                                   ? curve_move(draw->trace->pool, step, rows)
                                   : (Move){MOVE_MARGIN, column->name, column->values[0]});
}

const StepKind number_step = {fit_step, draw_step};
