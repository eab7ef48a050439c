#include "generate/methods/conditional.h"

#include "generate/methods/screen.h"
#include "pkcov/numeric/vector.h"

#include <math.h>

Evidence evidence_new(Pool *pool, ModelMatrix design, const double *gram, size_t donors,
                      const ModelMatrix *virtual, double share)
{
    gram = gram ? gram : screen_new(pool, design).gram;
    ModelMatrix both[] = {design, virtual ? *virtual : design};
    PseudoRows pseudo = pseudo_rows(pool, both, (double[]){1 - share, share}, virtual ? 2 : 1);
    return (Evidence){design, gram, pool_copy(pool, &pseudo, 1, sizeof pseudo), donors};
}

/* The same, with the response among the predictors no longer. */
static PseudoRows pseudo_rows_without(Pool *pool, const PseudoRows *all, size_t width, size_t first,
                                      size_t levels)
{
    PseudoRows pseudo = *all;
    pseudo.centre = pool_copy(pool, all->centre, width, sizeof(double));
    pseudo.down = pool_copy(pool, all->down, width, sizeof(double));
    pseudo.up = pool_copy(pool, all->up, width, sizeof(double));
    for (size_t j = first; j < first + levels; j++) {
        pseudo.predictors -= pseudo.up[j] > pseudo.down[j];
        pseudo.centre[j] = pseudo.down[j] = pseudo.up[j] = 0;
    }
    pseudo.weight = (double)pseudo.predictors + 1;
    return pseudo;
}

/* From the lowest value to the highest, so that these few have the distribution of all. */
static size_t *evenly_ranked(Pool *pool, const double *values, size_t total, size_t count)
{
    uint32_t *order = POOL_NEW(pool, uint32_t, total);
    order_rising(values, total, order);
    size_t *rows = POOL_NEW(pool, size_t, count);
    for (size_t i = 0; i < count; i++)
        rows[i] = order[i * (total - 1) / (count - 1)];
    return rows;
}

static void fit_number(Pool *pool, Pool *scratch, Conditional *conditional,
                       const Evidence *evidence, const ModelMatrix *others, size_t own)
{
    size_t width = conditional->width;
    double *gram = pool_copy(scratch, evidence->gram, packed_row(width), sizeof *gram);
    double *products = conditional->coefficients = POOL_NEW(pool, double, width);
    for (size_t j = 0; j < width; j++)
        products[j] = *packed_entry(gram, own, j);
    double squares = products[own];
    *packed_entry(gram, own, own) = 0;
    conditional->factor = factor_of(pool, gram, width);
    conditional->rss = fmax(0, squares - factor_regress(&conditional->factor, products));
    conditional->df = fmax(1, (double)others->rows - (double)factor_rank(&conditional->factor));

    double *predictions = POOL_NEW(scratch, double, others->rows);
    model_matrix_predict(others, conditional->coefficients, predictions);
    const double *values = evidence->design.terms[conditional->column].values;
    size_t count = others->rows < MOST_DONORS ? others->rows : MOST_DONORS;
    if (count < others->rows) {
        const size_t *rows = evenly_ranked(scratch, values, others->rows, count);
        predictions = order_take(scratch, predictions, rows, count);
        values = order_take(scratch, values, rows, count);
    }
    conditional->donors = donors_new(pool, predictions, values, count, evidence->donors);
}

/*
 * A regression on a handful of subjects is all chance: one who happens to be the oldest would give
 * their level to half the elderly. Here pkcov departs from mice, and such a level keeps its share.
 */
static void fit_category(Pool *pool, Pool *scratch, Conditional *conditional,
                         const ModelMatrix *others, Regressor response, const PseudoRows *pseudo,
                         const Team *team)
{
    const double handful = fmin(5, 0.05 * (double)others->rows);
    double *counts = POOL_NEW(scratch, double, response.levels);
    for (size_t i = 0; i < others->rows; i++)
        counts[(size_t)response.values[i]]++;
    size_t *common = POOL_NEW(scratch, size_t, others->rows), count = 0;
    for (size_t i = 0; i < others->rows; i++) {
        if (counts[(size_t)response.values[i]] > handful)
            common[count++] = i;
        else
            PUSH(pool, conditional->rare, conditional->rare_count) = response.values[i];
    }
    conditional->rows = others->rows;
    conditional->logistic = multinomial_new(pool, response.levels, conditional->width);
    if (count == 0)
        return;
    ModelMatrix kept =
        count < others->rows ? model_matrix_take(scratch, others, common, count) : *others;
    multinomial_fit(pool, &conditional->logistic, &kept,
                    order_take(scratch, response.values, common, count), pseudo, team);
}

Conditional conditional_fit(Pool *pool, const Evidence *evidence, size_t column, const Team *team)
{
    Pool *scratch = pool_new();
    ModelMatrix others = evidence->design;
    Regressor response = others.terms[column];
    others.terms = pool_copy(scratch, others.terms, others.count, sizeof(Regressor));
    others.terms[column].values = NULL;
    size_t own = model_matrix_width(&others, column),
           width = model_matrix_width(&others, others.count);
    Conditional conditional = {column, width};
    if (response.levels) {
        PseudoRows pseudo =
            pseudo_rows_without(scratch, evidence->pseudo, width, own, response.levels);
        fit_category(pool, scratch, &conditional, &others, response, &pseudo, team);
    } else {
        fit_number(pool, scratch, &conditional, evidence, &others, own);
    }
    pool_free(scratch);
    return conditional;
}

size_t conditional_room(const Conditional *conditional, size_t rows)
{
    return 2 * conditional->width + (conditional->logistic.levels + 1) * rows;
}

/* From the normal about `estimates` with the covariance scale^2 (L L')^-1. */
static void draw_coefficients(const double *estimates, const Factor *factor, double scale,
                              Random *random, double *drawn)
{
    for (size_t j = 0; j < factor->size; j++)
        drawn[j] = scale * random_normal(random);
    factor_backward(factor, drawn);
    vector_add(drawn, estimates, factor->size, 1, 0);
}

Move conditional_move(Pool *pool, const Conditional *conditional, const Evidence *evidence,
                      const double *scratch, size_t rows)
{
    const double *scores = scratch + 2 * conditional->width;
    size_t levels = conditional->logistic.levels;
    if (levels) {
        double *chances = multinomial_chances(pool, levels, scores, rows);
        double each = 1 / (double)conditional->rows;
        for (size_t level = 0; level < levels; level++)
            chances[level] *= 1 - each * (double)conditional->rare_count;
        for (size_t i = 0; i < conditional->rare_count; i++)
            chances[(size_t)conditional->rare[i]] += each;
        return (Move){MOVE_CHANCES, .y = chances, levels};
    }
    ModelMatrix others = evidence->design;
    double centre = others.terms[conditional->column].centre;
    others.terms = pool_copy(pool, others.terms, others.count, sizeof(Regressor));
    others.terms[conditional->column].values = NULL;
    const Donors *donors = &conditional->donors;
    double *all = POOL_NEW(pool, double, others.rows),
           *predictions = POOL_NEW(pool, double, donors->count),
           *values = POOL_NEW(pool, double, donors->count);
    model_matrix_predict(&others, conditional->coefficients, all);
    all = order_sorted(pool, all, others.rows);
    for (size_t i = 0; i < donors->count; i++) {
        predictions[i] = centre + all[i * others.rows / donors->count];
        values[i] = donors->donors[i].value;
    }
    return (Move){MOVE_MATCH,    .expected = scores[0] + centre,           .x = predictions, values,
                  donors->count, ladder_rank(&donors->windows, scores[0]), donors->nearest};
}

static void match_donors(const Donors *donors, const double *predictions, size_t rows,
                         Random *random, double *values)
{
    const Donors *same[LADDER_BATCH];
    uint32_t bits[LADDER_BATCH];
    for (size_t i = 0; i < LADDER_BATCH; i++)
        same[i] = donors;
    for (size_t first = 0; first < rows; first += LADDER_BATCH) {
        size_t count = rows - first < LADDER_BATCH ? rows - first : LADDER_BATCH;
        random_fill(random, bits, count);
        donors_pick(same, predictions + first, bits, count, values + first);
    }
}

void conditional_draw(const Conditional *conditional, ModelMatrix *design, Random *parameters,
                      Random *random, double *scratch, double *values)
{
    size_t width = conditional->width;
    double *drawn = scratch + width, *scores = scratch + 2 * width;
    Regressor *own = &design->terms[conditional->column];
    const double *own_values = own->values;
    own->values = NULL;
    if (own->levels) {
        Multinomial model = conditional->logistic;
        if (model.information.size) {
            draw_coefficients(model.coefficients + width, &model.information, 1, parameters, drawn);
            model.coefficients = scratch; /* the first level's are never read */
        }
        for (size_t i = 0; i < design->rows; i++)
            values[i] = random_uniform(random);
        multinomial_draw(&model, design, scores, values);
        for (size_t i = 0; i < design->rows && conditional->rare_count > 0; i++) {
            size_t row = random_below(random, conditional->rows);
            values[i] = row < conditional->rare_count ? conditional->rare[row] : values[i];
        }
    } else {
        double sd = sqrt(conditional->rss / random_chi_square(parameters, conditional->df));
        draw_coefficients(conditional->coefficients, &conditional->factor, sd, parameters, drawn);
        model_matrix_predict(design, drawn, scores);
        match_donors(&conditional->donors, scores, design->rows, random, values);
    }
    own->values = own_values;
}
