#ifndef PKCOV_RESULT_PINNED_H
#define PKCOV_RESULT_PINNED_H

#include "pkcov/result/figure.h"

/*
 * `now` with an earlier figure laid in, muted: under each row of a table, beside each bar, behind
 * each line, and in each heat cell's readout. Parts pair up by name; the rest are left out. It is
 * for people, so a table has its labels.
 */
Figure figure_against(Pool *pool, const Figure *now, const Figure *pinned);

#endif
