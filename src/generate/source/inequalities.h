/* Rules between numbers that hold for every real subject, such as a part under its total. */
#ifndef PKCOV_GENERATE_SOURCE_INEQUALITIES_H
#define PKCOV_GENERATE_SOURCE_INEQUALITIES_H

#include "pkcov/generate/source.h"

/* The sum of the parts is at most the total. */
struct Inequality {
    size_t parts[2], part_count, total; /* columns */
    bool strict;
    double surprise; /* how many subjects chance would have break it */
    const char *text;
};

/* In a table that still has its missing values. */
Inequalities inequalities_find(Pool *pool, const Table *table);
/* A missing value breaks none. */
bool inequality_holds(const Inequality *rule, const Table *table, size_t row);

#endif
