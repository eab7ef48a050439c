#include "pkcov/pk/course.h"

#include "pk/solve/predict.h"
#include "pkcov/numeric/stats.h"
#include "pkcov/pk/diagnose.h"

#include <math.h>

enum {
    SPREAD_SUBJECTS = 400
};

/* The subject's records, with an observation after each and on a grid between them. */
static Subject with_many_samples(Pool *pool, const Subject *subject, size_t points)
{
    const Record *records = subject->records;
    size_t count = subject->record_count;
    while (!records[count - 1].observation)
        count--;
    const Record *last = &records[count - 1];
    double span = 0;
    for (size_t i = 1; i < count; i++)
        span += records[i].reset ? 0 : records[i].time - records[i - 1].time;

    Record *dense = NULL;
    size_t dense_count = 0;
    for (size_t i = 0; i < count; i++) {
        Record sample = {records[i].time,
                         records[i].row,
                         last->made ? last->like : last->row,
                         .observation = true,
                         .compartment = last->compartment,
                         .made = true};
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
    return subject_new(pool, dense, dense_count, subject->layout);
}

static double *curve_of(Pool *pool, Predictor *predictor, const double *etas)
{
    static const double zeros[MAX_ETAS];
    const Subject *dense = predictor->subject;
    double *curve = POOL_NEW(pool, double, dense->sample_count);
    predict(predictor, etas ? etas : zeros, false);
    for (size_t j = 0; j < dense->sample_count; j++)
        curve[j] =
            isnan(dense->observed[j]) || !isfinite(predictor->shown[j]) ? NAN : predictor->shown[j];
    return curve;
}

static Predictor *dense_predictor(Pool *pool, const Model *model, const Subject *subject,
                                  size_t points)
{
    Subject *dense = POOL_NEW(pool, Subject, 1);
    *dense = with_many_samples(pool, subject, points);
    Predictor *predictor = predictor_new(pool, model, design_of(pool, dense, 1));
    predictor_set(predictor, dense);
    return predictor;
}

static TimeCourse course_of(Pool *pool, Predictor *predictor, const double *etas)
{
    const Subject *dense = predictor->subject;
    TimeCourse course = {dense->sample_count, POOL_NEW(pool, double, dense->sample_count),
                         curve_of(pool, predictor, NULL), curve_of(pool, predictor, etas)};
    for (size_t j = 0; j < course.count; j++)
        course.time[j] = dense->samples[j].time;
    return course;
}

TimeCourse subject_course(Pool *pool, const Model *model, const Subject *subject,
                          const double *etas, size_t points)
{
    Pool *scratch = pool_new();
    TimeCourse course = course_of(pool, dense_predictor(scratch, model, subject, points), etas);
    pool_free(scratch);
    return course;
}

CourseSpread subject_spread(Pool *pool, const Model *model, const Subject *subject,
                            Posterior belief, size_t points, size_t seed)
{
    static const double tails[] = {0.05, 0.25};
    Pool *scratch = pool_new();
    Predictor *predictor = dense_predictor(scratch, model, subject, points);
    CourseSpread spread = {course_of(pool, predictor, belief.etas)};
    Random random;
    random_start(&random, seed, "spread", 0);
    const double *curves[SPREAD_SUBJECTS];
    for (size_t i = 0; i < SPREAD_SUBJECTS; i++) {
        double etas[MAX_ETAS];
        draw_etas(model->eta_count, belief.root, &random, etas);
        for (size_t a = 0; a < model->eta_count; a++)
            etas[a] += belief.etas[a];
        curves[i] = curve_of(scratch, predictor, etas);
    }
    size_t count = spread.middle.count;
    for (size_t k = 0; k < COUNT_OF(tails); k++) {
        spread.low[k] = POOL_NEW(pool, double, count);
        spread.high[k] = POOL_NEW(pool, double, count);
    }
    for (size_t j = 0; j < count; j++) {
        double values[SPREAD_SUBJECTS];
        for (size_t i = 0; i < SPREAD_SUBJECTS; i++)
            values[i] = curves[i][j];
        size_t present = stats_present(values, SPREAD_SUBJECTS, values);
        for (size_t k = 0; k < COUNT_OF(tails); k++) {
            spread.low[k][j] = stats_quantile(values, present, tails[k]);
            spread.high[k][j] = stats_quantile(values, present, 1 - tails[k]);
        }
    }
    pool_free(scratch);
    return spread;
}
