#ifndef PKCOV_STUDY_RUNNER_SCENARIO_FORMAT_H
#define PKCOV_STUDY_RUNNER_SCENARIO_FORMAT_H

#include "pkcov/base/files.h"
#include "pkcov/base/settings.h"

#include <string.h>

/* Raise it only together with a migration from every earlier one. */
enum {
    SCENARIO_FORMAT = 2
};

/* A bundled data set or model goes by a bare name, which is no path unless such a file exists. */
static inline bool names_a_file(const Setting *setting, const char *value, const char *resolved)
{
    return setting->type == SETTING_PATH && *value && strcmp(value, "-") != 0 &&
           (strpbrk(value, "./") || file_exists(resolved));
}

#endif
