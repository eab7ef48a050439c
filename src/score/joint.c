#include "pkcov/score/joint.h"

#include "pkcov/numeric/order.h"
#include "pkcov/numeric/stats.h"
#include "pkcov/numeric/vector.h"

#include <math.h>

/* Subjects as points, column by column. A category keeps its level: a mismatch is sqrt(2) off. */
typedef struct {
    double *coordinates;
    size_t count;
} Points;

struct Yardstick {
    size_t *columns, width;
    bool *is_level;
    Moments *moments;
    Points real;
    double within; /* the mean distance among the real subjects */
};

/* Derived columns add nothing to their inputs, unless they are all there is. */
static size_t *scored_columns(Pool *pool, const Table *table, size_t *count)
{
    size_t *columns = POOL_NEW(pool, size_t, table->width);
    *count = 0;
    for (int derived = 0; derived < 2 && *count == 0; derived++) {
        for (size_t c = 0; c < table->width; c++) {
            if (table->columns[c].used && (derived || !table->columns[c].formula))
                columns[(*count)++] = c;
        }
    }
    return columns;
}

static Points points_of(Pool *pool, const Yardstick *yardstick, const Table *table)
{
    Points points = {POOL_NEW(pool, double, (yardstick->width * table->rows)), table->rows};
    for (size_t k = 0; k < yardstick->width; k++) {
        const double *values = table->columns[yardstick->columns[k]].values;
        Moments real = yardstick->moments[k];
        for (size_t i = 0; i < table->rows; i++) {
            double value = yardstick->is_level[k] ? values[i] : (values[i] - real.mean) / real.sd;
            /* A missing value stands at the mean, as does any of a column that is constant. */
            points.coordinates[k * table->rows + i] =
                isnan(values[i]) || (!yardstick->is_level[k] && !(real.sd > 0)) ? 0 : value;
        }
    }
    return points;
}

/* From point `i` of `from` to the first `count` of `to`. */
VECTORISED static double sum_distances(const Yardstick *yardstick, Points from, size_t i, Points to,
                                       size_t count, double *restrict squares)
{
    vector_fill(squares, count, 0);
    for (size_t k = 0; k < yardstick->width; k++) {
        double own = from.coordinates[k * from.count + i];
        const double *restrict others = to.coordinates + k * to.count;
        if (yardstick->is_level[k]) {
            for (size_t j = 0; j < count; j++)
                squares[j] += others[j] == own ? 0 : 2;
        } else {
            for (size_t j = 0; j < count; j++)
                squares[j] += (others[j] - own) * (others[j] - own);
        }
    }
    for (size_t j = 0; j < count; j++)
        squares[j] = sqrt(squares[j]);
    return vector_sum(squares, count);
}

static double mean_distance(const Yardstick *yardstick, Points from, Points to)
{
    Pool *pool = pool_new();
    double *squares = POOL_NEW(pool, double, to.count);
    bool same = from.coordinates == to.coordinates;
    double sum = 0;
    for (size_t i = 0; i < from.count; i++)
        sum += sum_distances(yardstick, from, i, to, same ? i : to.count, squares);
    pool_free(pool);
    return (same ? 2 : 1) * sum / ((double)from.count * (double)to.count);
}

const Yardstick *yardstick_new(Pool *pool, const Table *real)
{
    Yardstick *yardstick = POOL_NEW(pool, Yardstick, 1);
    yardstick->columns = scored_columns(pool, real, &yardstick->width);
    yardstick->is_level = POOL_NEW(pool, bool, yardstick->width);
    yardstick->moments = POOL_NEW(pool, Moments, yardstick->width);
    for (size_t k = 0; k < yardstick->width; k++) {
        const Column *column = &real->columns[yardstick->columns[k]];
        yardstick->is_level[k] = column->levels.count > 0;
        yardstick->moments[k] = stats_moments(column->values, real->rows);
    }
    yardstick->real = points_of(pool, yardstick, real);
    yardstick->within = mean_distance(yardstick, yardstick->real, yardstick->real);
    return yardstick;
}

double energy_distance(const Yardstick *yardstick, const Table *virtual)
{
    Pool *pool = pool_new();
    Points points = points_of(pool, yardstick, virtual);
    double energy = 2 * mean_distance(yardstick, points, yardstick->real) - yardstick->within -
                    mean_distance(yardstick, points, points);
    pool_free(pool);
    return fmax(energy, 0);
}

/* Each sample's mean distance includes every subject's 0 to itself, and so falls short by 1/n. */
double energy_floor(const Yardstick *yardstick, size_t subjects)
{
    double real = (double)yardstick->real.count;
    return yardstick->within * real / fmax(1, real - 1) * (1 / real + 1 / (double)subjects);
}

/* 53 bits of a hash of each row, so that the hashes sort and search as numbers. */
static double *fingerprints(Pool *pool, const Table *table, const Table *source)
{
    size_t width;
    const size_t *columns = scored_columns(pool, source, &width);
    uint64_t *hashes = POOL_NEW(pool, uint64_t, table->rows);
    for (size_t k = 0; k < width; k++) {
        const Column *column = &source->columns[columns[k]];
        double scale = column->levels.count ? 1 : pow(10, column->decimals);
        for (size_t i = 0; i < table->rows; i++) {
            union {
                double value;
                uint64_t bits;
            } units = {rint(table->columns[columns[k]].values[i] * scale) + 0.0};
            uint64_t hash = (hashes[i] ^ units.bits ^ units.bits >> 32) * 0x9e3779b97f4a7c15U;
            hashes[i] = hash ^ hash >> 29;
        }
    }
    double *prints = POOL_NEW(pool, double, table->rows);
    for (size_t i = 0; i < table->rows; i++)
        prints[i] = (double)(hashes[i] >> 11);
    return prints;
}

double copied_share(const Table *source, const Table *virtual)
{
    Pool *pool = pool_new();
    const double *real = order_sorted(pool, fingerprints(pool, source, source), source->rows);
    Ladder ladder = ladder_new(pool, real, source->rows);
    const double *prints = fingerprints(pool, virtual, source);
    size_t copies = 0;
    for (size_t i = 0; i < virtual->rows; i++)
        copies += ladder.rungs[ladder_rank(&ladder, prints[i])] == prints[i];
    pool_free(pool);
    return (double)copies / (double)virtual->rows;
}
