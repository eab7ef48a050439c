/* Looks for doses that count twice, or are meant to repeat and would not. */
#include "pk/reading.h"

static bool is_same_input(const Reading *reading, const Record *a, const Record *b)
{
    for (Meaning item = MEANING_CMT; item <= MEANING_ROUTE; item += MEANING_ROUTE - MEANING_CMT) {
        const Column *column = reading->columns[item];
        if (column && islessgreater(column->values[a->row], column->values[b->row]))
            return false;
    }
    return a->amount == b->amount && a->rate == b->rate && !b->steady == !a->steady;
}

/* Whether `later` falls on `dose` or on one of its additional doses. */
static bool coincides(const Record *dose, const Record *later)
{
    double index = dose->additional ? (later->time - dose->time) / dose->interval : 0;
    return later->time == dose->time || (index > 0 && index < (double)dose->additional + 0.5 &&
                                         fabs(index - round(index)) < 1e-9);
}

/* II repeats nothing by itself. It may describe doses that are all listed. */
static bool is_interval_alone(const Reading *reading, const Record *dose, const Record *previous,
                              const Record *end)
{
    if (!(dose->interval > 0) || !isnan(item_value(reading, MEANING_SS, dose->row)) ||
        !isnan(item_value(reading, MEANING_ADDL, dose->row)))
        return false;
    const Record *next = dose + 1;
    while (next < end && !next->dose)
        next++;
    double gap = next < end && !next->reset ? next->time - dose->time
                 : previous                 ? dose->time - previous->time
                                            : INFINITY;
    return gap > 1.5 * dose->interval;
}

static bool screen_subject(const Reading *reading, History history)
{
    const Record *previous = NULL;
    for (const Record *record = history.first; record < history.end; record++) {
        previous = record->reset ? NULL : previous;
        if (!record->dose)
            continue;
        if (previous && record->steady != 2 && is_same_input(reading, previous, record) &&
            coincides(previous, record) && (!record->steady || record->time == previous->time))
            return reading_refuse(reading, record->row,
                                  "this dose repeats that of %s %zu at the same time, so it would "
                                  "count twice. Remove one, or add the two up in one row",
                                  reading->dataset->line_word,
                                  dataset_line(reading->dataset, previous->row));
        if (is_interval_alone(reading, record, previous, history.end))
            return reading_refuse(reading, record->row,
                                  "%s is %g, but neither SS nor ADDL says how often the dose was "
                                  "given. For steady state give --derive SS=1; for a number of "
                                  "doses, ADDL; for this dose alone, --map II=none",
                                  reading->columns[MEANING_II]->name, record->interval);
        previous = record;
    }
    return true;
}

bool reading_screen_doses(const Reading *reading)
{
    for (size_t i = 0; i < reading->dataset->subject_count; i++) {
        if (!screen_subject(reading, history_of(reading->records, i)))
            return false;
    }
    return true;
}
