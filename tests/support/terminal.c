#include "support/terminal.h"

#include "pkcov/base/team.h"

#include <poll.h>
#include <pty.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>
#include <vterm.h>

/* Generous, for sanitizers on a busy machine. */
static const double patience_seconds = 30;

struct Terminal {
    VTerm *emulator;
    VTermScreen *screen;
    int master;
    pid_t process;
    bool alternate;
};

static int note_property(VTermProp property, VTermValue *value, void *context)
{
    Terminal *terminal = context;
    if (property == VTERM_PROP_ALTSCREEN)
        terminal->alternate = value->boolean;
    return 1;
}

static void release(void *resource)
{
    Terminal *terminal = resource;
    if (terminal->process > 0) {
        kill(terminal->process, SIGKILL);
        waitpid(terminal->process, NULL, 0);
    }
    terminal_hang_up(terminal);
    vterm_free(terminal->emulator);
}

Terminal *terminal_start(int width, int height, const char *format, ...)
{
    static const VTermScreenCallbacks callbacks = {.settermprop = note_property};
    va_list arguments;
    va_start(arguments, format);
    const char *command = pool_vprintf(test_pool, format, arguments);
    va_end(arguments);
    const char *script = pool_printf(test_pool,
                                     "PATH=\"$PWD:$PATH\"; cd %s; unset NO_COLOR; exec env "
                                     "TERM=xterm-256color XDG_STATE_HOME=\"$PWD\" %s",
                                     scratch_path(""), command);

    Terminal *terminal = POOL_NEW(test_pool, Terminal, 1);
    terminal->emulator = vterm_new(height, width);
    vterm_set_utf8(terminal->emulator, true);
    terminal->screen = vterm_obtain_screen(terminal->emulator);
    vterm_screen_set_callbacks(terminal->screen, &callbacks, terminal);
    vterm_screen_enable_altscreen(terminal->screen, true);
    vterm_screen_reset(terminal->screen, true);
    struct winsize size = {.ws_row = height, .ws_col = width};
    terminal->process = forkpty(&terminal->master, NULL, NULL, &size);
    if (terminal->process == 0) {
        execl("/bin/sh", "sh", "-c", script, (char *)NULL);
        _exit(127);
    }
    assert_true(terminal->process > 0);
    pool_defer(test_pool, release, terminal);
    return terminal;
}

void terminal_type(Terminal *terminal, const char *keys)
{
    assert_int_equal(write(terminal->master, keys, strlen(keys)), strlen(keys));
    /* A lone Esc must not run into the next key. */
    if (strcmp(keys, ESCAPE) == 0)
        terminal_listen(terminal, 0.1);
}

void terminal_resize(Terminal *terminal, int width, int height)
{
    /* libvterm itself aborts on some shrinks, so only the program is told of those. */
    int rows;
    int columns;
    vterm_get_size(terminal->emulator, &rows, &columns);
    vterm_set_size(terminal->emulator, height > rows ? height : rows,
                   width > columns ? width : columns);
    struct winsize size = {.ws_row = height, .ws_col = width};
    assert_int_equal(ioctl(terminal->master, TIOCSWINSZ, &size), 0);
}

/* Takes what arrives within `milliseconds`, and whatever follows it at once. */
static size_t pump(Terminal *terminal, int milliseconds)
{
    char bytes[1 << 14];
    size_t total = 0;
    struct pollfd output = {.fd = terminal->master, .events = POLLIN};
    while (poll(&output, 1, total ? 1 : milliseconds) > 0) {
        ssize_t count = read(terminal->master, bytes, sizeof bytes);
        if (count <= 0) {
            usleep(1000);
            break;
        }
        total += vterm_input_write(terminal->emulator, bytes, count);
    }
    return total;
}

size_t terminal_listen(Terminal *terminal, double seconds)
{
    size_t total = 0;
    for (double end = clock_seconds() + seconds; clock_seconds() < end;)
        total += pump(terminal, 5);
    return total;
}

static const char *screen_text(const Terminal *terminal)
{
    int height;
    int width;
    vterm_get_size(terminal->emulator, &height, &width);
    size_t line_size = 8 * (size_t)width;
    char *text = pool_alloc(test_pool, height, line_size + 2);
    char *end = text;
    for (int y = 0; y < height; y++) {
        end += vterm_screen_get_text(terminal->screen, end, line_size,
                                     (VTermRect){y, y + 1, 0, width});
        while (end > text && end[-1] == ' ')
            end--;
        *end++ = '\n';
    }
    *end = '\0';
    return text;
}

typedef enum {
    SHOWN,
    GONE
} Wanted;

static const char *await(Terminal *terminal, const char *text, Wanted wanted)
{
    double end = clock_seconds() + patience_seconds;
    pump(terminal, 0);
    for (;;) {
        const char *screen = screen_text(terminal);
        if (!strstr(screen, text) == (wanted == GONE))
            return screen;
        while (pump(terminal, 100) == 0 && clock_seconds() < end)
            continue;
        if (clock_seconds() >= end) {
            fputs(screen, stderr);
            fail_msg("waited in vain for %s '%.200s'", wanted == SHOWN ? "the text" : "the end of",
                     text);
        }
    }
}

const char *terminal_await(Terminal *terminal, const char *text)
{
    return await(terminal, text, SHOWN);
}

const char *terminal_await_gone(Terminal *terminal, const char *text)
{
    return await(terminal, text, GONE);
}

bool terminal_has_colour(const Terminal *terminal)
{
    int height;
    int width;
    vterm_get_size(terminal->emulator, &height, &width);
    for (int i = 0; i < height * width; i++) {
        VTermScreenCell cell;
        vterm_screen_get_cell(terminal->screen, (VTermPos){i / width, i % width}, &cell);
        if (!VTERM_COLOR_IS_DEFAULT_FG(&cell.fg) || !VTERM_COLOR_IS_DEFAULT_BG(&cell.bg))
            return true;
    }
    return false;
}

bool terminal_is_restored(const Terminal *terminal)
{
    struct termios modes;
    return !terminal->alternate && tcgetattr(terminal->master, &modes) == 0 &&
           (modes.c_lflag & ECHO);
}

int terminal_process(const Terminal *terminal)
{
    return terminal->process;
}

void terminal_hang_up(Terminal *terminal)
{
    if (terminal->master >= 0)
        close(terminal->master);
    terminal->master = -1;
}

int terminal_exit_status(Terminal *terminal)
{
    int status = 0;
    for (double end = clock_seconds() + patience_seconds;
         waitpid(terminal->process, &status, WNOHANG) == 0;) {
        pump(terminal, 5);
        if (clock_seconds() > end)
            fail_msg("the program did not end");
    }
    terminal->process = 0;
    pump(terminal, 0);
    return WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
}

void terminal_quit(Terminal *terminal)
{
    terminal_type(terminal, "q");
    int status = terminal_exit_status(terminal);
    if (status != 0) {
        fputs(screen_text(terminal), stderr);
        fail_msg("the program ended with status %d", status);
    }
}
