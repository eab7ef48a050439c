/* The command lines that open the workbench. */
#ifndef PKCOV_CLI_INTERACTIVE_H
#define PKCOV_CLI_INTERACTIVE_H

#include "cli/help.h"

/* pkcov [DATA | SCENARIO.ini] */
bool interactive_open(Pool *pool, Texts words, const Command *others, Error *error);
/* pkcov lessons [NAME] */
bool interactive_lessons(Pool *pool, Texts words, Error *error);

#endif
