/* The arithmetic of abbreviated code. A condition is 1 or 0. */
#ifndef PKCOV_PK_CODE_OPERATION_H
#define PKCOV_PK_CODE_OPERATION_H

#include <math.h>
#include <stdint.h>

typedef enum {
    LEAF_NUMBER,
    LEAF_VALUE,  /* a slot of Model.values */
    LEAF_ITEM,   /* of the record */
    LEAF_FACTOR, /* by which covariate effects multiply a parameter */
    LEAF_CARRY,  /* what a variable was after the record before */
    LEAF_ETA,
    LEAF_EPS,
    LEAF_AMOUNT, /* in a compartment; the one past the last is F */
    LEAF_TIME,
    LEAF_REFUSED, /* what pkcov cannot compute, which is a fault only if it is needed */

    DO_NEGATE,
    DO_NOT,
    DO_EXP,
    DO_LOG,
    DO_SQRT,
    DO_ABS,
    DO_SIN,
    DO_COS,
    DO_TAN,
    DO_ASIN,
    DO_ACOS,
    DO_ATAN,
    DO_INT,
    DO_PHI,
    DO_LOG_PHI,
    DO_GAMLN,
    DO_DIGAMMA,

    DO_ADD,
    DO_SUBTRACT,
    DO_MULTIPLY,
    DO_DIVIDE,
    DO_POWER,
    DO_LESS,
    DO_AT_MOST,
    DO_EQUAL,
    DO_AND,
    DO_OR,

    DO_CHOOSE,
} Operation;

static inline int operand_count(Operation operation)
{
    return operation < DO_NEGATE ? 0 : operation < DO_ADD ? 1 : operation < DO_CHOOSE ? 2 : 3;
}

/* Those that are too rare to inline. */
double operation_of_one(Operation operation, double a);

static inline __attribute__((always_inline)) double operation_value(Operation operation, double a,
                                                                    double b, const double *c)
{
    switch (operation) {
    case DO_ADD:
        return a + b;
    case DO_SUBTRACT:
        return a - b;
    case DO_MULTIPLY:
        return a * b;
    case DO_DIVIDE:
        return a / b;
    case DO_NEGATE:
        return -a;
    case DO_EXP:
        return exp(a);
    case DO_LOG:
        return log(a);
    case DO_POWER:
        return pow(a, b);
    case DO_LESS:
        return a < b;
    case DO_AT_MOST:
        return a <= b;
    case DO_EQUAL:
        return a == b;
    case DO_AND:
        return a != 0 && b != 0;
    case DO_OR:
        return a != 0 || b != 0;
    case DO_CHOOSE:
        return a != 0 ? b : *c;
    default:
        return operation_of_one(operation, a);
    }
}

#endif
