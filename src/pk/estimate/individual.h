/*
 * One subject's share of the FOCE-I objective. With omega = L L' and eta = L u it is
 *     D(u) + u'u + ln |I + L' J L|    at the u that minimises the first two terms,
 * where D = sum [ln R + (y - f)^2 / R] and J = sum g g' [1 / R + (dR/df)^2 / (2 R^2)]. That equals
 * the usual form, and stays regular when a variance is zero or a correlation is one.
 *
 * With a random effect on the lag, D has a corner wherever the lag meets a sampling time, and J
 * jumps there. So u is sought in each basin between two such times, held in by stiff walls, and
 * the basin with the lowest objective counts. That makes the objective continuous in the model.
 */
#ifndef PKCOV_PK_ESTIMATE_INDIVIDUAL_H
#define PKCOV_PK_ESTIMATE_INDIVIDUAL_H

#include "pk/solve/dual.h"
#include "pk/solve/predict.h"

typedef Vector Square[PK_PARAMETERS];

/* Times the square of a log lag beyond a wall. It lets the lag past by about a thousandth. */
#define WALL_STIFFNESS 1e4

/* D, with its gradient and J by eta. */
typedef struct {
    double value;
    Vector gradient;
    Square information;
    bool walled; /* the lag presses on a wall, which counts in D and its gradient but not in J */
} Misfit;

/* A subject at its best random effects. It is also where the next search starts from. */
typedef struct {
    double objective;

    Vector u;
    Vector logs; /* of the parameters, by eta */
    Misfit misfit;
    Square curvature; /* D's Hessian by eta, as far as it is known */
    Basin basin;
} Individual;

/* A model, ready to evaluate. */
typedef struct {
    Model model;
    Square root; /* L */
} Point;

/* In these, the predictor has been set to the subject and to the point's model. */

/* Searches from a u, in its basin. The objective is infinite if the model cannot predict there. */
void individual_solve(Predictor *predictor, const Point *point, const Vector start,
                      Individual *individual);
/* Searches afresh from zero, and in every basin within reach. */
void individual_explore(Predictor *predictor, const Point *point, Individual *individual);
/* Searches from where the solution under a nearby model suggests. */
void individual_follow(Predictor *predictor, const Point *point, const Individual *before,
                       Individual *individual);
/*
 * The objective's derivatives by the terms: by the log of a typical value, by an element of L for
 * a variance or covariance, and otherwise by the value. Also refines the curvature.
 */
void individual_gradient(Predictor *predictor, const Point *point, Individual *individual,
                         const ModelTerm *terms, size_t count, double *gradient);

/* What the two files of this interface share. */

/* L u, by Parameter. */
void point_shift(const Point *point, const Vector u, Vector shift);
/* The values and their slopes by the random effects. Beyond the basin they run on straight. */
void predict_in_basin(Predictor *predictor, const Vector shift);
/* From the predictor's values and slopes. */
void misfit_of(const Predictor *predictor, Misfit *misfit);
/* identity I + L' A L. */
void point_project(const Point *point, const Vector *a, double identity, Square result);

#endif
