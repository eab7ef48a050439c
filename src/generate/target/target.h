/* A recipe's target, read and checked against the source. */
#ifndef PKCOV_GENERATE_TARGET_TARGET_H
#define PKCOV_GENERATE_TARGET_TARGET_H

#include "generate/methods/method.h"

typedef struct {
    const char *text;
    size_t column;
    double low, high;
} Range;

typedef struct {
    Table *columns; /* the source's, with decimals enough for the target's values */
    Range *ranges;
    size_t range_count;
    Table *given; /* the source's columns, without values where they are not given; or NULL */

    Texts notes;
} CheckedTarget;

bool target_read(Pool *pool, const Source *source, const Recipe *recipe, CheckedTarget *checked,
                 Error *error);
/*
 * Notes how far a column's values from `low` to `high` lie outside the source. Unless the recipe is
 * raw, refuses children from adults, and targets too far off.
 */
bool target_check_reach(Pool *pool, const Source *source, const Recipe *recipe, Range range,
                        Texts *notes, Error *error);

enum {
    FEW_SUBJECTS = 10 /* fewer source subjects within a range cannot stand for it */
};

size_t range_count_within(const Source *source, Range range);

#endif
