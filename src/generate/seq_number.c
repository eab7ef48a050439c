/*
 * A number: a regression on the earlier columns, plus the residual of a source subject who is near
 * in the most telling category, in the leading column and in the prediction. A lumpy number takes
 * such a subject's own value instead, so that zeros, counts and scores stay what they are.
 */
#include "generate/columns.h"
#include "generate/donors.h"
#include "generate/seq.h"
#include "pkcov/numeric/vector.h"

#include <math.h>
#include <string.h>

enum {
    NEIGHBOURS = 50,
    LUMPY_NEIGHBOURS = 10,
    SMALLEST_GROUP = 20,
    ROWS_PER_COEFFICIENT = 3,
    MOST_SPLITS = 2, /* categories tried for a curve of their own */
    RETRIES = 4,
};

/* The source subjects of one group within a slab of the leading column. */
typedef struct {
    Donors donors; /* their values are places in `gifts` */
    double *gifts; /* residuals or values, rising, with the two ends repeated */
} Slab;

typedef struct {
    Ladder cuts;
    Slab *slabs;
    double min, max;        /* of the response */
    double lowest, highest; /* of the prediction */
} Group;

typedef struct {
    size_t column;
    int lead, grouped_by;
    bool logged, lumpy, whole;
    double floor; /* keeps the source's sign */
    Inputs inputs;
    double *coefficients;
    const Group **groups;
} NumberStep;

/* The sample under the chosen model. */
typedef struct {
    const double *lead, *response, *predictions;
} Fitted;

static void offer(Stepwise *fit, const Turn *turn, const Input *input, Input *best, double *merit)
{
    size_t width = stepwise_width(fit) + 2 * input->df;
    if (ROWS_PER_COEFFICIENT * width > turn->sample->rows &&
        (input->df > 1 || input->by != NO_COLUMN))
        return;
    double own = stepwise_merit(fit, input, log((double)turn->sample->rows));
    if (own > *merit) {
        *merit = own;
        *best = *input;
    }
}

static void add_lead(Stepwise *fit, const Turn *turn)
{
    Input best, curve;
    double merit = -INFINITY;
    for (Scale scale = SCALE_PLAIN; scale <= SCALE_LOG; scale++) {
        for (size_t df = 1; df <= MAX_DF; df++) {
            if (input_curve(turn, turn->lead, scale, df, &curve))
                offer(fit, turn, &curve, &best, &merit);
        }
    }
    if (merit == -INFINITY)
        return;
    Input shared = best;
    for (size_t k = 0, tried = 0; k < turn->earlier_count && tried < MOST_SPLITS; k++) {
        if (turn->sample->columns[turn->earlier[k]].levels.count != 2)
            continue;
        tried++;
        for (size_t df = shared.df > 1 ? shared.df - 1 : 1; df <= shared.df; df++) {
            input_curve(turn, turn->lead, shared.scale, df, &curve);
            curve.by = (int)turn->earlier[k];
            offer(fit, turn, &curve, &best, &merit);
        }
    }
    stepwise_add(fit, &best);
}

/* Lets another number bend too, or have a slope for each level of the grouping category. */
static void add_bend(Stepwise *fit, const Turn *turn, const Input *line, int grouped_by)
{
    Input best, curve;
    double merit =
        log((double)turn->earlier_count) * 2; /* the more are tried, the more pass by luck */
    double needed = merit;
    for (size_t df = 2; df <= 4; df += 2) {
        if (input_curve(turn, line->column, line->scale, df, &curve))
            offer(fit, turn, &curve, &best, &merit);
    }
    if (grouped_by != NO_COLUMN && turn->sample->columns[grouped_by].levels.count == 2) {
        curve = *line;
        curve.by = grouped_by;
        offer(fit, turn, &curve, &best, &merit);
    }
    if (merit > needed)
        stepwise_add(fit, &best);
}

static int most_telling_category(Stepwise *fit, const Turn *turn)
{
    int best = NO_COLUMN;
    double merit = 0;
    for (size_t k = 0; k < turn->earlier_count; k++) {
        Input input = input_category(turn->earlier[k]);
        if (!is_category(&turn->sample->columns[input.column]))
            continue;
        double own = stepwise_merit(fit, &input, log((double)turn->sample->rows));
        if (own > merit) {
            merit = own;
            best = (int)input.column;
        }
    }
    return best;
}

/* Every earlier column has a main effect while the subjects suffice, which keeps covariances. */
static void choose_inputs(Stepwise *fit, const Turn *turn, NumberStep *step)
{
    step->grouped_by = most_telling_category(fit, turn);
    for (size_t k = 0; k < turn->earlier_count; k++) {
        size_t column = turn->earlier[k];
        size_t width = stepwise_width(fit) + turn->sample->columns[column].levels.count;
        Input input;
        if ((int)column == turn->lead || !input_plain(turn, column, &input))
            continue;
        if (ROWS_PER_COEFFICIENT * width <= turn->sample->rows || (int)column == step->grouped_by ||
            (width + 2 < turn->sample->rows && stepwise_merit(fit, &input, 8) > 0))
            stepwise_add(fit, &input);
    }
    Inputs lines = stepwise_inputs(fit);
    if (turn->lead != NO_COLUMN)
        add_lead(fit, turn);
    for (size_t i = 0; i < lines.count && !team_cancelled(turn->team); i++) {
        if (lines.items[i].df > 0)
            add_bend(fit, turn, &lines.items[i], step->grouped_by);
    }
}

/* Leaves the response on its scale, the logarithm unless the plain one is clearly likelier. */
static const double *fit_regression(Pool *pool, Pool *scratch, const Turn *turn, NumberStep *step)
{
    size_t rows = turn->sample->rows;
    const double *plain = turn->sample->columns[step->column].values;
    double *logs = pool_copy(scratch, plain, rows, sizeof *logs);
    step->logged = !step->lumpy && turn->moments[step->column].min > 0;
    if (step->logged)
        vector_log(logs, rows);
    Stepwise *fit = stepwise_new(scratch, turn);
    stepwise_explain(fit, (Term){.values = logs});
    choose_inputs(fit, turn, step);
    if (step->logged) {
        double deviance =
            log(stepwise_solve(fit, NULL)) + 2 * vector_sum(logs, rows) / (double)rows;
        stepwise_explain(fit, (Term){.values = plain});
        step->logged = deviance < log(stepwise_solve(fit, NULL)) + 0.1;
        if (step->logged)
            stepwise_explain(fit, (Term){.values = logs});
    }
    const double *response = step->logged ? logs : plain;
    Inputs inputs = stepwise_inputs(fit);
    step->inputs =
        (Inputs){pool_copy(pool, inputs.items, inputs.count, sizeof(Input)), inputs.count};
    step->coefficients = POOL_NEW(pool, double, stepwise_width(fit));
    stepwise_solve(fit, step->coefficients);
    step->coefficients[0] += vector_sum(response, rows) / (double)rows;
    return response;
}

static Slab slab_new(Pool *pool, const NumberStep *step, Fitted fitted, const size_t *rows,
                     size_t count)
{
    Pool *scratch = pool_new();
    const double *predictions = order_take(scratch, fitted.predictions, rows, count);
    double *gifts = order_take(scratch, fitted.response, rows, count);
    if (!step->lumpy)
        vector_add(gifts, predictions, count, -1, 0);
    uint32_t *order = POOL_NEW(scratch, uint32_t, count);
    order_rising(gifts, count, order);
    double *places = POOL_NEW(scratch, double, count);
    Slab slab = {.gifts = POOL_NEW(pool, double, count + 2)};
    for (size_t i = 0; i < count; i++) {
        places[order[i]] = (double)i + 1;
        slab.gifts[i + 1] = gifts[order[i]];
    }
    slab.gifts[0] = slab.gifts[1];
    slab.gifts[count + 1] = slab.gifts[count];
    slab.donors =
        donors_new(pool, predictions, places, count, step->lumpy ? LUMPY_NEIGHBOURS : NEIGHBOURS);
    pool_free(scratch);
    return slab;
}

/* `rows` are by rising lead. The slabs make a neighbourhood about as wide one way as the other. */
static const Group *group_new(Pool *pool, const NumberStep *step, Fitted fitted, const size_t *rows,
                              size_t count)
{
    size_t wanted = fitted.lead ? (size_t)fmax(1, sqrt((double)count / NEIGHBOURS)) : 1;
    Group *group = POOL_NEW(pool, Group, 1);
    *group = (Group){.slabs = POOL_NEW(pool, Slab, wanted),
                     .min = INFINITY,
                     .max = -INFINITY,
                     .lowest = INFINITY,
                     .highest = -INFINITY};
    double *cuts = POOL_NEW(pool, double, wanted);
    size_t made = 0;
    for (size_t first = 0, end; first < count; first = end, made++) {
        end = first + (count - first) / (wanted - made);
        while (fitted.lead && end < count && fitted.lead[rows[end]] == fitted.lead[rows[end - 1]])
            end++;
        end = count - end < NEIGHBOURS ? count : end;
        if (fitted.lead && end < count)
            cuts[made] = (fitted.lead[rows[end - 1]] + fitted.lead[rows[end]]) / 2;
        group->slabs[made] = slab_new(pool, step, fitted, rows + first, end - first);
        group->lowest = fmin(group->lowest, group->slabs[made].donors.lowest);
        group->highest = fmax(group->highest, group->slabs[made].donors.highest);
    }
    group->cuts = ladder_new(pool, cuts, made - 1);
    for (size_t i = 0; i < count; i++) {
        group->min = fmin(group->min, fitted.response[rows[i]]);
        group->max = fmax(group->max, fitted.response[rows[i]]);
    }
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
        step->grouped_by == NO_COLUMN ? NULL : &turn->sample->columns[step->grouped_by];
    size_t levels = by ? by->levels.count : 1;
    step->groups = POOL_NEW(pool, const Group *, levels);
    const Group *pooled = NULL;
    for (size_t level = 0; level < levels; level++) {
        size_t size = 0;
        for (size_t i = 0; by && i < count; i++) {
            if (by->values[everyone[i]] == (double)level)
                members[size++] = everyone[i];
        }
        bool own = size >= (step->lumpy ? 1 : SMALLEST_GROUP);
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
    *step = (NumberStep){column, turn->lead, .whole = sample->columns[column].decimals == 0};
    step->lumpy = is_lumpy(turn->sorted[column], sample->rows);
    Fitted fitted = {.response = fit_regression(pool, scratch, turn, step)};
    double min = turn->moments[column].min;
    step->floor = min < 0 || step->logged ? -INFINITY : min / 4;
    fitted.lead = turn->lead == NO_COLUMN ? NULL : sample->columns[turn->lead].values;
    double *predictions = POOL_NEW(scratch, double, sample->rows);
    Design design = inputs_design(scratch, step->inputs, sample);
    design_predict(&design, step->coefficients, predictions);
    fitted.predictions = predictions;
    make_groups(pool, scratch, turn, step, fitted);
    pool_free(scratch);
    return step;
}

/* Beyond the source no neighbour is nearer than another, so the whole outer slab takes turns. */
static inline size_t pick_place(const Slab *slab, double prediction, bool beyond, Random *random)
{
    if (beyond)
        return 1 + random_below(random, slab->donors.count);
    return (size_t)(int)donors_pick(&slab->donors, prediction, random);
}

/* Values stay within the group's own, widened by as much as an extrapolation has moved them. */
static inline double add_residual(const Group *group, const Slab *slab, double prediction,
                                  bool beyond, Random *random)
{
    double min = group->min - (beyond ? fmax(0, group->lowest - prediction) : 0);
    double max = group->max + (beyond ? fmax(0, prediction - group->highest) : 0);
    double value = 0;
    for (int attempt = 0; attempt <= RETRIES; attempt++) {
        /* A point up to halfway to the next residual: a new value, from the same distribution. */
        double place =
            (double)pick_place(slab, prediction, beyond, random) + random_uniform(random) - 0.5;
        const double *gift = &slab->gifts[(int)place];
        value = prediction + gift[0] + (place - (int)place) * (gift[1] - gift[0]);
        if (value >= min && value <= max)
            return value;
    }
    return fmin(fmax(value, min), max);
}

static void draw_step(const void *model, const Draw *draw, const bool *beyond, Table *rows)
{
    const NumberStep *step = model;
    Column *column = &rows->columns[step->column];
    double *values = column->values;
    Pool *pool = pool_new();
    Design design = inputs_design(pool, step->inputs, rows);
    design_predict(&design, step->coefficients, values);
    pool_free(pool);
    const double *lead = step->lead == NO_COLUMN ? NULL : rows->columns[step->lead].values;
    const double *by =
        step->grouped_by == NO_COLUMN ? NULL : rows->columns[step->grouped_by].values;
    for (size_t i = 0; i < rows->rows; i++) {
        const Group *group = step->groups[by ? (int)by[i] : 0];
        const Slab *slab = &group->slabs[lead ? ladder_rank(&group->cuts, lead[i]) : 0];
        double value = step->lumpy
                           ? slab->gifts[pick_place(slab, values[i], beyond[i], draw->random)]
                           : add_residual(group, slab, values[i], beyond[i], draw->random);
        values[i] = value > step->floor ? value : step->floor;
    }
    if (step->logged)
        vector_exp(values, rows->rows);
    if (step->whole)
        column_round(column, rows->rows, step->logged || step->floor > 0);
}

const StepKind number_step = {fit_step, draw_step};
