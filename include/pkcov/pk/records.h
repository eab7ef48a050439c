/* A data set's doses and samples, whatever the model: every row accounted for, and checked. */
#ifndef PKCOV_PK_RECORDS_H
#define PKCOV_PK_RECORDS_H

#include "pkcov/pk/units.h"

typedef struct {
    double time;
    size_t row;  /* of the data set's records, for its covariates and its line */
    size_t like; /* of a sample that pkcov made: the row that says what it is of */
    bool reset, dose, observation;
    size_t compartment; /* from 1; 0 is the model's own choice for a dose or a sample */
    bool off, on;       /* that is emptied and switched off afterwards, or switched on */
    bool central;       /* the dose passes by the depot and the lag, in a model with absorption */
    int steady;         /* SS */
    size_t additional;  /* ADDL */
    double amount, rate, interval; /* a rate of -1 or -2 leaves it or the duration to the model */
    double observed;
    bool made;     /* by pkcov: it shares only the covariates with its row */
    bool blank;    /* a sample before any drug, which tells only of the additive error */
    bool censored; /* a sample that was below the limit */
    Route route;   /* of a dose, as far as the data state it */
} Record;

/* Of a record's first dose, with the index 0, or an additional one. */
double record_dose_time(const Record *dose, size_t index);

/* What becomes of a row. One that gives a dose and a sample has both fates. */
typedef enum {
    FATE_DOSE,
    FATE_SAMPLE,
    FATE_NO_DRUG,     /* a blank sample, before any drug can be there */
    FATE_CENSORED,    /* below the limit, with no value to fit */
    FATE_MDV,         /* a sample that MDV leaves out */
    FATE_ON_DOSE_ROW, /* a concentration that EVID or MDV says is none */
    FATE_EMPTY,       /* neither an amount nor a concentration */
    FATE_OTHER,       /* a reset, a missed dose, or only covariates */
    FATE_COUNT,
} Fate;

typedef struct {
    size_t count;
    size_t row; /* the first */
} Fated;

typedef enum {
    DV_PLAIN,
    DV_LOG,
    DV_LOG10,
} DvScale;

typedef enum {
    DOSING_ONCE,
    DOSING_EACH_ROW,
} Dosing;

/* What only the user can settle. -1 leaves it to the data, which may then be refused. */
typedef struct {
    int dv_scale; /* a DvScale */
    int dosing;   /* a Dosing: what an amount on every row means */
    bool route_given;
    bool additive_error;    /* can account for a trace before the dose, as in NONMEM */
    bool gaps_are_censored; /* a word such as BLQ was declared missing */
    Units units;
    double lloq;     /* above 0, censored samples are fitted with this as their value */
    bool zero_order; /* so RATE may be -2 */
} RecordOptions;

typedef struct {
    const Dataset *dataset;
    Record *items;
    size_t *firsts; /* subject i has items firsts[i] up to [i + 1] */
    Fated fates[FATE_COUNT];
    Route route;     /* absorbed if any dose is; unknown if the data leave it open */
    const char *why; /* what states it */
    double limit;    /* of quantification, if samples may be censored; else NaN */
} Records;

/* Whether there are columns for the time, the amount and the concentration. */
bool records_present(const Table *records);
/* Faulty and doubtful records are refused, with their line and each way forward. */
const Records *records_read(Pool *pool, const Dataset *dataset, const RecordOptions *options,
                            Error *error);
/* Whether some doses are intravenous and some are not. */
bool records_mix_routes(const Records *records);
/* Puts the file and a row's line before the error's message, and returns false. */
bool records_fail_at(const Records *records, size_t row, Error *error);

#endif
