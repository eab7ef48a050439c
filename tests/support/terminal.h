/* Runs the real program in a pseudo-terminal: keys in, screen out. */
#ifndef PKCOV_TESTS_TERMINAL_H
#define PKCOV_TESTS_TERMINAL_H

#include "support/check.h"

typedef struct Terminal Terminal;

#define UP "\033OA"
#define DOWN "\033OB"
#define RIGHT "\033OC"
#define LEFT "\033OD"
#define ESCAPE "\033"

/* A shell command, such as "pkcov adults" or "NO_COLOR=1 pkcov", run in the scratch folder. */
Terminal *terminal_start(int width, int height, const char *format, ...) PRINTF_LIKE(3, 4);
void terminal_type(Terminal *terminal, const char *keys);
void terminal_resize(Terminal *terminal, int width, int height);

/*
 * These return the screen, line by line, and fail the test after 30 seconds. It may be half
 * painted, so await each text that must be on it.
 */
const char *terminal_await(Terminal *terminal, const char *text);
const char *terminal_await_gone(Terminal *terminal, const char *text);

/* Reads output for that long, and returns how many bytes came. */
size_t terminal_listen(Terminal *terminal, double seconds);
/* Whether any cell has a colour of its own. */
bool terminal_has_colour(const Terminal *terminal);
/* Whether the program has left the alternate screen and turned echo back on. */
bool terminal_is_restored(const Terminal *terminal);
int terminal_process(const Terminal *terminal);
/* Closes the terminal under the program. */
void terminal_hang_up(Terminal *terminal);
/* Waits for the program to end. Returns its exit status, or 128 plus the signal. */
int terminal_exit_status(Terminal *terminal);
/* Types q, and expects status 0. */
void terminal_quit(Terminal *terminal);

#endif
