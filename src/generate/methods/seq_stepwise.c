#include "generate/methods/seq.h"
#include "pkcov/numeric/factor.h"
#include "pkcov/numeric/vector.h"

#include <math.h>

/* A category is explained as one indicator per level, which gives the score test of its logits. */
typedef struct {
    double *values;   /* centred */
    double weight;    /* 1 / variance; for a level, 1 / share */
    double squares;   /* weighted */
    double *products; /* with the terms, solved forward through the factor */
} Response;

struct Stepwise {
    Pool *pool;
    const Table *table;
    Inputs inputs;
    ModelMatrix design;
    size_t capacity; /* in coefficients */
    double *gram;
    Factor factor;
    Response *responses;
    size_t response_count;
    bool of_category;
};

Stepwise *stepwise_new(Pool *pool, const Turn *turn)
{
    Stepwise *fit = POOL_NEW(pool, Stepwise, 1);
    *fit = (Stepwise){pool, turn->sample, .capacity = 2 + 4 * MAX_DF};
    for (size_t k = 0; k < turn->earlier_count; k++)
        fit->capacity += turn->sample->columns[turn->earlier[k]].levels.count + 2 * MAX_DF;
    fit->design = (ModelMatrix){POOL_NEW(pool, Regressor, fit->capacity), 0, turn->sample->rows};
    fit->gram = POOL_NEW(pool, double, packed_row(fit->capacity));
    fit->factor = factor_new(pool, fit->capacity);
    factor_append(&fit->factor, &(double){(double)turn->sample->rows});
    return fit;
}

/* Brings the response up to date with the terms from `first` on; returns what those explain. */
static double follow(const Stepwise *fit, const Response *response, size_t first)
{
    size_t start = model_matrix_width(&fit->design, first);
    ModelMatrix added = {fit->design.terms + first, fit->design.count - first, fit->design.rows};
    double *products = response->products;
    double before = products[start - 1]; /* where the intercept's product lands */
    model_matrix_correlate(&added, response->values, products + start - 1);
    products[start - 1] = before;
    factor_forward_from(&fit->factor, start, products);
    return response->weight *
           vector_dot(products + start, products + start, fit->factor.size - start, 0);
}

void stepwise_explain(Stepwise *fit, Regressor term)
{
    size_t rows = fit->design.rows;
    fit->of_category = term.levels > 0;
    fit->responses = NULL;
    fit->response_count = 0;
    for (size_t level = 0; level < regressor_width(&term); level++) {
        double *values = POOL_NEW(fit->pool, double, rows);
        for (size_t i = 0; i < rows; i++)
            values[i] = term.levels ? term.values[i] == (double)level : term.values[i];
        double mean = vector_sum(values, rows) / (double)rows;
        if (term.levels && mean == 0)
            continue;
        for (size_t i = 0; i < rows; i++)
            values[i] -= mean;
        Response response = {values, term.levels ? 1 / mean : 1,
                             vector_dot(values, values, rows, 0),
                             POOL_NEW(fit->pool, double, fit->capacity)};
        follow(fit, &response, 0);
        PUSH(fit->pool, fit->responses, fit->response_count) = response;
    }
}

static double extend(Stepwise *fit, Pool *pool, const Input *input)
{
    size_t first = fit->design.count;
    input_expand(pool, input, fit->table, &fit->design);
    model_matrix_gram(&fit->design, NULL, first, fit->gram);
    size_t width = model_matrix_width(&fit->design, fit->design.count);
    while (fit->factor.size < width)
        factor_append(&fit->factor, fit->gram + packed_row(fit->factor.size));
    double explained = 0;
    for (size_t r = 0; r < fit->response_count; r++)
        explained += follow(fit, &fit->responses[r], first);
    return explained;
}

static double residual_squares(const Stepwise *fit)
{
    const Response *response = fit->responses;
    double explained = vector_dot(response->products, response->products, fit->factor.size, 0);
    return fmax(response->squares - explained, 1e-12 * response->squares);
}

double stepwise_merit(Stepwise *fit, const Input *input, double penalty)
{
    Pool *scratch = pool_new();
    Stepwise trial = *fit;
    double gain = extend(&trial, scratch, input);
    pool_free(scratch);
    double added = (double)(factor_rank(&trial.factor) - factor_rank(&fit->factor));
    if (fit->of_category)
        return gain - penalty * added * (double)(fit->response_count - 1);
    gain = (double)fit->design.rows * log(residual_squares(fit) / residual_squares(&trial));
    return gain - penalty * added;
}

void stepwise_add(Stepwise *fit, const Input *input)
{
    extend(fit, fit->pool, input);
    PUSH(fit->pool, fit->inputs.items, fit->inputs.count) = *input;
}

Inputs stepwise_inputs(const Stepwise *fit)
{
    return fit->inputs;
}

size_t stepwise_width(const Stepwise *fit)
{
    return fit->factor.size;
}

double stepwise_solve(const Stepwise *fit, double *coefficients)
{
    for (size_t j = 0; coefficients && j < fit->factor.size; j++)
        coefficients[j] = fit->responses->products[j];
    if (coefficients)
        factor_backward(&fit->factor, coefficients);
    return residual_squares(fit) / (double)fit->design.rows;
}
