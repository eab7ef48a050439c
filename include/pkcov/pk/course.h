/* A subject's concentrations at many times: as predicted, and as uncertain. */
#ifndef PKCOV_PK_COURSE_H
#define PKCOV_PK_COURSE_H

#include "pkcov/pk/posterior.h"

/* A NaN separates the parts between resets. */
typedef struct {
    size_t count;
    double *time, *population, *individual;
} TimeCourse;

/* NULL `etas` are zero. */
TimeCourse subject_course(Pool *pool, const Model *model, const Subject *subject,
                          const double *etas, size_t points);

/* Over the random effects, without residual error: 90% of subjects, and within that 50%. */
typedef struct {
    TimeCourse middle; /* its individual curve is at the likeliest etas */
    double *low[2], *high[2];
} CourseSpread;

CourseSpread subject_spread(Pool *pool, const Model *model, const Subject *subject,
                            Posterior belief, size_t points, size_t seed);

#endif
