/* A data set, a model and its fit: what the states of the PK studies begin with. */
#ifndef PKCOV_STUDY_MODEL_ANALYSIS_H
#define PKCOV_STUDY_MODEL_ANALYSIS_H

#include "pkcov/pk/endpoints.h"
#include "pkcov/pk/forest.h"
#include "study/model/origin.h"
#include "study/model/settings.h"

typedef struct {
    const Dataset *dataset;
    Units units;
    Texts facts;            /* of the study that a saved model was fitted to */
    const Records *records; /* NULL if there are none, or they are refused */
    const Error *refusal;
    const char *route_reason;
    const PkDesign *design; /* NULL until it is needed */
    const Model *model;     /* as the settings give it */
    const bool *typed;      /* by slot: the values that the user gave, without fixing them */
    bool evaluate, saved;
    Texts truths;        /* of a simulated study, as NAME=VALUE */
    Texts usual;         /* the effects that `usual` came to */
    Texts covariates;    /* that an effect could use */
    const char *variant; /* of the fit, if `model` is not as the settings give it */
    const char *role;    /* the variant of its other stages, if the data are not DATA */
    const char *text;    /* of a model that was carried over from a study, or NULL */
    const Built *built;  /* the value of the stage that built the model */
    Options *options;    /* with what a saved model adds for reading the data */

    const NonmemRun *run; /* NULL unless a control stream brings the model */
    bool as_run;          /* with its final values and its data, and nothing changed */
    bool keeps;           /* those values, unless they turn out not to give NONMEM's OFV */
    bool initial;         /* it is taken at the control stream's own values */
    bool estimates;       /* the study cannot do with given values */
    Endpoints endpoints;
    size_t endpoint;      /* that is drawn and dosed for */
    const Column **coded; /* the covariates that a control stream's code reads */
    size_t coded_count;
    const char *nonmem_data; /* the name in an exported $DATA, or NULL */
    ForestPlace *places;     /* where the user wants the forest plot */
    size_t place_count;

    const Fit *fit;
    const Covariance *covariance; /* NULL unless it was asked for */
} Analysis;

/* How a fit is reported. */
typedef struct {
    int covariance;
    Texts places;
    const char *nonmem_data;
} ReportSettings;

extern const Setting report_settings[];

/* Loads the data, reads their records if there are any, and builds the model. */
bool analysis_open(Job *job, const ModelSettings *settings, Analysis *analysis, Error *error);
/* Takes a study's model to the data of DATA: a run's as it is, and any other as the text of a saved
 * one. */
bool analysis_carry(Job *job, const char *model, Analysis *analysis, Error *error);

bool analysis_has_records(const Analysis *analysis);
bool analysis_plan_report(Pool *pool, const ReportSettings *settings, Analysis *analysis,
                          Error *error);
/* A flag for each row: whether it belongs to the endpoint that is drawn. */
bool *analysis_shown_rows(Pool *pool, const Analysis *analysis);
/* The fit with only that endpoint's samples. */
FitPart analysis_shown(Pool *pool, const Analysis *analysis);
/* Lays the records out for the model, or explains why there are none to fit. */
bool analysis_lay_out(Job *job, Analysis *analysis, Error *error);

/* Fits, or recalls the fit. Provisional fits are shown through `state`, unless it is NULL. */
bool analysis_fit(Job *job, Analysis *analysis, const void *state, Error *error);
/* For the analysis's fit. `input` is the stage's value that it is, or that it came from. */
void analysis_add_covariance(Job *job, Analysis *analysis, int choice, const void *input);
/* Adds the hints, and says what is doubtful about the fit. */
void analysis_summarise(const Analysis *analysis, Result *result);

/* run.c: for data that have been loaded from a control stream. */
bool run_open(Job *job, const ModelSettings *settings, Analysis *analysis, Error *error);

/* NONMEM's own, if they belong to the analysis's model; else NULL. */
const double *run_etas(Pool *pool, const Analysis *analysis);

/* Where a run's values are from, in words. */
const char *run_values(Pool *pool, const Analysis *analysis);
/* The rows and the model, in a line. */
const char *analysis_account(Pool *pool, const Analysis *analysis);
/* What a model of this analysis knows of its study: this one, unless it was only evaluated here. */
Texts analysis_facts(Pool *pool, const Analysis *analysis, const Model *model);
/* Such as "OFV 586.276, converged". */
const char *analysis_verdict(Pool *pool, const Analysis *analysis);
const char *analysis_status(const Analysis *analysis);
/* NULL if it is not known. */
const char *analysis_parameter_unit(Pool *pool, const Analysis *analysis, Parameter parameter);
const char *fit_status_name(FitStatus status);
const char *analysis_subject_name(Pool *pool, const Analysis *analysis, const Subject *subject);

#endif
