#ifndef PKCOV_CLI_ARGUMENTS_H
#define PKCOV_CLI_ARGUMENTS_H

#include "pkcov/base/options.h"

typedef struct {
    Options *options;
    Texts operands;
    bool help;
} Arguments;

/* Takes `--name value`, `--name=value`, `-o FILE`, and operands anywhere or after `--`. */
bool arguments_parse(Pool *pool, Texts words, const SettingGroup *groups, Arguments *arguments,
                     Error *error);

/* An option's value before the words are parsed, or NULL. */
const char *arguments_peek(Texts words, const char *option);

/* Refuses more operands than that. */
bool arguments_at_most(const Arguments *arguments, size_t operands, Error *error);

#endif
