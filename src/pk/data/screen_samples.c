/* Looks for samples that are not what a model takes them for: plain concentrations of one drug. */
#include "pk/data/reading.h"
#include "pkcov/numeric/order.h"
#include "pkcov/numeric/stats.h"

#include <string.h>

enum {
    FEW_KINDS = 8, /* values of a column that could name analytes */
    LEAST_HEAP = 5,
};

/* Of a subject's peak. Less than this before a dose is the assay's noise, or a cup of tea. */
static const double trace_share = 0.2;

/* The samples that are still to be fitted. */
typedef struct {
    Record **items;
    double *since_dose;
    size_t count;
} Samples;

static Samples list_samples(Pool *pool, const RecordReader *reading)
{
    const Records *records = reading->records;
    size_t total = records->firsts[reading->dataset->subject_count];
    Samples samples = {POOL_NEW(pool, Record *, total), POOL_NEW(pool, double, total)};
    for (size_t i = 0; i < reading->dataset->subject_count; i++) {
        History history = history_of(records, i);
        double dosed = INFINITY;
        for (Record *record = history.first; record < history.end; record++) {
            dosed = record->dose ? record->time : dosed;
            samples.since_dose[samples.count] = fmax(record->time - dosed, 0);
            samples.items[samples.count] = record;
            samples.count += record->observation;
        }
    }
    return samples;
}

/* The way to keep the doses and one kind of sample. */
static const char *filter_for(const RecordReader *reading, const Column *column, size_t row)
{
    Pool *pool = reading->pool;
    char buffer[NUMBER_SIZE];
    const char *quote = isnan(column_number(column, row)) ? "\"" : "";
    const Column *evid = reading->columns[MEANING_EVID];
    const char *doses = (evid && !evid->levels.count ? evid : reading->columns[MEANING_AMT])->name;
    bool implied = !evid && item_or_zero(reading, MEANING_AMT, row) > 0;
    return pool_printf(pool, "%s%s == %s%s%s", implied ? "" : pool_printf(pool, "%s > 0 | ", doses),
                       column->name, quote, column_text(column, row, buffer), quote);
}

static bool refuse_endpoints(const RecordReader *reading, const Column *column, size_t first,
                             size_t other)
{
    if (column->meaning == MEANING_OCC)
        return reading_refuse(
            reading, other,
            "the rows of two periods are interleaved. Sort them by subject, %s and time",
            column->name);
    return reading_refuse(
        reading, other,
        "%s shows several endpoints, and a model has one. Keep the doses and one of them, as in "
        "{{where %s}} or {{where %s}}. If all measure the same, give {{map DVID=none}}",
        column->name, filter_for(reading, column, first), filter_for(reading, column, other));
}

static bool has_few_values(const Column *column, Samples samples)
{
    double seen[FEW_KINDS];
    size_t count = 0;
    for (size_t i = 0; i < samples.count; i++) {
        double value = column->values[samples.items[i]->row];
        size_t k = 0;
        while (k < count && seen[k] != value)
            k++;
        if (k == FEW_KINDS)
            return false;
        seen[k] = value;
        count += k == count && !isnan(value);
    }
    return true;
}

/* Two samples of one time are replicates, unless they are copies or a column tells them apart. */
static bool check_twins(const RecordReader *reading, Pool *pool, Samples samples)
{
    const Table *table = reading->dataset->records;
    size_t *twins = NULL, count = 0, copies = 0;
    for (size_t i = 1; i < samples.count; i++) {
        const Record *before = samples.items[i - 1], *sample = samples.items[i];
        if (sample == before + 1 && sample->time == before->time && samples.since_dose[i] > 0) {
            PUSH(pool, twins, count) = i;
            copies += samples.items[i]->observed == samples.items[i - 1]->observed;
        }
    }
    if (count == 0 || reading->dataset->mapped[MEANING_DVID])
        return true;
    for (const Column *column = table->columns; column < table->columns + table->width; column++) {
        size_t apart = 0, at = 0;
        for (size_t k = count; k-- > 0;) {
            size_t i = twins[k];
            bool differs = islessgreater(column->values[samples.items[i]->row],
                                         column->values[samples.items[i - 1]->row]);
            apart += differs;
            at = differs ? i : at;
        }
        if (2 * apart > count && column->meaning != MEANING_DV && column->meaning != MEANING_CENS &&
            has_few_values(column, samples) && samples.count > 2 * (size_t)FEW_KINDS)
            return refuse_endpoints(reading, column, samples.items[at - 1]->row,
                                    samples.items[at]->row);
    }
    return 2 * copies <= count ||
           reading_refuse(
               reading, samples.items[twins[0]]->row,
               "this sample repeats the one before it, as %zu others do, so it would count twice. "
               "Remove the copies, or give {{map DVID=none}} if they are replicates",
               copies - 1);
}

static bool check_one_endpoint(const RecordReader *reading, Meaning item, Samples samples)
{
    const Column *column = reading->columns[item];
    const Record *first = NULL;
    for (size_t i = 0; column && i < samples.count; i++) {
        const Record *sample = samples.items[i];
        if (isnan(column->values[sample->row]) ||
            (item == MEANING_CMT && column_number(column, sample->row) == 0))
            continue;
        if (first && column->values[sample->row] != column->values[first->row])
            return refuse_endpoints(reading, column, first->row, sample->row);
        first = first ? first : sample;
    }
    return true;
}

/* Noise puts at most half of the samples at some time below zero. Logarithms put most there. */
static bool has_negative_stretch(Pool *pool, Samples samples, size_t *row)
{
    const size_t stretch = samples.count / 8 > 12 ? samples.count / 8 : 12;
    uint32_t *order = POOL_NEW(pool, uint32_t, samples.count);
    order_rising(samples.since_dose, samples.count, order);
    size_t negatives = 0;
    double code = NAN; /* one value throughout is a code, and no logarithm */
    bool varied = false;
    for (size_t i = 0; i < samples.count; i++) {
        double value = samples.items[order[i]]->observed;
        varied |= value < 0 && islessgreater(value, code);
        code = value < 0 ? value : code;
        negatives += value < 0;
        negatives -= i >= stretch && samples.items[order[i - stretch]]->observed < 0;
        *row = samples.items[order[i]]->row;
        /* Four SDs above a half. */
        if (varied && i + 1 >= stretch &&
            (double)negatives >= fmin(stretch, 0.5 * stretch + 2 * sqrt(stretch)))
            return true;
    }
    return false;
}

/* A column whose logarithm the concentration is, to its rounding, in nine samples of ten. */
static const Column *find_antilog(const RecordReader *reading, Samples samples)
{
    const double rounding = 0.01;
    const Table *table = reading->dataset->records;
    for (const Column *column = table->columns; column < table->columns + table->width; column++) {
        size_t agree = 0;
        for (size_t i = 0; i < samples.count && i - agree < 5 + samples.count / 10; i++) {
            double value = column_number(column, samples.items[i]->row);
            double logged = column_number(reading->columns[MEANING_DV], samples.items[i]->row);
            agree += fabs(log(value) - logged) < rounding || fabs(log10(value) - logged) < rounding;
        }
        if (agree >= 10 && 10 * agree >= 9 * samples.count)
            return column;
    }
    return NULL;
}

static bool check_not_logged(const RecordReader *reading, Pool *pool, Samples samples)
{
    const char *name = reading->columns[MEANING_DV]->name;
    if (reading->options->dv_scale >= 0 || samples.count == 0)
        return true;
    size_t row = samples.items[0]->row;
    const Column *antilog = find_antilog(reading, samples);
    const char *sign = antilog ? pool_printf(pool, "equals the logarithm of %s", antilog->name)
                       : strncasecmp(name, "LN", 2) == 0 || strncasecmp(name, "LOG", 3) == 0
                           ? "is named as a logarithm"
                       : has_negative_stretch(pool, samples, &row)
                           ? "is mostly negative at such times"
                           : NULL;
    return !sign || reading_refuse(reading, row,
                                   "%s %s. Give {{dv-scale log}} or log10 if it holds logarithms, "
                                   "or {{dv-scale plain}} if it does not",
                                   name, sign);
}

static double peak_of(History history)
{
    while (history.first < history.end && !history.first->dose)
        history.first++;
    return history_peak(history);
}

/* Listed after a dose of the same time, it was taken before it. */
static void move_before_doses(History history, Record *blank)
{
    for (; blank > history.first && blank[-1].time == blank->time && !blank->reset; blank--) {
        Record earlier = blank[-1], later = *blank;
        blank[-1] = later;
        *blank = earlier;
        blank[-1].reset = earlier.reset;

        blank->reset = false;
    }
}

/* A zero where no drug can be says nothing about PK, and would draw the additive error to 0. */
static bool set_blanks_aside(const RecordReader *reading, size_t subject, double usual_peak)
{
    History history = history_of(reading->records, subject);
    double peak = peak_of(history);
    double trace = trace_share * (peak > 0 ? peak : usual_peak / 2), arrival = INFINITY;
    for (Record *record = history.first; record < history.end; record++) {
        arrival = record->reset ? INFINITY : arrival;
        if (record->dose)
            arrival = record->steady ? -INFINITY : fmin(arrival, record->time);
        if (record->time > arrival || !(record->observation || record->censored))
            continue;
        bool blank = record->censored || record->observed <= trace;
        if (!blank && record->time < arrival) {
            char buffer[NUMBER_SIZE];
            const Column *id = reading->dataset->id;
            return reading_refuse(reading, record->row,
                                  "subject %s has drug (%g) but no dose before it. Add the dose or "
                                  "its amount, give SS = 1 if earlier doses are not listed, or "
                                  "drop the rows with {{where}} or MDV = 1",
                                  id ? column_text(id, subject, buffer) : "", record->observed);
        }
        record->blank = blank;
        if (blank && peak > 0 && record->observed != 0 && !record->censored &&
            reading->options->additive_error) {
            move_before_doses(history, record);
        } else if (blank) {
            if (record->observation)
                reading_count(reading, FATE_NO_DRUG, record->row);
            record->observation = record->censored = false;
        }
    }
    return true;
}

static bool set_all_blanks_aside(const RecordReader *reading, Pool *pool)
{
    size_t subjects = reading->dataset->subject_count, count = 0;
    double *peaks = POOL_NEW(pool, double, subjects);
    for (size_t i = 0; i < subjects; i++) {
        peaks[count] = peak_of(history_of(reading->records, i));
        count += peaks[count] > 0;
    }
    const double lowest_dose_group = 0.1; /* the quantile that a placebo's traces are judged by */
    double usual = count ? stats_quantile(peaks, count, lowest_dose_group) : 0;
    for (size_t i = 0; i < subjects; i++) {
        if (!set_blanks_aside(reading, i, usual))
            return false;
    }
    return true;
}

/*
 * The limit, half of it or a code, written for every sample below it, makes a heap at the lowest
 * value. Zeros before the drug has shown are no such sign.
 */
static const Record *find_heap(Pool *pool, Samples samples)
{
    double *values = POOL_NEW(pool, double, samples.count);
    size_t count = 0;
    bool shown = false;
    for (size_t i = 0; i < samples.count; i++) {
        values[count] = samples.items[i]->observed;
        shown = values[count] > 0 || (shown && samples.since_dose[i] > samples.since_dose[i - 1]);
        count += shown;
    }
    values = order_sorted(pool, values, count);
    size_t lowest = 0, other = 1;
    for (size_t first = 0, end = 0; first < count; first = end) {
        while (end < count && values[end] == values[first])
            end++;
        *(first ? &other : &lowest) = first && other > end - first ? other : end - first;
    }
    /* Values that were rounded to zero thin out towards it. Above a limit they start at once. */
    bool walled = lowest + LEAST_HEAP < count && values[lowest] < values[lowest + LEAST_HEAP] &&
                  values[lowest + LEAST_HEAP] < CLEAR_RATIO * values[lowest];
    for (size_t i = 0;
         lowest >= LEAST_HEAP && lowest < count && lowest > 4 * other && (values[0] != 0 || walled);
         i++) {
        if (samples.items[i]->observed == values[0])
            return samples.items[i];
    }
    return NULL;
}

/* A heap of zeros below such a limit says "not quantified", as an empty cell would. So does all
 * below a given limit, and a heap at it. */
static void set_censored_aside(const RecordReader *reading, Pool *pool, Samples samples)
{
    const Record *heap = reading->dataset->mapped[MEANING_CENS] ? NULL : find_heap(pool, samples);
    double lloq = reading->options->lloq, code = heap ? heap->observed : NAN;
    for (size_t i = 0; i < samples.count; i++) {
        Record *sample = samples.items[i];
        if (lloq > 0 ? sample->censored || sample->observed < lloq ||
                           (code == lloq && sample->observed == code)
                     : code == 0 && sample->observed == 0 && !sample->censored) {
            sample->observation = false;
            sample->censored = true;
            reading_count(reading, FATE_CENSORED, sample->row);
        }
    }
}

static bool check_not_censored(const RecordReader *reading, Pool *pool, Samples samples)
{
    const Column *flag = reading->columns[MEANING_CENS];
    for (size_t i = 0; i < samples.count; i++) {
        if (samples.items[i]->censored)
            return reading_refuse(
                reading, samples.items[i]->row,
                "%s marks a censored value. Give {{lloq X}} to fit those by M3, drop such rows "
                "with "
                "{{where}} or MDV = 1, or fit them as they are with {{map CENS=none}}",
                flag->name);
    }
    const Record *heap = reading->dataset->mapped[MEANING_CENS] ? NULL : find_heap(pool, samples);
    const char *name = reading->columns[MEANING_DV]->name;
    return !heap || reading_refuse(
                        reading, heap->row,
                        "many samples share the lowest concentration, so it seems to stand for "
                        "censored values. Give {{lloq X}} to fit them by M3, {{missing %s=%.10g}} "
                        "to leave them out, or {{map CENS=none}} to fit them as they are",
                        name, column_number(reading->columns[MEANING_DV], heap->row));
}

/* As stated, else the lowest concentration that was reported. */
static double find_limit(const RecordReader *reading, Samples samples)
{
    double stated = INFINITY, lowest = INFINITY;
    for (size_t i = 0; i < samples.count; i++) {
        double limit = item_value(reading, MEANING_LLOQ, samples.items[i]->row);
        stated = limit > 0 ? fmin(stated, limit) : stated;
        lowest = fmin(lowest, samples.items[i]->observed);
    }
    bool censors = reading->columns[MEANING_CENS] || reading->columns[MEANING_LLOQ] ||
                   reading->records->fates[FATE_CENSORED].count > 0;
    if (reading->options->lloq > 0)
        return reading->options->lloq;
    return censors && lowest > 0 ? fmin(stated, lowest) : NAN;
}

static bool screen(const RecordReader *reading, Pool *pool)
{
    Samples samples = list_samples(pool, reading);
    if (!check_one_endpoint(reading, MEANING_DVID, samples) ||
        !check_one_endpoint(reading, MEANING_CMT, samples) ||
        !check_twins(reading, pool, samples) || !check_not_logged(reading, pool, samples) ||
        !set_all_blanks_aside(reading, pool))
        return false;
    samples = list_samples(pool, reading);
    set_censored_aside(reading, pool, samples);
    samples = list_samples(pool, reading);
    bool positive = false;
    for (size_t i = 0; i < samples.count; i++) {
        reading_count(reading, FATE_SAMPLE, samples.items[i]->row);
        positive |= samples.items[i]->observed > 0;
    }
    reading->records->limit = find_limit(reading, samples);
    if (positive)
        return check_not_censored(reading, pool, samples);
    return FAIL(
        reading->error, "%s: %s", reading->dataset->name,
        samples.count ? "no concentration after a dose is above zero; if it holds "
                        "logarithms, give {{dv-scale log}}"
        : reading->records->fates[FATE_CENSORED].count > 0
            ? "every sample is below the limit of quantification; check {{lloq}} and its unit"
            : "there are no observations after a dose; check EVID and MDV, and "
              "what {{where}} keeps");
}

bool reading_screen_samples(const RecordReader *reading)
{
    Pool *pool = pool_new();
    bool sound = screen(reading, pool);
    pool_free(pool);
    return sound;
}
