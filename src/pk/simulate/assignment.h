/* What a treatment gives each subject of a block, before any random effect is drawn. */
#ifndef PKCOV_PK_SIMULATE_ASSIGNMENT_H
#define PKCOV_PK_SIMULATE_ASSIGNMENT_H

#include "pkcov/pk/treatment.h"

typedef struct {
    Model model;          /* with its effects on the block's rows */
    const Column **items; /* that a run's items stand for; NULL where one keeps the study's value */
    double *doses;        /* NaN where the rules give none */
    const double *sizes;  /* that scale them, or NULL */
    const double *values; /* that decide the groups, or NULL */
    size_t *groups;
} Assignment;

/* False if the block lacks a covariate of the model. */
bool assign(Pool *pool, const Treatment *treatment, const Model *model, const Table *block,
            Assignment *assignment, Error *error);

#endif
