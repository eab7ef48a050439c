/* Who was dosed and sampled when, laid out for a model to predict. */
#ifndef PKCOV_PK_DESIGN_H
#define PKCOV_PK_DESIGN_H

#include "pkcov/pk/model.h"
#include "pkcov/pk/records.h"

/* Stands for a missing covariate in NONMEM's data, as PsN has it. */
#define MISSING_CODE (-99.0)

typedef struct {
    double time;
    double since_dose; /* NaN before the first dose */
    size_t row, record;
} PkSample;

typedef struct {
    size_t index; /* among the data set's subjects */
    const Record *records;
    size_t record_count;
    size_t first_row;
    size_t event_count; /* records and additional doses */
    Layout layout;
    const double *items;     /* by record and item */
    uint64_t varying;        /* the items that change, by item_bit */
    uint64_t dosed, sampled; /* a bit for each Record.compartment */
    bool switches;           /* a compartment off */
    const PkSample *samples;
    const double *observed;
    size_t sample_count;
} Subject;

/* Subjects are copied freely, to resample them or to give them simulated observations. */
typedef struct PkDesign {
    const Subject *subjects;
    size_t count;
    size_t sample_count, event_count;
    size_t most_samples, most_records; /* of any one subject */
    double shortest_interval;       /* of a steady-state dose that a lag would delay, or infinity */
    const struct PkDesign *planned; /* with the censored samples too, as NaN; or NULL */
    double limit;                   /* of quantification, if there is such a plan */
} PkDesign;

/* Leaves out subjects without observations. What the model cannot take is named by line. */
const PkDesign *design_new(Pool *pool, const Records *records, const Model *model, Error *error);
/* Of an effect's values on the subjects' first records. */
double effect_percentile(const Effect *effect, const PkDesign *design, double probability);
/* The SD, with each subject counted alike, of what a coefficient multiplies, where all are zero. */
double effect_spread(const Effect *effect, size_t index, const PkDesign *design);

/* At most that many of the subjects, evenly spread. */
const PkDesign *design_thinned(Pool *pool, const PkDesign *design, size_t most);
/* A part of a large design, on which what lies far behind can be ruled out cheaply; or NULL. */
const PkDesign *design_pilot(Pool *pool, const PkDesign *design);
PkDesign *design_of(Pool *pool, const Subject *subjects, size_t count);
/* From records in order, which must outlive it. */
Subject subject_new(Pool *pool, const Record *records, size_t count, Layout layout);
/* Reads the items afresh, into room for all its records', after a change of those or of the
 * columns. */
void subject_list_items(Subject *subject, double *items);

#endif
