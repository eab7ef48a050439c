/*
 * Multinomial logistic regression, P(level k) = exp(x b_k) / sum exp(x b_j), by maximum likelihood.
 * Fitted by L-BFGS rather than Newton's method, whose Hessian has (levels * width)^2 entries. Every
 * level has coefficients of its own while fitting, as that is better conditioned than a reference.
 */
#include "pkcov/numeric/multinomial.h"

#include "pkcov/numeric/minimiser.h"
#include "pkcov/numeric/order.h"
#include "pkcov/numeric/vector.h"

#include <math.h>
#include <string.h>

enum {
    ENOUGH_ROWS = 20000,
    ENOUGH_PER_LEVEL = 500,
    MAX_STEPS = 100, /* as in R's nnet */
};

typedef struct {
    size_t levels, width, present;
    ModelMatrix design;
    const double *response;
    double *weights;
    double *shares; /* of the levels */
    const PseudoRows *pseudo;
    Factor gram;
    double *odds, *totals;
    double *gradient; /* at the coefficients that were evaluated last */
} Fit;

Multinomial multinomial_new(Pool *pool, size_t levels, size_t width)
{
    return (Multinomial){levels, width, POOL_NEW(pool, double, (levels * width))};
}

/* Turns scores, level after level, into odds against the likeliest level, and sums those. */
VECTORISED static void to_odds(double *restrict scores, size_t levels, size_t rows,
                               double *restrict totals)
{
    memcpy(totals, scores, rows * sizeof *totals);
    for (const double *score = scores + rows; score < scores + levels * rows; score += rows) {
        for (size_t i = 0; i < rows; i++)
            totals[i] = score[i] > totals[i] ? score[i] : totals[i];
    }
    for (double *score = scores; score < scores + levels * rows; score += rows) {
        for (size_t i = 0; i < rows; i++) {
            double below = score[i] - totals[i];
            score[i] = below > -200 ? below : -200; /* exp is slow where it underflows */
        }
    }
    vector_exp(scores, levels * rows);
    vector_fill(totals, rows, 0);
    for (size_t level = 0; level < levels; level++)
        vector_add(totals, scores + level * rows, rows, 1, 0);
}

static void predict_odds(Fit *fit, const double *coefficients)
{
    size_t rows = fit->design.rows;
    for (size_t level = 0; level < fit->levels; level++)
        model_matrix_predict(&fit->design, coefficients + level * fit->width,
                             fit->odds + level * rows);
    to_odds(fit->odds, fit->levels, rows, fit->totals);
}

static double pseudo_move(const PseudoRows *pseudo, size_t row)
{
    return row % 2 ? pseudo->up[row / 2] : pseudo->down[row / 2];
}

/* Of one row for all levels together; 0 for a predictor that does not move. */
static double pseudo_weight(const PseudoRows *pseudo, size_t row)
{
    bool moves = pseudo->up[row / 2] > pseudo->down[row / 2];
    return moves ? pseudo->weight / (double)(2 * pseudo->predictors) : 0;
}

static double add_pseudo_rows(Fit *fit, const double *coefficients, double *gradient)
{
    const PseudoRows *pseudo = fit->pseudo;
    size_t rows = 2 * fit->width;
    for (size_t level = 0; level < fit->levels; level++) {
        const double *own = coefficients + level * fit->width;
        double at_centre = vector_dot(own, pseudo->centre, fit->width, 0);
        for (size_t row = 0; row < rows; row++)
            fit->odds[level * rows + row] = at_centre + own[row / 2] * pseudo_move(pseudo, row);
    }
    to_odds(fit->odds, fit->levels, rows, fit->totals);

    double loss = 0;
    double even = 1 / (double)fit->present;
    for (size_t level = 0; level < fit->levels; level++) {
        if (fit->shares[level] == 0)
            continue;
        double *chances = fit->odds + level * rows;
        double *slope = gradient + level * fit->width;
        double excess = 0;
        for (size_t row = 0; row < rows; row++) {
            chances[row] /= fit->totals[row];
            double residual = pseudo_weight(pseudo, row) * (chances[row] - even);
            slope[row / 2] += residual * pseudo_move(pseudo, row);
            excess += residual;
        }
        vector_add(slope, pseudo->centre, fit->width, excess, 0);
        vector_log(chances, rows);
        for (size_t row = 0; row < rows; row++)
            loss -= pseudo_weight(pseudo, row) * even * chances[row];
    }
    return loss;
}

/* Minus the log likelihood. */
static double evaluate(void *context, const double *coefficients)
{
    Fit *fit = context;
    double *gradient = fit->gradient;
    size_t rows = fit->design.rows;
    predict_odds(fit, coefficients);
    for (size_t level = 0; level < fit->levels; level++) {
        double *odds = fit->odds + level * rows;
        for (size_t i = 0; i < rows; i++)
            odds[i] *= fit->weights[i] / fit->totals[i];
    }
    for (size_t i = 0; i < rows; i++) {
        double *own = &fit->odds[(size_t)fit->response[i] * rows + i];
        fit->totals[i] = *own / fit->weights[i];
        *own -= fit->weights[i];
    }
    for (size_t level = 0; level < fit->levels; level++)
        model_matrix_correlate(&fit->design, fit->odds + level * rows,
                               gradient + level * fit->width);
    vector_log(fit->totals, rows);
    double loss = -vector_dot(fit->weights, fit->totals, rows, 0);
    return loss + add_pseudo_rows(fit, coefficients, gradient);
}

static void copy_gradient(void *context, const double *coefficients, double *gradient)
{
    (void)coefficients;
    const Fit *fit = context;
    memcpy(gradient, fit->gradient, fit->levels * fit->width * sizeof *gradient);
}

/* Exact where the predictors have no effect. */
static void precondition(void *context, double *direction)
{
    const Fit *fit = context;
    for (size_t level = 0; level < fit->levels; level++, direction += fit->width) {
        factor_regress(&fit->gram, direction);
        for (size_t j = 0; j < fit->width; j++)
            direction[j] = fit->shares[level] > 0 ? direction[j] / fit->shares[level] : 0;
    }
}

static void take_rows(Pool *pool, Fit *fit, const ModelMatrix *design, const double *response)
{
    size_t *counts = POOL_NEW(pool, size_t, fit->levels);
    for (size_t i = 0; i < design->rows; i++)
        counts[(size_t)response[i]]++;
    for (size_t level = 0; level < fit->levels; level++) {
        fit->shares[level] = (double)counts[level] / (double)design->rows;
        fit->present += counts[level] > 0;
    }
    double enough = design->rows > ENOUGH_ROWS
                        ? fmax(ENOUGH_PER_LEVEL, (double)ENOUGH_ROWS / (double)fit->present)
                        : ENOUGH_ROWS;
    size_t *rows = POOL_NEW(pool, size_t, design->rows);
    fit->weights = POOL_NEW(pool, double, design->rows);
    size_t kept = 0;
    Random random;
    random_start(&random, 0, "multinomial", 0);
    double *seen = POOL_NEW(pool, double, fit->levels);
    const size_t *order = order_shuffled(pool, design->rows, &random);
    for (size_t i = 0; i < design->rows; i++) {
        size_t level = (size_t)response[order[i]];
        if (seen[level]++ < floor(enough)) {
            fit->weights[kept] = fmax(1, (double)counts[level] / floor(enough));
            rows[kept++] = order[i];
        }
    }
    fit->design = model_matrix_take(pool, design, rows, kept);
    fit->response = order_take(pool, response, rows, kept);
}

/* For two levels, of which the first has coefficients of 0. */
static Factor information(Pool *pool, Pool *scratch, Fit *fit, const double *coefficients)
{
    size_t rows = fit->design.rows, width = fit->width;
    predict_odds(fit, coefficients);
    for (size_t i = 0; i < rows; i++)
        fit->odds[i] *= fit->weights[i] * fit->odds[rows + i] / (fit->totals[i] * fit->totals[i]);
    double *gram = POOL_NEW(scratch, double, packed_row(width));
    model_matrix_gram(&fit->design, fit->odds, 0, gram);

    double *x = pool_copy(scratch, fit->pseudo->centre, width, sizeof *x);
    for (size_t row = 0; row < 2 * width; row++) {
        x[row / 2] += pseudo_move(fit->pseudo, row);
        double chance = 1 / (1 + exp(-vector_dot(coefficients + width, x, width, 0)));
        double weight = pseudo_weight(fit->pseudo, row) * chance * (1 - chance);
        for (size_t j = 0; weight > 0 && j < width; j++)
            vector_add(gram + packed_row(j), x, j + 1, weight * x[j], 0);
        x[row / 2] = fit->pseudo->centre[row / 2];
    }
    return factor_of(pool, gram, width);
}

void multinomial_fit(Pool *pool, Multinomial *model, const ModelMatrix *design,
                     const double *response, const PseudoRows *pseudo, const Team *team)
{
    Pool *scratch = pool_new();
    size_t levels = model->levels, width = model->width;
    double *coefficients = model->coefficients;
    Fit fit = {levels, width, .shares = POOL_NEW(scratch, double, levels), .pseudo = pseudo};
    take_rows(scratch, &fit, design, response);
    size_t room = fit.design.rows + 2 * width;
    fit.odds = POOL_NEW(scratch, double, (levels * room));
    fit.totals = POOL_NEW(scratch, double, room);
    double *gram = POOL_NEW(scratch, double, packed_row(width));
    model_matrix_gram(&fit.design, fit.weights, 0, gram);
    fit.gram = factor_of(scratch, gram, width);

    for (size_t level = 0; level < levels; level++)
        coefficients[level * width] = fit.shares[level] > 0 ? log(fit.shares[level]) : -1e6;
    const double tolerance = 1e-3; /* in log likelihood, far below the coefficients' own error */
    fit.gradient = POOL_NEW(scratch, double, (levels * width));
    lbfgs_minimise(&(Function){levels * width, &fit, evaluate, copy_gradient, precondition},
                   coefficients, tolerance, MAX_STEPS, team);
    for (size_t level = 1; level < levels; level++)
        vector_add(coefficients + level * width, coefficients, width, -1, 0);
    vector_fill(coefficients, width, 0);
    if (levels == 2 && fit.present == 2)
        model->information = information(pool, scratch, &fit, coefficients);
    pool_free(scratch);
}

VECTORISED static void count_passed(const double *restrict odds, size_t levels, size_t rows,
                                    double *restrict left, double *restrict drawn)
{
    vector_fill(drawn, rows, 0);
    for (size_t level = 0; level + 1 < levels; level++, odds += rows) {
        for (size_t i = 0; i < rows; i++) {
            left[i] -= odds[i];
            drawn[i] += left[i] > 0 ? 1 : 0;
        }
    }
}

double *multinomial_chances(Pool *pool, size_t levels, const double *scratch, size_t rows)
{
    double *chances = POOL_NEW(pool, double, levels), total = 0;
    for (size_t level = 0; level < levels; level++)
        total += scratch[level * rows];
    for (size_t level = 0; level < levels; level++)
        chances[level] = scratch[level * rows] / total;
    return chances;
}

void multinomial_draw(const Multinomial *model, const ModelMatrix *design, double *scratch,
                      double *drawn)
{
    size_t rows = design->rows;
    double *totals = scratch + model->levels * rows;
    vector_fill(scratch, rows, 0);
    for (size_t level = 1; level < model->levels; level++)
        model_matrix_predict(design, model->coefficients + level * model->width,
                             scratch + level * rows);
    to_odds(scratch, model->levels, rows, totals);
    for (size_t i = 0; i < rows; i++)
        totals[i] *= drawn[i];
    count_passed(scratch, model->levels, rows, totals, drawn);
}
