/* Doses a block of virtual subjects, sorts them into groups and finds each one's exposure. */
#ifndef PKCOV_PK_TREATMENT_H
#define PKCOV_PK_TREATMENT_H

#include "pkcov/expr/expression.h"
#include "pkcov/generate/trajectory.h"
#include "pkcov/numeric/factor.h"
#include "pkcov/numeric/random.h"
#include "pkcov/pk/exposure.h"
#include "pkcov/pk/fit.h"

enum {
    MAX_GROUPS = MAX_EFFECT_LEVELS,
    CURVE_POINTS = 49,
    NO_GROUP = MAX_GROUPS,
    EVERY_GROUP,
};

/* Of the estimates that exposure depends on. */
typedef struct {
    ModelTerm terms[MODEL_SLOTS];
    size_t count;
    Factor root; /* of their covariance */
} Uncertainty;

/* `known` flags the slots that have none. The covariance must have its matrix. */
const Uncertainty *uncertainty_of(Pool *pool, const Covariance *covariance, const bool *known);

typedef struct {
    const Expression *condition; /* NULL for everyone whom no other rule takes */
    const Expression *dose;
} DoseRule;

/* The values of a covariate for which an estimated relation can speak. */
typedef struct {
    const char *covariate;
    const char *value; /* the name of the estimate that shapes the relation */
    bool in_code;
    size_t index;    /* of the effect, or of the item that the code reads */
    double seen[2];  /* that it was estimated on */
    double reach[2]; /* beyond which it would be guesswork */
} Support;

/* How subjects are dosed, grouped and judged. */
typedef struct {
    Regimen regimen;
    double usual_dose;
    const Expression *per; /* multiplies the dose, or NULL */
    DoseRule *rules;       /* the first that holds applies, and the last always holds */
    size_t rule_count;
    const char *category; /* whose levels are the groups, or NULL */
    const Expression *by; /* else a condition or a number to cut, or NULL */
    Texts groups;
    const double *codes;     /* of the groups, if `by` gives a few whole numbers */
    double cuts[MAX_GROUPS]; /* the upper ends of the groups, if `by` is continuous */
    size_t cut_count;
    Metric metric;
    bool usual_window; /* it is set around what the study's doses gave, for want of a target */
    bool judged;       /* there is a window */
    double low, high, typical; /* the window, and the metric of the study's typical subject */
    Support *supports;
    size_t support_count;
    const char **item_names; /* by a control stream's item: the column that gives it, or NULL */
    Texts needed;            /* the columns that all this and the model read */
    const Uncertainty *uncertainty; /* from which each subject draws the values too; or NULL */
    const Trajectory *ageing;       /* of the subjects while they are dosed, or NULL */
    double years;                   /* in a unit of the regimen's time */
    bool seeks_doses;               /* that would bring each subject into the window */
} Treatment;

typedef struct {
    Exposure exposure; /* NaN where the model does not hold */
    double dose;
    double value; /* that decides its group */
    double least,
        most; /* the logs of the doses, before any scaling, that suit it; NaN unless sought */
    size_t group;
    int unseen, beyond; /* a support whose range, or reach, the subject lies outside; or -1 */
} Treated;

size_t treatment_group(const Treatment *treatment, double value);

/*
 * Fills `treated` for each row of `block`, with random effects from `random`, and unless it is NULL
 * `curves` too. False if the block lacks a covariate of the model.
 */
bool treatment_apply(Pool *pool, const Treatment *treatment, const Model *model, const Table *block,
                     Random *random, Treated *treated, double (*curves)[CURVE_POINTS],
                     Error *error);

#endif
