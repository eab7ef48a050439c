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

    const Borrowing *borrowing; /* NULL unless ages beyond the source follow a reference */
    const char *obstacle;       /* why they do not */
    bool far;                   /* children from adults, or further off than the source is wide */
    const char **left_out;      /* by column: why a far target does not have it, or NULL */
    Texts notes;
} CheckedTarget;

bool target_read(Pool *pool, const Source *source, const Recipe *recipe, CheckedTarget *checked,
                 Error *error);
/*
 * Notes how far a column's values from `low` to `high` lie outside the source. Unless the recipe is
 * raw, refuses children from adults, and targets too far off. What is borrowed is exempt.
 */
bool target_check_reach(Pool *pool, const Source *source, const Recipe *recipe, Range range,
                        CheckedTarget *checked, Error *error);
/* Whether the column is the age that is borrowed along, or one that is borrowed. */
static inline bool target_borrows(const CheckedTarget *checked, size_t column)
{
    return checked->borrowing &&
           (checked->borrowing->borrowed[column] || column == checked->borrowing->matching->age);
}

/* beyond.c */
bool asks_adults_for_children(const Source *source, Range ages);
/* Sets the borrowing, or else the obstacle. */
void target_borrow(Pool *pool, const Source *source, const Recipe *recipe, Range ages,
                   CheckedTarget *checked);
/* Once the rest is read. Fails if the target itself needs what is left out. */
bool target_leave_out(Pool *pool, const Source *source, const Recipe *recipe,
                      CheckedTarget *checked, Error *error);
bool target_has(const CheckedTarget *checked, Texts columns, Error *error);

enum {
    FEW_SUBJECTS = 10 /* fewer source subjects within a range cannot stand for it */
};

bool range_parse(Pool *pool, const char *text, const Table *table, Range *range, Error *error);
/* Whether a column of a given file is a covariate. */
bool column_is_given(const Column *column);
size_t range_count_within(const Source *source, Range range);

#endif
