/* Who was dosed and sampled when: a data set's event records, checked and put in order. */
#ifndef PKCOV_PK_DESIGN_H
#define PKCOV_PK_DESIGN_H

#include "pkcov/pk/model.h"

typedef enum {
    ITEM_TIME,
    ITEM_DV,
    ITEM_AMT,
    ITEM_RATE,
    ITEM_DUR,
    ITEM_II,
    ITEM_ADDL,
    ITEM_SS,
    ITEM_EVID,
    ITEM_MDV,
    ITEM_CMT,
    ITEM_DVID,
    ITEM_CENS,
    ITEM_COUNT,
} Item;

/* The column that holds each of NONMEM's data items, or NULL. */
typedef struct {
    const Column *columns[ITEM_COUNT];
} Items;

/* By the usual names, and by `mapping`, whose texts read DV=CONC or CMT=none. */
bool items_find(Pool *pool, const Dataset *dataset, Texts mapping, Items *items, Error *error);
/* The items without which nothing can be fitted, and that are absent. */
Texts items_lacking(Pool *pool, const Items *items);
bool items_use(const Items *items, const Column *column);

typedef struct {
    double time;
    size_t row; /* of the data set's records, for its covariates and its line */
    bool reset, dose, observation;
    bool central;      /* the dose passes by the depot and the lag, in a model with absorption */
    int steady;        /* SS */
    size_t additional; /* ADDL */
    double amount, rate, interval;
    double observed;
} Record;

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
typedef struct {
    const Subject *subjects;
    size_t count;
    size_t sample_count, event_count;
    size_t most_samples, most_rows; /* of any one subject */
    double shortest_interval;       /* of a steady-state dose that a lag would delay, or infinity */
} PkDesign;

/* Whether the records look like those of an absorbed drug. */
bool design_looks_absorbed(const Dataset *dataset, const Items *items);
/* Leaves out subjects without observations. Faulty records are named by line. */
const PkDesign *design_read(Pool *pool, const Dataset *dataset, const Items *items,
                            const Model *model, Error *error);
const PkDesign *design_of(Pool *pool, const Subject *subjects, size_t count);
/* From records in order, which must outlive it. */
Subject subject_new(Pool *pool, const Record *records, size_t count, bool lagged);

#endif
