/* What the steps of records_read share. */
#include "pk/data/reading.h"

bool records_fail_at(const Records *records, size_t row, Error *error)
{
    const Dataset *dataset = records->dataset;
    return FAIL_WITHIN(error, "%s, %s %zu: ", dataset->name, dataset->line_word,
                       dataset_line(dataset, row));
}

bool reading_refuse(const RecordReader *reading, size_t row, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    error_set(reading->error, false, "%s", pool_vprintf(reading->pool, format, arguments));
    va_end(arguments);
    return records_fail_at(reading->records, row, reading->error);
}

const char *item_word(const RecordReader *reading, Meaning item, size_t row)
{
    const Column *column = reading->columns[item];
    if (!column || isnan(column->values[row]) || column->levels.count == 0)
        return NULL;
    const char *word = column->levels.items[(size_t)column->values[row]];
    return number_parse(word, &(double){0}) && column->codes ? NULL : word;
}

void reading_count(const RecordReader *reading, Fate fate, size_t row)
{
    Fated *fated = &reading->records->fates[fate];
    fated->row = fated->count++ == 0 || row < fated->row ? row : fated->row;
}
