/* A population known only from a paper's table: its margins, joined by a normal copula. */
#ifndef PKCOV_GENERATE_PUBLISHED_PUBLISHED_H
#define PKCOV_GENERATE_PUBLISHED_PUBLISHED_H

#include "generate/methods/method.h"
#include "pkcov/base/ini.h"
#include "pkcov/generate/published.h"
#include "pkcov/numeric/factor.h"
#include "pkcov/numeric/order.h"

/* What the table says of a number. NaN where it is silent. */
typedef struct {
    double values[CLAIM_OF_NUMBER];
    int decimals;
    size_t subjects;
} Figures;

/* A distribution over listed values. */
typedef struct {
    double *values; /* for a category, its levels in the order of the copula */
    Ladder cumulative;
    double mean, sd, min, max; /* as stated, else NaN */
} Shape;

/* The distribution nearest to a normal or log-normal that has these figures. */
bool shape_fit(Pool *pool, const Figures *figures, Shape *shape, Error *error);
Shape shape_of_shares(Pool *pool, const double *values, const double *shares, size_t count);

typedef struct {
    size_t subjects;
    Shape *shapes;        /* by column */
    double *correlations; /* as stated, packed; NaN elsewhere. A category's is its top level's. */
    Factor copula;
} Stratum;

struct Published {
    Table *columns;    /* those that are drawn */
    int strata_column; /* or -1 */
    Stratum *strata;
    double *shares;
    size_t stratum_count;
    Claim *claims;
    size_t claim_count;
    Texts definitions; /* of the derived columns */
    Ini lines;
};

bool published_restate(Pool *pool, Ini *ini, const char *text, Texts *notes, Error *error);
bool published_read(Pool *pool, const Ini *ini, Published *published, Error *error);

/* Reads one section of figures about a number. */
bool figures_read(Pool *pool, const Ini *ini, const IniSection *section, Figures *figures,
                  Error *error);
/* Reads "534", "56.9%" or "534 (56.9)" for each level, and makes them shares. */
bool shares_read(Pool *pool, const Ini *ini, const IniSection *section, const Column *column,
                 double *shares, double *total, Error *error);
bool is_figure_key(const char *key);
/* Moves the figures that come from the file along with a centre that goes `from` one value `to`
 * another. */
void figures_move(Pool *pool, IniSection *section, double from, double to);

#endif
