#include "pk/solve/solver.h"

enum {
    MOST_DOUBLINGS = 40, /* of a linear system's doses, to steady state */
    MOST_CYCLES = 2000,  /* of any other's */
};

Solver *solver_new(Pool *pool, const Program *program, Frame *frame)
{
    Solver *solver = POOL_NEW(pool, Solver, 1);
    *solver = (Solver){program, .frame = frame};
    if (program->facts.linear)
        solver->powers = powers_new(pool, program);
    else
        solver->integrator = integrator_new(pool, solver);
    return solver;
}

void solver_restart(Solver *solver, const Subject *subject)
{
    if (solver->integrator)
        integrator_restart(solver, subject);
}

void solver_refresh(Solver *solver)
{
    if (solver->powers)
        powers_refresh(solver);
}

/* A moment that moves with the etas takes the amounts along, at the rate that they change. */
static void follow_moment(const Solver *solver, Compartments *state, Dual time, double sign)
{
    if (!dual_moves(time))
        return;
    double changes[MAX_COMPARTMENTS];
    if (solver->powers)
        powers_change(solver, state, changes);
    else
        integrator_change(solver, state, time.value, changes);
    for (size_t i = 0; i < solver->program->compartments; i++)
        state->amounts[i] = dual_add(state->amounts[i], dual_chain(time, 0, sign * changes[i]));
}

void solver_advance(Solver *solver, Compartments *state, Dual from, Dual to)
{
    follow_moment(solver, state, from, -1);
    if (solver->powers)
        powers_advance(solver, state->amounts, state->rates, to.value - from.value);
    else
        integrator_advance(solver, state, from.value, to.value);
    follow_moment(solver, state, to, 1);
}

static void run_cycle(Solver *solver, Compartments *state, size_t compartment, const Input *input,
                      double time)
{
    Dual start = dual(time), *rate = &state->rates[compartment];
    if (input->amount.value == 0) {
        *rate = input->rate;
    } else if (input->rate.value == 0) {
        state->amounts[compartment] = dual_add(state->amounts[compartment], input->amount);
    } else {
        double overlaps = input_overlaps(input);
        Dual stop = dual_add(input->duration, dual(time - overlaps * input->interval));
        *rate = dual_scale(input->rate, overlaps + 1);
        solver_advance(solver, state, start, stop);
        *rate = dual_scale(input->rate, overlaps);
        start = stop;
    }
    solver_advance(solver, state, start, dual(time + input->interval));
    *rate = dual(0);
}

/* One that nothing leaves, such as an AUC, has no steady state and does not count. */
static double largest_change(const Solver *solver, const Dual *before, const Dual *after)
{
    const General *general = &solver->program->general;
    double largest = 0;
    for (const Entry *entry = general->entries; entry < general->entries + general->entry_count;
         entry++) {
        size_t i = entry->row;
        if (entry->column == i)
            largest = fmax(largest, fabs(before[i].value / after[i].value - 1));
    }
    return largest;
}

void solver_steady(Solver *solver, Compartments *state, size_t compartment, const Input *input,
                   double time)
{
    size_t n = solver->program->compartments;
    const double jitter = 5e-5; /* of an ODE solver's steps, which no further cycle removes */
    double last = INFINITY;
    Dual before[MAX_COMPARTMENTS];
    if (solver->powers) {
        memset(state->amounts, 0, n * sizeof(Dual));
        run_cycle(solver, state, compartment, input, time);
    }
    for (int count = 0; count < (solver->powers ? MOST_DOUBLINGS : MOST_CYCLES); count++) {
        memcpy(before, state->amounts, n * sizeof(Dual));
        if (solver->powers) {
            /* Twice as many doses leave what these do, and that again from longer ago. */
            powers_advance(solver, state->amounts, NULL, ldexp(input->interval, count));
            for (size_t i = 0; i < n; i++)
                state->amounts[i] = dual_add(state->amounts[i], before[i]);
        } else {
            run_cycle(solver, state, compartment, input, time);
        }
        double change = largest_change(solver, before, state->amounts);
        if (solver->powers ? change <= 1e-9 : change <= 1e-8 || (change < jitter && change >= last))
            return;
        last = change;
    }
    for (size_t i = 0; i < n; i++)
        state->amounts[i].value = NAN;
}
