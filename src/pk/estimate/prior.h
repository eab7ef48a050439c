#ifndef PKCOV_PK_ESTIMATE_PRIOR_H
#define PKCOV_PK_ESTIMATE_PRIOR_H

#include "pkcov/pk/model.h"

/* What a control stream's $PRIOR adds to the objective; 0 without one. */
double prior_penalty(const Model *model);

#endif
