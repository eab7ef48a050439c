#ifndef PKCOV_TUI_CORE_KEY_H
#define PKCOV_TUI_CORE_KEY_H

/* Keys that are no character. */
enum {
    PRESS_UP = -1,
    PRESS_DOWN = -2,
    PRESS_LEFT = -3,
    PRESS_RIGHT = -4,
    PRESS_PAGE_UP = -5,
    PRESS_PAGE_DOWN = -6,
    PRESS_HOME = -7,
    PRESS_END = -8,
    PRESS_BACK_TAB = -9,
    PRESS_BACKSPACE = -10,
    PRESS_DELETE = -11,
    PRESS_CLICK = -12,
    PRESS_DRAG = -13,
    PRESS_WHEEL_UP = -14,
    PRESS_WHEEL_DOWN = -15,
    PRESS_NOTHING = -16, /* a resize, or a key that we do not use */
    PRESS_ESCAPE = 27,
};

#define CONTROL(letter) ((letter)&0x1f)

typedef struct {
    int code; /* a character, or one of the above */
    int x, y; /* of the mouse */
} Key;

#endif
