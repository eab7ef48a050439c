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

void donors_pick(const Donors *const *donors, const double *predictions, const uint32_t *bits,
                 size_t count, double *values)
{
    const Ladder *windows[LADDER_BATCH] = {0};
    size_t places[LADDER_BATCH];
    for (size_t i = 0; i < count; i++)
        windows[i] = &donors[i]->windows;
    ladder_ranks(windows, predictions, count, places);
    /* The high half of the product picks a donor, and the low half is still uniform. */
    for (size_t i = 0; i < count; i++) {
        places[i] += (uint64_t)bits[i] * donors[i]->nearest >> 32;
        __builtin_prefetch(&donors[i]->donors[places[i]]);
    }
    for (size_t i = 0; i < count; i++) {
        const Donor *all = donors[i]->donors, *donor = &all[places[i]];
        uint64_t rest = (uint32_t)(bits[i] * donors[i]->nearest);
        values[i] = all[donor->first_tie + (rest * donor->ties >> 32)].value;
    }
}
