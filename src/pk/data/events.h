/* A subject's records, spelt out as the steps of a prediction. */
#ifndef PKCOV_PK_DATA_EVENTS_H
#define PKCOV_PK_DATA_EVENTS_H

#include "pkcov/pk/design.h"

/* Of events that records imply, those at one time act in this order. */
typedef enum {
    EVENT_STEADY, /* adds what endless earlier doses have left */
    EVENT_RUN,    /* adds what `amount` doses have left, the last of them an interval ago */
    EVENT_RATE,   /* changes the rate of infusion by `amount` */
    EVENT_BOLUS,
    EVENT_OBSERVATION,
    EVENT_COVARIATES,
} EventKind;

typedef struct {
    double time;
    double amount;
    const Record *record; /* that it stems from */
    size_t row;           /* whose covariates hold on the way to it: those of the next record */
    EventKind kind;
    bool implied; /* it has no row of its own */
} Event;

/* From one reset to the next. A lag moves all the inputs that it delays alike, so they keep their
 * order, and a prediction merges the two lists. */
struct Period {
    const Event *events, *delayed;
    size_t event_count, delayed_count;
};

#endif
