/*
 * After an absorbed dose, KA can swap places with one of the rates of disposition and leave the
 * typical curve as it was. Oral data cannot tell such twins apart.
 */
#ifndef PKCOV_PK_MODEL_FLIP_FLOP_H
#define PKCOV_PK_MODEL_FLIP_FLOP_H

#include "pkcov/pk/design.h"

/* Whether this is the twin in which absorption is slower than elimination. */
bool model_is_flipped(const Model *model, const PkDesign *design);
/* Whether it is not the twin that the model's `pace` asks for. */
bool model_is_wrong_twin(const Model *model, const PkDesign *design);
/* The other twin, of a model with absorption. */
Model model_twin(const Model *model, const PkDesign *design);

#endif
