#include "generate/methods/screen.h"

#include "pkcov/numeric/factor.h"
#include "pkcov/numeric/order.h"

#include <math.h>

Screen screen_new(Pool *pool, ModelMatrix design)
{
    size_t *starts = POOL_NEW(pool, size_t, design.count + 1);
    starts[0] = 1;
    for (size_t t = 0; t < design.count; t++)
        starts[t + 1] = starts[t] + regressor_width(&design.terms[t]);
    double *gram = POOL_NEW(pool, double, packed_row(starts[design.count]));
    model_matrix_gram(&design, NULL, 0, gram);
    return (Screen){design, gram, starts};
}

static double centred_product(const Screen *screen, size_t i, size_t j)
{
    const double *gram = screen->gram;
    return gram[i > j ? packed_row(i) + j : packed_row(j) + i] -
           gram[packed_row(i)] * gram[packed_row(j)] / gram[0];
}

/* The largest squared correlation between a coefficient's column of each. */
static double association(const Screen *screen, size_t a, size_t b)
{
    double most = 0;
    for (size_t i = screen->starts[a]; i < screen->starts[a + 1]; i++) {
        for (size_t j = screen->starts[b]; j < screen->starts[b + 1]; j++) {
            double product = centred_product(screen, i, j),
                   squares = centred_product(screen, i, i) * centred_product(screen, j, j);
            most = squares > 0 ? fmax(most, product * product / squares) : most;
        }
    }
    return most;
}

Terms screen_strongest(Pool *pool, const Screen *screen, size_t term, size_t among, size_t most)
{
    Pool *scratch = pool_new();
    size_t count = screen->design.count;
    double *keys = POOL_NEW(scratch, double, count);
    for (size_t t = 0; t < count; t++)
        keys[t] = t == term ? -2 : t < among ? -association(screen, term, t) : 1;
    uint32_t *order = POOL_NEW(scratch, uint32_t, count);
    order_rising(keys, count, order);
    bool *kept = POOL_NEW(scratch, bool, count);
    for (size_t k = 0; k <= most && k < count; k++)
        kept[order[k]] = keys[order[k]] < 1;
    Terms terms = {0};
    for (size_t t = 0; t < count; t++) {
        if (kept[t])
            PUSH(pool, terms.items, terms.count) = t;
    }
    pool_free(scratch);
    return terms;
}

Terms screen_supported(Pool *pool, const Screen *screen, size_t term, size_t most)
{
    double rows = (double)screen->design.rows, first = rows, commonest = 0;
    for (size_t i = screen->starts[term] + 1; i < screen->starts[term + 1]; i++) {
        first -= screen->gram[packed_row(i)];
        commonest = fmax(commonest, screen->gram[packed_row(i)]);
    }
    if (screen->design.terms[term].levels > 0)
        rows = fmin(rows, 2 * (rows - fmax(first, commonest)));
    return screen_strongest(pool, screen, term, screen->design.count,
                            (size_t)fmax(ALWAYS_SUPPORTED, fmin(rows / 10, (double)most)));
}

ModelMatrix terms_of(Pool *pool, const ModelMatrix *design, Terms terms)
{
    ModelMatrix part = {POOL_NEW(pool, Regressor, terms.count), terms.count, design->rows};
    for (size_t k = 0; k < terms.count; k++)
        part.terms[k] = design->terms[terms.items[k]];
    return part;
}

size_t terms_place(Terms terms, size_t term)
{
    size_t place = 0;
    while (terms.items[place] != term)
        place++;
    return place;
}
