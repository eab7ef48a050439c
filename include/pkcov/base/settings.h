/* One description per setting serves options, INI keys, workbench controls, help and manual. */
#ifndef PKCOV_BASE_SETTINGS_H
#define PKCOV_BASE_SETTINGS_H

#include "pkcov/base/text.h"

typedef struct {
    double *items;
    size_t count;
} Reals;

/* With the type of the field that it fills, and the field's value while the setting is unset. */
typedef enum {
    SETTING_FLAG,     /* bool; false */
    SETTING_COUNT,    /* size_t; 0 */
    SETTING_REAL,     /* double; NAN */
    SETTING_CHOICE,   /* int, an index into `choices`; -1 */
    SETTING_CHOICES,  /* unsigned, a bit per choice, typed as "a,b" or "all"; 0 */
    SETTING_COUNTS,   /* Reals, all whole */
    SETTING_REALS,    /* Reals, typed as "1,2,5" or "0,0.1,...,1" */
    SETTING_TEXT,     /* const char *; NULL */
    SETTING_PATH,     /* const char *; in a scenario file it is relative to that file */
    SETTING_NAMES,    /* Texts, typed as "A,B" */
    SETTING_REPEATED, /* Texts, one for each time the setting is given */
} SettingType;

typedef struct {
    const char *name;  /* NULL ends a table */
    const char *label; /* in the workbench, where that differs from the name */
    SettingType type;
    size_t offset;
    const char *initial;        /* the default, as typed; NULL leaves the setting unset */
    const char *unset;          /* what unset means, in a word or two; "none" by default */
    double min, max;            /* of every number */
    double step;                /* of an arrow key; 0 climbs 1, 2, 5, 10 */
    const char *stops;          /* or the values that arrow keys visit, as "a|b|c" */
    const char *const *choices; /* NULL-terminated */
    const char *words;          /* the choices as people read them, as "A|B", where that differs */
    const char *argument;       /* for help, such as "COL" */
    const char *help;           /* explains it to a student, in at most 150 characters */
} Setting;

/* A settings table, and where its struct lies within a larger one. A NULL table ends a list. */
typedef struct {
    const Setting *settings;
    size_t offset;
} SettingGroup;

/* Checks `text` and fills the setting's field in `target`. Empty text unsets it. */
bool setting_parse(Pool *pool, const Setting *setting, const char *text, void *target,
                   Error *error);
/* For a value typed on one line, where semicolons part those of a repeated setting. */
const char *setting_from_line(Pool *pool, const Setting *setting, const char *line);
const char *setting_label(const Setting *setting);
/* A value as people read it: a choice by its word, a file without its folder. */
const char *setting_word(Pool *pool, const Setting *setting, const char *value);

/* What the arrow keys do. `stops`, if there are any, replace the setting's own. */
/* The values to go round; "" is unset. */
Texts setting_stops(Pool *pool, const Setting *setting, Texts stops);
/* The number one key from `text`. */
const char *setting_step_number(Pool *pool, const Setting *setting, const char *text, Texts stops,
                                int direction);
/* Every number that the keys reach, rising; none if they are too many for a slider. */
Texts setting_numbers(Pool *pool, const Setting *setting, Texts stops);

/* Names match in any letter case, with '_' for '-'. A NULL `error` asks for no message. */
const Setting *settings_find(const SettingGroup *groups, const char *name, Error *error);

/* For a name that the table is known to have. */
const Setting *setting_in(const Setting *table, const char *name);

#endif
