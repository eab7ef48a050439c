/*
 * Backtracking along a line of descent (Nocedal and Wright 2006, section 3.5). A step that does not
 * fall far enough gives way to the minimum of the parabola through both points.
 */
#ifndef PKCOV_NUMERIC_LINE_SEARCH_H
#define PKCOV_NUMERIC_LINE_SEARCH_H

#include <math.h>
#include <stdbool.h>

/* Armijo's share of the fall that the slope promises. */
#define SUFFICIENT_FALL 1e-4

typedef struct {
    double (*value_at)(void *context, double length);
    void *context;
    double start, slope; /* the value and its derivative at length 0 */
    double sufficient;   /* the share of the promised fall that a step must bring */
    double rounding;     /* a rise that is only noise */
    int most_trials;
    bool halves; /* whatever the parabola says, for a function that may grow exponentially */
} Line;

/* Where that parabola has its minimum, as a multiple of the length. */
static inline double line_best_multiple(const Line *line, double length, double value)
{
    double bend = 2 * (value - line->start - line->slope * length);
    return bend > 0 ? -line->slope * length / bend : INFINITY;
}

/* Returns the value at the `length` that it accepts, which was evaluated last; else NaN. */
static inline double line_backtrack(const Line *line, double *length)
{
    for (int trial = 0; trial < line->most_trials; trial++) {
        double value = line->value_at(line->context, *length);
        if (value - line->start <= line->sufficient * line->slope * *length + line->rounding)
            return value;
        *length *=
            line->halves ? 0.5 : fmax(0.1, fmin(line_best_multiple(line, *length, value), 0.5));
    }
    return NAN;
}

#endif
