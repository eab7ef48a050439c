/* Reads event records by NONMEM's rules, and refuses what the models cannot represent. */
#include "pkcov/pk/design.h"

#include <math.h>

enum {
    MOST_DOSES = 5000000, /* in a data set, with ADDL spelt out */
    MOST_OVERLAPS = 1000, /* of infusions at steady state */
};

typedef struct {
    const Items *items;
    const Model *model;
    bool one_compartment_number; /* CMT is the same throughout, so it tells nothing */
    double endpoint;             /* the DVID of the observations so far */
    double doses;
} Reader;

/* NaN if missing. */
static double item_value(const Items *items, Item item, size_t row)
{
    return items->columns[item] ? column_number(items->columns[item], row) : NAN;
}

static double item_or_zero(const Items *items, Item item, size_t row)
{
    double value = item_value(items, item, row);
    return isnan(value) ? 0 : value;
}

/* The word in a cell that should hold a number, or NULL. */
static const char *item_word(const Items *items, Item item, size_t row)
{
    const Column *column = items->columns[item];
    if (!column || isnan(column->values[row]) || !isnan(column_number(column, row)))
        return NULL;
    return column->levels.items[(size_t)column->values[row]];
}

static bool check_numbers(const Items *items, size_t row, Error *error)
{
    for (Item item = 0; item < ITEM_DVID; item++) {
        const char *word = item_word(items, item, row);
        if (word && item != ITEM_DV)
            return FAIL(error, "%s is '%s', where a number is needed", items->columns[item]->name,
                        word);
    }
    return true;
}

/* Decides what a row is. A row that is nothing else still carries its covariates. */
static bool classify(const Items *items, Record *record, Error *error)
{
    size_t row = record->row;
    double evid = item_value(items, ITEM_EVID, row);
    record->amount = item_or_zero(items, ITEM_AMT, row);
    record->observed = item_value(items, ITEM_DV, row);
    if (isnan(evid))
        evid = record->amount != 0 ||
               (item_or_zero(items, ITEM_SS, row) > 0 && item_or_zero(items, ITEM_RATE, row) > 0);
    if (evid != floor(evid) || evid < 0 || evid > 4)
        return FAIL(error,
                    "EVID is %g; use 0 (observation), 1 (dose), 2 (other), 3 (reset) or 4 "
                    "(reset and dose)",
                    evid);
    record->reset = evid >= 3;
    record->dose = evid == 1 || evid == 4;
    bool wanted = evid == 0 && item_or_zero(items, ITEM_MDV, row) == 0;
    if (wanted && item_word(items, ITEM_DV, row))
        return FAIL(error,
                    "the concentration is '%s'. Censored values are not modelled: give "
                    "such rows MDV = 1, or leave them empty",
                    item_word(items, ITEM_DV, row));
    record->observation = wanted && !isnan(record->observed);
    if (record->observation && record->amount != 0)
        return FAIL(error, "an observation has %s = %g; give each dose a row of its own",
                    items->columns[ITEM_AMT]->name, record->amount);
    return true;
}

static bool read_route(const Reader *reader, Record *record, Error *error)
{
    double number = item_or_zero(reader->items, ITEM_CMT, record->row);
    double central = reader->model->absorbed ? 2 : 1;
    if (number == 0 || (reader->one_compartment_number && !reader->model->absorbed))
        return true;
    record->central = record->dose && number == 2 && reader->model->absorbed;
    if (number == central || (record->dose && number == 1))
        return true;
    return FAIL(error,
                "%s has CMT = %g, but this model's central compartment is %g%s. Change "
                "--absorption, keep one endpoint with --where, or ignore CMT with --map CMT=none",
                record->dose ? "a dose" : "an observation", number, central,
                reader->model->absorbed ? " and its depot 1" : "");
}

static bool read_rate(const Items *items, Record *record, Error *error)
{
    double duration = item_or_zero(items, ITEM_DUR, record->row);
    record->rate = item_or_zero(items, ITEM_RATE, record->row);
    if (record->rate < 0)
        return FAIL(error,
                    "RATE is %g, which asks for a modelled rate or duration. These are not "
                    "supported: give the actual rate, or --map RATE=none",
                    record->rate);
    if (duration < 0)
        return FAIL(error, "the duration of an infusion is negative");
    if (record->rate == 0 && duration > 0)
        record->rate = record->amount / duration;
    return true;
}

static bool read_repeats(Reader *reader, Record *record, Error *error)
{
    double steady = item_or_zero(reader->items, ITEM_SS, record->row);
    double additional = item_or_zero(reader->items, ITEM_ADDL, record->row);
    record->interval = item_or_zero(reader->items, ITEM_II, record->row);
    if (steady != 0 && steady != 1 && steady != 2)
        return FAIL(error, "SS is %g; use 0, 1 or 2", steady);
    if (additional < 0 || additional != floor(additional))
        return FAIL(error, "ADDL is %g; use a whole number from 0", additional);
    if ((reader->doses += additional + 1) > MOST_DOSES)
        return FAIL(error, "ADDL brings the doses to over %d; use SS = 1 for long treatments",
                    MOST_DOSES);
    record->steady = (int)steady;
    record->additional = (size_t)additional;
    if (record->amount == 0)
        return true;
    if ((steady > 0 || additional > 0) && record->interval <= 0)
        return FAIL(error, "%s needs a dosing interval; give II above 0",
                    steady > 0 ? "SS" : "ADDL");
    if (steady > 0 && record->rate > 0 &&
        record->amount / record->rate > MOST_OVERLAPS * record->interval)
        return FAIL(error, "an infusion lasts over %d dosing intervals; check RATE", MOST_OVERLAPS);
    if (steady == 2 && record->rate > 0 && reader->model->lagged && !record->central)
        return FAIL(error, "a lagged infusion with SS = 2 is not supported; list the doses with "
                           "ADDL, or drop --lag");
    return true;
}

static bool read_dose(Reader *reader, Record *record, Error *error)
{
    if (record->amount < 0)
        return FAIL(error, "the dose is negative");
    if (isnan(item_value(reader->items, ITEM_AMT, record->row)) &&
        item_or_zero(reader->items, ITEM_SS, record->row) == 0)
        return FAIL(error, "a dose has no amount; give one, or EVID = 2");
    if (!read_rate(reader->items, record, error) || !read_repeats(reader, record, error))
        return false;
    if (record->amount == 0 && record->rate > 0 && !record->steady)
        return FAIL(error, "an infusion has a RATE but no amount; give AMT, or SS = 1");
    record->dose = record->amount > 0 || record->steady;
    return read_route(reader, record, error);
}

static bool check_observation(Reader *reader, Record *record, bool dosed, Error *error)
{
    const Column *const *columns = reader->items->columns;
    const char *flag = item_word(reader->items, ITEM_CENS, record->row);
    bool censored = flag ? list_holds("Y,yes,true,BLQ,BQL", flag)
                         : item_or_zero(reader->items, ITEM_CENS, record->row) != 0;
    if (columns[ITEM_CENS] && censored)
        return FAIL(error,
                    "%s marks a censored value, and those are not modelled. Drop such rows "
                    "with --where or MDV = 1, or fit them as they are with --map CENS=none",
                    columns[ITEM_CENS]->name);
    double endpoint = columns[ITEM_DVID] ? columns[ITEM_DVID]->values[record->row] : NAN;
    if (columns[ITEM_DVID] && islessgreater(endpoint, reader->endpoint))
        return FAIL(error,
                    "%s shows several endpoints, and a model has one. Keep the doses and "
                    "the concentrations, as in --where 'is.na(%s) | %s != 2'",
                    columns[ITEM_DVID]->name, columns[ITEM_DVID]->name, columns[ITEM_DVID]->name);
    if (!isnan(endpoint))
        reader->endpoint = endpoint;

    Residual residual = reader->model->residual;
    if (residual == RESIDUAL_LOG && record->observed <= 0)
        return FAIL(error,
                    "the concentration is %g, which has no logarithm. Use --error "
                    "combined, or give the row MDV = 1",
                    record->observed);
    if (!dosed && (residual == RESIDUAL_LOG || residual == RESIDUAL_PROPORTIONAL))
        return FAIL(error,
                    "no drug has arrived yet, so the prediction is zero, which the %s error "
                    "cannot take. Use --error combined, or give the row MDV = 1",
                    residual_names[residual]);
    return read_route(reader, record, error);
}

/* When the drug first reaches the central compartment, as far as the records tell. */
typedef struct {
    double time; /* of the first dose since a reset; infinite if there is none */
    bool at_once;
} Arrival;

static void note_arrival(Arrival *arrival, const Record *record, const Model *model)
{
    if (record->reset || record->steady == 1)
        *arrival = (Arrival){INFINITY, false};
    if (!record->dose || (record->amount == 0 && record->rate == 0))
        return;
    bool direct = record->central || (!model->absorbed && !model->lagged);
    arrival->time = fmin(arrival->time, record->time);
    arrival->at_once |= record->steady || (direct && record->rate == 0);
}

static bool read_record(Reader *reader, Record *record, const Record *previous, Arrival *arrival,
                        Error *error)
{
    if (!check_numbers(reader->items, record->row, error) ||
        !classify(reader->items, record, error))
        return false;
    record->time = item_value(reader->items, ITEM_TIME, record->row);
    if (isnan(record->time) && (record->dose || record->observation || record->reset))
        return FAIL(error, "the time is missing");
    if (previous && record->time < previous->time && !record->reset)
        return FAIL(error,
                    "the time runs backwards, from %g to %g. Sort the rows, or mark a new "
                    "occasion with EVID 3 or 4",
                    previous->time, record->time);
    if (record->dose && !read_dose(reader, record, error))
        return false;
    note_arrival(arrival, record, reader->model);
    bool dosed = arrival->at_once || record->time > arrival->time;
    return !record->observation || check_observation(reader, record, dosed, error);
}

static bool has_one_compartment_number(const Dataset *dataset, const Items *items)
{
    double first = 0;
    for (size_t row = 0; row < dataset->records->rows; row++) {
        double number = item_or_zero(items, ITEM_CMT, row);
        if (number != 0 && first != 0 && number != first)
            return false;
        first = fmax(first, number);
    }
    return true;
}

static bool check_something_to_fit(const PkDesign *design, const Reader *reader, Error *error)
{
    bool positive = false;
    for (size_t i = 0; i < design->count; i++) {
        const Subject *subject = &design->subjects[i];
        for (size_t j = 0; j < subject->sample_count; j++)
            positive |= subject->observed[j] > 0 && !isnan(subject->samples[j].since_dose);
    }
    if (reader->doses == 0)
        return FAIL(error, "there are no doses; check AMT and EVID, and what --where keeps");
    if (design->count == 0)
        return FAIL(error, "there are no observations. Rows with a dose are not observations: "
                           "give each dose a row of its own");
    return positive || FAIL(error, "no concentration after a dose is above zero; if DV holds "
                                   "logarithms, use --derive 'C=exp(DV)' --map DV=C");
}

const PkDesign *design_read(Pool *pool, const Dataset *dataset, const Items *items,
                            const Model *model, Error *error)
{
    Reader reader = {items, model, has_one_compartment_number(dataset, items), .endpoint = NAN};
    Record *records = POOL_NEW(pool, Record, dataset->records->rows);
    Subject *subjects = POOL_NEW(pool, Subject, dataset->subjects->rows);
    size_t subject_count = 0;
    for (size_t i = 0; i < dataset->subjects->rows; i++) {
        Arrival arrival = {INFINITY, false};
        size_t count = 0;
        for (size_t row = dataset->first_records[i]; row < dataset->first_records[i + 1]; row++) {
            Record *record = &records[count];
            *record = (Record){.row = row};
            if (!read_record(&reader, record, count ? record - 1 : NULL, &arrival, error)) {
                error_prefix(error, "%s, %s %zu: ", dataset->name, dataset->line_word,
                             dataset_line(dataset, row));
                return NULL;
            }
            count += !isnan(record->time);
        }
        if (count == 0)
            continue;
        subjects[subject_count] = subject_new(pool, records, count, model->lagged);
        subjects[subject_count].index = i;
        subject_count += subjects[subject_count].sample_count > 0;
        records += count;
    }
    const PkDesign *design = design_of(pool, subjects, subject_count);
    if (check_something_to_fit(design, &reader, error))
        return design;
    error_prefix(error, "%s: ", dataset->name);
    return NULL;
}

bool design_looks_absorbed(const Dataset *dataset, const Items *items)
{
    if (!has_one_compartment_number(dataset, items))
        return true;
    /* The first two samples fall after a bolus, and rise after a tablet. Early ones tell most. */
    double rises = 0;
    double falls = 0;
    for (size_t i = 0; i < dataset->subjects->rows; i++) {
        double dosed = NAN;
        double first = NAN;
        for (size_t row = dataset->first_records[i]; row < dataset->first_records[i + 1]; row++) {
            Record record = {item_value(items, ITEM_TIME, row), row};
            if (!classify(items, &record, NULL))
                continue;
            if (record.dose && read_rate(items, &record, NULL) && record.rate > 0)
                return false;
            if (record.dose) {
                dosed = record.time;
                first = NAN;
            } else if (record.observation && isnan(first)) {
                first = record.observed;
            } else if (record.observation && record.time > dosed) {
                *(record.observed > first ? &rises : &falls) += 1 / (record.time - dosed);
                dosed = NAN;
            }
        }
    }
    return rises > falls;
}
