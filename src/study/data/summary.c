#include "study/data/description.h"

#include <math.h>
#include <stdlib.h>

typedef struct {
    Pool *pool;
    const Table *table;
    Summary *summaries;
} Summariser;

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
}

bool summarise_columns(Pool *pool, Team *team, const Table *table, Summary *summaries)
{
    Summariser summariser = {pool, table, summaries};
    return team_run(team, &(Work){.units = table->width, .run = summarise, .context = &summariser});
}
