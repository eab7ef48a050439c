/* What the records state about each dose's route, and whether the concentrations bear that out. */
#include "pk/data/reading.h"

#include <string.h>

#include <string.h>

static Record *all_records(const RecordReader *reading, Record **end)
{
    *end = reading->records->items + reading->records->firsts[reading->dataset->subject_count];
    return reading->records->items;
}

/* NONMEM's number, which a name such as depot has too; 0 if none is given, and -1 for others. */
static double compartment_of(const RecordReader *reading, size_t row)
{
    double evid = item_or_zero(reading, MEANING_EVID, row), number;
    const char *word = item_word(reading, MEANING_CMT, row);
    if (!word)
        return evid > 100 ? floor(fmod(evid, 10000) / 100)
                          : item_or_zero(reading, MEANING_CMT, row);
    if (number_parse(word, &number) || list_holds("(default),(obs)", word))
        return *word == '(' ? 0 : number;
    Route route = list_holds("cp,cc,conc", word) ? ROUTE_INTRAVENOUS : route_of_word(word);
    return route == ROUTE_ABSORBED ? 1 : route == ROUTE_INTRAVENOUS ? 2 : -1;
}

/* A lone 1 states nothing, as people write it whatever the route. */
static bool read_compartments(const RecordReader *reading)
{
    Record *end, *records = all_records(reading, &end);
    double sampled = 0, highest = 0;
    for (const Record *record = records; record < end; record++) {
        double number = compartment_of(reading, record->row);
        sampled = record->observation && number != 0 ? number : sampled;
        highest = record->dose ? fmax(highest, number) : highest;
    }
    double central = sampled != 0 ? sampled : fmin(highest, 2);
    for (Record *record = records; record < end; record++) {
        double number = compartment_of(reading, record->row);
        bool named = item_word(reading, MEANING_CMT, record->row);
        if (!record->dose || (number == 0 && central != 2) ||
            (number == central && central == 1 && !named))
            continue;
        if (number == central && !(named && number == 1))
            record->route = ROUTE_INTRAVENOUS;
        else if (number == 1 ? central == 2 || named : number == 0)
            record->route = ROUTE_ABSORBED;
        else
            return reading_refuse(reading, record->row,
                                  "a dose has CMT = %g and the samples %g, but a model's depot is "
                                  "1 and its central compartment 2, or else 1. Renumber them with "
                                  "{{derive}}, or ignore them with {{map CMT=none}}",
                                  number, central);
        reading->records->why =
            reading->columns[MEANING_CMT] ? reading->columns[MEANING_CMT]->name : "EVID";
    }
    return true;
}

static Route route_in_column(const RecordReader *reading, size_t row)
{
    const char *word = item_word(reading, MEANING_ROUTE, row);
    const char *name = reading->columns[MEANING_ROUTE]->name;
    double flag = item_value(reading, MEANING_ROUTE, row);
    if (word || route_of_word(name) == ROUTE_UNKNOWN || (flag != 0 && flag != 1))
        return word ? route_of_word(word) : ROUTE_UNKNOWN;
    return (flag == 1) == (route_of_word(name) == ROUTE_ABSORBED) ? ROUTE_ABSORBED
                                                                  : ROUTE_INTRAVENOUS;
}

/* Codes do not say which route is which. An infusion does, so one other code can be left open. */
static bool read_route_column(const RecordReader *reading)
{
    const Column *column = reading->columns[MEANING_ROUTE];
    const Record *open = NULL;
    Record *end;
    for (Record *dose = all_records(reading, &end); column && dose < end; dose++) {
        Route route = dose->dose ? route_in_column(reading, dose->row) : ROUTE_UNKNOWN;
        if (route != ROUTE_UNKNOWN) {
            dose->route = route;
            reading->records->why = column->name;
        }
        const char *word = dose->dose ? item_word(reading, MEANING_ROUTE, dose->row) : NULL;
        if (word && dose->rate == 0 && text_find(word, "infus") && !reading->options->route_given)
            return reading_refuse(
                reading, dose->row,
                "%s says %s, but nothing says for how long. Name the column of durations, as in "
                "{{map DUR=COLUMN}}, or give {{derive DUR=NUMBER}}",
                column->name, word);
        if (!dose->dose || dose->route != ROUTE_UNKNOWN || dose->rate > 0 ||
            isnan(column->values[dose->row]))
            continue;
        char buffer[NUMBER_SIZE];
        const char *quote = isnan(column_number(column, dose->row)) ? "\"" : "";
        if (open && column->values[open->row] != column->values[dose->row])
            return reading_refuse(reading, dose->row,
                                  "%s shows several routes, but not which is which. Say so, as in "
                                  "{{derive ROUTE=ifelse(%s == %s%s%s, \"iv\", \"oral\")}}, or "
                                  "give {{map ROUTE=none}} if they are all alike",
                                  column->name, column->name, quote,
                                  column_text(column, dose->row, buffer), quote);
        open = dose;
    }
    return true;
}

/* How a subject's concentrations run after the first dose, until the next. */
typedef struct {
    const Record *dose;
    bool rises;          /* clearly, after the dose is all in */
    bool falls;          /* from the first sample on */
    bool leaks;          /* they fall during the infusion */
    bool spikes;         /* a sample at the very time of a bolus is near the peak */
    bool infused, timed; /* `leaks`, or `rises` and `falls`, could be seen */
} Shape;

static Shape shape_of(History history)
{
    const double clear = CLEAR_RATIO, near_peak = 1.25 / CLEAR_RATIO;
    Shape shape = {history.first};
    while (shape.dose < history.end && !shape.dose->dose)
        shape.dose++;
    if (shape.dose == history.end)
        return (Shape){0};
    const Record *dose = shape.dose;
    double all_in = dose->time + (dose->rate > 0 ? dose->amount / dose->rate : 0);
    double until = dose->additional ? dose->time + dose->interval : INFINITY;
    double first[2] = {0}, peak[2] = {0}, last[2] = {0}, at_once = 0;
    size_t counts[2] = {0};
    for (const Record *record = dose + 1;
         record < history.end && !record->dose && !record->reset && record->time < until;
         record++) {
        bool after = record->time >= all_in;
        if (!record->observation)
            continue;
        at_once = record->time == dose->time && !dose->steady && after ? record->observed : at_once;
        first[after] = counts[after]++ ? first[after] : record->observed;
        peak[after] = fmax(peak[after], last[after] = record->observed);
    }
    shape.timed = counts[1] > 2;
    shape.infused = counts[0] > 2;
    shape.rises = shape.timed && peak[1] > clear * first[1];
    shape.falls = shape.timed && first[1] > near_peak * peak[1];
    shape.leaks = shape.infused && clear * last[0] < peak[0];
    shape.spikes = at_once > 0 && clear * at_once > peak[1];
    return shape;
}

/* A column of two values that parts those whose curves rise from those whose curves only fall. */
static const Column *find_hidden_route(const RecordReader *reading, const Shape *shapes)
{
    const double most = 0.6, nearly_all = 0.8; /* a sparse oral curve can miss its own rise */
    const Table *table = reading->dataset->records;
    for (const Column *column = table->columns; column < table->columns + table->width; column++) {
        double sizes[2] = {0}, rising[2] = {0}, falling[2] = {0};
        for (size_t i = 0; column->levels.count == 2 && i < reading->dataset->subject_count; i++) {
            if (!shapes[i].timed || isnan(column->values[shapes[i].dose->row]))
                continue;
            size_t level = (size_t)column->values[shapes[i].dose->row];
            sizes[level]++;
            rising[level] += shapes[i].rises;
            falling[level] += shapes[i].falls;
        }
        for (int k = 0; k < 2 && fmin(sizes[0], sizes[1]) >= FEWEST_WITNESSES; k++) {
            if (rising[k] >= most * sizes[k] && falling[!k] >= nearly_all * sizes[!k] &&
                sizes[k] - falling[k] >= nearly_all * sizes[k])
                return column;
        }
    }
    return NULL;
}

static bool check_shapes(const RecordReader *reading, const Shape *shapes)
{
    Records *records = reading->records;
    size_t infused = 0, leaks = 0, direct = 0, rises = 0, spikes = 0, row = 0;
    for (const Shape *shape = shapes + reading->dataset->subject_count; shape-- > shapes;) {
        bool into_blood = shape->timed && shape->dose->route != ROUTE_ABSORBED &&
                          (shape->dose->route == ROUTE_INTRAVENOUS || shape->dose->rate > 0);
        infused += shape->infused;
        leaks += shape->leaks;
        direct += into_blood;
        rises += into_blood && shape->rises;
        spikes += shape->spikes;
        row = shape->leaks || (into_blood && shape->rises) ? shape->dose->row : row;
    }
    if (leaks >= FEWEST_WITNESSES && 2 * leaks > infused)
        return reading_refuse(
            reading, row,
            "in most subjects the concentration falls while the infusion is said to run. Check the "
            "unit of its rate or duration. If the column is something else, give {{map %s=none}}",
            reading->columns[MEANING_RATE] ? "RATE" : "DUR");
    if (reading->options->route_given)
        return true;
    if (rises >= FEWEST_WITNESSES && 2 * rises > direct)
        return reading_refuse(
            reading, row,
            "this dose is said to go into the blood, but in most subjects the concentration goes "
            "on rising after it. Give {{map CMT=none}}, RATE=none or DUR=none if such a column "
            "misleads, or else {{absorption none}}");
    const Column *hidden = records->route == ROUTE_UNKNOWN && !records_mix_routes(records) &&
                                   !reading->dataset->mapped[MEANING_ROUTE]
                               ? find_hidden_route(reading, shapes)
                               : NULL;
    if (hidden)
        return reading_refuse(
            reading, 0,
            "concentrations rise at one level of %s and only fall at the other, as with two "
            "routes. Say which is which, as in {{derive ROUTE=ifelse(%s == \"%s\", \"iv\", "
            "\"oral\")}}, or give {{map ROUTE=none}} if there is one route",
            hidden->name, hidden->name, hidden->levels.items[0]);
    if (records->route == ROUTE_UNKNOWN && 2 * spikes > reading->dataset->subject_count) {
        records->route = ROUTE_INTRAVENOUS;
        records->why = "the peak at the very time of the dose";
    }
    return true;
}

bool reading_find_routes(const RecordReader *reading)
{
    Records *records = reading->records;
    if (!read_compartments(reading) || !read_route_column(reading))
        return false;
    bool absorbed = false, open = false;
    Record *end;
    for (const Record *dose = all_records(reading, &end); dose < end; dose++) {
        absorbed |= dose->route == ROUTE_ABSORBED;
        open |= dose->dose && dose->route == ROUTE_UNKNOWN && dose->rate == 0;
    }
    /* Beside doses of another kind, an infusion goes into the blood. */
    for (Record *dose = records->items; dose < end && (absorbed || open); dose++)
        dose->route =
            dose->rate > 0 && dose->route == ROUTE_UNKNOWN ? ROUTE_INTRAVENOUS : dose->route;
    records->route = absorbed ? ROUTE_ABSORBED : open ? ROUTE_UNKNOWN : ROUTE_INTRAVENOUS;
    records->why = records->why || open ? records->why : "the infusions";
    Shape *shapes = POOL_NEW(reading->pool, Shape, reading->dataset->subject_count);
    for (size_t i = 0; i < reading->dataset->subject_count; i++)
        shapes[i] = shape_of(history_of(records, i));
    return check_shapes(reading, shapes);
}

bool records_mix_routes(const Records *records)
{
    bool intravenous = false, other = false;
    for (size_t i = 0; i < records->firsts[records->dataset->subject_count]; i++) {
        const Record *record = &records->items[i];
        *(record->route == ROUTE_INTRAVENOUS ? &intravenous : &other) |= record->dose;
    }
    return intravenous && other;
}
