/* Exact shares of subjects, met by choosing among the draws. */
#ifndef PKCOV_GENERATE_TARGET_QUOTA_H
#define PKCOV_GENERATE_TARGET_QUOTA_H

#include "pkcov/numeric/random.h"
#include "pkcov/table/table.h"

/* One level of a category, or everyone else. */
typedef struct {
    const char *text;
    double share;
    double weight; /* how much to favour it among the draws */
} Class;

/* Divides the subjects by a category, or by a condition. The last class is everyone else. */
typedef struct {
    size_t column;
    const Expression *condition;
    size_t *class_of; /* by level, or by the condition's 0 and 1 */
    Class *classes;
    size_t count;
} Quota;

typedef struct {
    Quota *items;
    size_t count;
    Texts columns;   /* that they read */
    double heaviest; /* product of weights */
} Quotas;

bool quotas_read(Pool *pool, Texts texts, const Table *table, Quotas *quotas, Error *error);
/* Each row's class under each quota, row after row. */
size_t *quotas_classify(Pool *pool, const Quotas *quotas, const Table *rows);
/*
 * Sets the weights by raking the classes of `count` pilot subjects, and gives the share of them
 * that will be kept. Fails if that would be under `least`.
 */
bool quotas_calibrate(Quotas *quotas, const size_t *classes, size_t count, double least,
                      double *kept, Error *error);

/* The places left in each class of each quota, for the subjects from `first` up to `end`. */
double **quotas_places(Pool *pool, const Quotas *quotas, size_t first, size_t end);
/* Whether to keep a subject of these classes; if so, it takes its places. */
bool quotas_admit(const Quotas *quotas, double **places, const size_t *classes, Random *random);
void quotas_release(const Quotas *quotas, double **places, const size_t *classes);

#endif
