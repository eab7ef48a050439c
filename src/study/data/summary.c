#include "pkcov/numeric/order.h"
#include "study/data/description.h"

#include <math.h>
#include <stdlib.h>

typedef struct {
    Pool *pool;
    const Dataset *dataset;
    Summary *summaries;
} Summariser;

/* Each bin spans a whole number of the data's last digit, or whole years would make a comb. */
Bins bins_for(const Column *column, Moments moments, double most)
{
    double digit = pow(10, -column->decimals);
    double steps = rint((moments.max - moments.min) / digit) + 1;
    double per_bin = ceil(steps / floor(most));
    return (Bins){moments.min - digit / 2, per_bin * digit,
                  (size_t)fmin(most, ceil(steps / per_bin))};
}

static void order_levels(Pool *pool, Summary *summary, size_t count)
{
    double keys[MAX_LEVELS];
    for (size_t i = 0; i < count; i++)
        keys[i] = 0 - summary->shares[i];
    summary->by_size = POOL_NEW(pool, uint32_t, count);
    order_rising(keys, count, summary->by_size);
}

static void summarise(void *context, size_t unit, size_t worker)
{
    (void)worker;
    const Summariser *summariser = context;
    const Column *column = &summariser->dataset->subjects->columns[unit];
    Summary *summary = &summariser->summaries[unit];
    size_t rows = summariser->dataset->subjects->rows;
    const double *weights =
        column->role <= ROLE_CATEGORICAL ? summariser->dataset->subjects->weights : NULL;
    if (column->role == ROLE_CATEGORICAL) {
        summary->counts = POOL_NEW(summariser->pool, size_t, column->levels.count);
        summary->shares = level_percentages(summariser->pool, summariser->dataset->subjects, unit);
    }

    bool numeric = column->levels.count == 0 || column->codes;
    double *numbers = must_have(malloc(rows * sizeof *numbers));
    double *kept = weights ? must_have(malloc(rows * sizeof *kept)) : NULL;
    size_t count = 0;
    for (size_t row = 0; row < rows; row++) {
        double value = column->values[row];
        if (isnan(value))
            continue;
        summary->present++;
        if (summary->counts)
            summary->counts[(int)value]++;
        if (kept)
            kept[count] = weights[row];
        if (numeric)
            numbers[count++] = column->codes ? column->codes[(int)value] : value;
    }
    summary->moments = stats_weighted_moments(numbers, kept, count);
    if (column->role == ROLE_CONTINUOUS && count > 0) {
        Bins bins = bins_for(column, summary->moments, SPARK_BINS);
        double end = fmax(summary->moments.max, bins.start + bins.width * (double)bins.count);
        stats_histogram(numbers, kept, count, bins.start, end, summary->spark, bins.count);
        summary->spark_bins = bins.count;
    } else if (column->role == ROLE_EVENT && column->levels.count == 0) {
        const Table *records = summariser->dataset->records;
        summary->records = stats_moments(records->columns[unit].values, records->rows);
    }
    summary->median =
        kept ? stats_weighted_median(numbers, kept, count) : stats_quantile(numbers, count, 0.5);
    free(kept);
    free(numbers);
    if (summary->counts)
        order_levels(summariser->pool, summary, column->levels.count);
}

void *summarise_columns(Pool *pool, Team *team, const Description *description)
{
    const Table *table = description->dataset->subjects;
    Summariser summariser = {pool, description->dataset, POOL_NEW(pool, Summary, table->width)};
    Work work = {.units = table->width, .run = summarise, .context = &summariser};
    return team_run(team, &work) ? summariser.summaries : NULL;
}
