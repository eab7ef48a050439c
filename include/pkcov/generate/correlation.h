/* What if two covariates went together differently? Correlations are of logs, where positive. */
#ifndef PKCOV_GENERATE_CORRELATION_H
#define PKCOV_GENERATE_CORRELATION_H

#include "pkcov/generate/source.h"

typedef struct {
    size_t first, second; /* columns */
    double value;
} Correlation;

/* As "WT:SCR=0.6". */
bool correlation_parse(Pool *pool, const char *text, const Table *table, Correlation *correlation,
                       Error *error);
double correlation_in(const Table *table, size_t first, size_t second);
/* Of virtual subjects, on their source's scale. */
double correlation_among(const Table *virtual, const Table *source, size_t first, size_t second);

typedef struct {
    double low, high;
} Feasible;

Feasible correlation_feasible(const Source *source, size_t first, size_t second);

/* The same subjects with values exchanged between them, so that each "A:B=R" holds. */
const Source *source_correlated(Pool *pool, const Source *source, Texts texts, Error *error);

#endif
