/* How the OFV curves in the values that move the predictions: what the data tell of those. */
#ifndef PKCOV_PK_INFORMATION_H
#define PKCOV_PK_INFORMATION_H

#include "pkcov/pk/design.h"

/* A change d of the values changes the OFV by about 2 s'd + d'Hd. H is Fisher's information. */
typedef struct {
    double *score;  /* s */
    double *matrix; /* H, as a packed triangle */
} Quadratic;

typedef struct {
    ModelTerm terms[MODEL_SLOTS]; /* the estimated typical values or thetas, then coefficients */
    size_t count;
    Quadratic total;
    Quadratic *folds; /* subject i is in fold i % their number */
} Information;

/* About `etas`, which has eta_count for each subject. The variances count as known. */
Information *information_of(Pool *pool, const Model *model, const PkDesign *design,
                            const double *etas, size_t folds);
/* The place of a slot among the terms, or their count if it is not estimated. */
size_t information_place(const Information *information, size_t slot);
/* The information on some neighbouring terms that is left once all others are estimated too. */
double *information_on(Pool *pool, const Information *information, size_t first, size_t count);

#endif
