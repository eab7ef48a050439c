#include "generate/columns.h"
#include "generate/methods/seq.h"

#include "pkcov/numeric/order.h"
#include "pkcov/numeric/vector.h"

#include <math.h>
#include <string.h>

enum {
    FEW_VALUES = 12
};

/* The outer knots lie this far in, so that the slope at the edge rests on many subjects. */
static const double OUTER_KNOT = 0.05;

bool is_lumpy(const double *sorted, size_t count)
{
    size_t distinct = 0, longest = 0;
    for (size_t first = 0, end = 0; first < count; first = end, distinct++) {
        while (end < count && sorted[end] == sorted[first])
            end++;
        longest = end - first > longest ? end - first : longest;
    }
    bool few_values = distinct <= FEW_VALUES && 3 * distinct <= count;
    bool one_heap = longest >= 5 && 4 * longest >= count;
    bool heap_at_zero = sorted[0] == 0 && sorted[count / 20 + 1 < count ? count / 20 + 1 : 0] == 0;
    return few_values || one_heap || heap_at_zero;
}

Input input_category(size_t column)
{
    return (Input){.column = column, .by = NO_COLUMN};
}

static double scaled(NumberScale scale, double value)
{
    return scale == SCALE_LOG ? log(value) : scale == SCALE_ROOT ? sqrt(value) : value;
}

bool input_curve(const Turn *turn, size_t column, NumberScale scale, size_t df, Input *input)
{
    Moments moments = turn->moments[column];
    if ((scale == SCALE_LOG && moments.min <= 0) || (scale == SCALE_ROOT && moments.min < 0))
        return false;
    *input = (Input){column, df, scale, .min = moments.min, .max = moments.max, .by = NO_COLUMN};
    input->reach = turn->reaches[column] * (moments.max - moments.min);
    double margin = df > 1 ? OUTER_KNOT : 0;
    for (size_t k = 0; k <= df; k++) {
        double share = margin + (1 - 2 * margin) * (double)k / (double)df;
        size_t rank = (size_t)lrint(share * (double)(turn->sample->rows - 1));
        input->knots[k] = scaled(scale, turn->sorted[column][rank]);
        if (k > 0 && input->knots[k] <= input->knots[k - 1])
            return false;
    }
    return true;
}

bool input_plain(const Turn *turn, size_t column, Input *input)
{
    *input = input_category(column);
    return is_category(&turn->sample->columns[column]) ||
           input_curve(turn, column, SCALE_LOG, 1, input) ||
           input_curve(turn, column, SCALE_PLAIN, 1, input);
}

/* A distance d beyond the source counts as t (1 - exp(-d/t)): trends fade rather than run on. */
static void damp(const Input *input, double *values, size_t rows)
{
    double reach = input->reach;
    for (size_t i = 0; i < rows; i++) {
        if (values[i] > input->max)
            values[i] = input->max - reach * expm1((input->max - values[i]) / reach);
        else if (values[i] < input->min)
            values[i] = input->min + reach * expm1((values[i] - input->min) / reach);
    }
}

/* The column on its scale, from 0 at the first knot to 1 at the last. */
VECTORISED static void place(const Input *input, const double *values, size_t rows, double *places)
{
    memcpy(places, values, rows * sizeof *places);
    if (input->reach > 0)
        damp(input, places, rows);
    if (input->scale == SCALE_LOG)
        vector_log(places, rows);
    for (size_t i = 0; input->scale == SCALE_ROOT && i < rows; i++)
        places[i] = sqrt(fabs(places[i]));
    double origin = input->knots[0], scale = 1 / (input->knots[input->df] - origin);
    for (size_t i = 0; i < rows; i++)
        places[i] = (places[i] - origin) * scale;
}

static inline double cube_above(double place, double knot)
{
    double above = (place - knot + fabs(place - knot)) / 2;
    return above * above * above;
}

/* The truncated-power basis of a natural spline, which is straight beyond the outer knots. */
VECTORISED static void bend(const Input *input, size_t k, const double *restrict places,
                            size_t rows, double *restrict basis)
{
    const double *knots = input->knots;
    double width = knots[input->df] - knots[0];
    double own = (knots[k] - knots[0]) / width, inner = (knots[input->df - 1] - knots[0]) / width;
    double own_scale = 1 / (1 - own), inner_scale = 1 / (1 - inner);
    for (size_t i = 0; i < rows; i++) {
        double last = cube_above(places[i], 1);
        basis[i] = (cube_above(places[i], own) - last) * own_scale -
                   (cube_above(places[i], inner) - last) * inner_scale;
    }
}

static double *blended(Pool *pool, const Blend *blend, const Table *table)
{
    size_t rows = table->rows;
    double *sum = POOL_NEW(pool, double, 2 * rows), *places = sum + rows;
    const double *coefficient = blend->coefficients + 1;
    for (const Input *input = blend->inputs.items;
         input < blend->inputs.items + blend->inputs.count; input++) {
        const Column *column = &table->columns[input->column];
        for (size_t i = 0; input->df == 0 && i < rows; i++)
            sum[i] += coefficient[(int)column->values[i]];
        if (input->df > 0) {
            place(input, column->values, rows, places);
            vector_add(sum, places, rows, *coefficient, 0);
        }
        coefficient += input->df ? 1 : column->levels.count;
    }
    return sum;
}

void input_expand(Pool *pool, const Input *input, const Table *table, ModelMatrix *design)
{
    if (input->blend) {
        design->terms[design->count++] = (Regressor){.values = blended(pool, input->blend, table)};
        return;
    }
    const Column *column = &table->columns[input->column];
    size_t rows = table->rows, df = input->df;
    if (df == 0) {
        design->terms[design->count++] =
            (Regressor){column->values, column->levels.count, .offset = input->offset};
        return;
    }
    size_t count = input->by == NO_COLUMN ? df : 2 * df;
    double *basis = POOL_NEW(pool, double, (count * rows));
    if (input->offset) {
        for (size_t i = 0; i < rows; i++)
            basis[i] = column->values[i] < input->min || column->values[i] > input->max;
        design->terms[design->count++] = (Regressor){.values = basis, .offset = true};
        return;
    }
    place(input, column->values, rows, basis);
    for (size_t k = 1; k < df; k++)
        bend(input, k - 1, basis, rows, basis + k * rows);
    for (size_t k = df; k < count; k++) {
        const double *second = table->columns[input->by].values;
        for (size_t i = 0; i < rows; i++)
            basis[k * rows + i] = basis[(k - df) * rows + i] * second[i];
    }
    for (size_t k = 0; k < count; k++)
        design->terms[design->count++] = (Regressor){.values = basis + k * rows};
}

ModelMatrix inputs_design(Pool *pool, Inputs inputs, const Table *table)
{
    ModelMatrix design = {POOL_NEW(pool, Regressor, inputs.count * 2 * MAX_DF),
                          .rows = table->rows};
    for (size_t i = 0; i < inputs.count; i++)
        input_expand(pool, &inputs.items[i], table, &design);
    return design;
}

void seq_uniforms(const Draw *draw, double *uniforms, size_t count)
{
    const size_t *steps =
        draw->balanced ? order_shuffled(draw->scratch, count, draw->random) : NULL;
    for (size_t i = 0; i < count; i++) {
        uniforms[i] = random_uniform(draw->random);
        if (steps)
            uniforms[i] = ((double)steps[i] + uniforms[i]) / (double)count;
    }
}
