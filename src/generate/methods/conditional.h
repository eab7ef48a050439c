/* One column given all the others, as in mice: for CD, and for filling holes. */
#ifndef PKCOV_GENERATE_METHODS_CONDITIONAL_H
#define PKCOV_GENERATE_METHODS_CONDITIONAL_H

#include "generate/methods/donors.h"
#include "pkcov/generate/trace.h"
#include "pkcov/numeric/multinomial.h"

enum {
    CHAIN_SWEEPS = 5,
    CHAIN_DONORS = 5,
    MOST_DONORS = 20000, /* more would only outgrow the processor's cache */
};

/* What the columns' models are fitted to. */
typedef struct {
    ModelMatrix design;
    const double *gram;
    const PseudoRows *pseudo;
    size_t donors;
} Evidence;

typedef struct {
    size_t column, width;
    Multinomial logistic; /* of a category, without its rare levels */
    double *rare;         /* the level of each row that has such a one */
    size_t rare_count, rows;
    /* The rest is for a number. */
    double *coefficients;
    Factor factor;
    double rss, df;
    Donors donors;
} Conditional;

/* `virtual` has the terms of `design` and only sways the pseudo-rows, by `share`. It and the
 * design's `gram` may be NULL. */
Evidence evidence_new(Pool *pool, ModelMatrix design, const double *gram, size_t donors,
                      const ModelMatrix *virtual, double share);
Conditional conditional_fit(Pool *pool, const Evidence *evidence, size_t column, const Team *team);

/* How many numbers of scratch a draw needs. */
size_t conditional_room(const Conditional *conditional, size_t rows);
/* What the last draw, which left `scratch`, did for its first row. */
Move conditional_move(Pool *pool, const Conditional *conditional, const Evidence *evidence,
                      const double *scratch, size_t rows);
/* Draws coefficients from `parameters`, then a value for each row of `design` from `random`. */
void conditional_draw(const Conditional *conditional, ModelMatrix *design, Random *parameters,
                      Random *random, double *scratch, double *values);

#endif
