#include "tui/core/terminal.h"

#include "pkcov/base/fatal.h"
#include "pkcov/render/palette.h"

#include <curses.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum {
    ESCAPE_MILLISECONDS = 25
};

static SCREEN *screen;
static FILE *keyboard;
static int colours;

void terminal_close(void)
{
    if (screen && !isendwin()) {
        terminal_set_mouse(false);
        endwin();
    }
}

static void restore_and_crash(int signal_number)
{
    terminal_close();
    raise(signal_number);
}

static void restore_on_crash(void)
{
    static const int crashes[] = {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGABRT, SIGQUIT};
    for (size_t i = 0; i < COUNT_OF(crashes); i++) {
        struct sigaction action;
        sigaction(crashes[i], NULL, &action);
        if (action.sa_handler != SIG_DFL)
            continue;
        action = (struct sigaction){.sa_handler = restore_and_crash, .sa_flags = SA_RESETHAND};
        sigaction(crashes[i], &action, NULL);
    }
    fatal_set_cleanup(terminal_close);
}

static void start_colours(void)
{
    if (!has_colors() || start_color() == ERR || use_default_colors() == ERR)
        return;
    /* A direct-colour terminal numbers its colours otherwise, beyond the first eight. */
    if (COLORS == 256 && COLOR_PAIRS >= 256)
        colours = 256;
    else if (COLORS >= 8)
        colours = 8;
}

bool terminal_open(Error *error)
{
    /* Standard input may be the data. */
    if (isatty(STDOUT_FILENO))
        keyboard = isatty(STDIN_FILENO) ? stdin : fopen("/dev/tty", "re");
    if (!keyboard)
        return FAIL(error, "the workbench needs a terminal; in a script, use a command such as "
                           "'pkcov select' (see 'pkcov --help')");
    /* Exported, these would freeze the size. */
    unsetenv("LINES");
    unsetenv("COLUMNS");
    screen = newterm(NULL, stdout, keyboard);
    if (!screen || !tigetstr("cup")) {
        terminal_close();
        return FAIL(error, "cannot draw on a terminal of type '%s'; try TERM=xterm-256color pkcov",
                    getenv("TERM") ? getenv("TERM") : "");
    }
    restore_on_crash();
    cbreak();
    noecho();
    keypad(stdscr, TRUE);
    nodelay(stdscr, TRUE);
    typeahead(-1);
    mouseinterval(0);
    if (!getenv("ESCDELAY"))
        set_escdelay(ESCAPE_MILLISECONDS);
    start_colours();
    return true;
}

int terminal_input(void)
{
    return fileno(keyboard);
}

int terminal_colours(void)
{
    return colours;
}

void terminal_size(int *width, int *height)
{
    getmaxyx(stdscr, *height, *width);
}

void terminal_set_mouse(bool on)
{
    static bool is_on;
    if (on == is_on)
        return;
    mousemask(on ? BUTTON1_PRESSED | BUTTON1_RELEASED | BUTTON4_PRESSED | BUTTON5_PRESSED |
                       REPORT_MOUSE_POSITION
                 : 0,
              NULL);
    /* Moves with a button down, which terminfo has no name for. */
    putp(on ? "\033[?1002h" : "\033[?1002l");
    fflush(stdout);
    is_on = on;
}

/* Events that came together are read newest first, and a click among them must not be lost. */
static Key mouse_key(void)
{
    Key key = {PRESS_NOTHING};
    for (MEVENT event; getmouse(&event) == OK;) {
        if (event.bstate & BUTTON1_PRESSED)
            key = (Key){PRESS_CLICK, event.x, event.y};
        else if (event.bstate & (BUTTON4_PRESSED | BUTTON5_PRESSED))
            key = (Key){event.bstate & BUTTON4_PRESSED ? PRESS_WHEEL_UP : PRESS_WHEEL_DOWN, event.x,
                        event.y};
        else if (key.code == PRESS_NOTHING)
            key = (Key){PRESS_DRAG, event.x, event.y};
    }
    return key;
}

static int named_key(int code)
{
    static const int names[][2] = {
        {KEY_UP, PRESS_UP},
        {KEY_DOWN, PRESS_DOWN},
        {KEY_LEFT, PRESS_LEFT},
        {KEY_RIGHT, PRESS_RIGHT},
        {KEY_PPAGE, PRESS_PAGE_UP},
        {KEY_NPAGE, PRESS_PAGE_DOWN},
        {KEY_HOME, PRESS_HOME},
        {KEY_END, PRESS_END},
        {KEY_BTAB, PRESS_BACK_TAB},
        {KEY_DC, PRESS_DELETE},
        {KEY_BACKSPACE, PRESS_BACKSPACE},
        {KEY_ENTER, '\n'},
    };
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        if (names[i][0] == code)
            return names[i][1];
    }
    return PRESS_NOTHING;
}

/* A sequence that terminfo does not know must not be typed out as keys. */
static int after_escape(void)
{
    static const char arrows[] = "ABDC";
    int next = getch();
    if (next != '[') {
        if (next != ERR)
            ungetch(next);
        return PRESS_ESCAPE;
    }
    do
        next = getch();
    while (next >= ' ' && next < '@');
    const char *arrow = next >= '@' && next <= '~' ? strchr(arrows, next) : NULL;
    return arrow ? PRESS_UP - (int)(arrow - arrows) : PRESS_NOTHING;
}

bool terminal_read(Key *key)
{
    wint_t code;
    int kind = get_wch(&code);
    if (kind == ERR)
        return false;
    if (kind == KEY_CODE_YES)
        *key = code == KEY_MOUSE ? mouse_key() : (Key){named_key((int)code)};
    else if (code == PRESS_ESCAPE)
        *key = (Key){after_escape()};
    else if (code == 0x7f || code == '\b')
        *key = (Key){PRESS_BACKSPACE};
    else
        *key = (Key){code == '\r' ? '\n' : (int)code};
    return true;
}

static bool same_look(Style a, Style b)
{
    return a.ink == b.ink && a.shade == b.shade && a.band == b.band && a.deep == b.deep;
}

static int pair_for(Style style, Look look)
{
    Paint paint = palette_paint(style, look);
    bool own = paint.foreground < 0 && paint.background < 0;
    return own ? 0 : max_int(0, alloc_pair(paint.foreground, paint.background));
}

void terminal_show(const Canvas *canvas, int caret_x, int caret_y)
{
    Style last = {0};
    int pair = pair_for(last, canvas->look);
    for (int i = 0; i < canvas->width * canvas->height; i++) {
        const Spot *spot = &canvas->spots[i];
        if (!spot->glyph)
            continue;
        if (!same_look(spot->style, last))
            pair = pair_for(last = spot->style, canvas->look);
        attr_t attributes = (spot->style.bold ? A_BOLD : 0) | (spot->style.reverse ? A_REVERSE : 0);
        cchar_t character;
        setcchar(&character, (const wchar_t[]){spot->glyph, spot->accent, 0}, attributes, 0, &pair);
        mvadd_wch(i / canvas->width, i % canvas->width, &character);
    }
    curs_set(caret_x >= 0);
    if (caret_x >= 0)
        move(caret_y, caret_x);
    refresh();
}

void terminal_forget(void)
{
    clearok(curscr, TRUE);
}
