/*
 * A linear system by its matrix exponential, with scaling and squaring (Moler and Van Loan 2003).
 * The squares exp(K h), exp(2 K h) and so on are kept, so a span costs a product with a vector for
 * each of its binary digits. Unlike eigenvalues, this holds for a chain of equal transit rates.
 */
#include "pk/solve/solver.h"

enum {
    MOST_LEVELS = 100,
    MOST_TERMS = 14, /* of the series, which then errs by under 1e-19 */
};

struct Powers {
    size_t n;
    Dual *rates;     /* by entry */
    Dual *constants; /* by compartment */
    double step;     /* h: a power of 2, with the norm of K h at most a quarter */
    Dual *squares;   /* by level, row and column */
    double *losses;  /* the last one's diagonal less 1, which keeps the digits of a slow rate */
    int known;       /* levels */
};

Powers *powers_new(Pool *pool, const Program *program)
{
    size_t n = program->compartments;
    Powers *powers = POOL_NEW(pool, Powers, 1);
    *powers =
        (Powers){n, POOL_NEW(pool, Dual, program->general.entry_count), POOL_NEW(pool, Dual, n),
                 .squares = POOL_NEW(pool, Dual, MOST_LEVELS * n * n), POOL_NEW(pool, double, n)};
    return powers;
}

void powers_refresh(Solver *solver)
{
    Powers *powers = solver->powers;
    const General *general = &solver->program->general;
    double sums[MAX_COMPARTMENTS] = {0}, norm = 1e-9;
    for (size_t i = 0; i < powers->n; i++)
        powers->constants[i] =
            lanes_read(&solver->lanes, solver->frame->registers, solver_root(solver, i));
    for (size_t e = 0; e < general->entry_count; e++) {
        powers->rates[e] = lanes_read(&solver->lanes, solver->frame->registers,
                                      solver_root(solver, powers->n + e));
        norm = fmax(norm, sums[general->entries[e].column] += fabs(powers->rates[e].value));
    }
    powers->step = isfinite(norm) ? ldexp(1, -ilogb(norm) - 3) : NAN;
    powers->known = 0;
}

static bool is_zero(Dual a)
{
    return a.value == 0 && !dual_moves(a);
}

/* Adds the series of exp(K t) - I on `amounts`, and that of its integral on `inflow`, to `sum`. */
static void add_series(const Solver *solver, const Dual *amounts, const Dual *inflow, double time,
                       Dual *sum, size_t stride)
{
    const Powers *powers = solver->powers;
    const Entry *entries = solver->program->general.entries;
    size_t n = powers->n;
    Dual buffers[2][MAX_COMPARTMENTS];
    memcpy(buffers[0], amounts, n * sizeof(Dual));
    for (int k = 1; k <= MOST_TERMS; k++) {
        Dual *term = buffers[k % 2], *last = buffers[1 - k % 2];
        for (size_t i = 0; i < n; i++)
            term[i] = k == 1 && inflow ? inflow[i] : dual(0);
        for (size_t e = 0; e < solver->program->general.entry_count; e++)
            term[entries[e].row] =
                dual_add(term[entries[e].row], dual_mul(powers->rates[e], last[entries[e].column]));
        for (size_t i = 0; i < n; i++) {
            term[i] = dual_scale(term[i], time / k);
            sum[i * stride] = dual_add(sum[i * stride], term[i]);
        }
    }
}

static void find_first(const Solver *solver)
{
    Powers *powers = solver->powers;
    size_t n = powers->n;
    Dual unit[MAX_COMPARTMENTS];
    memset(powers->squares, 0, n * n * sizeof(Dual));
    for (size_t column = 0; column < n; column++) {
        for (size_t i = 0; i < n; i++)
            unit[i] = dual(i == column);
        add_series(solver, unit, NULL, powers->step, &powers->squares[column], n);
        powers->losses[column] = powers->squares[column * n + column].value++;
    }
}

static void square(Powers *powers, const Dual *from, Dual *to)
{
    size_t n = powers->n;
    memset(to, 0, n * n * sizeof(Dual));
    for (size_t i = 0; i < n; i++) {
        double returned = 0;
        for (size_t k = 0; k < n; k++) {
            if (is_zero(from[i * n + k]))
                continue;
            returned += k == i ? 0 : from[i * n + k].value * from[k * n + i].value;
            for (size_t j = 0; j < n; j++)
                to[i * n + j] = dual_add(to[i * n + j], dual_mul(from[i * n + k], from[k * n + j]));
        }
        powers->losses[i] = powers->losses[i] * (2 + powers->losses[i]) + returned;
        if (powers->losses[i] > -0.5)
            to[i * n + i].value = 1 + powers->losses[i];
    }
}

static const Dual *power_at(const Solver *solver, int level)
{
    Powers *powers = solver->powers;
    size_t size = powers->n * powers->n;
    for (; powers->known <= level; powers->known++) {
        if (powers->known == 0)
            find_first(solver);
        else
            square(powers, &powers->squares[(powers->known - 1) * size],
                   &powers->squares[powers->known * size]);
    }
    return &powers->squares[level * size];
}

/* vector = matrix vector + added, which may be the vector or NULL. */
static void transform(const Dual *matrix, size_t n, Dual *vector, const Dual *added)
{
    Dual result[MAX_COMPARTMENTS];
    for (size_t i = 0; i < n; i++) {
        Dual sum = added ? added[i] : dual(0);
        for (size_t j = 0; j < n; j++)
            sum = dual_add(sum, dual_mul(matrix[i * n + j], vector[j]));
        result[i] = sum;
    }
    memcpy(vector, result, n * sizeof(Dual));
}

void powers_advance(Solver *solver, Dual *amounts, const Dual *rates, double span)
{
    const Powers *powers = solver->powers;
    size_t n = powers->n;
    double steps = floor(span / powers->step), rest = span - steps * powers->step;
    if (!(steps < ldexp(1, MOST_LEVELS))) {
        for (size_t i = 0; i < n; i++)
            amounts[i].value = NAN;
        return;
    }
    Dual inflow[MAX_COMPARTMENTS],
        gained[MAX_COMPARTMENTS]; /* from the inflow, over a level's span */
    bool fed = false;
    for (size_t i = 0; i < n; i++) {
        inflow[i] = rates ? dual_add(rates[i], powers->constants[i]) : dual(0);
        gained[i] = dual(0);
        fed |= !is_zero(inflow[i]);
    }
    if (rest > 0)
        add_series(solver, amounts, inflow, rest, amounts, 1);
    if (fed && steps > 0)
        add_series(solver, gained, inflow, powers->step, gained, 1);
    for (int level = 0; steps > 0; level++) {
        double half = floor(steps / 2);
        if (steps > 2 * half)
            transform(power_at(solver, level), n, amounts, fed ? gained : NULL);
        steps = half;
        if (fed && steps > 0)
            transform(power_at(solver, level), n, gained, gained);
    }
}

void powers_change(const Solver *solver, const Compartments *state, double *changes)
{
    const Powers *powers = solver->powers;
    const General *general = &solver->program->general;
    for (size_t i = 0; i < powers->n; i++)
        changes[i] = state->rates[i].value + powers->constants[i].value;
    for (size_t e = 0; e < general->entry_count; e++)
        changes[general->entries[e].row] +=
            powers->rates[e].value * state->amounts[general->entries[e].column].value;
}
