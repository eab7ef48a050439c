/*
 * Differential equations with their forward sensitivities S' = J S + df/deta, on GSL's steppers:
 * Cash and Karp's Runge-Kutta pair, and backward differences once that is held back by stiffness.
 * The step is a smooth function of the model, so that differences of two solutions are smooth too.
 */
#include "pk/solve/solver.h"

#include <gsl/gsl_errno.h>
#include <gsl/gsl_odeiv2.h>

enum {
    WIDTH = 1 + DUAL_SLOPES,
    MOST_STEPS = 50000,    /* of one solution, and as many again for each hundred of its events */
    IMPLICIT_COST = 10,    /* of a step, in those */
    STIFF_STEPS = 15,      /* in a row at the edge of stability */
    WORTH_SWITCHING = 200, /* steps that such a span would still take */
};

/* Of the pair's lower order. The step takes the higher, which errs about ten times less. */
static const double tolerance = 1e-5;
/* An amount under this share of its peak counts as that much. One that no sample reads matters only
 * through the others. */
static const double negligible = 1e-6, unread = 1e-2;

/* The vector holds the amounts, and then each one's slopes if it has any. */
struct Integrator {
    Solver *solver;
    const Dual *rates;
    gsl_odeiv2_system systems[2]; /* without and with the slopes */
    gsl_odeiv2_step *steppers[2];

    double step, peaks[MAX_COMPARTMENTS], shares[MAX_COMPARTMENTS];
    long steps_left;
};

static const double *evaluate(const Solver *solver, double time, const double *amounts)
{
    const Routine *routine = solver->frame->routine;
    double *registers = solver->frame->registers;
    routine_load(routine, LEAF_AMOUNT, amounts, registers);
    routine_load(routine, LEAF_TIME, &time, registers);
    routine_run(routine, STAGE_AMOUNT, registers);
    return registers;
}

static int derivatives(double time, const double *y, double *changes, void *context)
{
    Integrator *integrator = context;
    const Solver *solver = integrator->solver;
    const General *general = &solver->program->general;
    size_t n = solver->program->compartments, stride = 1 + solver->program->etas;
    const double *registers = evaluate(solver, time, y);
    const Register *root = solver_root(solver, 0);
    Slopes slopes[MAX_COMPARTMENTS];
    for (size_t i = 0; i < n; i++, root += stride) {
        Dual change = dual_add(lanes_read(&solver->lanes, registers, root), integrator->rates[i]);
        changes[i] = change.value;
        slopes[i] = change.slopes;
    }
    for (size_t e = 0; solver->sloped && e < general->entry_count; e++, root += stride)
        slopes[general->entries[e].row] +=
            registers[*root] * ((const Slopes *)(y + n))[general->entries[e].column];
    if (solver->sloped)
        memcpy(changes + n, slopes, n * sizeof *slopes);
    return GSL_SUCCESS;
}

/* Without the slopes' dependence on the amounts, which the corrector can do without. */
static int jacobian(double time, const double *y, double *matrix, double *by_time, void *context)
{
    const Solver *solver = ((Integrator *)context)->solver;
    const General *general = &solver->program->general;
    size_t n = solver->program->compartments, size = solver->sloped ? WIDTH * n : n;
    const double *registers = evaluate(solver, time, y);
    memset(matrix, 0, size * size * sizeof *matrix);
    memset(by_time, 0, size * sizeof *by_time);
    for (size_t e = 0; e < general->entry_count; e++) {
        size_t row = general->entries[e].row, column = general->entries[e].column;
        double value = matrix[row * size + column] = registers[*solver_root(solver, n + e)];
        for (size_t k = 0; solver->sloped && k < DUAL_SLOPES; k++)
            matrix[(n + row * DUAL_SLOPES + k) * size + n + column * DUAL_SLOPES + k] = value;
    }
    return GSL_SUCCESS;
}

static void free_stepper(void *stepper)
{
    gsl_odeiv2_step_free(stepper);
}

Integrator *integrator_new(Pool *pool, Solver *solver)
{
    Integrator *integrator = POOL_NEW(pool, Integrator, 1);
    *integrator = (Integrator){solver};
    for (size_t sloped = 0; sloped < 2; sloped++) {
        size_t size = solver->program->compartments * (sloped ? WIDTH : 1);
        integrator->systems[sloped] = (gsl_odeiv2_system){derivatives, jacobian, size, integrator};
        integrator->steppers[sloped] = must_have(gsl_odeiv2_step_alloc(gsl_odeiv2_step_rkck, size));
        pool_defer(pool, free_stepper, integrator->steppers[sloped]);
    }
    return integrator;
}

void integrator_restart(Solver *solver, const Subject *subject)
{
    Integrator *integrator = solver->integrator;
    memset(integrator->peaks, 0, sizeof integrator->peaks);
    integrator->step = INFINITY;
    const Program *program = solver->program;
    uint64_t read = 0;
    for (size_t k = 0; k < program->sampling.read_count; k++) {
        size_t amount = program->sampling.reads[k];
        read |= amount < program->compartments
                    ? 1ULL << amount
                    : subject->sampled >> 1 |
                          (subject->sampled & 1) << (program->facts.source.default_observation - 1);
    }
    for (size_t i = 0; i < program->compartments; i++)
        integrator->shares[i] = read >> i & 1 ? negligible : unread;
    integrator->steps_left = team_cancelled(solver->team)
                                 ? 0
                                 : MOST_STEPS + MOST_STEPS / 100 * (long)subject->event_count;
}

/* The size that each amount's error is set against, at the least. */
static void find_floors(Integrator *integrator, const double *y, size_t n, double *floors)
{
    double largest = 1e-200;
    for (size_t i = 0; i < n; i++) {
        double size = fabs(y[i]); // NOLINT(clang-analyzer-core.CallAndMessage): all n are set
        integrator->peaks[i] = size > integrator->peaks[i] ? size : integrator->peaks[i];
        largest = integrator->peaks[i] > largest ? integrator->peaks[i] : largest;
    }
    for (size_t i = 0; i < n; i++)
        floors[i] = integrator->shares[i] * integrator->peaks[i] + 1e-3 * negligible * largest;
}

static bool run_implicit(Integrator *integrator, double *y, double time, double end)
{
    const Solver *solver = integrator->solver;

    size_t n = solver->program->compartments, size = integrator->systems[solver->sloped].dimension;
    double floors[MAX_COMPARTMENTS] = {0}, scales[WIDTH * MAX_COMPARTMENTS];
    find_floors(integrator, y, n, floors);
    for (size_t i = 0; i < size; i++)
        scales[i] = i < n
                        ? floors[i]
                        : floors[(i - n) / DUAL_SLOPES] / integrator->shares[(i - n) / DUAL_SLOPES];
    gsl_odeiv2_driver *driver = must_have(gsl_odeiv2_driver_alloc_scaled_new(
        &integrator->systems[solver->sloped], gsl_odeiv2_step_msbdf, integrator->step / 100,
        tolerance / 1000, tolerance / 1000, 1, 0, scales));
    gsl_odeiv2_driver_set_nmax(driver, (unsigned long)integrator->steps_left / IMPLICIT_COST + 1);
    int status = gsl_odeiv2_driver_apply(driver, &time, end, y);
    integrator->steps_left -= IMPLICIT_COST * (long)driver->n;
    gsl_odeiv2_driver_free(driver);
    return status == GSL_SUCCESS;
}

/* The fastest rate in the system, as the last evaluation has it. */
static double fastest_rate(const Solver *solver)
{
    const General *general = &solver->program->general;
    double fastest = 0;
    for (size_t e = 0; e < general->entry_count; e++) {
        double rate =
            -solver->frame->registers[*solver_root(solver, solver->program->compartments + e)];
        fastest = general->entries[e].row == general->entries[e].column && rate > fastest ? rate
                                                                                          : fastest;
    }
    return fastest;
}

static bool run_explicit(Integrator *integrator, double *y, double time, double end)
{
    const Solver *solver = integrator->solver;
    const gsl_odeiv2_system *system = &integrator->systems[solver->sloped];
    size_t n = solver->program->compartments, bytes = system->dimension * sizeof(double);
    double tried[WIDTH * MAX_COMPARTMENTS], errors[WIDTH * MAX_COMPARTMENTS],
        floors[MAX_COMPARTMENTS];
    for (int held = 0; time < end;) {
        if (integrator->steps_left-- <= 0)
            return false;
        if (held >= STIFF_STEPS && end - time > WORTH_SWITCHING * integrator->step)
            return run_implicit(integrator, y, time, end);
        double step = integrator->step < end - time ? integrator->step : end - time, worst = 1e-10;
        memcpy(tried, y, bytes);
        gsl_odeiv2_step_apply(integrator->steppers[solver->sloped], time, step, tried, errors, NULL,
                              NULL, system);
        find_floors(integrator, y, n, floors);
        for (size_t i = 0; i < n; i++) {
            double size = fabs(y[i]) > fabs(tried[i]) ? fabs(y[i]) : fabs(tried[i]);
            double error = fabs(errors[i]) / (tolerance * (size + floors[i]));
            worst = error > worst ? error : isnan(error) ? INFINITY : worst;
        }
        /* From 0.1 to 5. */
        double factor = 0.85 * powf(worst > 4e4      ? 4e4F
                                    : worst < 1.4e-4 ? 1.4e-4F
                                                     : (float)worst,
                                    -0.2F);
        if (worst <= 1) {
            memcpy(y, tried, bytes);
            time = step == end - time ? end : time + step;
            held = step * fastest_rate(solver) > 1 ? held + 1 : 0;
        } else if (time + factor * step == time) {
            return false;
        }
        /* A step that the end cut short says little about the next. */
        integrator->step = worst <= 1 && time == end && isfinite(integrator->step)
                               ? fmax(integrator->step, factor * step)
                               : factor * step;
    }
    return true;
}

void integrator_advance(Solver *solver, Compartments *state, double from, double to)
{
    size_t n = solver->program->compartments;
    double y[WIDTH * MAX_COMPARTMENTS], sum = 0;
    for (size_t i = 0; i < n; i++) {
        sum += y[i] = state->amounts[i].value;
        ((Slopes *)(y + n))[i] = state->amounts[i].slopes;
    }
    solver->integrator->rates = state->rates;
    bool solved = isfinite(sum) && run_explicit(solver->integrator, y, from, to);
    for (size_t i = 0; i < n; i++) {
        state->amounts[i].value = solved ? y[i] : NAN;
        state->amounts[i].slopes = ((Slopes *)(y + n))[i];
    }
}

void integrator_change(const Solver *solver, const Compartments *state, double time,
                       double *changes)
{
    size_t n = solver->program->compartments;
    for (size_t i = 0; i < n; i++)
        changes[i] = state->amounts[i].value;
    const double *registers = evaluate(solver, time, changes);
    for (size_t i = 0; i < n; i++)
        changes[i] = registers[*solver_root(solver, i)] + state->rates[i].value;
}
