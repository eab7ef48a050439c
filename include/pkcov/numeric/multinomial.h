/* Multinomial logistic regression, of which logistic regression is the case of two levels. */
#ifndef PKCOV_NUMERIC_MULTINOMIAL_H
#define PKCOV_NUMERIC_MULTINOMIAL_H

#include "pkcov/base/team.h"
#include "pkcov/numeric/factor.h"
#include "pkcov/numeric/model_matrix.h"

/* An offset's coefficient that rules a level out. */
#define MULTINOMIAL_NEVER (-300.0)

/*
 * Pseudo-rows against separation (White, Daniel and Royston): every predictor at `centre` but one,
 * moved `down` or `up`, once per level. The arrays have an entry per coefficient.
 */
typedef struct {
    double *centre, *down, *up;
    size_t predictors; /* that move */
    double weight;     /* of all the rows together */
} PseudoRows;

/* Half an SD about the mean, within the range, over the rows of designs with the same terms. */
PseudoRows pseudo_rows(Pool *pool, const ModelMatrix *designs, const double *shares, size_t count);

typedef struct {
    size_t levels, width;
    double *coefficients; /* `width` for each level */
    Factor information;   /* of the second level's coefficients, if there are just two levels */
} Multinomial;

Multinomial multinomial_new(Pool *pool, size_t levels, size_t width);
/*
 * Estimates all but the offsets' coefficients, which the caller sets first. A level that no row has
 * is ruled out. The commonest levels of a large design are sampled, and weighted to make up for it.
 */
void multinomial_fit(Pool *pool, Multinomial *model, const ModelMatrix *design,
                     const double *response, const PseudoRows *pseudo, const Team *team);
/* Turns a uniform number for each row into a level. `scratch` holds (levels + 1) * rows numbers. */
void multinomial_draw(const Multinomial *model, const ModelMatrix *design, double *scratch,
                      double *drawn);

/* The first row's probability of each level, from the `scratch` that a draw of `rows` has left. */
double *multinomial_chances(Pool *pool, size_t levels, const double *scratch, size_t rows);

#endif
