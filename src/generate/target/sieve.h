/* Criteria that a drawn subject must meet to be kept. */
#ifndef PKCOV_GENERATE_TARGET_SIEVE_H
#define PKCOV_GENERATE_TARGET_SIEVE_H

#include "generate/target/target.h"

typedef enum {
    CRITERION_CONDITION,
    CRITERION_BOUNDS,
    CRITERION_POSSIBLE, /* no impossible pair of levels */
    CRITERION_INEQUALITY,
    CRITERION_AS_GIVEN, /* for a method that cannot be steered */
} CriterionKind;

typedef struct {
    CriterionKind kind;
    const char *text;
    const Expression *condition;
    size_t column;
    double low, high;
    const UnseenPairs *gap;
    const Inequality *rule;
} Criterion;

typedef struct {
    Criterion *criteria;
    size_t count;
} Sieve;

/* How the draws have fared. */
typedef struct {
    size_t drawn, passed;
    size_t *meeting; /* each criterion on its own */
} SieveTally;

/* Adds each part of `a & b` apart, so that a failure can name the one at fault. */
bool sieve_require(Pool *pool, Sieve *sieve, const char *text, const Table *table, Error *error);
/* Adds what every usable subject must meet: possible pairs, the source's inequalities, and derived
 * values that exist. */
void sieve_require_sense(Pool *pool, Sieve *sieve, const Source *source, CheckedTarget *checked);

/* Which rows pass. `wanted` holds the given values that the rows should have. */
bool *sieve_sift(Pool *pool, const Sieve *sieve, const Table *rows, const Table *wanted,
                 SieveTally *tally);
/* Says which criterion is hardest to meet, and its acceptance rate. Returns false. */
bool sieve_blame(const Sieve *sieve, const Source *source, const SieveTally *tally, Error *error);

#endif
