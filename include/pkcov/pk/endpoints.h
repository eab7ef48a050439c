/* What a control stream's samples are of, which only its code and its data together tell. */
#ifndef PKCOV_PK_ENDPOINTS_H
#define PKCOV_PK_ENDPOINTS_H

#include "pkcov/pk/fit.h"

enum {
    MAX_ENDPOINTS = 100
};

typedef struct {
    Texts names;      /* such as DVID=2; none if all samples are of one kind */
    uint8_t *of_row;  /* for each sample's row */
    size_t *examples; /* by endpoint: the row of a sample that is not censored */
} Endpoints;

/* Also marks the model's items that say what a sample is of. */
Endpoints endpoints_find(Pool *pool, const Records *records, Model *model);
/* Tells the model how the study gave its doses and took that endpoint's samples. */
void endpoints_set_habit(Pool *pool, const Records *records, Endpoints endpoints, size_t endpoint,
                         Model *model);

/* A fit with only some of its samples, and the subjects who have any of those. */
typedef struct {
    Fit fit;
    const PkDesign *design;
    const bool *kept; /* by sample of the whole design; NULL if all are */
} FitPart;

/* `rows` has a flag for each row of the data. */
FitPart fit_part(Pool *pool, const Fit *fit, const PkDesign *design, const bool *rows);

#endif
