/* Amounts without a closed form: any linear system, or any differential equations. */
#ifndef PKCOV_PK_SOLVE_SOLVER_H
#define PKCOV_PK_SOLVE_SOLVER_H

#include "pk/solve/kinetics.h"
#include "pk/solve/predict.h"

static inline Dual lanes_read(const Lanes *lanes, const double *registers, const Register *root)
{
    Slopes slopes;
    for (size_t i = 0; i < DUAL_SLOPES; i++)
        slopes[i] = registers[root[lanes->offsets[i]]];
    return (Dual){slopes * lanes->used, registers[*root]};
}

typedef struct {
    Dual amounts[MAX_COMPARTMENTS];
    Dual rates[MAX_COMPARTMENTS]; /* of the running infusions */
} Compartments;

typedef struct Powers Powers;
typedef struct Integrator Integrator;

struct Solver {
    const Program *program;
    const Team *team;
    Frame *frame;
    Lanes lanes;
    bool sloped;
    Powers *powers;
    Integrator *integrator;
};

Solver *solver_new(Pool *pool, const Program *program, Frame *frame);
/* Call before a subject's records, and whenever the frame has entered another epoch. */
void solver_restart(Solver *solver, const Subject *subject);
void solver_refresh(Solver *solver);
void solver_advance(Solver *solver, Compartments *state, Dual from, Dual to);
/* Replaces the amounts by those just before a dose at `time`, after endless such doses. */
void solver_steady(Solver *solver, Compartments *state, size_t compartment, const Input *input,
                   double time);

/* The registers of DADT, and after those of the Jacobian's entries. */
static inline const Register *solver_root(const Solver *solver, size_t index)
{
    return with_slopes(solver->program, solver->frame->routine,
                       solver->program->compartments * DOSING_KINDS + index);
}

/* For a subject whom the closed form serves, with the same parameters throughout. */
typedef struct {
    Kinetics kinetics;
    Input input;
    bool depot;
    double lag, per_scale;
} ClosedForm;

/* walk.c: false if the model cannot give that dose. */
bool walk_closed_form(Predictor *predictor, const double *etas, const Record *dose,
                      ClosedForm *form);

/* linear.c */
Powers *powers_new(Pool *pool, const Program *program);
void powers_refresh(Solver *solver);
/* `rates` may be NULL, to leave out the constant term too. */
void powers_advance(Solver *solver, Dual *amounts, const Dual *rates, double span);
void powers_change(const Solver *solver, const Compartments *state, double *changes);

/* ode.c */
Integrator *integrator_new(Pool *pool, Solver *solver);
void integrator_restart(Solver *solver, const Subject *subject);
void integrator_advance(Solver *solver, Compartments *state, double from, double to);
void integrator_change(const Solver *solver, const Compartments *state, double time,
                       double *changes);

#endif
