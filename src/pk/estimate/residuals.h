#ifndef PKCOV_PK_ESTIMATE_RESIDUALS_H
#define PKCOV_PK_ESTIMATE_RESIDUALS_H

#include "pk/estimate/individual.h"

/* From the evaluator's last prediction, at `etas`. Adds CWRES to an array of zeros. */
void residuals_decorrelate(const Evaluator *evaluator, const Point *point, const double *etas,
                           double *cwres);

#endif
