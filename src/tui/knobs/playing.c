/* Time as a knob: a view that shows a process steps, goes back and plays. */
#include "tui/knobs/knob.h"

#include <string.h>

static const double seconds_per_step = 0.5;

/* Returns whether there was a step to take. */
static bool step(Workbench *bench, int direction)
{
    Knob knob = knob_of(bench, bench_setting(bench, bench->page->view->time));
    const char *before = pool_strdup(bench->scratch, bench_get(bench, knob.setting->name));
    knob_turn(bench, &knob, direction);
    return strcmp(before, bench_get(bench, knob.setting->name)) != 0;
}

static void step_on(Workbench *bench)
{
    step(bench, 1);
}

static void step_back(Workbench *bench)
{
    step(bench, -1);
}

/* From the start, if it has come to the end. */
static void play(Workbench *bench)
{
    if (bench->was_playing)
        return;
    if (!step(bench, 1))
        bench_set(bench, bench->page->view->time, "");
    bench->next_step = clock_seconds() + seconds_per_step;
}

const Binding time_keys[] = {
    {' ', "step", "the next step", step_on},
    {'b', "back", "the step before", step_back},
    {'>', "play", "play on, until any key", play},
    {0},
};

/* In a lesson, where b goes back to the lesson's step before. */
const Binding stepping_keys[] = {
    {' ', "step", "the next step", step_on},
    {'>', "play", "play on, until any key", play},
    {0},
};

double playing_tick(Workbench *bench)
{
    if (bench->next_step == 0 || bench_busy(bench))
        return -1;
    double now = clock_seconds();
    if (now < bench->next_step)
        return bench->next_step - now;
    bench->remembered = true; /* the whole play is one step to undo */
    bench->next_step = bench->page->view->time && step(bench, 1) ? now + seconds_per_step : 0;
    bench->remembered = false;
    return -1;
}
