/* A population at large, as centile charts by age and sex, and a table's columns matched to it. */
#ifndef PKCOV_GENERATE_REFERENCE_H
#define PKCOV_GENERATE_REFERENCE_H

#include "pkcov/table/table.h"

/* A quantity's logarithm at one age: normal on each side of its median, with an SD for each. */
typedef struct {
    double median, below, above;
    double r; /* of weight's score with height's */
} Norm;

static inline double norm_score(Norm norm, double log_value)
{
    return (log_value - norm.median) / (log_value < norm.median ? norm.below : norm.above);
}

static inline double norm_log_value(Norm norm, double score)
{
    return norm.median + score * (score < 0 ? norm.below : norm.above);
}

/* The score of the 95th centile. */
#define SCORE_95 1.6448536

typedef struct {
    const char *name, *unit;
    Meaning meaning;
    double molar_mass;       /* NaN unless it is known */
    double youngest, oldest; /* in years */
    const Norm *norms[SEXES];
} Quantity;

typedef struct {
    const char *name;
    Quantity *quantities;
    size_t count;
    const Quantity *people; /* how many there are of each age, or NULL */
} Reference;

/* From lines of centiles, as in the bundled file, or from subjects. It keeps nothing of `table`. */
const Reference *reference_new(Pool *pool, const char *name, const Table *table, Error *error);
/* Beyond its ages, that of the nearest. */
Norm quantity_norm(const Quantity *quantity, Sex sex, double years);

typedef struct {
    const Quantity *quantity; /* NULL unless the column is matched */
    double log_ratio;         /* from the column's unit to the quantity's */
    const Quantity *known;    /* the same, matched or not */
    const char *obstacle;     /* why a column that the reference knows is not matched, or NULL */
} Match;

typedef struct {
    const Reference *reference;
    size_t age;
    double years; /* in one unit of age */
    double shift; /* half a unit, where children's ages are in completed ones */
    int sex;      /* a column, or -1 */
    Sex *sexes;   /* by its level */
    Match *of;    /* by column */
    Texts notes;
} Matching;

/* NULL, with the reason, if the table has no age to go by. */
const Matching *reference_match(Pool *pool, const Reference *reference, const Table *table,
                                Error *error);
/* Of a matched column, in its own unit, at an age in the table's. */
Norm matching_norm(const Matching *matching, size_t column, Sex sex, double age);
/* `levels` are the values of the column of sex, or NULL. */
Sex matching_sex(const Matching *matching, const double *levels, size_t row);
Norm matching_norm_of_row(const Matching *matching, const Table *table, size_t column, size_t row);

#endif
