/* One covariate's effect on one parameter, in PsN's forms. Each multiplies the typical value. */
#ifndef PKCOV_PK_EFFECT_H
#define PKCOV_PK_EFFECT_H

#include "pkcov/table/dataset.h"

/* Those of a model that settings describe. A control stream numbers its own. */
typedef enum {
    PK_CL,
    PK_V,
    PK_Q,
    PK_V2,
    PK_Q3,
    PK_V3,
    PK_KA,
    PK_LAG,
    PK_F,
    PK_D,
    PK_MTT,
    PK_VMAX,
    PK_KM,
    PK_PARAMETERS
} Parameter;

typedef enum {
    FORM_LINEAR,
    FORM_HOCKEY,
    FORM_EXPONENTIAL,
    FORM_POWER,
    FORM_CATEGORICAL,
    FORM_EMAX,    /* x / (x50 + x) */
    FORM_SIGMOID, /* the same with a Hill coefficient */
} Form;

enum {
    MAX_EFFECT_LEVELS = 50
};

/* Both end in NULL. */
extern const char *const parameter_names[];
extern const char *const form_names[];

typedef struct {
    const char *name; /* as CL:WT:linear */
    Parameter parameter;
    const char *parameter_name;
    Form form;
    const Column *column;
    double reference;    /* the value with the factor 1; 0 for a category, infinite for a plateau */
    double min, max;     /* of the values */
    Texts levels;        /* of a category, the reference first */
    size_t size;         /* the number of coefficients */
    const double *fixed; /* the coefficients, unless they are estimated */
    const double *values; /* for each record: a number, an index into `levels`, or NaN */
    size_t rows;
    bool varies;    /* within some subject */
    size_t missing; /* subjects without any value, whose factor is 1 */
    size_t carried; /* records that took a missing value from the subject's other records */
} Effect;

/* Whether it has a random effect unless the user says otherwise. */
static inline bool parameter_usually_varies(Parameter parameter)
{
    return parameter == PK_CL || parameter == PK_V || parameter == PK_KA || parameter == PK_MTT ||
           parameter == PK_VMAX;
}

static inline bool form_saturates(Form form)
{
    return form == FORM_EMAX || form == FORM_SIGMOID;
}

/* Among `names`, where "" is none. */
bool parameter_parse(const char *text, Texts names, Parameter *parameter, Error *error);

/* From PARAM:COV[:FORM[:REFERENCE]][=FIXED]. Without a form, the column's role decides. */
Effect *effect_parse(Pool *pool, const char *text, Texts parameters, const Dataset *dataset,
                     Error *error);
/* `column` has a value per record. A NULL `reference` is the median, or the commonest level. */
Effect *effect_new(Pool *pool, Parameter parameter, Texts parameters, const Column *column,
                   Form form, const char *reference, const Dataset *dataset, Error *error);
/* The text from which effect_parse makes the same effect, reference included, on any data. */
const char *effect_text(Pool *pool, const Effect *effect);
/* The same effect on the rows of another table, such as a virtual population. */
Effect *effect_rebind(Pool *pool, const Effect *effect, const Table *table, Error *error);

/* Whether they put one covariate on one parameter, in whatever forms. */
bool effects_share_relation(const Effect *a, const Effect *b);

/* A coefficient to estimate from. At a `share` of 0 there is no effect, as for most forms at any.
 */
double effect_start(const Effect *effect, size_t index, double share);
/* NaN where a linear factor would be negative. */
double effect_log_factor(const Effect *effect, const double *coefficients, double value);
/* The derivative of that by one coefficient. */
double effect_log_slope(const Effect *effect, const double *coefficients, size_t index,
                        double value);
/* The bounds that keep the factor positive and finite, and the size of a change that would matter a
 * lot. */
typedef struct {
    double low, high, scale;
} CoefficientRange;

CoefficientRange effect_range(const Effect *effect, size_t index);
const char *effect_coefficient_name(Pool *pool, const Effect *effect, size_t index);

#endif
