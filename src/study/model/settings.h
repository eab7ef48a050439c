/* The settings that describe a model, shared by fit, search and exposure. */
#ifndef PKCOV_STUDY_MODEL_SETTINGS_H
#define PKCOV_STUDY_MODEL_SETTINGS_H

#include "pkcov/pk/fit.h"
#include "pkcov/study/data.h"

typedef struct {
    const char *file;
    size_t compartments;
    int absorption;
    bool lag, flip_flop;
    int dv_scale, dosing;
    Texts iiv, blocks;
    int error;
    Texts effects;
    Texts values, fixes;             /* as NAME=VALUE */
    Texts saved_values, saved_fixes; /* the same, from a model file */
    Texts fitted;
    bool evaluate, initial, keep;
    int elimination, estimation;
    size_t transits;
    Texts iov;
    const char *occasion, *endpoint;
    double lloq;
} ModelSettings;

/* Those that a control stream leaves no room for. */
#define STRUCTURAL                                                                             \
    "compartments,absorption,transits,lag,flip-flop,elimination,iiv,block,iov,occasion,error," \
    "lloq,dv-scale,dosing"

enum {
    ABSORPTION_NONE,
    ABSORPTION_FIRST_ORDER,
    ABSORPTION_ZERO_ORDER,
    ABSORPTION_TRANSIT,
};

extern const char *const absorption_names[], *const elimination_names[], *const estimation_names[];

extern const Setting model_settings[];

/* The pieces of a repeated setting, whose values may also be lists. */
Texts setting_pieces(Pool *pool, Texts values);

/* A value that was typed or saved. */
typedef struct {
    const char *name;
    double value;
    bool fixed, typed;
} Given;

/* The structure, as far as the settings and the names of the given values settle it. */
typedef struct {
    int compartments;
    Route route;
    bool lagged, bioavailable, zero_order, saturable;
    size_t transits;
    bool etas_open;   /* a given variance adds its random effect */
    bool both_routes; /* of the records, which then tell F */
    double scale;
    Given *givens;
    size_t given_count;
} Outline;

/* What `options` state stands. A given value adds to what a model file or a default says. */
bool model_outline(Pool *pool, const ModelSettings *settings, const Options *options,
                   Outline *outline, Error *error);

typedef struct {
    Model model;             /* values that were not given are NaN */
    bool typed[MODEL_SLOTS]; /* those that the user gave */
    Texts notes;
} Built;

bool model_build(Pool *pool, const ModelSettings *settings, const Outline *outline,
                 const Dataset *dataset, Built *built, Error *error);
/* Gives a model that has its structure the effects, the values and the method. */
bool model_amend(Pool *pool, const ModelSettings *settings, const Dataset *dataset, Built *built,
                 Error *error);
/* As the setting `absorption` names it. */
const char *model_absorption(const Model *model);
/* The effect `usual` stands for body weight on CL and V, or else for the first covariate on CL. */
bool asks_usual_effects(Texts effects);
Texts usual_effects(Pool *pool, const Table *subjects, Texts covariates);
/* As the setting `effect` takes them. */
Texts model_effect_texts(Pool *pool, const Model *model);
/* Offers the choices that suit the model and the data to the workbench. Returns `effect`'s. */
Hint *model_add_hints(const Model *model, const Dataset *dataset, Texts covariates, Result *result);
/* As the settings `iiv` and `block` would list them; block 0 stands for all. */
const char *model_eta_names(Pool *pool, const Model *model, int block);
/* And `iov`. */
const char *model_kappa_names(Pool *pool, const Model *model);

#endif
