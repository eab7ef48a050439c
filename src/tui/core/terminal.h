/* The terminal. No other file calls ncurses. */
#ifndef PKCOV_TUI_CORE_TERMINAL_H
#define PKCOV_TUI_CORE_TERMINAL_H

#include "pkcov/render/canvas.h"
#include "tui/core/key.h"

bool terminal_open(Error *error);
/* Restores the terminal. Safe to call twice. */
void terminal_close(void);
/* The descriptor to poll for keys. */
int terminal_input(void);
int terminal_colours(void);
void terminal_size(int *width, int *height);
void terminal_set_mouse(bool on);
/* False when no key is waiting. */
bool terminal_read(Key *key);
/* The text cursor is hidden if `caret_x` is negative. */
void terminal_show(const Canvas *canvas, int caret_x, int caret_y);
/* Makes the next terminal_show write everything again. */
void terminal_forget(void);

#endif
