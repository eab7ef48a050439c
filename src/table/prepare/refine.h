/* The steps of dataset_refine. */
#ifndef PKCOV_TABLE_PREPARE_REFINE_H
#define PKCOV_TABLE_PREPARE_REFINE_H

#include "pkcov/table/reader.h"

typedef struct {
    Pool *pool;
    Dataset *dataset;
    Table *records; /* its values are shared with the file as read, until they are filtered */
    Table *subjects;
    const ReadOptions *options;
    const Refinement *refinement;
    Error *error;
    size_t *late; /* for each column, the baselines that came from a later row */
} Refiner;

void refiner_note(Refiner *refiner, const char *format, ...) PRINTF_LIKE(2, 3);

bool refiner_assign_meanings(Refiner *refiner);
bool refiner_filter(Refiner *refiner);
bool refiner_find_units(Refiner *refiner);
/* Gives a fault to each covariate with an impossible value. */
void refiner_question_values(Refiner *refiner);
void refiner_take_baselines(Refiner *refiner);
bool refiner_choose_covariates(Refiner *refiner);

/* The column, or "none", that the setting `map` gives a meaning; else NULL. */
const char *map_column(Pool *pool, Texts map, Meaning meaning);

#endif
