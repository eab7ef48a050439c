/* Chooses a number's regression by BIC: its scale, the leading column's curve, and other bends. */
#include "generate/columns.h"
#include "generate/methods/seq.h"
#include "pkcov/numeric/vector.h"

#include <math.h>

enum {

    MOST_SPLITS = 2, /* categories tried for a curve of their own */
};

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
    for (NumberScale scale = SCALE_PLAIN; scale <= SCALE_LOG; scale++) {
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
static void choose_inputs(Stepwise *fit, const Turn *turn, Regression *regression)
{
    regression->grouped_by = most_telling_category(fit, turn);
    for (size_t k = 0; k < turn->earlier_count; k++) {
        size_t column = turn->earlier[k];
        size_t width = stepwise_width(fit) + turn->sample->columns[column].levels.count;
        Input input;
        if ((int)column == turn->lead || !input_plain(turn, column, &input))
            continue;
        if (ROWS_PER_COEFFICIENT * width <= turn->sample->rows ||
            (int)column == regression->grouped_by ||
            (width + 2 < turn->sample->rows && stepwise_merit(fit, &input, 8) > 0))
            stepwise_add(fit, &input);
    }
    Inputs lines = stepwise_inputs(fit);
    if (turn->rest)
        stepwise_add(fit, &(Input){.df = 1, .by = NO_COLUMN, .blend = turn->rest});
    if (turn->lead != NO_COLUMN)
        add_lead(fit, turn);
    for (size_t i = 0; i < lines.count && !team_cancelled(turn->team); i++) {
        if (lines.items[i].df > 0)
            add_bend(fit, turn, &lines.items[i], regression->grouped_by);
    }
}

const double *seq_choose(Pool *pool, Pool *scratch, const Turn *turn, Regression *regression)
{
    size_t rows = turn->sample->rows;
    const double *plain = turn->sample->columns[regression->column].values;
    double *logs = pool_copy(scratch, plain, rows, sizeof *logs);
    regression->logged = !regression->lumpy && turn->moments[regression->column].min > 0;
    if (regression->logged)
        vector_log(logs, rows);
    Stepwise *fit = stepwise_new(scratch, turn);
    stepwise_explain(fit, (Regressor){.values = logs});
    choose_inputs(fit, turn, regression);
    if (regression->logged) {
        double deviance =
            log(stepwise_solve(fit, NULL)) + 2 * vector_sum(logs, rows) / (double)rows;
        stepwise_explain(fit, (Regressor){.values = plain});
        regression->logged = deviance < log(stepwise_solve(fit, NULL)) + 0.1;
        if (regression->logged)
            stepwise_explain(fit, (Regressor){.values = logs});
    }
    const double *response = regression->logged ? logs : plain;
    Inputs inputs = stepwise_inputs(fit);
    regression->inputs =
        (Inputs){pool_copy(pool, inputs.items, inputs.count, sizeof(Input)), inputs.count};
    regression->coefficients = POOL_NEW(pool, double, stepwise_width(fit));
    stepwise_solve(fit, regression->coefficients);
    regression->coefficients[0] += vector_sum(response, rows) / (double)rows;
    return response;
}
