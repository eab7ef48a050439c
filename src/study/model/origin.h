/* What a model remembers of the study that it was fitted to: the setting `fitted`. */
#ifndef PKCOV_STUDY_MODEL_ORIGIN_H
#define PKCOV_STUDY_MODEL_ORIGIN_H

#include "pkcov/pk/exposure.h"

/* One line, such as "dose=100 mg" or "range WT=40:71.7:102 kg". */
typedef struct {
    const char *name, *unit;
    double numbers[3]; /* a range has the least, the median and the most; NaN if there are fewer */
} Fact;

typedef struct {
    Fact *facts;
    size_t count;
} Origin;

/* Says that volumes are in the data's own units, as in format 1. */
#define RAW_VOLUMES "volume=AMT/DV"

bool origin_parse(Pool *pool, Texts lines, Origin *origin, Error *error);
/* The lines for a study. Without a design they have no regimen and no ranges. */
Texts origin_describe(Pool *pool, const Dataset *dataset, const PkDesign *design,
                      const Model *model, Units units);

Units origin_units(Origin origin);
/* False if the study's regimen is not known. */
bool origin_regimen(Origin origin, Regimen *regimen, double *dose);
/* The values of a covariate that the model has seen, or NULL. */
const Fact *origin_range(Origin origin, const char *covariate);
/* The file's own column that a derived one replaced, with its unit before that; or NULL. */
const Fact *origin_replaced(Origin origin, const char *column);

#endif
