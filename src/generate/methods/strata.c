/* Any method, fitted to each stratum apart. Strata keep their sizes, up to rounding. */
#include "generate/columns.h"
#include "generate/methods/method.h"
#include "pkcov/numeric/order.h"
#include "pkcov/numeric/vector.h"

typedef struct {
    const Method *method;
    size_t column, count;
    bool given;
    double *shares;
    const void **models; /* NULL for an empty stratum */
} Strata;

size_t *strata_members(Pool *pool, const double *groups, size_t total, size_t group, size_t *count)
{
    size_t *rows = POOL_NEW(pool, size_t, total);
    *count = 0;
    for (size_t i = 0; i < total; i++) {
        if (groups[i] == (double)group)
            rows[(*count)++] = i;
    }
    return rows;
}

static double count_in_range(const Frame *frame, bool anywhere)
{
    double count = 0;
    for (size_t i = 0; i < frame->table->rows; i++) {
        bool inside = true;
        for (size_t c = 0; c < frame->table->width; c++) {
            double value = frame->table->columns[c].values[i];
            Steer steer = frame->steers[c];
            inside &= steer.kind != STEER_RANGED || (value >= steer.low && value <= steer.high);
        }
        count += inside || anywhere ? table_weight(frame->table, i) : 0;
    }
    return count;
}

const void *strata_fit(Pool *pool, const Method *method, const Frame *frame, size_t column,
                       Team *team, Error *error)
{
    const Column *by = &frame->table->columns[column];
    Strata *strata = POOL_NEW(pool, Strata, 1);
    *strata = (Strata){method, column, by->levels.count, frame->steers[column].kind == STEER_GIVEN};
    if (frame->given && !strata->given) {
        error_set(error, false, "with strata, the given file must say each subject's %s too",
                  by->name);
        return NULL;
    }
    strata->shares = POOL_NEW(pool, double, strata->count);
    strata->models = POOL_NEW(pool, const void *, strata->count);
    /* Where real subjects lie in the range, they show how the strata share it. */
    bool range_is_seen = count_in_range(frame, false) > 0;
    for (size_t level = 0; level < strata->count; level++) {
        Pool *scratch = pool_new();
        size_t count;
        const size_t *rows = strata_members(scratch, by->values, frame->table->rows, level, &count);
        Frame part = *frame;
        part.table = table_take(pool, frame->table, rows, count);
        pool_free(scratch);
        if (count == 0)
            continue;
        strata->shares[level] = count_in_range(&part, !range_is_seen);
        strata->models[level] = method->fit(pool, &part, team, error);
        if (!strata->models[level]) {
            error_prefix(error, "where %s is %s, ", by->name, by->levels.items[level]);
            return NULL;
        }
    }
    return strata;
}

void strata_allot(const Draw *draw, const double *shares, size_t groups, double *rows, size_t count)
{
    const size_t *order = order_shuffled(draw->scratch, count, draw->random);
    double step = vector_sum(shares, groups) / (double)count;
    double offset = 0.001 + 0.998 * random_uniform(draw->random);
    size_t group = 0;
    double covered = shares[0];
    for (size_t i = 0; i < count; i++) {
        while (((double)i + offset) * step >= covered)
            covered += shares[++group];
        rows[order[i]] = (double)group;
    }
}

void strata_draw(const void *model, const Draw *draw, Table *rows)
{
    const Strata *strata = model;
    if (!strata->given)
        strata_allot(draw, strata->shares, strata->count, rows->columns[strata->column].values,
                     rows->rows);
    for (size_t level = 0; level < strata->count; level++) {
        size_t count;
        const size_t *members = strata_members(draw->scratch, rows->columns[strata->column].values,
                                               rows->rows, level, &count);
        if (count == 0)
            continue;
        Table *part = table_take(draw->scratch, rows, members, count);
        Draw own = *draw;
        own.ticket.replicate += (uint64_t)level << 32;
        own.trace = members[0] == 0 ? draw->trace : NULL;
        strata->method->draw(strata->models[level], &own, part);
        for (size_t i = 0; i < count; i++)
            columns_copy_row(rows, members[i], part, i);
    }
}
