/* Start values from the data alone. */
#ifndef PKCOV_PK_ESTIMATE_START_H
#define PKCOV_PK_ESTIMATE_START_H

#include "pkcov/base/team.h"
#include "pkcov/pk/design.h"

enum {
    MAX_STARTS = 4
};

/* Completes the model in up to MAX_STARTS different ways, the likeliest first. */
size_t start_models(const Model *model, const PkDesign *design, Team *team,
                    Model starts[MAX_STARTS]);

#endif
