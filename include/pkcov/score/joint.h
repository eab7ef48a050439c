/* Scores of whole subjects, which see a wrong joint shape that the summaries miss. */
#ifndef PKCOV_SCORE_JOINT_H
#define PKCOV_SCORE_JOINT_H

#include "pkcov/table/table.h"

/* Real subjects to measure against. These scores read the used columns that are not derived. */
typedef struct Yardstick Yardstick;

const Yardstick *yardstick_new(Pool *pool, const Table *real);
/*
 * Szekely's 2 E|X - Y| - E|X - X'| - E|Y - Y'|, with numbers in SDs of the real subjects and a 0/1
 * column for each level. Its cost is quadratic in the subjects.
 */
double energy_distance(const Yardstick *yardstick, const Table *virtual);
/* What that many further real subjects would score on average. */
double energy_floor(const Yardstick *yardstick, size_t subjects);

/* The share of `virtual` that, written to the source's decimals, is a row of `source`. */
double copied_share(const Table *source, const Table *virtual);

#endif
