/* The names of keys, and those that stand for arrows. */
#include "tui/core/workbench.h"

const char *key_name(Pool *pool, int key)
{
    static const struct {
        int key;
        const char *name;
    } names[] = {{'\n', "Enter"},
                 {'\t', "Tab"},
                 {' ', "Space"},
                 {PRESS_ESCAPE, "Esc"},
                 {PRESS_BACKSPACE, "Backspace"}};
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        if (names[i].key == key)
            return names[i].name;
    }
    return key < ' ' ? pool_printf(pool, "Ctrl-%c", key + '@') : pool_printf(pool, "%c", key);
}

int key_motion(int key)
{
    static const int motions[][2] = {
        {'k', PRESS_UP},    {'j', PRESS_DOWN},          {'h', PRESS_LEFT},
        {'l', PRESS_RIGHT}, {PRESS_WHEEL_UP, PRESS_UP}, {PRESS_WHEEL_DOWN, PRESS_DOWN},
    };
    for (size_t i = 0; i < COUNT_OF(motions); i++) {
        if (motions[i][0] == key)
            return motions[i][1];
    }
    return (key <= PRESS_UP && key >= PRESS_END) || key == '{' || key == '}' ? key : 0;
}
