#ifndef PKCOV_PK_ESTIMATE_RESIDUALS_H
#define PKCOV_PK_ESTIMATE_RESIDUALS_H

#include "pk/solve/predict.h"

/* From the predictor's values and slopes at `etas`. Adds CWRES to an array of zeros. */
void residuals_decorrelate(const Predictor *predictor, const double *etas, double *cwres);

#endif
