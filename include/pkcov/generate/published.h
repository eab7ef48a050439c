/* A source made from the figures of a paper's table; docs/generation.md describes the file. */
#ifndef PKCOV_GENERATE_PUBLISHED_H
#define PKCOV_GENERATE_PUBLISHED_H

#include "pkcov/base/ini.h"
#include "pkcov/generate/source.h"

typedef enum {
    CLAIM_MEAN,
    CLAIM_SD,
    CLAIM_MIN,
    CLAIM_Q1,
    CLAIM_MEDIAN,
    CLAIM_Q3,
    CLAIM_MAX,
    CLAIM_OF_NUMBER,
    CLAIM_SHARE = CLAIM_OF_NUMBER,
    CLAIM_CORRELATION,
} ClaimKind;

/* How near a lone population comes to a stated correlation, if it can. */
#define NEAR_CORRELATION 0.05

/* One figure of the table. */
typedef struct {
    const char *covariate; /* as "WT", "SEX=F" or "WT:SCR" */
    const char *stratum;   /* NULL for everyone */
    ClaimKind kind;
    double value;
    const char *columns[2];
    int levels[2]; /* -1 for a number */
} Claim;

/*
 * `restated` change its lines, as "AGE/mean=60", and `definitions` add derived columns. The
 * source's table is one sample of the stated size.
 */
Source *published_source(Pool *pool, const char *path, const char *encoding, Texts restated,
                         Texts definitions, Error *error);
/* Those that were restated have no line number. */
const Ini *published_lines(const Published *published);

/* NULL past the last. */
const Claim *published_claim(const Published *published, size_t index);
const char *claim_statistic(const Claim *claim);
/* The same figure, of virtual subjects. */
double claim_measure(const Published *published, const Claim *claim, const Table *table);

#endif
