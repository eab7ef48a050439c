/* Forward-mode derivatives: a number that carries its slopes in four directions. */
#ifndef PKCOV_PK_SOLVE_DUAL_H
#define PKCOV_PK_SOLVE_DUAL_H

#include <math.h>
#include <stddef.h>

/* Inlined wherever it is called with constant sizes, so that its loops unroll. */
#define SPECIALISED static inline __attribute__((always_inline))

enum {
    DUAL_SLOPES = 4
};

/* The vector that every x86-64 and Arm processor has. */
typedef double Pair __attribute__((vector_size(2 * sizeof(double))));

typedef struct {
    Pair low, high;
    double value;
} Dual;

static inline Dual dual(double value)
{
    return (Dual){.value = value};
}

static inline Dual dual_variable(double value, size_t direction)
{
    static const Dual units[DUAL_SLOPES] = {
        {.low = {1, 0}}, {.low = {0, 1}}, {.high = {1, 0}}, {.high = {0, 1}}};
    return (Dual){units[direction].low, units[direction].high, value};
}

/* A function of x, given its value and its derivative there. */
static inline Dual dual_chain(Dual x, double value, double derivative)
{
    return (Dual){x.low * derivative, x.high * derivative, value};
}

static inline Dual dual_add(Dual a, Dual b)
{
    return (Dual){a.low + b.low, a.high + b.high, a.value + b.value};
}

static inline Dual dual_sub(Dual a, Dual b)
{
    return (Dual){a.low - b.low, a.high - b.high, a.value - b.value};
}

static inline Dual dual_scale(Dual a, double factor)
{
    return dual_chain(a, a.value * factor, factor);
}

static inline Dual dual_mul(Dual a, Dual b)
{
    return (Dual){a.low * b.value + b.low * a.value, a.high * b.value + b.high * a.value,
                  a.value * b.value};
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
