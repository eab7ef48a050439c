#include "pkcov/score/summary.h"

#include "pkcov/numeric/factor.h"
#include "pkcov/numeric/matrix.h"
#include "pkcov/numeric/vector.h"

#include <math.h>
#include <string.h>

const char *statistic_name(StatisticKind kind)
{
    static const char *const names[] = {"mean",  "sd",         "median",
                                        "range", "covariance", "proportion"};
    return names[kind];
}

static bool is_scored_number(const Column *column)
{
    return column->used && column->levels.count == 0;
}

Statistics statistics_list(Pool *pool, const Table *table, int extrapolated)
{
    Statistics list = {0};
    const Column *columns = table->columns;
    for (size_t c = 0; c < table->width; c++) {
        if (!is_scored_number(&columns[c]) || (int)c == extrapolated)
            continue;
        for (StatisticKind kind = STATISTIC_MEAN; kind <= STATISTIC_RANGE; kind++)
            PUSH(pool, list.items, list.count) = (Statistic){kind, columns[c].name, c};
    }
    for (size_t a = 0; a < table->width; a++) {
        for (size_t b = a + 1; b < table->width; b++) {
            if (!is_scored_number(&columns[a]) || !is_scored_number(&columns[b]))
                continue;
            const char *name = pool_printf(pool, "%s:%s", columns[a].name, columns[b].name);
            PUSH(pool, list.items, list.count) = (Statistic){STATISTIC_COVARIANCE, name, a, b};
        }
    }
    for (size_t c = 0; c < table->width; c++) {
        for (size_t level = 0; columns[c].used && level < columns[c].levels.count; level++) {
            const char *name =
                pool_printf(pool, "%s=%s", columns[c].name, columns[c].levels.items[level]);
            PUSH(pool, list.items, list.count) = (Statistic){STATISTIC_PROPORTION, name, c, level};
        }
    }
    return list;
}

static double weighted_share_of(const Table *table, const double *values, double level)
{
    double sum = 0;
    for (size_t i = 0; i < table->rows; i++)
        sum += values[i] == level ? table->weights[i] : 0;
    return sum / vector_sum(table->weights, table->rows);
}

VECTORISED static double share_of(const double *values, size_t rows, double level)
{
    size_t count = 0;
    for (size_t i = 0; i < rows; i++)
        count += values[i] == level;
    return (double)count / (double)rows;
}

/* Of one table, from which its statistics follow. */
typedef struct {
    const Table *table;
    Moments *moments;
    size_t *places;   /* of each number in `products` */
    double *products; /* packed */
    double *scratch;
} Sums;

/* A derived value that cannot be computed counts as the mean. */
static Sums sums_of(Pool *pool, const Table *table, Moments *moments)
{
    Sums sums = {table, moments, POOL_NEW(pool, size_t, table->width),
                 .scratch = POOL_NEW(pool, double, table->rows)};
    Centred *numbers = POOL_NEW(pool, Centred, table->width);
    size_t count = 0;
    for (size_t c = 0; c < table->width; c++) {
        if (!is_scored_number(&table->columns[c]))
            continue;
        moments[c] = stats_weighted_moments(table->columns[c].values, table->weights, table->rows);
        sums.places[c] = count;
        numbers[count++] = (Centred){table->columns[c].values, moments[c].mean};
    }
    sums.products = POOL_NEW(pool, double, packed_row(count));
    matrix_products(numbers, count, table->rows, sums.products);
    return sums;
}

static double measure(Statistic statistic, const Sums *sums)
{
    size_t rows = sums->table->rows;
    const double *values = sums->table->columns[statistic.column].values;
    const double *weights = sums->table->weights;
    Moments own = sums->moments[statistic.column];
    switch (statistic.kind) {
    case STATISTIC_MEAN:
        return own.mean;
    case STATISTIC_SD:
        return own.sd;
    case STATISTIC_MEDIAN:
        if (weights)
            return stats_weighted_median(values, weights, rows);
        if (own.count == rows)
            memcpy(sums->scratch, values, rows * sizeof *values);
        else
            stats_present(values, rows, sums->scratch);
        return stats_quantile(sums->scratch, own.count, 0.5);
    case STATISTIC_RANGE:
        return own.max - own.min;
    case STATISTIC_COVARIANCE:
        if (weights)
            return stats_weighted_covariance(values, sums->table->columns[statistic.other].values,
                                             weights, rows);
        return *packed_entry(sums->products, sums->places[statistic.column],
                             sums->places[statistic.other]) /
               ((double)rows - 1);
    default:
        return weights ? weighted_share_of(sums->table, values, (double)statistic.other)
                       : share_of(values, rows, (double)statistic.other);
    }
}

void statistics_measure(Statistics statistics, const Table *table, double *values, Moments *moments)
{
    Pool *pool = pool_new();
    Sums sums = sums_of(pool, table, moments);
    for (size_t s = 0; s < statistics.count; s++)
        values[s] = measure(statistics.items[s], &sums);
    pool_free(pool);
}

void errors_add(Errors *errors, double simulated, double original)
{
    double error = simulated - original;
    if (!isfinite(error))
        return;
    errors->count++;
    errors->sum += error;
    errors->squares += error * error;
}

Score errors_score(Errors errors, StatisticKind kind, double original)
{
    double count = (double)errors.count, bias = errors.sum / count;
    double unit = original != 0 ? original / 100 : kind == STATISTIC_PROPORTION ? 0.01 : 1;
    return (Score){
        .rbias = bias / unit,
        .rrmse = sqrt(errors.squares / count) / fabs(unit),
        .absolute = original == 0,
        .mean = original + bias,
        .sd = count > 1 ? sqrt(fmax(0, errors.squares - count * bias * bias) / (count - 1)) : NAN,
    };
}
