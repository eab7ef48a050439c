/* Questions that the records leave open, put to plain models of a sample of the subjects. */
#ifndef PKCOV_PK_STRUCTURE_H
#define PKCOV_PK_STRUCTURE_H

#include "pkcov/pk/fit.h"

typedef struct {
    bool absorbed;
    double gain; /* in OFV, of absorption over a bolus; NaN if they were not compared */
    bool logged; /* the concentrations fit far better as logarithms */
} Structure;

typedef struct {
    int compartments;
    Route route; /* unknown, to compare the two */
    double scale;
    bool may_be_logged;
    Team *team;
} StructureQuestion;

Structure structure_find(const Records *records, StructureQuestion question);

#endif
