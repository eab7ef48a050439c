/* views COVARIATES PK_DATA times a key press in every view, at 140x40 on all cores. */
#include "support/bench.h"
#include "support/terminal.h"

#include "pkcov/numeric/stats.h"

#include <poll.h>
#include <stdlib.h>

enum {
    PRESSES = 20,
    STARTS = 10
};
/* A view gets no more presses after this, and a run no longer. */
static const double patience_seconds = 3;

static double milliseconds_since(double start)
{
    return 1000 * (clock_seconds() - start);
}

/* Turns the first knob that can be turned, one step there and one back. */
static void press(Workbench *bench, int count)
{
    int key = count % 4 < 2 ? PRESS_RIGHT : PRESS_LEFT;
    for (int tried = 0; tried < 12 && !bench_busy(bench); tried++) {
        workbench_press(bench, (Key){knobs_shown(bench) ? key : CONTROL('R')});
        if (!bench_busy(bench)) {
            overlay_close(bench);
            workbench_press(bench, (Key){PRESS_DOWN});
        }
    }
}

/* Until the first picture of the new settings is drawn, and the last; infinite if out of patience.
 */
static void await_pictures(Workbench *bench, double start, double *first, double *last)
{
    *first = *last = INFINITY;
    while (bench_busy(bench) && clock_seconds() < start + patience_seconds) {
        poll(&(struct pollfd){.fd = engine_descriptor(bench->engine), .events = POLLIN}, 1, 100);
        workbench_collect(bench);
        workbench_draw(bench);
        if (!bench->stale || !bench_busy(bench))
            *first = fmin(*first, milliseconds_since(start));
    }
    *last = bench_busy(bench) ? INFINITY : milliseconds_since(start);
    *first = fmin(*first, *last);
    bench_stop(bench);
}

static void time_view(Workbench *bench, Page *page, const char *data)
{
    double firsts[PRESSES];
    double lasts[PRESSES];
    double opening;
    bench_show_page(bench, page);
    bench_replace_options(bench, options_new(test_pool));
    bench_set(bench, "data", data);
    page->focus = knobs_shown(bench) ? KNOBS : 0;
    page->knob = page->view->shows != NULL;
    await_pictures(bench, clock_seconds(), &opening, lasts);
    if (*bench->error.message) {
        printf("%-18s not timed: %.70s\n", page->view->name, bench->error.message);
        return;
    }
    int count = 0;
    for (double began = clock_seconds();
         count < PRESSES && clock_seconds() < began + patience_seconds; count++) {
        double start = clock_seconds();
        press(bench, count);
        await_pictures(bench, start, &firsts[count], &lasts[count]);
        firsts[count] = fmin(firsts[count], 1000 * patience_seconds);
        lasts[count] = fmin(lasts[count], 1000 * patience_seconds);
    }
    printf("%-18s %8.1f %8.1f %8.1f %8.1f\n", page->view->name,
           fmin(opening, 1000 * patience_seconds), stats_quantile(firsts, count, 0.5),
           stats_quantile(firsts, count, 0.95), stats_quantile(lasts, count, 0.5));
}

static void time_start(const char *data)
{
    double times[STARTS];
    for (size_t i = 0; i < STARTS; i++) {
        double start = clock_seconds();
        Terminal *terminal = terminal_start(140, 40, "pkcov %s", data);
        terminal_await(terminal, "Done in");
        times[i] = milliseconds_since(start);
        terminal_quit(terminal);
    }
    printf("start to the first full screen, in a terminal: %.1f ms\n",
           stats_quantile(times, STARTS, 0.5));
}

int main(int count, char **arguments)
{
    if (count != 3 || tests_begin(NULL) != 0)
        return 2;
    time_start(arguments[1]);
    printf("%-18s %8s %8s %8s %8s  (ms; %.0f is that or more)\n", "view", "opening", "first", "95%",
           "final", 1000 * patience_seconds);
    Workbench *bench = workbench_new(0, (Look){true, 256});
    workbench_resize(bench, 140, 40);
    for (size_t i = 0; i + 1 < bench->page_count; i++)
        time_view(bench, &bench->pages[i],
                  arguments[1 + list_holds("Fit,Dose", bench->pages[i].tab->name)]);
    workbench_free(bench);
    return tests_end(NULL);
}
