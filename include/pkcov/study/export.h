/* Runs a study and writes what was asked for: all of a command, and the workbench's exports. */
#ifndef PKCOV_STUDY_EXPORT_H
#define PKCOV_STUDY_EXPORT_H

#include "pkcov/study/runner.h"
#include "pkcov/study/scenario.h"

typedef enum {
    FORMAT_TEXT,
    FORMAT_CSV
} ExportFormat;

typedef struct {
    int format;
    const char *table, *figure;
    const char *output, *plot, *save;
    size_t threads;
    bool bare, ascii;
} ExportSettings;

/* Every command has these besides its own. */
extern const Setting export_settings[];

/* NULL if there is none of that name. */
const Setting *export_setting(const char *name);
ExportSettings export_settings_of(Pool *pool, const Options *options);
/* The study's groups followed by export_settings, for look-up and listing only. */
const SettingGroup *command_groups(Pool *pool, const Study *study);

/*
 * Returns the result for its notes, or NULL. No file is touched unless all went well. A plot is
 * drawn against `pinned`, unless that is NULL.
 */
Result *export_run(Runner *runner, const Scenario *scenario, const Result *pinned,
                   Listener listener, Error *error);

#endif
