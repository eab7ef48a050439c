/*
 * One subject's share of the objective. With omega = L L', eta = L u, and D and J as in misfit.h,
 *     D(u) + u'u + ln |I + L' J L|    at the u that minimises the first two terms.
 * That equals the usual form, and stays regular when a variance is zero or a correlation is one.
 * Of a lag's basins the one with the lowest objective counts, which keeps that continuous in the
 * model.
 */
#ifndef PKCOV_PK_ESTIMATE_INDIVIDUAL_H
#define PKCOV_PK_ESTIMATE_INDIVIDUAL_H

#include "pk/estimate/misfit.h"

/* A subject at its best random effects. It is also where the next search starts from. */
typedef struct {
    double objective;
    double *u;
    double *places; /* each eta plus its centre */
    Misfit misfit;
    double *curvature; /* D's Hessian by eta, as far as it is known */
    Basin basin;
    bool exact; /* the misfit's J is Laplace's */
} Individual;

/* A model, ready to evaluate. */
typedef struct {
    Model model;
    double *root; /* L */
} Point;

Point *point_new(Pool *pool, const Model *model);
Individual *individuals_new(Pool *pool, size_t count, size_t n);
void individual_copy(Individual *to, const Individual *from, size_t n);

/* In these, the evaluator has been set to the subject and to the point's model. */

/* Searches from a u, in its basin. The objective is infinite if the model cannot predict there. */
void individual_solve(Evaluator *evaluator, const Point *point, const double *start,
                      Individual *individual);
/* Searches afresh from zero, and in every basin within reach. */
void individual_explore(Evaluator *evaluator, const Point *point, Individual *individual);
/* Searches from where the solution under a nearby model suggests. */
void individual_follow(Evaluator *evaluator, const Point *point, const Individual *before,
                       Individual *individual);
/*
 * The objective's derivatives by the terms: by an element of L for a variance or covariance, and
 * otherwise by the value. `steps` are changes of each that hardly matter, and that it can bear.
 * `values` is a copy of the model's that the evaluator uses. Also refines the curvature.
 */
void individual_gradient(Evaluator *evaluator, const Point *point, double *values,
                         Individual *individual, const ModelTerm *terms, const double *steps,
                         size_t count, double *gradient);

/* Near the root of the rounding error, which balances the two errors of a forward difference. */
static inline double gradient_nudge(const Model *model)
{
    return model->method.kind == METHOD_LAPLACE ? 2e-6 : 1e-7;
}

/* L u. */
void point_etas(const Point *point, const double *u, double *etas);
/* identity I + L' A L. */
void point_project(const Point *point, const double *a, double identity, double *result);
/*
 * L (I + L' J L)^-1, and that times L', which is the covariance of the etas given the data. Leaves
 * the factor of the matrix in brackets. False if that has none.
 */
bool point_condition(const Point *point, const double *information, double *factor, double *spread,
                     double *conditional);

#endif
