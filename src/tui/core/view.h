/* The workbench's tabs and views. A view lays out outputs of one study beside its knobs. */
#ifndef PKCOV_TUI_CORE_VIEW_H
#define PKCOV_TUI_CORE_VIEW_H

#include "pkcov/study/study.h"

typedef struct Workbench Workbench;

/* Figures side by side. A layout is a stack of bands, ended by one without figures. */
typedef struct {
    const char *figures; /* as "a,b" */
    int share;           /* of the spare height; 0 takes the height that the figures need */
} Band;

enum {
    MAX_BANDS = 5
};

typedef struct {
    const char *name;  /* unique in the workbench; NULL ends a list */
    const char *title; /* on the second row. Neighbours that share it are one view, with a knob */
    const char *shows; /* its choice on that knob, or NULL */
    const char *about; /* what to look for, in at most 150 characters */
    const Study *study;
    const char *knobs;      /* as "a,b"; the study's other settings are one key away */
    const char *more_knobs; /* in a large window */
    struct {
        const char *setting, *value;
        const char *says;   /* on arriving, so that it is no surprise; or NULL */
        const char *clears; /* settings that do not suit it, as "a,b" */
    } preset;               /* a default of this view alone */
    const char *aside;      /* under the knobs: the first of these figures that no band has */
    Band small[MAX_BANDS];  /* from 80x24 */
    Band large[MAX_BANDS];  /* from 120x34; the small layout if empty */
    const char *table;      /* the output to export as CSV */
    const char *follows;    /* a setting that takes the key under the first figure's cursor */
    const char *time;       /* a setting that steps through a process, or NULL */

    const char *search; /* a setting that '/' edits, rather than moving the cursor */
    bool trails;        /* the curves before the last change stay, muted */
    bool in_line;       /* the knobs are so few that a row holds them */
    bool wide;          /* in a small window the knobs make way, until asked for */
} View;

/* Where a control stream opens. */
#define RUN_VIEW "code"

#define USUAL_EFFECTS                                                                      \
    {                                                                                      \
        "effect", "usual", "If the model has no effects, this view tries those of weight." \
    }

typedef struct {
    int key;           /* a character, or '\n' for Enter; 0 ends a list */
    const char *label; /* a word for the footer; NULL lists the key in the help only */
    const char *help;
    void (*act)(Workbench *bench);
    const char *views; /* where it applies, as "a,b"; NULL is the whole tab */
} Binding;

typedef struct {
    const char *name;
    const View *views;
    const Binding *keys; /* besides the workbench's own; may be NULL */
} Tab;

/* What a binding may do. Settings are those of the current view's study, by name. */

/* For text that need not outlive the key press. */
Pool *bench_scratch(Workbench *bench);
const char *bench_get(const Workbench *bench, const char *setting);
/* Reruns. Empty text restores the default; a bad value is reported and changes nothing. */
void bench_set(Workbench *bench, const char *setting, const char *text);
bool bench_is_on(const Workbench *bench, const char *flag);
/* Replaces the lines of a repeated setting that begin with `start` by `line`, if there is one. */
void bench_set_line(Workbench *bench, const char *setting, const char *start, const char *line);
/* Opens the line editor on a setting. */
void bench_edit(Workbench *bench, const char *setting);
/* The same, with `value` typed in. */
void bench_edit_with(Workbench *bench, const char *setting, const char *value);
/* The same, on what follows `start` in one line of a repeated setting. */
void bench_edit_line(Workbench *bench, const char *setting, const char *start, const char *value);
/* Makes the view's preset a setting of every view. */
void bench_adopt_preset(Workbench *bench);
/* Writes the playground's study to a file, and shows its fit. */
void bench_fit_playground(Workbench *bench);
/* Takes the next bundled PK study, to fit. */
void bench_open_next_study(Workbench *bench);
void bench_show(Workbench *bench, const char *view);
/* The key under the cursor, or NULL. */
const char *bench_selection(const Workbench *bench);
/* The result on the screen, or NULL. */
const Result *bench_result(const Workbench *bench);
/* A message for the status line, until the next key. */
void bench_say(Workbench *bench, const char *format, ...) PRINTF_LIKE(2, 3);

#endif
