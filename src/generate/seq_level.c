/* A category: multinomial on the earlier columns that earn a place, and never an unseen pair. */
#include "generate/seq.h"
#include "pkcov/numeric/multinomial.h"

#include <math.h>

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

static const Gap *gap_between(const Turn *turn, size_t a, size_t b)
{
    for (size_t g = 0; g < turn->gaps.count; g++) {
        const Gap *gap = &turn->gaps.items[g];
        if ((gap->first == a && gap->second == b) || (gap->first == b && gap->second == a))
            return gap;
    }
    return NULL;
}

static void rule_out(LevelStep *step, const Gap *gap, const Term *other, size_t start)
{
    for (size_t level = 0; level < step->model.levels; level++) {
        double *coefficients = step->model.coefficients + level * step->model.width + start;
        for (size_t k = 0; k < other->levels; k++) {
            PairKind kind =
                gap->first == step->column ? gap_kind(gap, level, k) : gap_kind(gap, k, level);
            coefficients[k] = kind == PAIR_POSSIBLE ? 0 : MULTINOMIAL_NEVER;
        }
    }
}

static const void *fit_step(Pool *pool, const Turn *turn, size_t column)
{
    Pool *scratch = pool_new();
    const Column *sampled = &turn->sample->columns[column];
    Stepwise *fit = stepwise_new(scratch, turn);
    stepwise_explain(fit, (Term){sampled->values, sampled->levels.count});
    LevelStep *step = POOL_NEW(pool, LevelStep, 1);
    step->column = column;
    for (size_t k = 0; k < turn->earlier_count; k++) {
        Input bar = input_category(turn->earlier[k]);
        bar.offset = true;
        if (gap_between(turn, column, bar.column))
            PUSH(pool, step->inputs.items, step->inputs.count) = bar;
        consider(fit, turn, turn->earlier[k]);
    }
    size_t bars = step->inputs.count;
    Inputs chosen = stepwise_inputs(fit);
    for (size_t i = 0; i < chosen.count; i++)
        PUSH(pool, step->inputs.items, step->inputs.count) = chosen.items[i];

    /* The whole source, so that no rare level is lost. */
    const Table *table = turn->frame->table;
    Design design = inputs_design(scratch, step->inputs, table);
    step->model = multinomial_new(pool, sampled->levels.count, design_width(&design, design.count));
    for (size_t i = 0; i < bars; i++)
        rule_out(step, gap_between(turn, column, step->inputs.items[i].column), &design.terms[i],
                 design_width(&design, i));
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
    Design design = inputs_design(pool, step->inputs, rows);
    double *scratch = POOL_NEW(pool, double, (step->model.levels + 1) * rows->rows);
    multinomial_draw(&step->model, &design, draw->random, scratch,
                     rows->columns[step->column].values);
    pool_free(pool);
}

const StepKind level_step = {fit_step, draw_step};
