#include "pk/data/reading.h"

bool records_present(const Table *records)
{
    return table_meant(records, MEANING_TIME) && table_meant(records, MEANING_DV) &&
           table_meant(records, MEANING_AMT);
}

static bool find_items(RecordReader *reading)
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
    RecordReader reading = {pool, records, dataset, options, .error = error};
    if (!find_items(&reading)) {
        error_prefix(error, "%s: ", dataset->name);
        return NULL;
    }
    bool sound = reading_take_rows(&reading) && reading_screen_doses(&reading) &&
                 reading_screen_samples(&reading) && reading_screen_curves(&reading) &&
                 reading_find_routes(&reading);
    for (size_t i = 0; sound && options->lloq > 0 && i < records->firsts[dataset->subject_count];
         i++) {
        Record *record = &records->items[i];
        record->observation |= record->censored;
        record->observed = record->censored ? options->lloq : record->observed;
    }
    return sound ? records : NULL;
}
