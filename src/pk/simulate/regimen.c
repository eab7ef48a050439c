#include "pkcov/pk/exposure.h"

#include "pkcov/numeric/stats.h"

#include <math.h>

typedef struct {
    double *items;
    size_t count;
} Numbers;

static double median_or(Numbers numbers, double otherwise)
{
    return numbers.count > 0 ? stats_quantile(numbers.items, numbers.count, 0.5) : otherwise;
}

Record regimen_dose(const Model *model, Regimen regimen, double amount)
{
    double usual_rate = model->declared ? model->declared->habit.rate : model->zero_order ? -2 : 0;
    return (Record){.dose = true,
                    .made = true,
                    .compartment = model->declared ? model->declared->habit.dosed : 0,
                    .steady = regimen.doses == 0,
                    .amount = amount,
                    .rate = regimen.duration > 0 ? amount / regimen.duration : usual_rate,
                    .interval = regimen.doses ? 0 : regimen.interval};
}

Record regimen_sample(const Model *model)
{
    return (Record){.observation = true,
                    .made = true,
                    .compartment = model->declared ? model->declared->habit.sampled : 0};
}

Regimen regimen_of(const PkDesign *design, double *amount)
{
    Pool *pool = pool_new();
    Numbers amounts = {0}, durations = {0}, intervals = {0}, spans = {0};
    for (size_t i = 0; i < design->count; i++) {
        const Subject *subject = &design->subjects[i];
        double last_dose = NAN;
        for (size_t j = 0; j < subject->record_count; j++) {
            const Record *record = &subject->records[j];
            if (!record->dose || record->amount == 0 || record->central)
                continue;
            double gap = record->reset ? NAN : record->time - last_dose;
            double interval = record->steady || record->additional ? record->interval : gap;
            PUSH(pool, amounts.items, amounts.count) = record->amount;
            PUSH(pool, durations.items, durations.count) =
                record->rate > 0 ? record->amount / record->rate : 0;
            if (interval > 0)
                PUSH(pool, intervals.items, intervals.count) = interval;
            last_dose = record->time;
        }
        double span = subject->samples[subject->sample_count - 1].since_dose;
        if (span > 0)
            PUSH(pool, spans.items, spans.count) = span;
    }
    Regimen regimen = {.interval = median_or(intervals, median_or(spans, 24)),
                       .doses = intervals.count == 0};
    regimen.duration = fmin(median_or(durations, 0), regimen.interval);
    *amount = median_or(amounts, 1);
    pool_free(pool);
    return regimen;
}
