/* A snapshot of a running or finished study. Immutable once handed over. */
#ifndef PKCOV_RESULT_RESULT_H
#define PKCOV_RESULT_RESULT_H

#include "pkcov/result/figure.h"

/* What the data mean for a setting's control in the workbench. */
typedef struct {
    const char *setting;
    const char *effective; /* what leaving it unset amounts to, such as "939"; or NULL */
    Texts stops;           /* values for the arrow keys, such as column names; "" is unset */
    Texts ticks;           /* the items that it takes any number of */
    bool one_form;         /* of the ticks that name one relation, at most one holds */
    bool idle;             /* it has no say here, so its knob makes way */
    const char *line; /* the knob is the number after this, on one line of a repeated setting */
    const char *label, *unit; /* or NULL */
} Hint;

typedef struct {
    Pool *pool;
    Figure *figures; /* those asked for, in that order */
    size_t figure_count;
    const char *headline; /* the finding in one sentence, or NULL */
    Texts notes;          /* what the user should know; standard error on the command line */
    Hint *hints;
    size_t hint_count;
    bool has_records; /* the data are a PK study */
    Texts chosen; /* to take to the fit: a search's effects, or the playground's "setting=value" */
    size_t last_step;   /* of a search that has finished, else 0 */
    const char *source; /* the name of the data set, or NULL */
    Texts inputs;       /* the files that were read */
    size_t done, total; /* progress, counted in `unit` */
    const char *unit;
    bool final;
    double seconds;
} Result;

Result *result_new(void);
void result_free(Result *result);
const Figure *result_figure(const Result *result, const char *name);
/* Returns it, valid until the next, for the caller to add to. */
Hint *result_add_hint(Result *result, const char *setting, const char *effective, Texts stops);
Hint result_hint(const Result *result, const char *setting);

#endif
