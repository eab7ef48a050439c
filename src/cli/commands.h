/* The commands that are not studies. */
#ifndef PKCOV_CLI_COMMANDS_H
#define PKCOV_CLI_COMMANDS_H

#include "pkcov/base/text.h"

typedef struct {
    const char *name; /* NULL ends the list */
    const char *operands, *summary;
    bool (*run)(Pool *pool, Texts words, Error *error);
} Command;

extern const Command other_commands[];

/* The studies' and the others'. */
Texts command_names(Pool *pool);
/* Runs a whole command line, without the program's name. */
bool command_run(Pool *pool, Texts words, Error *error);

#endif
