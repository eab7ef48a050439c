#include "generate/methods/donors.h"

Donors donors_new(Pool *pool, const double *predictions, const double *values, size_t count,
                  size_t nearest)
{
    Pool *scratch = pool_new();
    uint32_t *order = POOL_NEW(scratch, uint32_t, count);
    order_rising(predictions, count, order);
    double *sorted = POOL_NEW(scratch, double, count);
    for (size_t i = 0; i < count; i++)
        sorted[i] = predictions[order[i]];

    Donors donors = {.donors = POOL_NEW(pool, Donor, count),
                     .count = count,
                     .nearest = nearest < count ? nearest : count,
                     .lowest = sorted[0],
                     .highest = sorted[count - 1]};
    for (size_t first = 0, end = 0; first < count; first = end) {
        while (end < count && !(sorted[end] > sorted[first]))
            end++;
        for (size_t i = first; i < end; i++)
            donors.donors[i] = (Donor){values[order[i]], (uint32_t)first, (uint32_t)(end - first)};
    }
    size_t moves = count - donors.nearest;
    for (size_t i = 0; i < moves; i++)
        sorted[i] = (sorted[i] + sorted[i + donors.nearest]) / 2;
    donors.windows = ladder_new(pool, sorted, moves);
    pool_free(scratch);
    return donors;
}
