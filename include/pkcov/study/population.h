/* The settings and the loader of every study that draws virtual subjects. */
#ifndef PKCOV_STUDY_POPULATION_H
#define PKCOV_STUDY_POPULATION_H

#include "pkcov/generate/correlation.h"
#include "pkcov/generate/population.h"
#include "pkcov/generate/trajectory.h"
#include "pkcov/study/data.h"

typedef struct {
    int method;      /* a MethodKind */
    size_t subjects; /* 0: as many as are given, or else as the source has */
} DrawSettings;

typedef struct {
    Target target;
    const char *given, *published;
    Texts restated;
} TargetSettings;

#define METHOD_WORDS "BS|MVND|CD|seq|copula"

extern const Setting method_settings[];   /* `method`, in DrawSettings */
extern const Setting subjects_settings[]; /* `subjects`, in DrawSettings */
extern const Setting tuning_settings[];   /* in Tuning */
extern const Setting target_settings[];   /* in TargetSettings */
extern const Setting times_settings[];    /* `times`, which fills a Reals */

/* The Generate tab's population. */
typedef struct {
    DataSettings data;
    DrawSettings draw;
    Tuning tuning;
    TargetSettings targeting;
} PopulationSettings;

/* The setting groups of a PopulationSettings that lies at `offset`. */
#define POPULATION_GROUPS(offset)                                              \
    {data_settings, (offset) + offsetof(PopulationSettings, data)},            \
        {method_settings, (offset) + offsetof(PopulationSettings, draw)},      \
        {subjects_settings, (offset) + offsetof(PopulationSettings, draw)},    \
        {target_settings, (offset) + offsetof(PopulationSettings, targeting)}, \
    {                                                                          \
        tuning_settings, (offset) + offsetof(PopulationSettings, tuning)       \
    }

/*
 * Loads the data and fits the method, or recalls both, and reports the notes to the job. `needed`
 * names columns to have even if they are not in use. Sets `subjects` to the size of a replicate.
 */
const Population *population_load(Job *job, const Options *options, Texts needed, size_t *subjects,
                                  Error *error);

#define HOURS_A_YEAR 8766.0

/* Whether a study of that length should let its subjects age. */
bool population_ages(Job *job, const Population *population, double years);
/* By the job's reference, and reports the notes. */
const Trajectory *population_ageing(Job *job, const Population *population, Error *error);

/*
 * For a study that wants only some columns of a data set, drawn by `method` without a target, as
 * raw values. A derived column among them is computed from the columns it needs. The first two get
 * the `correlation`, unless it is NaN.
 */
const Population *population_of_columns(Job *job, const Dataset *dataset, MethodKind method,
                                        Texts columns, double correlation, Error *error);
/* How far the correlation of two columns of the source can be turned. */
Feasible source_feasible(Job *job, const char *variant, const Source *source, size_t first,
                         size_t second);
/* Offers that range to the workbench, for a setting that stands at `value`. */
Hint *correlation_add_hint(Result *result, const char *setting, double value, Feasible feasible);

/* Tells the workbench the values to offer for `subjects` and `strata`. */
void population_add_hints(const Source *source, size_t default_subjects, Result *result);
/* And for `range` and `quota`. */
void population_add_target_hints(const Source *source, Result *result);

#endif
