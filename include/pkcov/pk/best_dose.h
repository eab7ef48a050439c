/* The dose that brings most of a group into the window, from the doses that suit each subject. */
#ifndef PKCOV_PK_BEST_DOSE_H
#define PKCOV_PK_BEST_DOSE_H

#include "pkcov/pk/treatment.h"

typedef struct {
    const Treated *subjects;
    size_t count;
    const double *strengths; /* a dose is a sum of these, if there are any */
    size_t strength_count;
} DoseQuestion;

/* Where a window is open at one end, the dose is the last that keeps this share within. */
#define ONE_SIDED_SHARE 0.9

/* NaN if no dose suits anyone of the group. */
double best_dose(DoseQuestion question, size_t group);
/* The share of the group that a dose brings into the window. */
double dose_attainment(DoseQuestion question, size_t group, double dose);
/* At most `most` doses that can be given, rising evenly on the log scale over that range. */
size_t doses_between(DoseQuestion question, double low, double high, size_t most, double *doses);
/*
 * The round values of Treated.value at which to part at most `bands` groups, so that with a dose
 * for each most subjects are within. No cut parts subjects who need the same dose. A cut belongs to
 * the band above. Returns their number.
 */
size_t best_cuts(DoseQuestion question, size_t bands, double *cuts);

#endif
