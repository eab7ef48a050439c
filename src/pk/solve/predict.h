/* One subject's predictions under any model, with their derivatives by the etas. */
#ifndef PKCOV_PK_SOLVE_PREDICT_H
#define PKCOV_PK_SOLVE_PREDICT_H

#include "pk/code/compiled.h"
#include "pk/solve/dual.h"
#include "pk/solve/frame.h"
#include "pkcov/base/team.h"

/* Which of a routine's slopes the directions of a Dual are. */
typedef struct {
    size_t offsets[DUAL_SLOPES];
    Slopes used; /* 1 for a direction that is in use, else 0 */
} Lanes;

typedef struct Solver Solver;
typedef struct Pending Pending;

/* It has room for any subject of a design. Whatever cannot be predicted is NaN. */
typedef struct {
    Pool *pool;
    const Program *program;
    const Model *model;
    const Subject *subject;
    const Team *team;              /* whose cancellation ends a long solution; or NULL */
    const double *values;          /* the model's, unless a caller has its own */
    double boosts[MAX_PARAMETERS]; /* added to the logs of the parameters' factors */

    /* For each sample. A slope has a value for each eta. */
    double *means, *variances; /* see SAMPLE_MEAN and SAMPLE_VARIANCE */
    double *slopes, *variance_slopes;
    double *shown;  /* the prediction on the scale of DV, also where Y is a likelihood */
    double *levels; /* the same, but never as a logarithm */

    /* The rest is for the files of this folder. */
    Factors factors;
    Frame star, general, sampling;
    Frame *kinetics; /* whichever of the first two serves this subject */
    Dual *amounts;   /* by sample, pass and amount read */
    size_t passes;
    Lanes lanes[MAX_ETAS / DUAL_SLOPES]; /* by pass */
    Solver *solver;                      /* made when it is first needed */
    Pending *queue;
    size_t queue_room;
} Predictor;

/* It is not to be copied. The model must outlive its use. */
Predictor *predictor_new(Pool *pool, const Model *model, const PkDesign *design);
/* Takes a model of the same structure, or the changes in `values`. predictor_set must follow. */
void predictor_use(Predictor *predictor, const Model *model, const double *values);
void predictor_set(Predictor *predictor, const Subject *subject);
/* Fills the means and variances, and either their slopes or what is shown and the levels. */
void predict(Predictor *predictor, const double *etas, bool sloped);
/* The same from the last amounts, after a change of values that do not act on those. */
void predict_again(Predictor *predictor, const double *etas);
/* The program's parameters at one of the subject's records. */
void predict_parameters(Predictor *predictor, const double *etas, size_t record,
                        double *parameters);

/* From 0. */
static inline size_t compartment_of(const Program *program, const Record *record)
{
    const ProgramSource *source = &program->facts.source;
    return (record->compartment                ? record->compartment
            : record->dose && !record->central ? source->default_dose
                                               : source->default_observation) -
           1;
}

/* The prediction's multiple of the one amount that it reads, if the program says that it is one. */
double predict_per_amount(Predictor *predictor, const double *etas);

/* walk.c: fills the amounts of one pass, with the slopes by up to DUAL_SLOPES of the program's
 * lanes. */
void walk_records(Predictor *predictor, size_t pass, bool sloped);

#endif
