/* What a generation method is given, and what it must do. */
#ifndef PKCOV_GENERATE_METHODS_METHOD_H
#define PKCOV_GENERATE_METHODS_METHOD_H

#include "generate/reference/borrowing.h"
#include "pkcov/generate/population.h"
#include "pkcov/numeric/model_matrix.h"
#include "pkcov/numeric/random.h"

typedef enum {
    STEER_FREE,
    STEER_GIVEN,  /* the rows to fill already hold it */
    STEER_RANGED, /* to be drawn from `low` to `high` */
} SteerKind;

typedef struct {
    SteerKind kind;
    double low, high;
} Steer;

/* The columns to model. A column may be constant and a level absent, as in a stratum. */
typedef struct {
    const Table *table;
    const Steer *steers; /* one for each column */
    const Table *given;  /* the same columns, of which only the given ones hold values; or NULL */
    size_t subjects;
    size_t donors;

    const Published *published;
    const Borrowing *borrowing; /* or NULL */
    bool far;                   /* so that the source says nothing of the target's ages */
} Frame;

typedef struct {
    Pool *scratch;
    Ticket ticket;  /* keys what the blocks of a replicate share */
    Random *random; /* the block's own */
    bool balanced;  /* may be more even than a random sample */
    size_t block;   /* within its replicate */
    Trace *trace;   /* takes the moves of the first row, unless it is NULL */
} Draw;

typedef struct {
    const char *label;
    bool steers; /* honours the frame's steers; otherwise its subjects are sifted */

    size_t resample; /* the fewest rows that stand in for weighted ones; 0 if it takes weights */
    bool whole_rows; /* wants the carried and derived columns in its frame too */
    const void *(*fit)(Pool *pool, const Frame *frame, Team *team, Error *error);
    /* Fills every row of a table with the frame's columns. */
    void (*draw)(const void *model, const Draw *draw, Table *rows);
} Method;

extern const Method bs_method, mvnd_method, cd_method, seq_method, copula_method, published_method;

/* Fits `method` to each level of a category. The model is drawn from by strata_draw. */
const void *strata_fit(Pool *pool, const Method *method, const Frame *frame, size_t column,
                       Team *team, Error *error);
void strata_draw(const void *model, const Draw *draw, Table *rows);
/* Gives each row a group, in numbers as near to `shares` as can be, and in random order. */
void strata_allot(const Draw *draw, const double *shares, size_t groups, double *rows,
                  size_t count);
size_t *strata_members(Pool *pool, const double *groups, size_t total, size_t group, size_t *count);

#endif
