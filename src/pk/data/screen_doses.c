/* Looks for doses that count twice, that would not repeat as meant, or that are not listed. */
#include "pk/data/reading.h"

static bool is_same_input(const RecordReader *reading, const Record *a, const Record *b)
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
static bool is_interval_alone(const RecordReader *reading, const Record *dose,
                              const Record *previous, const Record *end)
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
    return gap > 1.5 * dose->interval; /* nearer to two intervals than to one */
}

static bool screen_subject(const RecordReader *reading, History history)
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
            return reading_refuse(
                reading, record->row,
                "%s is %g, but neither SS nor ADDL says how often the dose was given. For steady "
                "state give {{derive %s}}; for a number of doses, ADDL; for this dose alone, {{map "
                "II=none}}",
                reading->columns[MEANING_II]->name, record->interval,
                pool_printf(reading->pool, "SS=%s>0", reading->columns[MEANING_II]->name));
        previous = record;
    }
    return true;
}

bool reading_screen_doses(const RecordReader *reading)
{
    for (size_t i = 0; i < reading->dataset->subject_count; i++) {
        if (!screen_subject(reading, history_of(reading->records, i)))
            return false;
    }
    return true;
}

/* The samples from a dose to the next, or to its first repeat. */
static History stretch_after(Record *dose, const Record *end)
{
    double until = dose->additional ? dose->time + dose->interval : INFINITY;
    Record *first = dose + 1, *last = first;
    while (last < end && !last->dose && !last->reset && last->time < until)
        last++;
    return (History){first, last};
}

/* One dose gives one peak. Returns the sample that starts a second, after a clear fall; or NULL. */
static const Record *find_second_peak(const Record *dose, History stretch, double peak)
{
    double clear = 2.5; /* a ratio that neither noise nor recirculation makes in most subjects */
    const double long_pause = 5; /* times the time so far */
    double high = 0, low = INFINITY, elapsed = 0;
    for (const Record *sample = stretch.first; sample < stretch.end; sample++) {
        if (!sample->observation)
            continue;
        /* After so long a pause the concentration should be far lower, so less will do. */
        clear =
            low < high && sample->time - dose->time > long_pause * elapsed ? CLEAR_RATIO : clear;
        elapsed = sample->time - dose->time;
        bool fallen = clear * low < high;
        if (fallen && sample->observed > fmax(clear * low, high / 2))
            return sample;
        bool higher = !fallen && sample->observed > fmax(high, peak / 4);
        low = higher || high == 0 ? INFINITY : fmin(low, sample->observed);
        high = higher ? sample->observed : high;
    }
    return NULL;
}

/* Drug at the very time of a first dose is a bolus's peak. If it then rises, it is a trough. */
static bool starts_from_trough(const Record *dose, History stretch, double peak)
{
    const Record *first = stretch.first;
    return first < stretch.end && first->observation && !first->blank && !dose->steady &&
           first->time == dose->time && CLEAR_RATIO * first->observed < peak;
}

bool reading_screen_curves(const RecordReader *reading)
{
    const Record *again = NULL, *primed = NULL;
    size_t subjects = 0, second_peaks = 0, troughs = 0;
    for (size_t i = 0; i < reading->dataset->subject_count; i++) {
        History history = history_of(reading->records, i);
        const Record *second = NULL, *trough = NULL;
        bool dosed = false;
        for (Record *dose = history.first; dose < history.end; dose++) {
            dosed &= !dose->reset;
            if (!dose->dose)
                continue;
            History stretch = stretch_after(dose, history.end);
            double peak = history_peak(stretch);
            second = second ? second : find_second_peak(dose, stretch, peak);
            trough = !dosed && starts_from_trough(dose, stretch, peak) ? stretch.first : trough;
            dosed = true;
        }
        subjects += dosed;
        again = second && second_peaks++ == 0 ? second : again;
        primed = trough && troughs++ == 0 ? trough : primed;
    }
    size_t most = subjects / 2 < FEWEST_WITNESSES ? FEWEST_WITNESSES : subjects / 2 + 1;
    if (again && second_peaks >= most && reading->options->dosing < 0)
        return reading_refuse(
            reading, again->row,
            "in most subjects the concentration falls and then peaks again, so doses seem to be "
            "missing. List each dose on a row of its own, or let the time start again in each "
            "period. If the drug does peak twice, give {{dosing %s}}",
            item_or_zero(reading, MEANING_AMT, again->row) > 0 ? "once" : "each-row");
    return !primed || troughs < most || reading->options->route_given ||
           reading_refuse(
               reading, primed->row,
               "most subjects have drug at the time of a first dose, and more later, so earlier "
               "doses seem to be missing. List them, or for steady state give {{derive SS=1}} and "
               "{{derive II=INTERVAL}}. For a bolus, give {{absorption none}}");
}
