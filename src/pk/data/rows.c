/* Turns rows into records, by NONMEM's rules where the data follow them, else by others'. */
#include "pk/data/reading.h"

#include <assert.h>

enum {
    MOST_DOSES = 5000000, /* in a data set, with ADDL spelt out */
    MOST_OVERLAPS = 1000, /* of infusions at steady state */
    EVID_DOSE = 1,
    EVID_RESET = 3,
    EVID_RESET_AND_DOSE = 4,
    RXODE_INFUSION = 10000, /* rxode2's EVID is 100 CMT + 1, plus this for a change of rate */
};

typedef struct {
    const RecordReader *reading;
    size_t count;        /* of the records so far */
    size_t first;        /* the subject's first record */
    size_t end;          /* and the end of its rows */
    bool repeats_amount; /* each row names its subject's dose, without giving it */
    bool dosed;          /* since the last reset */
    double filler;       /* that stands for no concentration on a dose's row */
    double doses;
} Taker;

static void add(Taker *taker, Record record)
{
    assert(!isnan(record.time) && !(record.dose && record.observation));
    PUSH(taker->reading->pool, taker->reading->records->items, taker->count) = record;
    taker->dosed = record.dose || (taker->dosed && !record.reset);
}

static const Record *last_record(const Taker *taker)
{
    return taker->count > taker->first ? &taker->reading->records->items[taker->count - 1] : NULL;
}

/* NaN if the row has none. */
static double evid_of(const RecordReader *reading, size_t row)
{
    static const char *const words[] = {"obs,observation,sample", "dose,dosing", "other", "reset"};
    const char *word = item_word(reading, MEANING_EVID, row);
    for (size_t i = 0; word && i < COUNT_OF(words); i++) {
        if (list_holds(words[i], word))
            return (double)i;
    }
    double evid = item_value(reading, MEANING_EVID, row);
    return word && isnan(evid) ? -1 : evid;
}

static bool is_rxode_dose(double evid)
{
    return evid > 100 && evid < 2 * RXODE_INFUSION && fmod(evid, 100) == 1;
}

static bool check_numbers(const RecordReader *reading, size_t row)
{
    for (Meaning item = MEANING_TIME; item < MEANING_CMT; item++) {
        const char *word = item_word(reading, item, row);
        if (word && isnan(item_value(reading, item, row)) && item != MEANING_DV &&
            (item != MEANING_EVID || evid_of(reading, row) < 0))
            return reading_refuse(reading, row, "%s is '%s', where a number is needed",
                                  reading->columns[item]->name, word);
    }
    double evid = evid_of(reading, row);
    return isnan(evid) || is_rxode_dose(evid) || (evid == floor(evid) && evid >= 0 && evid <= 4) ||
           reading_refuse(reading, row,
                          "EVID is %g; use 0 (observation), 1 (dose), 2 (other), 3 (reset) or 4 "
                          "(reset and dose)",
                          evid);
}

/* rxode2 starts an infusion with its rate as the amount, and stops it with minus that. */
static bool pair_infusion(const Taker *taker, Record *dose)
{
    const RecordReader *reading = taker->reading;
    for (size_t row = dose->row + 1; row < taker->end; row++) {
        if (evid_of(reading, row) == evid_of(reading, dose->row) &&
            item_value(reading, MEANING_AMT, row) == -dose->amount) {
            dose->rate = dose->amount / reading->factors[MEANING_TIME];
            dose->amount = dose->rate * (item_value(reading, MEANING_TIME, row) - dose->time);
            return true;
        }
    }
    return reading_refuse(reading, dose->row, "this infusion is never stopped; give it a RATE");
}

static bool read_rate(const Taker *taker, Record *dose)
{
    const RecordReader *reading = taker->reading;
    if (evid_of(reading, dose->row) > RXODE_INFUSION)
        return pair_infusion(taker, dose);
    double duration = item_or_zero(reading, MEANING_DUR, dose->row);
    dose->rate = item_or_zero(reading, MEANING_RATE, dose->row);
    if (dose->rate == -2 && reading->options->zero_order && !(duration > 0))
        dose->rate = 0;
    if (dose->rate < 0 && !(duration > 0))
        return reading_refuse(reading, dose->row,
                              "RATE is %g, which asks for a modelled rate or duration. Give %sthe "
                              "actual rate, or {{map RATE=none}}",
                              dose->rate, dose->rate == -2 ? "{{absorption zero-order}}, " : "");
    if (duration < 0)
        return reading_refuse(reading, dose->row, "the duration of an infusion is negative");
    const double rounding = 0.1; /* of a rate or a duration stays well below this */
    if (dose->rate > 0 && duration > 0 &&
        fabs(log(dose->rate * duration / dose->amount)) > rounding)
        return reading_refuse(reading, dose->row,
                              "the rate times the duration is not the amount; say which to go by, "
                              "with {{map DUR=none}} or {{map RATE=none}}");
    if (dose->rate <= 0)
        dose->rate = duration > 0 ? dose->amount / duration : 0;
    return true;
}

static bool read_repeats(Taker *taker, Record *dose)
{
    const RecordReader *reading = taker->reading;
    size_t row = dose->row;
    double steady = item_or_zero(reading, MEANING_SS, row);
    double additional = item_or_zero(reading, MEANING_ADDL, row);
    dose->interval = item_or_zero(reading, MEANING_II, row);
    /* NONMEM's SS = 3 differs from 1 in its start values only. ADDL = -1 is Pmetrics' SS. */
    steady = steady == 3 || additional == -1 ? 1 : steady;
    additional = additional == -1 ? 0 : additional;
    if (steady != 0 && steady != 1 && steady != 2)
        return reading_refuse(reading, row, "SS is %g; use 0, 1, 2 or 3", steady);
    if (additional < 0 || additional != floor(additional))
        return reading_refuse(reading, row, "ADDL is %g; use a whole number from 0", additional);
    if ((taker->doses += additional + 1) > MOST_DOSES)
        return reading_refuse(reading, row,
                              "ADDL brings the doses to over %d; use SS = 1 for long treatments",
                              MOST_DOSES);
    dose->steady = (int)steady;
    dose->additional = (size_t)additional;
    if (dose->amount == 0 && steady > 0 && dose->rate == 0)
        return reading_refuse(reading, row,
                              "a steady state with no amount is a constant infusion, which needs a "
                              "RATE; give one, or an amount and II");
    if (dose->amount == 0 && dose->rate > 0 && steady == 0)
        return reading_refuse(reading, row,
                              "an infusion has a RATE but no amount; give AMT, or SS = 1");
    if (dose->amount > 0 && (steady > 0 || additional > 0) && dose->interval <= 0)
        return reading_refuse(reading, row, "%s needs a dosing interval; give II above 0",
                              steady > 0 ? "SS" : "ADDL");
    return dose->amount == 0 || steady == 0 || dose->rate == 0 ||
           dose->amount / dose->rate <= MOST_OVERLAPS * dose->interval ||
           reading_refuse(reading, row, "an infusion lasts over %d dosing intervals; check RATE",
                          MOST_OVERLAPS);
}

/* A dose of 0 is a missed one, and leaves `dose` unset. */
static bool read_dose(Taker *taker, Record *dose)
{
    const RecordReader *reading = taker->reading;
    double amount = item_value(reading, MEANING_AMT, dose->row);
    if (amount < 0 && evid_of(reading, dose->row) > RXODE_INFUSION)
        return true;
    if (amount < 0)
        return reading_refuse(reading, dose->row, "the dose is negative");
    if (isnan(amount) && item_or_zero(reading, MEANING_SS, dose->row) == 0)
        return reading_refuse(reading, dose->row, "a dose has no amount; give one, or EVID = 2");
    dose->amount = isnan(amount) ? 0 : amount;
    if (!read_rate(taker, dose) || !read_repeats(taker, dose))
        return false;
    dose->dose = dose->amount > 0 || dose->steady;
    return true;
}

/* Without EVID: a row with an amount, a constant infusion, or only what a dose would have. */
static bool looks_like_dose(const RecordReader *reading, size_t row)
{
    bool infused = item_or_zero(reading, MEANING_RATE, row) > 0;
    if (item_or_zero(reading, MEANING_AMT, row) != 0)
        return true;
    return (infused && item_or_zero(reading, MEANING_SS, row) > 0) ||
           (isnan(item_value(reading, MEANING_DV, row)) &&
            isnan(item_value(reading, MEANING_AMT, row)) &&
            (infused || item_or_zero(reading, MEANING_ADDL, row) > 0));
}

/* Time may go back at a reset, or where a new period starts after a washout. */
static bool check_order(const Taker *taker, Record *record)
{
    const RecordReader *reading = taker->reading;
    const Record *last = last_record(taker);
    if (!last || record->reset || !(record->time < last->time))
        return true;
    for (Meaning item = MEANING_OCC; item <= MEANING_ROUTE; item += MEANING_ROUTE - MEANING_OCC) {
        const Column *column = reading->columns[item];
        record->reset |=
            column && islessgreater(column->values[record->row], column->values[last->row]);
    }
    return record->reset ||
           reading_refuse(reading, record->row,
                          "the time runs backwards, from %g to %g. Sort the rows. If a new period "
                          "starts after a washout, name its column, as in {{map OCC=VISIT}}, or "
                          "give the row EVID 3 or 4",
                          last->time, record->time);
}

static bool is_flagged(const RecordReader *reading, size_t row)
{
    const char *flag = item_word(reading, MEANING_CENS, row);
    double code = flag ? 0 : item_or_zero(reading, MEANING_CENS, row);
    if (flag && !number_parse(flag, &code))
        return word_says_censored(flag) || *flag == '<' ||
               list_holds("Y,yes,T,true,left,below", flag);
    return code != 0;
}

/* Reads the concentration of a row that may be a sample, and counts it unless it is one. */
static bool read_sample(const RecordReader *reading, Record *sample)
{
    size_t row = sample->row;
    const char *word = item_word(reading, MEANING_DV, row);
    double value = column_number(reading->columns[MEANING_DV], row);
    int scale = reading->options->dv_scale;
    bool wanted = item_or_zero(reading, MEANING_MDV, row) == 0;
    if (wanted && word && isnan(value))
        return reading_refuse(
            reading, row, "the concentration is '%s'. Give such rows MDV = 1, or leave them empty",
            word);
    sample->observed = (scale == DV_LOG     ? exp(value)
                        : scale == DV_LOG10 ? pow(10, value)
                                            : value) *
                       reading->factors[MEANING_DV];
    sample->observation = wanted && !isnan(value);
    sample->censored =
        !isnan(sample->time) &&
        (is_flagged(reading, row) || (isnan(value) && reading->options->gaps_are_censored));
    if (!sample->observation)
        reading_count(reading,
                      sample->censored ? FATE_CENSORED
                      : isnan(value)   ? FATE_EMPTY
                                       : FATE_MDV,
                      row);
    return true;
}

/* As in Monolix. It is a trough, unless nothing was given before. */
static void add_dose_with_sample(Taker *taker, Record dose, Record sample)
{
    if (dose.steady == 1 && dose.amount > 0) {
        Record earlier = dose;
        earlier.time -= dose.interval;
        earlier.additional = 0;
        earlier.reset = true;
        add(taker, earlier);
        dose.steady = dose.reset = false;
    }
    bool trough = taker->dosed && !dose.reset;
    add(taker, trough ? sample : dose);
    add(taker, trough ? dose : sample);
}

static bool take_dose_row(Taker *taker, Record dose)
{
    const RecordReader *reading = taker->reading;
    size_t row = dose.row;
    if (!read_dose(taker, &dose))
        return false;
    reading_count(reading, dose.dose ? FATE_DOSE : FATE_OTHER, row);
    double value = column_number(reading->columns[MEANING_DV], row);
    bool has_value = !isnan(value) && value != 0 && value != taker->filler;
    Record sample = {dose.time, row};
    if (has_value &&
        (!isnan(evid_of(reading, row)) || item_or_zero(reading, MEANING_MDV, row) != 0))
        reading_count(reading, FATE_ON_DOSE_ROW, row);
    else if (has_value && !read_sample(reading, &sample))
        return false;
    if (sample.observation)
        add_dose_with_sample(taker, dose, sample);
    else
        add(taker, dose);
    return true;
}

/* Where each row names the dose and none gives it, it was given once, at time 0. */
static bool give_implied_dose(Taker *taker, Record *record)
{
    const RecordReader *reading = taker->reading;
    const Record *last = last_record(taker);
    if (last && !record->reset &&
        islessgreater(item_value(reading, MEANING_AMT, record->row),
                      item_value(reading, MEANING_AMT, last->row)))
        return reading_refuse(reading, record->row,
                              "%s changes, but nothing says when the new dose was given. Give each "
                              "dose a row of its own, or {{dosing each-row}} if every row is one",
                              reading->columns[MEANING_AMT]->name);
    if ((taker->dosed && !record->reset) || !(record->time >= 0))
        return true;
    Record dose = {0, record->row, record->reset};
    if (!read_dose(taker, &dose))
        return false;
    if (dose.dose) {
        reading_count(reading, FATE_DOSE, dose.row);
        add(taker, dose);
        record->reset = false;
    }
    return true;
}

static bool take_row(Taker *taker, size_t row)
{
    const RecordReader *reading = taker->reading;
    double evid = evid_of(reading, row);
    Record record = {item_value(reading, MEANING_TIME, row), row,
                     .reset = evid == EVID_RESET || evid == EVID_RESET_AND_DOSE};
    bool implied = taker->repeats_amount && !reading->columns[MEANING_EVID];
    bool is_dose = isnan(evid) ? !taker->repeats_amount && looks_like_dose(reading, row)
                               : evid == EVID_DOSE || evid >= EVID_RESET_AND_DOSE;
    if (!check_numbers(reading, row) || !check_order(taker, &record) ||
        (implied && !give_implied_dose(taker, &record)))
        return false;
    if (!is_dose && !taker->repeats_amount && item_or_zero(reading, MEANING_AMT, row) != 0)
        return reading_refuse(
            reading, row,
            "%s is %g, but EVID %g gives no dose. Make it EVID 1, or clear the amount",
            reading->columns[MEANING_AMT]->name, column_number(reading->columns[MEANING_AMT], row),
            evid);
    if (!is_dose && evid > 0)
        reading_count(reading, FATE_OTHER, row);
    else if (!is_dose && !read_sample(reading, &record))
        return false;
    if (isnan(record.time))
        return !(is_dose || record.observation || record.reset) ||
               reading_refuse(reading, row, "the time is missing");
    if (is_dose)
        return take_dose_row(taker, record);
    add(taker, record);
    return true;
}

/* Whether in every subject that has an amount, all the rows have one. */
static bool has_amounts_throughout(const RecordReader *reading)
{
    const Dataset *dataset = reading->dataset;
    bool any = false;
    for (size_t i = 0; i < dataset->subject_count; i++) {
        size_t rows = dataset->first_records[i + 1] - dataset->first_records[i], filled = 0,
               sampled = 0;
        for (size_t row = dataset->first_records[i]; row < dataset->first_records[i + 1]; row++) {
            filled += item_or_zero(reading, MEANING_AMT, row) > 0;
            sampled += !isnan(item_value(reading, MEANING_DV, row));
        }
        if (filled > 0 && filled < rows)
            return false;
        any |= filled > 0 && sampled > 0;
    }
    return any;
}

/* A profile after one dose is sampled ever more sparsely. Doses with their troughs come evenly. */
static bool is_sampled_unevenly(const RecordReader *reading)
{
    const double uneven = 2.5; /* the longest gap over the shortest */
    const Dataset *dataset = reading->dataset;
    size_t votes = 0;
    for (size_t i = 0; i < dataset->subject_count; i++) {
        double shortest = INFINITY, longest = 0, before = 0;
        for (size_t row = dataset->first_records[i]; row < dataset->first_records[i + 1]; row++) {
            double time = item_value(reading, MEANING_TIME, row);
            shortest = time > before ? fmin(shortest, time - before) : shortest;
            longest = fmax(longest, time - before);
            before = time;
        }
        votes += longest > uneven * shortest;
    }
    return 2 * votes > dataset->subject_count;
}

static bool settle_amounts(Taker *taker)
{
    const RecordReader *reading = taker->reading;
    int dosing = reading->options->dosing;
    taker->repeats_amount =
        dosing == DOSING_ONCE || (dosing < 0 && has_amounts_throughout(reading));
    if (!taker->repeats_amount || dosing >= 0 || reading->columns[MEANING_EVID] ||
        is_sampled_unevenly(reading))
        return true;
    return reading_refuse(reading, 0,
                          "%s stands on every row. Give {{dosing once}} if it was given at time 0 "
                          "only, or {{dosing each-row}} if every row is a dose",
                          reading->columns[MEANING_AMT]->name);
}

/* The concentration on the rows of doses, if there are several and all have the same. */
static double find_filler(const RecordReader *reading)
{
    double filler = NAN;
    size_t count = 0;
    for (size_t row = 0; row < reading->dataset->records->rows; row++) {
        double value = column_number(reading->columns[MEANING_DV], row);
        if (!(item_or_zero(reading, MEANING_AMT, row) > 0))
            continue;
        if (count++ > 0 && value != filler)
            return NAN;
        filler = value;
    }
    return count > 2 ? filler : NAN;
}

bool reading_take_rows(const RecordReader *reading)
{
    const Dataset *dataset = reading->dataset;
    Taker taker = {reading, .filler = find_filler(reading)};
    size_t *firsts = reading->records->firsts =
        POOL_NEW(reading->pool, size_t, dataset->subject_count + 1);
    if (!settle_amounts(&taker))
        return false;
    for (size_t i = 0; i < dataset->subject_count; i++) {
        taker.first = taker.count;
        taker.end = dataset->first_records[i + 1];
        taker.dosed = false;
        for (size_t row = dataset->first_records[i]; row < taker.end; row++) {
            if (!take_row(&taker, row))
                return false;
        }
        firsts[i + 1] = taker.count;
    }
    return reading->records->fates[FATE_DOSE].count > 0 ||
           FAIL(reading->error,
                "%s: there are no doses; check AMT and EVID, and what {{where}} keeps",
                dataset->name);
}
