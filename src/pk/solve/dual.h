/* Forward-mode derivatives: a number that carries its slopes in four directions. */
#ifndef PKCOV_PK_SOLVE_DUAL_H
#define PKCOV_PK_SOLVE_DUAL_H

#include <math.h>
#include <stdbool.h>
#include <stddef.h>

/* Inlined wherever it is called with constant sizes, so that its loops unroll. */
#define SPECIALISED static inline __attribute__((always_inline))

enum {
    DUAL_SLOPES = 4
};

/* One vector where the processor has so wide a one. It may lie wherever a double may. */
typedef double Slopes
    __attribute__((vector_size(DUAL_SLOPES * sizeof(double)), aligned(sizeof(double)), may_alias));

typedef struct {
    Slopes slopes;
    double value;
} Dual;

static inline Dual dual(double value)
{
    return (Dual){.value = value};
}

static inline bool dual_moves(Dual x)
{
    bool moves = false;
    for (size_t i = 0; i < DUAL_SLOPES; i++)
        moves |= x.slopes[i] != 0;
    return moves;
}

/* A function of x, given its value and its derivative there. */
static inline Dual dual_chain(Dual x, double value, double derivative)
{
    return (Dual){x.slopes * derivative, value};
}

static inline Dual dual_add(Dual a, Dual b)
{
    return (Dual){a.slopes + b.slopes, a.value + b.value};
}

static inline Dual dual_sub(Dual a, Dual b)
{
    return (Dual){a.slopes - b.slopes, a.value - b.value};
}

static inline Dual dual_scale(Dual a, double factor)
{
    return dual_chain(a, a.value * factor, factor);
}

static inline Dual dual_mul(Dual a, Dual b)
{
    return (Dual){a.slopes * b.value + b.slopes * a.value, a.value * b.value};
}

static inline Dual dual_inverse(Dual a)
{
    double inverse = 1 / a.value;
    return dual_chain(a, inverse, -inverse * inverse);
}

static inline Dual dual_div(Dual a, Dual b)
{
    return dual_mul(a, dual_inverse(b));
}

static inline Dual dual_exp(Dual a)
{
    double value = exp(a.value);
    return dual_chain(a, value, value);
}

static inline Dual dual_sqrt(Dual a)
{
    double root = sqrt(a.value);
    return dual_chain(a, root, 0.5 / root);
}

#endif
