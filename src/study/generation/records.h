/* Virtual subjects as rows to write: plain, or as a NONMEM data set. */
#ifndef PKCOV_STUDY_GENERATION_RECORDS_H
#define PKCOV_STUDY_GENERATION_RECORDS_H

#include "pkcov/study/population.h"

typedef struct {
    const char *dose;
    size_t doses;
    double interval, infusion;
    Reals samples;
} Regimen;

extern const Setting regimen_settings[];

typedef struct Layout Layout;

/* `ids` names the subjects, or is NULL to number them. */
const Layout *layout_plain(Pool *pool, const Table *columns, const Column *ids, bool replicated);
const Layout *layout_nonmem(Pool *pool, const Table *columns, const Column *ids,
                            const Regimen *regimen, bool replicated, Error *error);
/* The $INPUT and $DATA records that read a NONMEM layout from `file`, and the key to its codes. */
Texts layout_control(Pool *pool, const Layout *layout, const char *file);

/* The rows of the subjects from `first` on in one replicate. Fails unless doses are positive. */
Grid *layout_rows(Pool *pool, const Layout *layout, const Table *subjects, Ticket ticket,
                  size_t first, Error *error);

#endif
