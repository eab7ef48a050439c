/* A setting as a control: what it offers on these data, and where it stands. */
#ifndef PKCOV_TUI_WIDGETS_KNOB_H
#define PKCOV_TUI_WIDGETS_KNOB_H

#include "tui/core/workbench.h"

typedef enum {
    KNOB_TEXT,
    KNOB_NUMBER,
    KNOB_CHOICE,
    KNOB_TICKS
} KnobKind;

typedef struct {
    const Setting *setting;
    KnobKind kind;
    const char *label;
    const char *value; /* in effect, as typed; "" if there is none */
    Texts stops;       /* what the arrows visit; numbers rise */
    Texts ticks;
    Hint hint;
} Knob;

/* Not a study's setting: it picks among the views that share a title. */
extern const Setting show_setting;

Knob knob_of(Workbench *bench, const Setting *setting);
/* A value as people read it. */
const char *knob_word(Pool *pool, const Knob *knob, const char *value);
/* Where the value lies among the stops, from 0 to the last; NaN if nowhere. */
double knob_place(const Knob *knob);
void knob_set(Workbench *bench, const Knob *knob, const char *value);
void knob_turn(Workbench *bench, const Knob *knob, int direction);
/* The ticked items, which may hold some that were typed. */
Texts knob_ticked(Pool *pool, const Knob *knob);
void knob_tick(Workbench *bench, const Knob *knob, const char *item);

/* knob_draw.c. Each cell's item tells the knob, and the stop that a click there picks. */
enum {
    MAX_KNOBS = 256
};
/* Returns the rows that it takes. With an area of no height it only measures. */
int knob_draw(Area area, const Knob *knob, size_t index, bool current, bool with_control);
void knob_draw_in_line(Area area, const Knob *knob, size_t index, bool current);

/* ticks.c */
void ticks_open(Workbench *bench);

#endif
