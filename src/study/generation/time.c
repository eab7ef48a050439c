/* The reference population, and what time does to virtual subjects. */
#include "study/generation/load.h"

#include "pkcov/base/files.h"
#include "pkcov/numeric/order.h"

#include <math.h>

const Setting times_settings[] = {
    {"times", .type = SETTING_REALS, .unset = "only a baseline", .min = -1e9, .max = 1e9,
     .help = "Follows each subject to these times, as in 0,0.5,1: in years as they age, or in the "
             "source's own unit if it has repeated measurements."},
    {0},
};

static const Stage reference_stage = {0}, visits_stage = {{{times_settings}}};

bool load_reference(Job *job, const Options *options, const Reference **reference, Error *error)
{
    const char *name = options_get(options, setting_in(tuning_settings, "reference"));
    *reference = NULL;
    if (text_same(name, "none"))
        return true;
    bool bundled = !*name || text_same(name, "auto");
    const Dataset *dataset = data_load_reference(
        job, bundled ? share_path(job_pool(job), "reference/population.csv") : name, error);
    if (!dataset)
        return FAIL_WITHIN(error, "{{reference}}: ");
    Memo memo = job_recall(job, &reference_stage, (Basis){{dataset}});
    *reference =
        memo.value
            ? memo.value
            : job_remember(
                  job, memo,
                  reference_new(memo.pool, bundled ? "the bundled reference" : dataset->name,
                                table_find(dataset->records, "quantity", NULL) ? dataset->records
                                                                               : dataset->subjects,
                                error));
    return *reference || FAIL_WITHIN(error, "{{reference}}: %s: ", dataset->name);
}

/* Rising, and each once. */
static Reals times_of(Job *job)
{
    Reals given = {0};
    options_fill(job_pool(job), job_options(job), (const SettingGroup[]){{times_settings}, {0}},
                 &given);
    Reals times = {order_sorted(job_pool(job), given.items, given.count)};
    for (size_t i = 0; i < given.count; i++) {
        if (i == 0 || times.items[i] > times.items[times.count - 1])
            times.items[times.count++] = times.items[i];
    }
    return times;
}

/* A stage's value. */
typedef struct {
    Dataset dataset;
    const Visits *visits;
} Longitudinal;

const Dataset *load_visits(Job *job, const Dataset *dataset, const Visits **visits, Error *error)
{
    Reals times = times_of(job);
    *visits = NULL;
    if (!dataset || times.count == 0 || !visits_exist(dataset))
        return dataset;
    Memo memo = job_recall(job, &visits_stage, (Basis){{dataset}});
    if (!memo.value) {
        Longitudinal *made = POOL_NEW(memo.pool, Longitudinal, 1);
        *made = (Longitudinal){*dataset,
                               visits_new(memo.pool, dataset, times.items, times.count, error)};
        made->dataset.subjects = made->visits ? made->visits->subjects : NULL;
        memo.value = job_remember(job, memo, made->visits ? made : NULL);
    }
    const Longitudinal *found = memo.value;
    *visits = found ? found->visits : NULL;
    return found ? &found->dataset : NULL;
}

const Trajectory *population_ageing(Job *job, const Population *population, Error *error)
{
    const Reference *reference;
    const Trajectory *trajectory =
        load_reference(job, job_options(job), &reference, error)
            ? trajectory_of_ageing(job_pool(job), population, reference, error)
            : NULL;
    if (trajectory)
        job_notes(job, trajectory_notes(trajectory));
    return trajectory;
}

bool population_ages(Job *job, const Population *population, double years)
{
    return ageing_matters(population, years) &&
           !text_same(options_get(job_options(job), setting_in(tuning_settings, "reference")),
                      "none");
}

bool load_timeline(Job *job, const Population *population, double hours, Timeline *timeline,
                   Error *error)
{
    *timeline = (Timeline){.times = times_of(job)};
    const Visits *visits = NULL;
    if (timeline->times.count > 0 && !population_source(population)->published &&
        !load_visits(job, data_peek(job, NULL, job_options(job), error), &visits, error))
        return false;
    if (visits) {
        timeline->trajectory = trajectory_of_visits(job_pool(job), population, visits);
        return true;
    }
    if (timeline->times.count == 0 && !population_ages(job, population, hours / HOURS_A_YEAR))
        return true;
    if (timeline->times.count > 0 &&
        (timeline->times.items[0] < 0 || timeline->times.items[timeline->times.count - 1] > 100))
        return FAIL_USAGE(error, "{{times}}: no covariate changes within the source's subjects, so "
                                 "these are years of ageing, from 0 to 100");
    if (timeline->times.count > 0)
        job_note(job, "The times are years, as no covariate changes within the source's subjects.");
    timeline->ageing = true;
    timeline->children = population_has_children(population);
    return (timeline->trajectory = population_ageing(job, population, error)) ||
           FAIL_WITHIN(
               error,
               "{{times}}: the source has no repeated measurements, and its subjects cannot age: ");
}
