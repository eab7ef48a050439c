#include "render/terminal/dots.h"

bool look_is_fine(Look look)
{
    return look.unicode && look.colours > 0;
}

Dots dots_over(Area area)
{
    return (Dots){area, POOL_NEW(area.canvas->pool, DotCell, (size_t)area.width * area.height)};
}

void dots_put(Dots dots, int x, int y, Dot dot)
{
    if (x < 0 || y < 0 || x >= dots.area.width * DOTS_ACROSS || y >= dots.area.height * DOTS_DOWN)
        return;
    DotCell *cell = &dots.cells[y / DOTS_DOWN * dots.area.width + x / DOTS_ACROSS];
    /* A line stays sharp in a cloud. */
    if (cell->dot.of_line && !dot.of_line && cell->dot.ink != INK_MUTED)
        return;
    if (dot.of_line && !cell->dot.of_line && dot.ink != INK_MUTED)
        cell->bits = 0;
    cell->bits |= 1 << (y % DOTS_DOWN * DOTS_ACROSS + x % DOTS_ACROSS);
    if (dot.ink != INK_MUTED)
        cell->lead += dot.ink == cell->dot.ink && cell->lead > 0 ? 1 : -1;
    if (dot.ink == INK_MUTED ? cell->lead == 0 : dot.of_line || cell->lead <= 0)
        *cell = (DotCell){cell->bits, dot.ink != INK_MUTED, dot};
}

static wchar_t glyph_of(DotCell cell, Look look)
{
    static const int braille[] = {0x01, 0x08, 0x02, 0x10, 0x04, 0x20, 0x40, 0x80};
    static const int quarter[] = {1, 2, 1, 2, 4, 8, 4, 8};
    static const wchar_t blocks[] = L" ▘▝▀▖▌▞▛▗▚▐▜▄▙▟█";
    if (!look_is_fine(look))
        return cell.dot.letter;
    int pattern = 0;
    for (int dot = 0; dot < DOTS_ACROSS * DOTS_DOWN; dot++)
        pattern |= cell.bits >> dot & 1 ? (look.blocks ? quarter : braille)[dot] : 0;
    return look.blocks ? blocks[pattern] : 0x2800 + pattern;
}

void dots_draw(Dots dots)
{
    Area area = dots.area;
    for (int i = 0; i < area.width * area.height; i++) {
        DotCell cell = dots.cells[i];
        if (!cell.bits)
            continue;
        Spot under = area_spot(area, i % area.width, i / area.width);
        Style style = {cell.dot.ink, .band = under.style.band, .deep = under.style.deep};
        /* Dots are cut out of a bar's colour, so that the bar stays whole. */
        if (under.glyph >= L'▅' && under.glyph <= L'█')
            style = (Style){under.style.ink, .reverse = true};
        area_put(area, i % area.width, i / area.width, glyph_of(cell, area.canvas->look), style);
    }
}
