/*
 * The values that a user has given, as checked text. They are keyed by setting, so studies that
 * share a settings table share its values.
 */
#ifndef PKCOV_BASE_OPTIONS_H
#define PKCOV_BASE_OPTIONS_H

#include "pkcov/base/settings.h"

typedef struct Options Options;

Options *options_new(Pool *pool);
Options *options_copy(Pool *pool, const Options *options);
/* A copy without the settings of other tables. */
Options *options_within(Pool *pool, const Options *options, const SettingGroup *groups);
/* Takes every value given in `other`. */
void options_merge(Options *options, const Options *other);

/* A repeated setting takes its values on separate lines. Empty text restores the default. */
bool options_set(Options *options, const Setting *setting, const char *text, Error *error);
/* As options_set, but adds to the values of a repeated setting. */
bool options_add(Options *options, const Setting *setting, const char *text, Error *error);
void options_reset(Options *options, const Setting *setting);

/* The given value, else the default, else "". */
const char *options_get(const Options *options, const Setting *setting);
/* The given values of a repeated setting. */
Texts options_values(Pool *pool, const Options *options, const Setting *setting);
bool options_given(const Options *options, const Setting *setting);
bool options_changed(const Options *options, const Setting *setting);

/* Fills the struct that `groups` describe. */
void options_fill(Pool *pool, const Options *options, const SettingGroup *groups, void *target);

#endif
