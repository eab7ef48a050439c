/* Help, from the settings tables. */
#ifndef PKCOV_CLI_HELP_H
#define PKCOV_CLI_HELP_H

#include "pkcov/study/study.h"

/* One that is not a study. */
typedef struct {
    const char *name; /* NULL ends a list */
    const char *operands, *summary;
    bool (*run)(Pool *pool, Texts words, Error *error);
} Command;

/* The studies' and the others'. */
Texts command_names(Pool *pool, const Command *others);
void help_overview(Pool *pool, const Command *others);
void help_options(Pool *pool, const Setting *settings);
void help_study(Pool *pool, const Study *study);

/* Such as "--subjects N,...". */
const char *option_synopsis(Pool *pool, const Setting *setting);
/* The help, with the default. */
const char *option_description(Pool *pool, const Setting *setting);

#endif
