#include "pkcov/pk/course.h"

#include "pk/solve/predict.h"
#include "pkcov/numeric/stats.h"
#include "pkcov/pk/diagnose.h"

#include <math.h>

enum {
    SPREAD_SUBJECTS = 400
};

/* The subject's records, with an observation after each and on a grid between them. */
static Subject with_many_samples(Pool *pool, const Subject *subject, bool lagged, size_t points)
{
    const Record *records = subject->records;
    size_t count = subject->record_count;
    while (!records[count - 1].observation)
        count--;
    double span = 0;
    for (size_t i = 1; i < count; i++)
        span += records[i].reset ? 0 : records[i].time - records[i - 1].time;

    Record *dense = NULL;
    size_t dense_count = 0;
    for (size_t i = 0; i < count; i++) {
        Record sample = {records[i].time, records[i].row, .observation = true};
        double gap = i == 0 || records[i].reset ? 0 : records[i].time - records[i - 1].time;
        size_t steps = gap > 0 ? (size_t)ceil(gap / span * (double)points) : 0;
        for (size_t step = steps; step-- > 0;) {
            sample.time = records[i].time - gap * (double)step / (double)steps;
            PUSH(pool, dense, dense_count) = sample;
        }
        sample.observed = i > 0 && records[i].reset ? NAN : 0; /* marks where the pen lifts */
        if (!records[i].observation)
            PUSH(pool, dense, dense_count) = records[i];
        if (!records[i].observation || steps == 0)
            PUSH(pool, dense, dense_count) = sample;
    }
    return subject_new(pool, dense, dense_count, lagged);
}

TimeCourse subject_course(Pool *pool, const Model *model, const Subject *subject,
                          const double *etas, size_t points)
{
    Pool *scratch = pool_new();
    Subject dense = with_many_samples(scratch, subject, model->lagged, points);
    Predictor predictor = predictor_new(scratch, design_of(scratch, &dense, 1));
    TimeCourse course = {dense.sample_count, POOL_NEW(pool, double, dense.sample_count)};
    for (size_t j = 0; j < course.count; j++)
        course.time[j] = dense.samples[j].time;
    predictor_set(&predictor, model, &dense);
    Vector shift = {0};
    double **curves[] = {&course.population, &course.individual};
    for (size_t i = 0; i < COUNT_OF(curves); i++) {
        predict(&predictor, shift, NULL, 0);
        *curves[i] = POOL_NEW(pool, double, course.count);
        for (size_t j = 0; j < course.count; j++)
            (*curves[i])[j] = isnan(dense.observed[j]) ? NAN : predictor.values[j];
        for (size_t a = 0; etas && a < model->eta_count; a++)
            shift[model->etas[a]] = etas[a];
    }
    pool_free(scratch);
    return course;
}

CourseSpread subject_spread(Pool *pool, const Model *model, const Subject *subject, size_t points,
                            size_t seed)
{
    static const double tails[] = {0.05, 0.25};
    Pool *scratch = pool_new();
    Subject dense = with_many_samples(scratch, subject, model->lagged, points);
    Subject *copies = POOL_NEW(scratch, Subject, SPREAD_SUBJECTS);
    for (size_t i = 0; i < SPREAD_SUBJECTS; i++)
        copies[i] = dense;
    Model exact = *model;
    exact.values[SLOT_ADDITIVE] = exact.values[SLOT_PROPORTIONAL] = 0;
    Random random;
    random_start(&random, seed, "spread", 0);
    const double *all =
        design_simulate(scratch, &exact, design_of(scratch, copies, SPREAD_SUBJECTS), &random)
            ->subjects->observed;

    CourseSpread spread = {subject_course(pool, model, subject, NULL, points)};
    size_t count = spread.typical.count;
    for (size_t k = 0; k < COUNT_OF(tails); k++) {
        spread.low[k] = POOL_NEW(pool, double, count);
        spread.high[k] = POOL_NEW(pool, double, count);
    }
    for (size_t j = 0; j < count; j++) {
        double values[SPREAD_SUBJECTS];
        for (size_t i = 0; i < SPREAD_SUBJECTS; i++)
            values[i] = isnan(dense.observed[j]) ? NAN : all[i * count + j];
        size_t present = stats_present(values, SPREAD_SUBJECTS, values);
        for (size_t k = 0; k < COUNT_OF(tails); k++) {
            spread.low[k][j] = stats_quantile(values, present, tails[k]);
            spread.high[k][j] = stats_quantile(values, present, 1 - tails[k]);
        }
    }
    pool_free(scratch);
    return spread;
}
