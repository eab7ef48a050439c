/* The commands that are not studies. */
#ifndef PKCOV_CLI_COMMANDS_H
#define PKCOV_CLI_COMMANDS_H

#include "cli/help.h"

extern const Command other_commands[];

/* Runs a whole command line, without the program's name. */
bool command_run(Pool *pool, Texts words, Error *error);

#endif
