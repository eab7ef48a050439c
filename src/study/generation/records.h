/* Virtual subjects as rows to write: plain, or as a NONMEM data set. */
#ifndef PKCOV_STUDY_GENERATION_RECORDS_H
#define PKCOV_STUDY_GENERATION_RECORDS_H

#include "study/generation/load.h"

typedef struct {
    const char *dose;
    size_t doses;
    double interval, infusion;
    Reals samples;
} DosingSettings;

extern const Setting regimen_settings[];

/* The time of the last record. */
double regimen_span(const DosingSettings *regimen);

typedef struct RecordLayout RecordLayout;

/* `ids` names the subjects, or is NULL to number them. */
const RecordLayout *layout_plain(Pool *pool, const Table *columns, const Timeline *timeline,
                                 const Column *ids, bool replicated);
const RecordLayout *layout_nonmem(Pool *pool, const Table *columns, const Timeline *timeline,
                                  const Column *ids, const DosingSettings *regimen, bool replicated,
                                  Error *error);
/* The $INPUT and $DATA records that read a NONMEM layout from `file`, and the key to its codes. */
Texts layout_control(Pool *pool, const RecordLayout *layout, const char *file);

/* The rows of the subjects from `first` on in one replicate. Fails unless doses are positive. */
Grid *layout_rows(Pool *pool, const RecordLayout *layout, const Table *subjects, Ticket ticket,
                  size_t first, Error *error);

#endif
