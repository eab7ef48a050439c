/* Random models, and studies simulated from them. */
#ifndef PKCOV_TESTS_PK_SIMULATED_H
#define PKCOV_TESTS_PK_SIMULATED_H

#include "pkcov/pk/diagnose.h"

typedef struct {
    Model truth;
    Model blank; /* the same without values */
    const PkDesign *design;
    const char *description;
} Simulated;

/*
 * One to three compartments, any route and error model, rich or sparse sampling, flip-flop kinetics
 * or ka near k, and units of time and concentration scaled by 1000 either way.
 */
Simulated simulated_study(Pool *pool, size_t number);

/* Fails the test if the text cannot be read. */
const Dataset *dataset_from_text(const char *csv);

/* Takes the records as they stand. Fails the test if they are refused. */
const PkDesign *design_from_dataset(const Dataset *dataset, const Model *model);

#endif
