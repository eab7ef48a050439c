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
    NEUTRAL = 255,
    STEPS = 6
};

/*
 * xterm's numbers. Text colours are mid tones that read on black and on white. The three methods
 * keep the paper's hue families, shifted so that colour-blind readers can tell them apart.
 */
static const struct {
    short text;
    short ramp[STEPS];
    short basic; /* of 8; never blue, which is too dark for text */
} inks[INK_COUNT] = {
    [INK_PLAIN] = {OWN, {254, 252, 250, 248, 245, 240}, OWN},
    [INK_MUTED] = {244, {254, 253, 252, 250, 248, 244}, OWN},
    [INK_ACCENT] = {32, {195, 153, 117, 75, 32, 25}, MAGENTA},
    [INK_GOOD] = {35, {194, 157, 114, 78, 35, 28}, GREEN},
    [INK_BAD] = {167, {224, 217, 210, 203, 167, 160}, RED},
    [INK_NEGATIVE] = {33, {195, 153, 117, 75, 33, 27}, CYAN},
    [INK_POSITIVE] = {166, {230, 223, 216, 209, 202, 166}, RED},
    [INK_FFEM] = {36, {194, 158, 122, 86, 79, 43}, GREEN},
    [INK_SSCM] = {166, {230, 223, 216, 209, 202, 166}, RED},
    [INK_PACS] = {33, {195, 153, 117, 75, 33, 27}, CYAN},
    [INK_SERIES] = {33, {195, 153, 117, 75, 33, 27}, CYAN},
    [INK_SERIES + 1] = {172, {230, 223, 222, 215, 214, 172}, YELLOW},
    [INK_SERIES + 2] = {36, {195, 158, 122, 79, 43, 36}, GREEN},
    [INK_SERIES + 3] = {169, {225, 219, 218, 212, 205, 169}, MAGENTA},
    [INK_SERIES + 4] = {99, {189, 183, 147, 141, 105, 99}, RED},
    [INK_SERIES + 5] = {137, {230, 223, 187, 180, 179, 137}, OWN},
};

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

Paint palette_paint(Style style, int colours)
{
    if (colours < 8)
        return (Paint){OWN, OWN};
    if (colours < 256) {
        int basic = inks[style.ink].basic;
        if (style.shade < 0.4 || basic == OWN)
            return (Paint){style.shade > 0 ? OWN : basic, OWN};
        return (Paint){basic == RED || basic == MAGENTA ? WHITE : BLACK, basic};
    }
    if (style.band != INK_PLAIN)
        return (Paint){inks[style.ink].ramp[STEPS - 1], inks[style.band].ramp[1]};
    if (!(style.shade > 0))
        return (Paint){inks[style.ink].text, OWN};
    int step = (int)(fmin(style.shade, 1) * (STEPS + 0.6));
    int background = step ? inks[style.ink].ramp[step - 1] : NEUTRAL;
    return (Paint){is_dark(palette_xterm(background)) ? CUBE_WHITE : CUBE_BLACK, background};
}

Rgb palette_line(Ink ink)
{
    if (ink == INK_PLAIN)
        return (Rgb){0.12, 0.12, 0.14};
    return ink == INK_MUTED ? (Rgb){0.42, 0.42, 0.45} : palette_xterm(inks[ink].text);
}

Rgb palette_fill(Ink ink, double shade)
{
    static const double paper = 0.97;
    Rgb full = palette_xterm(inks[ink].ramp[STEPS - 1]);
    shade = fmin(shade, 1);
    return (Rgb){paper + shade * (full.red - paper), paper + shade * (full.green - paper),
                 paper + shade * (full.blue - paper)};
}

Rgb palette_text_on(Rgb background)
{
    return is_dark(background) ? (Rgb){1, 1, 1} : palette_line(INK_PLAIN);
}
