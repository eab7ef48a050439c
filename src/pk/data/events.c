#include "pk/data/events.h"

#include "pk/solve/kinetics.h"

#include <stdlib.h>

typedef struct {
    Event *items;
    size_t count;
} Events;

typedef struct {
    Pool *pool;
    bool lagged;
    double end; /* nothing later can be observed */
    Events prompt, delayed;
} Schedule;

static void add_event(Schedule *schedule, Event event)
{
    bool is_input =
        event.kind == EVENT_RUN || event.kind == EVENT_RATE || event.kind == EVENT_BOLUS;
    bool is_delayed = is_input && schedule->lagged && !event.record->central;
    Events *events = is_delayed ? &schedule->delayed : &schedule->prompt;
    event.row = event.record->row;
    if (event.time <= schedule->end)
        PUSH(schedule->pool, events->items, events->count) = event;
}

/* Sums of times such as 0.1 + 0.2 must meet the times that were typed. */
static double tidy(double time)
{
    const double scale = 1e9;
    return fabs(time) < 1e6 ? nearbyint(time * scale) / scale : time;
}

static void add_stop(Schedule *schedule, const Record *dose, double start)
{
    double stop = start + dose->amount / dose->rate;
    add_event(schedule, (Event){stop, -dose->rate, dose, .kind = EVENT_RATE, .implied = true});
}

static double dose_time(const Record *dose, size_t index)
{
    return index == 0 ? dose->time : tidy(dose->time + (double)index * dose->interval);
}

/*
 * How many doses, from this one on, can be summed in closed form as no record falls among them.
 * The last ones before `until` stay single: a lag may carry those past it.
 */
static size_t run_length(const Schedule *schedule, const Record *dose, size_t index, double until)
{
    const double shortest = 6;                 /* that saves time */
    double single = schedule->lagged ? 20 : 1; /* last doses, which a lag may still hold back */
    double room = floor((until - dose_time(dose, index)) / dose->interval) - single;
    double length = fmin(room, (double)(dose->additional - index));
    bool apart = dose->rate == 0 || dose->amount / dose->rate <= dose->interval;
    return index > 0 && apart && length >= shortest ? (size_t)length : 0;
}

static void add_dose(Schedule *schedule, const Record *dose)
{
    if (dose->steady)
        add_event(schedule, (Event){dose->time, 0, dose, .kind = EVENT_STEADY});
    else if (schedule->lagged && !dose->central)
        add_event(schedule, (Event){dose->time, 0, dose, .kind = EVENT_COVARIATES});
    if (dose->amount == 0)
        return;
    /* EVENT_STEADY leaves these earlier infusions running. A stop in the past acts at once. */
    size_t earlier = dose->steady && dose->rate > 0 ? (size_t)dose_overlaps(dose) + 1 : 0;
    for (size_t i = earlier; i > 0; i--)
        add_stop(schedule, dose, dose->time - (double)i * dose->interval);

    const Record *next = dose;
    for (size_t i = 0; i <= dose->additional && dose_time(dose, i) <= schedule->end; i++) {
        while (next->time < dose_time(dose, i))
            next++;
        size_t run = run_length(schedule, dose, i, next->time);
        i += run;
        double time = dose_time(dose, i);
        if (run > 0)
            add_event(schedule,
                      (Event){time, (double)run, dose, .kind = EVENT_RUN, .implied = true});
        if (dose->rate > 0) {
            add_event(schedule,
                      (Event){time, dose->rate, dose, .kind = EVENT_RATE, .implied = i > 0});
            add_stop(schedule, dose, time);
        } else {
            add_event(schedule,
                      (Event){time, dose->amount, dose, .kind = EVENT_BOLUS, .implied = i > 0});
        }
    }
}

/* A stop before its steady-state dose belongs right after that dose's EVENT_STEADY. */
static double acting_time(const Event *event)
{
    return fmax(event->time, event->record->time);
}

/* Rows act in file order, and an additional dose with the row that it stems from. */
static int compare_prompt(const void *left, const void *right)
{
    const Event *a = left;
    const Event *b = right;
    if (acting_time(a) != acting_time(b))
        return acting_time(a) < acting_time(b) ? -1 : 1;
    if (a->record != b->record)
        return a->record < b->record ? -1 : 1;
    return (int)a->kind - (int)b->kind;
}

static int compare_delayed(const void *left, const void *right)
{
    const Event *a = left;
    const Event *b = right;
    if (a->time != b->time)
        return a->time < b->time ? -1 : 1;
    return compare_prompt(left, right);
}

static Period period_new(Pool *pool, const Record *records, size_t count, bool lagged)
{
    while (count > 0 && !records[count - 1].observation)
        count--;
    if (count == 0)
        return (Period){0};
    Schedule schedule = {.pool = pool_new(), .lagged = lagged, .end = records[count - 1].time};
    for (const Record *record = records; record < records + count; record++) {
        EventKind kind = record->observation ? EVENT_OBSERVATION : EVENT_COVARIATES;
        if (record->dose)
            add_dose(&schedule, record);
        else
            add_event(&schedule, (Event){record->time, 0, record, .kind = kind});
    }
    Events prompt = schedule.prompt;
    Events delayed = schedule.delayed;
    if (prompt.count > 0)
        qsort(prompt.items, prompt.count, sizeof(Event), compare_prompt);
    if (delayed.count > 0)
        qsort(delayed.items, delayed.count, sizeof(Event), compare_delayed);
    for (size_t i = prompt.count; i-- > 1;) {
        if (prompt.items[i - 1].implied)
            prompt.items[i - 1].row = prompt.items[i].row;
    }
    Period period = {pool_copy(pool, prompt.items, prompt.count, sizeof(Event)),
                     pool_copy(pool, delayed.items, delayed.count, sizeof(Event)), prompt.count,
                     delayed.count};
    pool_free(schedule.pool);
    return period;
}

static bool starts_dose(const Event *event)
{
    return event->kind == EVENT_STEADY || event->amount > 0;
}

/* Fills a sample and an observed value for each observation, and returns their number. */
static size_t list_samples(const Period *period, PkSample *samples, double *observed)
{
    size_t count = 0;
    size_t passed = 0;
    double last_dose = NAN;
    for (const Event *event = period->events; event < period->events + period->event_count;
         event++) {
        for (; passed < period->delayed_count && period->delayed[passed].time < event->time;
             passed++) {
            if (starts_dose(&period->delayed[passed]))
                last_dose = fmax(last_dose, period->delayed[passed].time);
        }
        if (starts_dose(event) || (event->record->dose && !event->implied))
            last_dose = event->time;
        if (event->kind == EVENT_OBSERVATION) {
            samples[count] = (PkSample){event->time, event->time - last_dose, event->row};
            observed[count++] = event->record->observed;
        }
    }
    return count;
}

Subject subject_new(Pool *pool, const Record *records, size_t count, bool lagged)
{
    size_t observations = 0, first_row = SIZE_MAX, last_row = 0;
    for (size_t i = 0; i < count; i++) {
        observations += records[i].observation;
        first_row = records[i].row < first_row ? records[i].row : first_row;
        last_row = records[i].row > last_row ? records[i].row : last_row;
    }
    PkSample *samples = POOL_NEW(pool, PkSample, observations);
    double *observed = POOL_NEW(pool, double, observations);
    Subject subject = {
        .records = records,
        .record_count = count,
        .first_row = first_row,
        .row_count = last_row - first_row + 1,
        .samples = samples,
        .observed = observed,
    };
    Period *periods = NULL;
    for (size_t first = 0, end = 1; first < count; first = end++) {
        while (end < count && !records[end].reset && records[end].steady != 1)
            end++;
        Period period = period_new(pool, &records[first], end - first, lagged);
        if (period.event_count == 0)
            continue;
        PUSH(pool, periods, subject.period_count) = period;
        subject.event_count += period.event_count + period.delayed_count;
        subject.sample_count +=
            list_samples(&period, &samples[subject.sample_count], &observed[subject.sample_count]);
    }
    subject.periods = periods;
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
        if (subject->row_count > design->most_rows)
            design->most_rows = subject->row_count;
        for (size_t i = 0; i < subject->record_count; i++) {
            const Record *record = &subject->records[i];
            if (record->steady && record->amount > 0 && !record->central)
                design->shortest_interval = fmin(design->shortest_interval, record->interval);
        }
    }
    return design;
}
