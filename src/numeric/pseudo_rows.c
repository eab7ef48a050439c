#include "pkcov/numeric/multinomial.h"
#include "pkcov/numeric/stats.h"

#include <math.h>

typedef struct {
    double mean, square, min, max;
} Spread;

static void add_term(Spread *spreads, const Regressor *term, size_t rows, double share)
{
    if (term->levels == 0) {
        Moments moments = stats_moments(term->values, rows);
        double mean = moments.mean - term->centre;
        spreads->mean += share * mean;
        spreads->square += share * (mean * mean + (rows > 1 ? moments.sd * moments.sd : 0));
        spreads->min = fmin(spreads->min, moments.min - term->centre);
        spreads->max = fmax(spreads->max, moments.max - term->centre);
        return;
    }
    for (size_t i = 0; i < rows; i++)
        spreads[(int)term->values[i]].mean += share / (double)rows;
    for (size_t level = 1; level < term->levels; level++)
        spreads[level] = (Spread){spreads[level].mean, spreads[level].mean, 0, 1};
    spreads[0] = (Spread){0};
}

PseudoRows pseudo_rows(Pool *pool, const ModelMatrix *designs, const double *shares, size_t count)
{
    size_t width = model_matrix_width(designs, designs->count);
    Spread *spreads = POOL_NEW(pool, Spread, width);
    for (size_t d = 0; d < count; d++) {
        Spread *spread = spreads + 1;
        for (size_t t = 0; t < designs->count; t++) {
            const Regressor *term = &designs[d].terms[t];
            if (term->values && !term->offset)
                add_term(spread, term, designs[d].rows, shares[d]);
            spread += regressor_width(term);
        }
    }
    PseudoRows pseudo = {.centre = POOL_NEW(pool, double, width),
                         .down = POOL_NEW(pool, double, width),
                         .up = POOL_NEW(pool, double, width)};
    pseudo.centre[0] = 1;
    for (size_t j = 1; j < width; j++) {
        Spread spread = spreads[j];
        double variance = spread.square - spread.mean * spread.mean;
        pseudo.centre[j] = spread.mean;
        if (variance <= 1e-9 * spread.square)
            continue;
        pseudo.down[j] = fmax(-sqrt(variance) / 2, spread.min - spread.mean);
        pseudo.up[j] = fmin(sqrt(variance) / 2, spread.max - spread.mean);
        pseudo.predictors++;
    }
    pseudo.weight = (double)pseudo.predictors + 1;
    return pseudo;
}
