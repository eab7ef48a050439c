/* A study with its settings: as an INI file, and as a command line. */
#ifndef PKCOV_STUDY_SCENARIO_H
#define PKCOV_STUDY_SCENARIO_H

#include "pkcov/base/ini.h"
#include "pkcov/study/study.h"

typedef struct {
    const Study *study;
    Options *options;
    const char *view;     /* where the workbench opens; NULL outside the workbench */
    const char *path;     /* the file that it came from, or NULL */
    const char *checksum; /* of the data when it was saved, or NULL */
    int format;           /* that the file states, or 0 */
} Scenario;

typedef struct {
    Scenario *runs; /* what `pkcov run` runs: the named command, or else every section */
    size_t count;
    Scenario whole; /* every section's settings, with the first run's on top */
} ScenarioFile;

/* Its sections are those of `studies`; for scenario_load, of all. */
bool scenario_parse(Pool *pool, const Ini *ini, const Study *const *studies, ScenarioFile *file,
                    Error *error);
bool scenario_load(Pool *pool, const char *path, ScenarioFile *file, Error *error);
/* Applies one `key = value` line to a study's options. */
bool scenario_apply(Pool *pool, const Ini *ini, const IniEntry *entry, const SettingGroup *groups,
                    Options *options, Error *error);

/*
 * Writes every setting of the study, and with a view those of all the others too. `path` is where
 * the file will be, and `inputs` are the files that the study read.
 */
void scenario_write(FILE *stream, const char *path, const Scenario *scenario, Texts inputs);
/* Adds a note to the result if its data are not those that the scenario was saved with. */
void scenario_check_inputs(const Scenario *scenario, Result *result);
/* Such as "subjects 40, correlation 0.7": the settings of a result that differ from `others`. */
const char *scenario_in_words(Pool *pool, const Scenario *scenario, const Result *result,
                              const Options *others);
/* The command line that gives the same result, quoted for a shell, an option at a time. */
Texts scenario_command(Pool *pool, const Scenario *scenario);

#endif
