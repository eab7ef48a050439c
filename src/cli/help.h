/* Help, from the settings tables. */
#ifndef PKCOV_CLI_HELP_H
#define PKCOV_CLI_HELP_H

#include "pkcov/study/study.h"

void help_overview(Pool *pool);
void help_study(Pool *pool, const Study *study);

/* Such as "--subjects N,...". */
const char *option_synopsis(Pool *pool, const Setting *setting);
/* The help, with the default. */
const char *option_description(Pool *pool, const Setting *setting);

#endif
