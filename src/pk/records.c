#include "pk/reading.h"

bool records_present(const Table *records)
{
    return table_meant(records, MEANING_TIME) && table_meant(records, MEANING_DV) &&
           table_meant(records, MEANING_AMT);
}

bool records_fail_at(const Records *records, size_t row, Error *error)
{
    const Dataset *dataset = records->dataset;
    return FAIL_WITHIN(error, "%s, %s %zu: ", dataset->name, dataset->line_word,
                       dataset_line(dataset, row));
}

bool reading_refuse(const Reading *reading, size_t row, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    error_set(reading->error, false, "%s", pool_vprintf(reading->pool, format, arguments));
    va_end(arguments);
    return records_fail_at(reading->records, row, reading->error);
}

const char *item_word(const Reading *reading, Meaning item, size_t row)
{
    const Column *column = reading->columns[item];
    if (!column || isnan(column->values[row]) || column->levels.count == 0)
        return NULL;
    const char *word = column->levels.items[(size_t)column->values[row]];
    return number_parse(word, &(double){0}) && column->codes ? NULL : word;
}

void reading_count(const Reading *reading, Fate fate, size_t row)
{
    Fated *fated = &reading->records->fates[fate];
    fated->row = fated->count++ == 0 || row < fated->row ? row : fated->row;
}

static bool find_items(Reading *reading)
{
    const Dataset *dataset = reading->dataset;
    if (dataset->doubt)
        return FAIL(reading->error, "%s", dataset->doubt);
    for (Meaning item = MEANING_TIME; item <= MEANING_ROUTE; item++) {
        const Column *column = reading->columns[item] = table_meant(dataset->records, item);
        if (column && column->fault && item != MEANING_DATE)
            return FAIL(reading->error, "%s", column->fault);
        if (column &&
            !units_factor(reading->options->units, column, &reading->factors[item], reading->error))
            return false;
    }
    return true;
}

const Records *records_read(Pool *pool, const Dataset *dataset, const RecordOptions *options,
                            Error *error)
{
    Records *records = pool_copy(pool, &(Records){dataset, .limit = NAN}, 1, sizeof *records);
    Reading reading = {pool, records, dataset, options, .error = error};
    if (!find_items(&reading)) {
        error_prefix(error, "%s: ", dataset->name);
        return NULL;
    }
    bool sound = reading_take_rows(&reading) && reading_screen_doses(&reading) &&
                 reading_screen_samples(&reading) && reading_screen_curves(&reading) &&
                 reading_find_routes(&reading);
    return sound ? records : NULL;
}
