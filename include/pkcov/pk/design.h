/* Who was dosed and sampled when, laid out for a model to predict. */
#ifndef PKCOV_PK_DESIGN_H
#define PKCOV_PK_DESIGN_H

#include "pkcov/pk/model.h"
#include "pkcov/pk/records.h"

typedef struct {
    double time;
    double since_dose; /* NaN before the first dose */
    size_t row;
} PkSample;

typedef struct Period Period;

typedef struct {
    size_t index; /* among the data set's subjects */
    const Record *records;
    size_t record_count;
    size_t first_row, row_count;
    const Period *periods;
    size_t period_count, event_count;
    const PkSample *samples;
    const double *observed;
    size_t sample_count;
} Subject;

/* Subjects are copied freely, to resample them or to give them simulated observations. */
typedef struct PkDesign {
    const Subject *subjects;
    size_t count;
    size_t sample_count, event_count;
    size_t most_samples, most_rows; /* of any one subject */
    double shortest_interval;       /* of a steady-state dose that a lag would delay, or infinity */
    const struct PkDesign *planned; /* with the censored samples too, as NaN; or NULL */
    double limit;                   /* of quantification, if there is such a plan */
} PkDesign;

/* Leaves out subjects without observations. What the model cannot take is named by line. */
const PkDesign *design_new(Pool *pool, const Records *records, const Model *model, Error *error);
/* Of an effect's values on the subjects' first records. */
double effect_percentile(const Effect *effect, const PkDesign *design, double probability);
/* At most that many of the subjects, evenly spread. */
const PkDesign *design_thinned(Pool *pool, const PkDesign *design, size_t most);
PkDesign *design_of(Pool *pool, const Subject *subjects, size_t count);
/* From records in order, which must outlive it. */
Subject subject_new(Pool *pool, const Record *records, size_t count, bool lagged);

#endif
