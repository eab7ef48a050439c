/* The steps of records_read. */
#ifndef PKCOV_PK_DATA_READING_H
#define PKCOV_PK_DATA_READING_H

#include "pkcov/pk/records.h"

#include <math.h>

typedef struct {
    Pool *pool;
    Records *records;
    const Dataset *dataset;
    const RecordOptions *options;
    const Column *columns[MEANING_COUNT]; /* NULL where the data lack one */
    double factors[MEANING_COUNT];        /* to the model's units */
    Error *error;
} RecordReader;

/* NaN if it is missing, or a word. */
static inline double item_value(const RecordReader *reading, Meaning item, size_t row)
{
    const Column *column = reading->columns[item];
    return column ? column_number(column, row) * reading->factors[item] : NAN;
}

static inline double item_or_zero(const RecordReader *reading, Meaning item, size_t row)
{
    double value = item_value(reading, item, row);
    return isnan(value) ? 0 : value;
}

/* The word or the label in a cell, or NULL. */
const char *item_word(const RecordReader *reading, Meaning item, size_t row);
void reading_count(const RecordReader *reading, Fate fate, size_t row);
/* Fails with a message about a row. */
bool reading_refuse(const RecordReader *reading, size_t row, const char *format, ...)
    PRINTF_LIKE(3, 4);

enum {
    FEWEST_WITNESSES = 4, /* subjects, for their curves to overrule the records */
};

/* A ratio of concentrations that the assay's noise seldom makes. */
#define CLEAR_RATIO 1.5

/* One subject's records. */
typedef struct {
    Record *first, *end;
} History;

static inline History history_of(const Records *records, size_t subject)
{
    return (History){records->items + records->firsts[subject],
                     records->items + records->firsts[subject + 1]};
}

static inline double history_peak(History history)
{
    double peak = 0;
    for (const Record *record = history.first; record < history.end; record++)
        peak = record->observation ? fmax(peak, record->observed) : peak;
    return peak;
}

/* In this order. */
bool reading_take_rows(const RecordReader *reading);
bool reading_screen_doses(const RecordReader *reading);
bool reading_screen_samples(const RecordReader *reading);
bool reading_screen_curves(const RecordReader *reading);
bool reading_find_routes(const RecordReader *reading);

#endif
