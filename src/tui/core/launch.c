/* The workbench on a real terminal: start, event loop and end. */
#include "pkcov/tui/launch.h"

#include "pkcov/base/files.h"
#include "pkcov/render/palette.h"
#include "tui/core/session.h"
#include "tui/core/terminal.h"
#include "tui/lesson/course.h"

#include <errno.h>
#include <math.h>
#include <poll.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/select.h>

/* After a key, a result that comes this soon is shown without a stale picture before it. */
static const int grace_milliseconds = 12;
static const int colour_counts[] = {256, 8, 0};

const Setting launch_settings[] = {
    {"view", .type = SETTING_TEXT, .offset = offsetof(LaunchSettings, view), .argument = "NAME",
     .help = "The view to open; pkcov views lists them. Its command's options may follow."},
    {"theme", .type = SETTING_CHOICE, .offset = offsetof(LaunchSettings, theme), .initial = "dark",
     .choices = theme_names,
     .help = "light suits a projector, and terminal keeps the terminal's own colours."},
    {"demo", .type = SETTING_FLAG, .offset = offsetof(LaunchSettings, demo),
     .help = "Tours the workbench by itself, until you press a key."},
    {"resume", .type = SETTING_FLAG, .offset = offsetof(LaunchSettings, resume),
     .help = "Reopens the workbench as it was left, also after a hang-up."},
    {"mouse", .type = SETTING_FLAG, .offset = offsetof(LaunchSettings, mouse),
     .help =
         "Turns on clicks, drags and the wheel. The mouse is off otherwise, so that text can be "
         "copied."},
    {"ascii", .type = SETTING_FLAG, .offset = offsetof(LaunchSettings, ascii),
     .help = "Draws with ASCII characters only."},
    {"colours", .type = SETTING_CHOICE, .offset = offsetof(LaunchSettings, colours),
     .choices = (const char *const[]){"256", "8", "none", NULL},
     .help = "At most this many colours. NO_COLOR in the environment means none."},
    {"threads", .type = SETTING_COUNT, .offset = offsetof(LaunchSettings, threads),
     .unset = "all cores", .min = 1, .max = MAX_THREADS,
     .help = "How many threads compute. It never changes a result."},
    {0},
};

static volatile sig_atomic_t interrupted, terminated;

static void note_signal(int signal_number)
{
    if (signal_number == SIGINT)
        interrupted = true;
    else
        terminated = true;
}

/* Signals arrive only while the loop waits, so none is missed and none cuts into ncurses. */
static sigset_t hold_signals(void)
{
    static const int noted[] = {SIGINT, SIGTERM, SIGHUP};
    sigset_t held;
    sigset_t before;
    sigemptyset(&held);
    sigaddset(&held, SIGWINCH);
    sigaddset(&held, SIGTSTP);
    for (size_t i = 0; i < COUNT_OF(noted); i++) {
        sigaddset(&held, noted[i]);
        sigaction(noted[i], &(struct sigaction){.sa_handler = note_signal}, NULL);
    }
    pthread_sigmask(SIG_BLOCK, &held, &before);
    return before;
}

static void show(Workbench *bench)
{
    int width;
    int height;
    terminal_size(&width, &height);
    workbench_resize(bench, width, height);
    if (bench->repaint)
        terminal_forget();
    bench->repaint = false;
    terminal_set_mouse(bench->mouse);
    const Canvas *canvas = workbench_draw(bench);
    terminal_show(canvas, bench->caret_x, bench->caret_y);
}

/* Until there is news, a key or a signal. False if the terminal has gone: it is then readable with
 * nothing to read. */
static bool await(const Workbench *bench, const struct timespec *timeout, const sigset_t *signals)
{
    /* The thread sanitizer does not know pselect, and runs a handler some time after it. */
    if (interrupted || terminated)
        return true;
    int news = engine_descriptor(bench->engine), keys = terminal_input(), waiting = 0;
    fd_set readable;
    FD_ZERO(&readable);
    FD_SET(news, &readable);
    FD_SET(keys, &readable);
    if (pselect(max_int(news, keys) + 1, &readable, NULL, NULL, timeout, signals) < 0)
        return errno == EINTR;
    return !FD_ISSET(keys, &readable) || (ioctl(keys, FIONREAD, &waiting) == 0 && waiting > 0);
}

static void run_loop(Workbench *bench, const sigset_t *signals)
{
    struct pollfd news = {.fd = engine_descriptor(bench->engine), .events = POLLIN};
    while (!bench->quit) {
        double due = fmax(course_tick(bench), playing_tick(bench));
        double watch = watch_tick(bench);
        due = due < 0 || (watch >= 0 && watch < due) ? watch : due;
        struct timespec timeout = {(time_t)due, (long)(1e9 * fmod(due, 1))};
        show(bench);
        if (!await(bench, due < 0 ? NULL : &timeout, signals) || terminated)
            return;
        if (interrupted)
            workbench_press(bench, (Key){CONTROL('C')});
        interrupted = false;
        workbench_collect(bench);
        bool pressed = false;
        for (Key key; !bench->quit && terminal_read(&key); pressed = true)
            workbench_press(bench, key);
        if (pressed && bench->stale && bench_busy(bench) && poll(&news, 1, grace_milliseconds) > 0)
            workbench_collect(bench);
    }
}

static Look look_for(const LaunchSettings *settings)
{
    const char *no_colour = getenv("NO_COLOR");
    int most = no_colour && *no_colour ? 0 : colour_counts[0];
    if (settings->colours >= 0)
        most = colour_counts[settings->colours];
    const char *terminal = getenv("TERM");
    return (Look){!settings->ascii, min_int(most, terminal_colours()), settings->theme,
                  .blocks = terminal && strncmp(terminal, "linux", 5) == 0};
}

static bool start(Workbench *bench, const Launch *launch, Error *error)
{
    Scenario scenario = launch->scenario;
    if (launch->settings.resume && !session_read(bench->pool, &scenario, error))
        return false;
    scenario.view = launch->settings.view ? launch->settings.view : scenario.view;
    if (!scenario.study)
        scenario_suit_run(&scenario);
    const char *lesson = launch->lesson;
    if (!lesson && launch->settings.demo)
        lesson = share_path(bench->scratch, "demo.ini");
    if (scenario.view && !view_named(scenario.view, error))
        return launch->settings.view ? false : FAIL_WITHIN(error, "%s: ", scenario.path);
    if (lesson)
        bench_replace_options(bench, scenario.options); /* which may name the student */
    if ((lesson && !course_open(bench, lesson, launch->settings.demo, error)) ||
        !terminal_open(error))
        return false;
    bench->look = look_for(&launch->settings);
    bench->mouse = launch->settings.mouse;
    bench->greeting = !scenario.study && !scenario.view && !lesson;
    if (!lesson)
        bench_open_scenario(bench, &scenario);
    return true;
}

/* Quitting asks nothing, so what was set in the last view stays on the screen as a command. */
static void leave_command(Workbench *bench)
{
    Scenario scenario = bench_scenario(bench->scratch, bench);
    Texts words = scenario_command(bench->scratch, &scenario);
    if (!course_step(bench) && words.count > (scenario.study->needs_data ? 2U : 1U))
        printf("pkcov --resume returns to this view. As a command it is:\n%s\n",
               text_printable(bench->scratch, texts_join(bench->scratch, words, " ")));
}

bool workbench_launch(const Launch *launch, Error *error)
{
    sigset_t signals = hold_signals();
    Workbench *bench = workbench_new(launch->settings.threads, (Look){0});
    bool fine = start(bench, launch, error);
    if (fine)
        run_loop(bench, &signals);
    Error unsaved = {0};
    if (fine && !launch->settings.demo)
        session_write(bench, &unsaved);
    if (bench_is_writing(bench))
        fine = FAIL(error, "stopped while %s; no part of a file was left", bench->chore.doing);
    terminal_close();
    if (fine)
        leave_command(bench);
    if (*unsaved.message)
        fprintf(stderr, "pkcov: this session cannot be resumed: %s\n",
                text_printable(bench->scratch, unsaved.message));
    workbench_free(bench);
    return fine;
}
