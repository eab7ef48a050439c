/* The objective of a whole design, as a function of a vector x of well-scaled unknowns. */
#ifndef PKCOV_PK_ESTIMATE_OBJECTIVE_H
#define PKCOV_PK_ESTIMATE_OBJECTIVE_H

#include "pk/estimate/individual.h"
#include "pkcov/numeric/minimiser.h"

/* What x is of a value, or for omega of an element of its root. */
typedef enum {
    SCALE_LINEAR, /* value / scale */
    SCALE_LOG,
    SCALE_ASINH,   /* asinh(value / scale): linear below the scale and logarithmic above */
    SCALE_SQUARED, /* the same of the value's square root */
} Scaling;

typedef struct {
    ModelTerm term;
    Scaling scaling;
    double scale;
    double low, high; /* of x */
} Unknown;

typedef struct {
    const PkDesign *design;
    Team *team;
    Unknown *unknowns;
    ModelTerm *terms; /* of the unknowns */
    size_t count;
    Point *point;           /* last evaluated */
    double *steps;          /* for the gradient's differences, by unknown */
    Individual *accepted;   /* where the searches for random effects start from */
    Individual *evaluated;  /* at `point` */
    double *scores;         /* each subject's gradient */
    Evaluator **evaluators; /* for each worker */
    double *values;         /* for each worker, the point's to disturb */
    size_t subjects_per_unit;
} Objective;

/* `model` gives the structure, the fixed values and the scale of the others. */
Objective *objective_new(Pool *pool, const Model *model, const PkDesign *design, Team *team);
/* The x of a model with the same structure, moved within the bounds. */
void objective_encode(const Objective *objective, const Model *model, double *x);
/* Sets the point without evaluating it. */
void objective_decode(Objective *objective, const double *x);

/* Evaluates a first x. `etas` holds eta_count guesses per subject, or is NULL. */
double objective_start(Objective *objective, const double *x, const double *etas);
/* Infinite where the model cannot predict, and after a cancellation. */
double objective_value(void *objective, const double *x);
/* Accepts the x that was evaluated last, and fills the gradient and the scores. */
void objective_gradient(void *context, const double *x, double *gradient);
/*
 * Searches each subject's random effects afresh, at the accepted x. Of two optima it keeps the one
 * that holds more of the likelihood. Returns whether any changed.
 */
bool objective_improve_etas(Objective *objective, const double *x);
/* Half the sum of the scores' outer products, which is near the Hessian at the optimum. */
void objective_outer_product(const Objective *objective, double *matrix);

/* Begins at the model's values. Its guess at the Hessian is that product (BHHH). */
Minimiser *objective_minimiser(Pool *pool, Objective *objective, const Model *model,
                               const double *etas);

#endif
