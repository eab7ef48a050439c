/*
 * Trying every earlier column in every shape costs n p^3 for p columns. The straight lines need
 * not: each column's regression on those before it is a row of one Cholesky factor. So in a wide
 * source that prediction enters as a single input, which keeps the covariances, and only the
 * strongest columns may bend. It costs n p^2.
 */
#include "generate/methods/screen.h"
#include "generate/methods/seq.h"
#include "pkcov/numeric/factor.h"

enum {
    NARROW = 50, /* columns */
    STRONGEST = 12,
};

struct Wide {
    Inputs lines;  /* in the order of the turns, without constant columns */
    size_t *terms; /* by turn: how many lines come before it */
    Screen screen;
    Factor factor; /* of as many lines as the subjects support */
    size_t supported;
};

const Wide *wide_new(Pool *pool, const Turn *turn)
{
    if (turn->earlier_count <= NARROW)
        return NULL;
    Wide *wide = POOL_NEW(pool, Wide, 1);
    wide->terms = POOL_NEW(pool, size_t, turn->earlier_count + 1);
    Turn unsteered = *turn;
    unsteered.reaches = POOL_NEW(pool, double, turn->sample->width);
    for (size_t k = 0; k < turn->earlier_count; k++) {
        Input line;
        if (input_plain(&unsteered, turn->earlier[k], &line))
            PUSH(pool, wide->lines.items, wide->lines.count) = line;
        wide->terms[k + 1] = wide->lines.count;
    }
    wide->screen = screen_new(pool, inputs_design(pool, wide->lines, turn->sample));
    while (wide->supported < wide->lines.count &&
           ROWS_PER_COEFFICIENT * (wide->screen.starts[wide->supported + 1] + STRONGEST) <=
               turn->sample->rows)
        wide->supported++;
    wide->factor = factor_of(pool, wide->screen.gram, wide->screen.starts[wide->supported]);
    return wide;
}

static const Blend *blend_for(Pool *pool, const Wide *wide, const Turn *turn, size_t term)
{
    size_t count = term < wide->supported ? term : wide->supported;
    Factor factor = {wide->factor.rows, wide->screen.starts[count]};
    double *coefficients =
        pool_copy(pool, wide->screen.gram + packed_row(wide->screen.starts[term]), factor.size,
                  sizeof(double));
    factor_regress(&factor, coefficients);
    Inputs lines = {pool_copy(pool, wide->lines.items, count, sizeof(Input)), count};
    for (Input *line = lines.items; line < lines.items + count; line++)
        line->reach = turn->reaches[line->column] * (line->max - line->min);
    return pool_copy(pool, &(Blend){lines, coefficients}, 1, sizeof(Blend));
}

void wide_narrow(Pool *pool, const Wide *wide, Turn *turn)
{
    size_t term = wide->terms[turn->earlier_count];
    bool constant = wide->terms[turn->earlier_count + 1] == term;
    Terms strongest =
        constant ? (Terms){0} : screen_strongest(pool, &wide->screen, term, term, STRONGEST);
    turn->rest = !constant && term > STRONGEST ? blend_for(pool, wide, turn, term) : NULL;
    size_t *earlier = POOL_NEW(pool, size_t, STRONGEST);
    turn->earlier = earlier;
    turn->earlier_count = 0;
    for (size_t k = 0; k + 1 < strongest.count; k++)
        earlier[turn->earlier_count++] = wide->lines.items[strongest.items[k]].column;
}
