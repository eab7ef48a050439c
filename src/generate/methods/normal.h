/* What MVND and the copula share: a multivariate normal, and a margin that each score is put
 * through. */
#ifndef PKCOV_GENERATE_METHODS_NORMAL_H
#define PKCOV_GENERATE_METHODS_NORMAL_H

#include "generate/methods/method.h"
#include "pkcov/numeric/factor.h"
#include "pkcov/numeric/order.h"

typedef struct {
    size_t column;
    Steer steer;
    bool logged;
    double mean, sd;
    double *cuts;  /* if it has classes: class k lies from cuts[k] to cuts[k + 1], in SDs */
    Ladder values; /* of the classes of a number; without any, a class is a level */
    Ladder inner;  /* its finite cuts */
} Margin;

typedef struct {
    Margin *margins;
    size_t count;
    Factor factor; /* of the correlations */
} Normal;

/* With a margin for each column, of which the column and the steer are set, in the order of
 * drawing. */
Normal *normal_new(Pool *pool, const Frame *frame);
/* The scores below which classes with these counts begin, and infinity. */
double *normal_cuts(Pool *pool, const double *counts, size_t classes);
void normal_draw(const void *model, const Draw *draw, Table *table);

#endif
