/* A category: multinomial on the earlier columns that earn a place, and never an unseen pair. */
#include "generate/columns.h"
#include "generate/methods/seq.h"
#include "pkcov/numeric/multinomial.h"

#include <math.h>

/* So many subjects of a level, missing where chance would put them, are not missing by luck. */
static const double SURPRISING = 6;

typedef struct {
    size_t column;
    Inputs inputs;
    Multinomial model;
} LevelStep;

/* Numbers must pass BIC, as their slopes are extrapolated; categories need only pass AIC. */
static void consider(Stepwise *fit, const Turn *turn, size_t column)
{
    double bic = log((double)turn->sample->rows);
    Input best, curve;
    if (!input_plain(turn, column, &best))
        return;
    if ((int)column == turn->lead)
        input_curve(turn, column, SCALE_PLAIN, 1, &best);
    double merit = stepwise_merit(fit, &best, best.df ? bic : 2);
    for (size_t df = 2; best.df && df <= 4; df++) {
        if (!input_curve(turn, column, best.scale, df, &curve))
            continue;
        double curved = stepwise_merit(fit, &curve, bic);
        if (curved > merit) {
            merit = curved;
            best = curve;
        }
    }
    if (merit > 0)
        stepwise_add(fit, &best);
}

/* An input that rules levels out: by the pairs between two categories, or else one `level`. */
typedef struct {
    Input input;
    const UnseenPairs *pairs;
    size_t level;
} Bar;

typedef struct {
    Bar *items;
    size_t count;
} Bars;

static void bar_pairs(Pool *pool, const Turn *turn, size_t column, size_t earlier, Bars *bars)
{
    Input input = input_category(earlier);
    input.offset = true;
    for (size_t g = 0; g < turn->unseen.count; g++) {
        const UnseenPairs *pairs = &turn->unseen.items[g];
        if ((pairs->first == column && pairs->second == earlier) ||
            (pairs->first == earlier && pairs->second == column))
            PUSH(pool, bars->items, bars->count) = (Bar){input, pairs};
    }
}

/* A level ends where it does in the source, as pregnancy does with age, if that cannot be luck. */
static void bar_ranges(Pool *pool, const Turn *turn, size_t column, size_t earlier, Bars *bars)
{
    const Table *table = turn->frame->table;
    const Column *own = &table->columns[column];
    const double *counts = column_counts(pool, own, table->rows);
    Input *limits = POOL_NEW(pool, Input, own->levels.count);
    for (size_t level = 0; level < own->levels.count; level++)
        limits[level] =
            (Input){earlier, 1, .min = INFINITY, .max = -INFINITY, .by = NO_COLUMN, .offset = true};
    for (size_t i = 0; i < table->rows; i++) {
        Input *limit = &limits[(size_t)own->values[i]];
        double value = table->columns[earlier].values[i];
        limit->min = value < limit->min ? value : limit->min;
        limit->max = value > limit->max ? value : limit->max;
    }
    size_t rows = turn->sample->rows;
    for (size_t level = 0; level < own->levels.count; level++) {
        Input limit = limits[level];
        if (counts[level] <= SURPRISING)
            continue;
        size_t tail = (size_t)(SURPRISING / counts[level] * (double)rows);
        limit.min = turn->sorted[earlier][tail] < limit.min ? limit.min : -INFINITY;
        limit.max = turn->sorted[earlier][rows - 1 - tail] > limit.max ? limit.max : INFINITY;
        if (isfinite(limit.min) || isfinite(limit.max))
            PUSH(pool, bars->items, bars->count) = (Bar){limit, .level = level};
    }
}

/* Sets the coefficients of a bar's term, which start at `start`. */
static void rule_out(LevelStep *step, const Bar *bar, const Regressor *term, size_t start)
{
    for (size_t level = 0; level < step->model.levels; level++) {
        double *coefficients = step->model.coefficients + level * step->model.width + start;
        for (size_t k = 0; k < regressor_width(term); k++) {
            bool barred = level == bar->level;
            if (bar->pairs)
                barred = bar->pairs->first == step->column ? pair_kind(bar->pairs, level, k)
                                                           : pair_kind(bar->pairs, k, level);
            coefficients[k] = barred ? MULTINOMIAL_NEVER : 0;
        }
    }
}

static const void *fit_step(Pool *pool, const Turn *turn, size_t column)
{
    Pool *scratch = pool_new();
    const Column *sampled = &turn->sample->columns[column];
    Stepwise *fit = stepwise_new(scratch, turn);
    stepwise_explain(fit, (Regressor){sampled->values, sampled->levels.count});
    Bars bars = {0};
    for (size_t k = 0; k < turn->earlier_count; k++) {
        size_t earlier = turn->earlier[k];
        (turn->sorted[earlier] ? bar_ranges : bar_pairs)(scratch, turn, column, earlier, &bars);
        consider(fit, turn, earlier);
    }
    LevelStep *step = POOL_NEW(pool, LevelStep, 1);
    step->column = column;
    Inputs chosen = stepwise_inputs(fit);
    for (size_t i = 0; i < bars.count + chosen.count; i++)
        PUSH(pool, step->inputs.items, step->inputs.count) =
            i < bars.count ? bars.items[i].input : chosen.items[i - bars.count];

    /* The whole source, so that no rare level is lost. */
    const Table *table = turn->frame->table;
    ModelMatrix design = inputs_design(scratch, step->inputs, table);
    step->model =
        multinomial_new(pool, sampled->levels.count, model_matrix_width(&design, design.count));
    for (size_t i = 0; i < bars.count; i++)
        rule_out(step, &bars.items[i], &design.terms[i], model_matrix_width(&design, i));
    PseudoRows pseudo = pseudo_rows(scratch, &design, &(double){1}, 1);
    pseudo.weight = 0.5; /* enough against separation, and too little to inflate a rare level */
    multinomial_fit(pool, &step->model, &design, table->columns[column].values, &pseudo,
                    turn->team);
    pool_free(scratch);
    return step;
}

static void draw_step(const void *model, const Draw *draw, const bool *beyond, Table *rows)
{
    (void)beyond;
    const LevelStep *step = model;
    Pool *pool = pool_new();
    ModelMatrix design = inputs_design(pool, step->inputs, rows);
    double *scratch = POOL_NEW(pool, double, (step->model.levels + 1) * rows->rows);
    double *values = rows->columns[step->column].values;
    seq_uniforms(draw, values, rows->rows);
    multinomial_draw(&step->model, &design, scratch, values);
    if (draw->trace)
        trace_add(draw->trace,
                  (Move){MOVE_CHANCES, rows->columns[step->column].name, values[0],
                         .y = multinomial_chances(draw->trace->pool, step->model.levels, scratch,
                                                  rows->rows),
                         step->model.levels});
    pool_free(pool);
}

const StepKind level_step = {fit_step, draw_step};
