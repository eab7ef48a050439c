/* Real subjects made ready to learn from: complete, and with what follows from what sorted out. */
#ifndef PKCOV_GENERATE_SOURCE_H
#define PKCOV_GENERATE_SOURCE_H

#include "pkcov/base/team.h"
#include "pkcov/numeric/stats.h"
#include "pkcov/table/table.h"

typedef struct Absence Absence;
typedef struct Dependence Dependence;
typedef struct UnseenPairs UnseenPairs;
typedef struct Published Published;

/* The groups in which a column cannot exist. */
typedef struct {
    Absence *items;
    size_t count;
} Absences;

/* The pairs of levels that no real subject has together. */
typedef struct {
    UnseenPairs *items;
    size_t count;
} UnseenPairsList;

typedef struct Inequality Inequality;

typedef struct {
    Inequality *items;
    size_t count;
} Inequalities;

typedef struct Source Source;

struct Source {
    const Table *origin;    /* every column that there was to choose from */
    const Table *table;     /* the used columns and the needed ones, without holes */
    const Table *real;      /* the same without what cannot exist, to set beside virtual subjects */
    const Moments *moments; /* of each column */
    size_t *modelled;       /* the columns that a method draws; the others follow from them */
    size_t modelled_count;
    Dependence *dependences;
    size_t dependence_count;
    UnseenPairsList unseen;
    Inequalities inequalities;
    Absences absences;
    const Published *published; /* if the table was made from published figures */
    const Source *as_seen;      /* before a correlation was set, or NULL */
    Texts notes;
};

typedef struct {
    Texts shown;   /* columns to use besides the used ones */
    Texts needed;  /* columns to have, but not to show */
    Texts steered; /* more of them, which must be modelled even if they follow from others */
    bool drop_incomplete;
} SourceOptions;

/* The source points into `subjects`. */
const Source *source_new(Pool *pool, const Table *subjects, const SourceOptions *options,
                         Team *team, Error *error);

/* What makes a virtual subject implausible. */
enum {
    ODD_VALUE = 1,       /* outside the source's range */
    ODD_COMBINATION = 2, /* of levels that the source never has together */
};

/* Sets each row's flags and returns how many rows have any. `ignored` marks columns, or is NULL. */
size_t source_mark_odd(const Source *source, const Table *virtual, const bool *ignored,
                       unsigned char *flags);

#endif
