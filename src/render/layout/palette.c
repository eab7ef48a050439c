#include "pkcov/render/palette.h"

#include <math.h>

enum {
    BLACK,
    RED,
    GREEN,
    YELLOW,
    BLUE,
    MAGENTA,
    CYAN,
    WHITE,
    OWN = -1
};

enum {
    CUBE_BLACK = 16,
    CUBE_WHITE = 231,
    GREYS = 232,
    STEPS = 6
};

const char *const theme_names[] = {"dark", "light", "terminal", NULL};

/* In xterm's numbers. A ramp leads away from the page, so that more is always louder. */
typedef struct {
    short text;
    short ramp[STEPS];
    short basic; /* of 8 */
} Hue;

typedef enum {
    HUE_INK,
    HUE_GREY,
    HUE_FAINT,
    HUE_BLUE,
    HUE_ORANGE,
    HUE_TEAL,
    HUE_PINK,
    HUE_VIOLET,
    HUE_GOLD,
    HUE_GREEN,
    HUE_RED,
    HUE_COUNT
} HueName;

static const Hue dark_hues[HUE_COUNT] = {
    [HUE_INK] = {254, {236, 239, 242, 246, 250, 254}, WHITE},
    [HUE_GREY] = {246, {236, 238, 240, 242, 244, 246}, WHITE},
    [HUE_FAINT] = {239, {235, 236, 237, 238, 239, 240}, WHITE},
    [HUE_BLUE] = {75, {236, 24, 25, 32, 75, 117}, CYAN},
    [HUE_ORANGE] = {215, {236, 94, 130, 166, 208, 215}, YELLOW},
    [HUE_TEAL] = {43, {236, 23, 30, 36, 43, 86}, GREEN},
    [HUE_PINK] = {212, {236, 89, 125, 162, 205, 212}, MAGENTA},
    [HUE_VIOLET] = {141, {236, 54, 55, 98, 141, 183}, RED},
    [HUE_GOLD] = {186, {236, 58, 100, 142, 184, 228}, WHITE},
    [HUE_GREEN] = {114, {236, 22, 28, 34, 77, 120}, GREEN},
    [HUE_RED] = {203, {236, 52, 88, 160, 203, 210}, RED},
};

static const Hue light_hues[HUE_COUNT] = {
    [HUE_INK] = {234, {255, 252, 249, 245, 240, 235}, BLACK},
    [HUE_GREY] = {241, {255, 253, 251, 249, 246, 243}, BLACK},
    [HUE_FAINT] = {250, {255, 254, 253, 252, 251, 250}, BLACK},
    [HUE_BLUE] = {26, {195, 153, 111, 75, 33, 26}, BLUE},
    [HUE_ORANGE] = {166, {230, 223, 216, 215, 208, 166}, RED},
    [HUE_TEAL] = {30, {195, 158, 122, 79, 36, 30}, GREEN},
    [HUE_PINK] = {162, {225, 219, 218, 212, 205, 162}, MAGENTA},
    [HUE_VIOLET] = {92, {189, 183, 147, 141, 98, 92}, CYAN},
    [HUE_GOLD] = {94, {230, 229, 186, 179, 136, 94}, BLACK},
    [HUE_GREEN] = {28, {194, 157, 114, 77, 34, 28}, GREEN},
    [HUE_RED] = {160, {224, 217, 210, 203, 167, 160}, RED},
};

/* The selection methods keep the paper's hues, shifted so that colour-blind readers can tell them.
 */
static const HueName hue_names[INK_COUNT] = {
    [INK_PLAIN] = HUE_INK,         [INK_MUTED] = HUE_GREY,      [INK_FRAME] = HUE_FAINT,
    [INK_ACCENT] = HUE_BLUE,       [INK_GOOD] = HUE_GREEN,      [INK_BAD] = HUE_RED,
    [INK_NEGATIVE] = HUE_BLUE,     [INK_POSITIVE] = HUE_ORANGE, [INK_FFEM] = HUE_TEAL,
    [INK_SSCM] = HUE_ORANGE,       [INK_PACS] = HUE_BLUE,       [INK_SERIES] = HUE_BLUE,
    [INK_SERIES + 1] = HUE_ORANGE, [INK_SERIES + 2] = HUE_TEAL, [INK_SERIES + 3] = HUE_PINK,
    [INK_SERIES + 4] = HUE_VIOLET, [INK_SERIES + 5] = HUE_GOLD,
};

static const Hue *hue_of(Ink ink, Theme theme)
{
    return &(theme == THEME_LIGHT ? light_hues : dark_hues)[hue_names[ink]];
}

static double cube_level(int step)
{
    return step ? (55 + 40 * step) / 255.0 : 0;
}

Rgb palette_xterm(int number)
{
    double grey = (8 + 10 * (number - GREYS)) / 255.0;
    if (number >= GREYS)
        return (Rgb){grey, grey, grey};
    number -= CUBE_BLACK;
    return (Rgb){cube_level(number / 36), cube_level(number / 6 % 6), cube_level(number % 6)};
}

static bool is_dark(Rgb colour)
{
    return 0.2126 * pow(colour.red, 2.2) + 0.7152 * pow(colour.green, 2.2) +
               0.0722 * pow(colour.blue, 2.2) <
           0.2;
}

static Paint basic_paint(Style style, Theme theme)
{
    Paint page = theme == THEME_DARK ? (Paint){WHITE, BLACK} : (Paint){BLACK, WHITE};
    int basic = hue_of(style.ink, theme)->basic;
    if (theme == THEME_TERMINAL)
        page = (Paint){OWN, OWN};
    if (basic == WHITE || basic == BLACK || (style.shade > 0 && style.shade < 0.4))
        return page;
    if (style.shade > 0)
        return (Paint){basic == RED || basic == MAGENTA || basic == BLUE ? WHITE : BLACK, basic};
    return (Paint){basic, page.background};
}

Paint palette_paint(Style style, Look look)
{
    if (look.colours < 8)
        return (Paint){OWN, OWN};
    if (!look_is_graded(look))
        return basic_paint(style, look.theme);
    const Hue *hue = hue_of(style.ink, look.theme);
    int page = look.theme == THEME_DARK ? GREYS + 1 : CUBE_WHITE;
    /* A ramp's first step is too faint to show its hue. */
    int first = style.band != INK_MUTED;
    if (style.band != INK_PLAIN)
        return (Paint){hue->text,
                       hue_of(style.band, look.theme)->ramp[first + (1 + first) * style.deep]};
    if (!(style.shade > 0))
        return (Paint){hue->text, page};
    int step = (int)(fmin(style.shade, 1) * (STEPS + 0.6));
    if (step == 0)
        return (Paint){hue_of(INK_MUTED, look.theme)->text, page};
    int background = hue->ramp[step - 1];
    return (Paint){is_dark(palette_xterm(background)) ? CUBE_WHITE : CUBE_BLACK, background};
}

Rgb palette_line(Ink ink)
{
    return palette_xterm(hue_of(ink, THEME_LIGHT)->text);
}

Rgb palette_fill(Ink ink, double shade)
{
    static const double paper = 0.98;
    Rgb full = palette_xterm(hue_of(ink, THEME_LIGHT)->ramp[STEPS - 1]);
    shade = fmin(shade, 1);
    return (Rgb){paper + shade * (full.red - paper), paper + shade * (full.green - paper),
                 paper + shade * (full.blue - paper)};
}

Rgb palette_text_on(Rgb background)
{
    return is_dark(background) ? (Rgb){1, 1, 1} : palette_line(INK_PLAIN);
}
