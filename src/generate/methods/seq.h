/* The parts of seq: each column is drawn given inputs made from the columns before it. */
#ifndef PKCOV_GENERATE_METHODS_SEQ_H
#define PKCOV_GENERATE_METHODS_SEQ_H

#include "generate/methods/method.h"
#include "generate/source/unseen_pairs.h"

enum {
    MAX_DF = 5,
    ROWS_PER_COEFFICIENT = 3,
    NO_COLUMN = -1,
};

typedef enum {
    SCALE_PLAIN,
    SCALE_ROOT,
    SCALE_LOG,
} NumberScale;

/* An earlier column as a predictor: a category's levels, or a natural spline of a number. */
typedef struct {
    size_t column;
    size_t df; /* 0 for a category, 1 for a straight line */
    NumberScale scale;
    double knots[MAX_DF + 1];
    double min, max; /* of the source */
    double reach;    /* the most that a steered value beyond them counts for; 0 if not steered */
    int by; /* a category of two levels whose second gets a curve of its own, or NO_COLUMN */
    bool
        offset; /* only rules levels out; a number is then 1 outside `min` to `max`, and 0 within */
    const struct Blend *blend; /* in place of all the above, or NULL */
} Input;

typedef struct {
    Input *items;
    size_t count;
} Inputs;

/* Many inputs as one: their sum, with these coefficients. */
typedef struct Blend {
    Inputs inputs;
    const double *coefficients; /* as in their design */
} Blend;

/* What is known when a column's turn comes. */
typedef struct {
    const Frame *frame;
    const Table *sample; /* of the source, to choose and fit models on */
    const Moments *moments;
    double **sorted;       /* the sample's numbers, by column */
    const double *reaches; /* by steered column, as a share of its range */
    const size_t *earlier;
    size_t earlier_count;
    int lead; /* the column that the others may bend along, if it is among the earlier ones */
    const Blend
        *rest; /* of many earlier columns, of which `earlier` then has the strongest; or NULL */
    UnseenPairsList unseen;
    const Team *team;
} Turn;

Input input_category(size_t column);
/* False if the column has too few distinct values for that curve, or the wrong sign. */
bool input_curve(const Turn *turn, size_t column, NumberScale scale, size_t df, Input *input);
/* A category, or a straight line: in the logarithm, if the column suits that. */
bool input_plain(const Turn *turn, size_t column, Input *input);
/* Appends the input's terms for the rows of `table` to a design that has room for them. */
void input_expand(Pool *pool, const Input *input, const Table *table, ModelMatrix *design);
ModelMatrix inputs_design(Pool *pool, Inputs inputs, const Table *table);
/* Whether so much of a number sits on so few values that only those values should be drawn. */
bool is_lumpy(const double *sorted, size_t count);

/* A least-squares fit of several responses, to which inputs are added one at a time. */
typedef struct Stepwise Stepwise;

Stepwise *stepwise_new(Pool *pool, const Turn *turn);
/* Makes the fit explain a number, or a category. */
void stepwise_explain(Stepwise *fit, Regressor term);
/* Twice the gain in log likelihood if `input` were added, less `penalty` for each coefficient. */
double stepwise_merit(Stepwise *fit, const Input *input, double penalty);
void stepwise_add(Stepwise *fit, const Input *input);
Inputs stepwise_inputs(const Stepwise *fit);
size_t stepwise_width(const Stepwise *fit);
/* Of a number, less its mean: returns the residual variance, and fills any `coefficients`. */
double stepwise_solve(const Stepwise *fit, double *coefficients);

typedef struct {
    size_t column;
    bool lumpy, logged;
    int grouped_by; /* the category that tells most about it, or NO_COLUMN */
    Inputs inputs;
    double *coefficients;
} Regression;

/*
 * Completes a regression whose column and lumpiness are set. Returns the sample's values on its
 * scale: the logarithm, unless the plain one is clearly likelier.
 */
const double *seq_choose(Pool *pool, Pool *scratch, const Turn *turn, Regression *regression);

/* The straight lines of a wide source, which all its columns' regressions share. */
typedef struct Wide Wide;

/* For a turn with every column. NULL if they are few enough for each to be tried in every shape. */
const Wide *wide_new(Pool *pool, const Turn *turn);
/* Leaves a number's turn its strongest earlier columns, and the rest as a blend. */
void wide_narrow(Pool *pool, const Wide *wide, Turn *turn);

/* If the draw is balanced, one falls in each of `count` equal steps. */
void seq_uniforms(const Draw *draw, double *uniforms, size_t count);

/* `beyond` marks the rows with a steered value outside the source's range. */
typedef struct {
    const void *(*fit)(Pool *pool, const Turn *turn, size_t column);
    void (*draw)(const void *model, const Draw *draw, const bool *beyond, Table *rows);
} StepKind;

extern const StepKind range_step, level_step, number_step;

#endif
