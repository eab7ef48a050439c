#include "pkcov/numeric/order.h"
#include "study/data/description.h"

#include <math.h>
#include <stdlib.h>

typedef struct {
    Pool *pool;
    const Table *table;
    Summary *summaries;
} Summariser;

static void order_levels(Pool *pool, Summary *summary, size_t count)
{
    double keys[MAX_LEVELS];
    for (size_t i = 0; i < count; i++)
        keys[i] = 0 - (double)summary->counts[i];
    summary->by_size = POOL_NEW(pool, uint32_t, count);
    order_rising(keys, count, summary->by_size);
}

static void summarise(void *context, size_t unit, size_t worker)
{
    (void)worker;
    const Summariser *summariser = context;
    const Column *column = &summariser->table->columns[unit];
    Summary *summary = &summariser->summaries[unit];
    size_t rows = summariser->table->rows;
    if (column->role == ROLE_CATEGORICAL)
        summary->counts = POOL_NEW(summariser->pool, size_t, column->levels.count);

    bool numeric = column->levels.count == 0 || column->codes;
    double *numbers = must_have(malloc(rows * sizeof *numbers));
    size_t count = 0;
    for (size_t row = 0; row < rows; row++) {
        double value = column->values[row];
        if (isnan(value))
            continue;
        summary->present++;
        if (summary->counts)
            summary->counts[(int)value]++;
        if (numeric)
            numbers[count++] = column->codes ? column->codes[(int)value] : value;
    }
    summary->moments = stats_moments(numbers, count);
    if (column->role == ROLE_CONTINUOUS)
        stats_histogram(numbers, count, summary->moments.min, summary->moments.max, summary->spark,
                        SPARK_BINS);
    summary->median = stats_quantile(numbers, count, 0.5);
    free(numbers);
    if (summary->counts)
        order_levels(summariser->pool, summary, column->levels.count);
}

void *summarise_columns(Pool *pool, Team *team, const Description *description)
{
    const Table *table = description->dataset->subjects;
    Summariser summariser = {pool, table, POOL_NEW(pool, Summary, table->width)};
    Work work = {.units = table->width, .run = summarise, .context = &summariser};
    return team_run(team, &work) ? summariser.summaries : NULL;
}
