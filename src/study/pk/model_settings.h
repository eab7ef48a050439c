/* The settings that describe a model, shared by fit, search and exposure. */
#ifndef PKCOV_STUDY_PK_MODEL_SETTINGS_H
#define PKCOV_STUDY_PK_MODEL_SETTINGS_H

#include "pkcov/pk/fit.h"
#include "pkcov/study/data.h"

typedef struct {
    const char *file;
    size_t compartments;
    int absorption;
    bool lag;
    Texts iiv, blocks;
    int error;
    Texts effects;
    Texts values, fixes; /* as NAME=VALUE */
    Texts mapping;
    bool evaluate;
} ModelSettings;

enum {
    ABSORPTION_NONE,
    ABSORPTION_FIRST_ORDER,
};

extern const Setting model_settings[];

/* The pieces of a repeated setting, whose values may also be lists. */
Texts setting_pieces(Pool *pool, Texts values);

/*
 * Builds the model. What the settings leave open follows from the names of the given values, then
 * from the records if `items` is not NULL. Values that were not given are NaN.
 */
bool model_build(Pool *pool, const ModelSettings *settings, const Dataset *dataset,
                 const Items *items, Model *model, Texts *notes, Error *error);
/* Offers the choices that suit the model and the data to the workbench. */
void model_add_hints(const Model *model, Texts covariates, Result *result);
/* As the settings `iiv` and `block` would list them; block 0 stands for all. */
const char *model_eta_names(Pool *pool, const Model *model, int block);

#endif
