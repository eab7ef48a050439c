/* How seq reaches ages beyond its source, along the charts of a reference. */
#ifndef PKCOV_GENERATE_REFERENCE_BORROWING_H
#define PKCOV_GENERATE_REFERENCE_BORROWING_H

#include "pkcov/generate/reference.h"
#include "pkcov/generate/source.h"
#include "pkcov/generate/trace.h"
#include "pkcov/numeric/random.h"

/* The source's subjects nearest to one end of its ages. */
typedef struct {
    const double *ages; /* from that end inwards */
    size_t count;       /* 0 unless the target lies beyond it */
    Moments *scores;    /* by borrowed column */
    double *ratios;     /* likewise: the mean log ratio to the reference's median */
    double r;           /* of the scores of weight and height */
} Edge;

typedef struct {
    const Matching *matching;
    const Table *columns;    /* the source's */
    bool *borrowed;          /* by column */
    Edge edges[2];           /* the young and the old */
    double low, high;        /* of the target's ages */
    double youngest, oldest; /* of the way there from the source */
} Borrowing;

/* NULL if those ages lie within the source. It may find nothing to borrow. */
const Borrowing *borrowing_new(Pool *pool, const Source *source, const Matching *matching,
                               double low, double high);
bool borrowing_covers(const Borrowing *borrowing, const Quantity *quantity);
bool borrowing_has(const Borrowing *borrowing, const char *column);
/* The mean score of a borrowed column, at the edge with the larger part of the target beyond it. */
double borrowing_offset(const Borrowing *borrowing, size_t column);
/* How many people there are of an age, in proportion. */
double borrowing_density(const Borrowing *borrowing, double age);

/* Rows on their way from the source's edge to their own ages. */
typedef struct Passage Passage;

/* Once `rows` have their ages. */
Passage *passage_begin(Pool *pool, const Borrowing *borrowing, Table *rows, Random *random);
/* The same subjects at the source's edge. Columns that are not borrowed are shared with `rows`. */
Table *passage_anchors(const Passage *passage);
/* Takes a borrowed column of the anchors to the rows; or if it is given, the other way. */
void passage_carry(Passage *passage, size_t column, bool given);
/* Rewrites the move that drew the first anchor's value as one of the first row. */
void passage_retell(const Passage *passage, size_t column, Move *move, Pool *pool);

/* Keeps its centile, as far as a chart knows centiles, and beyond that its ratio to them. */
double norm_carry(Norm from, Norm to, double score);
/* The decimals that a matched column needs at that age. */
int matching_decimals(const Matching *matching, const Column *column, size_t index, double age);

#endif
