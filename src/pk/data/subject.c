/* A subject's records, with what a prediction needs to know of them. */
#include "pkcov/pk/design.h"

#include "pk/code/routine.h"

#include <assert.h>
#include <math.h>

/* Sums of times such as 0.1 + 0.2 must meet the times that were typed. */
double record_dose_time(const Record *dose, size_t index)
{
    const double scale = 1e9;
    double time = dose->time + (double)index * dose->interval;
    return index > 0 && fabs(time) < 1e6 ? nearbyint(time * scale) / scale : time;
}

static double item_value(const Item *item, const Record *record, bool first)
{
    bool made = record->made || !item->values;
    switch (item->kind) {
    case ITEM_COLUMN:
        assert(item->values);
        return item->values[item->selects && record->made && record->observation ? record->like
                                                                                 : record->row];
    case ITEM_TIME:
        return record->time;
    case ITEM_CENSORED:
        return record->censored;
    case ITEM_NEWIND:
        return first ? 1 : 2;
    case ITEM_FRESH:
        return first || record->reset;
    case ITEM_DV:
        return record->observation || made ? record->observed : item->values[record->row];
    default:
        break;
    }
    const double own[] = {
        [ITEM_AMT] = record->amount,
        [ITEM_RATE] = record->rate,
        [ITEM_EVID] = record->observation ? 0
                      : record->dose      ? 1 + 3 * record->reset
                                          : 2 + record->reset,
        [ITEM_MDV] = !record->observation,
        [ITEM_SS] = record->steady,
        [ITEM_II] = record->interval,
        [ITEM_ADDL] = (double)record->additional,
        [ITEM_CMT] = (double)record->compartment,
    };
    return made ? own[item->kind] : item->values[record->row];
}

void subject_list_items(Subject *subject, double *items)
{
    size_t count = subject->layout.item_count;
    subject->varying = 0;
    for (size_t r = 0; r < subject->record_count; r++) {
        for (size_t i = 0; i < count; i++) {
            const Item *item = &subject->layout.items[i];
            const Record *record = &subject->records[r];
            double value = items[r * count + i] = item_value(item, record, r == 0);
            subject->varying |= value != items[i] ? item_bit(i) : 0;
        }
    }
    subject->items = items;
}

/* The records whose additional doses have not all been given. */
typedef struct {
    const Record **doses;
    size_t count;
    double last; /* the time of the latest dose */
} Dosed;

/* An additional dose at the time of a sample comes before it, unless a lag holds it back. */
static double since_dose(Dosed *given, double time, bool lagged)
{
    size_t kept = 0;
    for (size_t i = 0; i < given->count; i++) {
        const Record *dose = given->doses[i];
        size_t index =
            (size_t)fmin(floor((time - dose->time) / dose->interval) + 1, (double)dose->additional);
        while (index > 0 && (record_dose_time(dose, index) > time ||
                             (lagged && !dose->central && record_dose_time(dose, index) == time)))
            index--;
        given->last = fmax(given->last, record_dose_time(dose, index));
        if (index < dose->additional)
            given->doses[kept++] = dose;
    }
    given->count = kept;
    return time - given->last;
}

Subject subject_new(Pool *pool, const Record *records, size_t count, Layout layout)
{
    size_t observations = 0, repeated = 0;
    for (size_t i = 0; i < count; i++) {
        observations += records[i].observation;
        repeated += records[i].additional > 0;
    }
    PkSample *samples = POOL_NEW(pool, PkSample, observations);
    double *observed = POOL_NEW(pool, double, observations);
    Subject subject = {.records = records,
                       .record_count = count,
                       .layout = layout,
                       .first_row = count ? records->row : 0,
                       .samples = samples,
                       .observed = observed};
    Dosed given = {repeated ? POOL_NEW(pool, const Record *, repeated) : NULL, .last = NAN};
    for (const Record *record = records; record < records + count; record++) {
        if (record->reset || record->steady == 1)
            given = (Dosed){given.doses, .last = NAN};
        subject.event_count += 1 + record->additional;
        subject.switches |= record->off;
        if (record->dose) {
            subject.dosed |= record->central ? 0 : 1ULL << record->compartment;
            given.last = record->time;
            if (record->additional > 0)
                given.doses[given.count++] = record;
        } else if (record->observation) {
            subject.sampled |= 1ULL << record->compartment;
            samples[subject.sample_count] =
                (PkSample){record->time, since_dose(&given, record->time, layout.lagged),
                           record->row, record - records};
            observed[subject.sample_count++] = record->observed;
        }
    }
    subject_list_items(&subject, POOL_NEW(pool, double, count *layout.item_count));
    return subject;
}

PkDesign *design_of(Pool *pool, const Subject *subjects, size_t count)
{
    PkDesign *design = POOL_NEW(pool, PkDesign, 1);
    *design = (PkDesign){.subjects = subjects, .count = count, .shortest_interval = INFINITY};
    for (const Subject *subject = subjects; subject < subjects + count; subject++) {
        design->sample_count += subject->sample_count;
        design->event_count += subject->event_count;
        if (subject->sample_count > design->most_samples)
            design->most_samples = subject->sample_count;
        if (subject->record_count > design->most_records)
            design->most_records = subject->record_count;
        for (size_t i = 0; i < subject->record_count; i++) {
            const Record *record = &subject->records[i];
            if (record->steady && record->amount > 0 && !record->central)
                design->shortest_interval = fmin(design->shortest_interval, record->interval);
        }
    }
    return design;
}
