/* The units of a model's times, doses and concentrations, and so of its parameters. */
#ifndef PKCOV_PK_UNITS_H
#define PKCOV_PK_UNITS_H

#include "pkcov/pk/effect.h"

/* Each is NULL if nobody has stated it. */
typedef struct {
    const char *time, *amount, *concentration;
    bool raw_volumes; /* are in amount over concentration, rather than in litres */
} Units;

/* A saved model's own, and for the rest those of the data. */
Units units_of(const Table *records, Units saved);
/* The concentration of a unit amount in a unit volume. It is 1 unless volumes can be in litres. */
double units_scale(Units units);
/* What turns an item's values into these units. Fails if its own unit measures something else. */
bool units_factor(Units units, const Column *item, double *factor, Error *error);
/* NULL if it is unknown or there is none. */
const char *units_of_parameter(Pool *pool, Units units, Parameter parameter);

#endif
