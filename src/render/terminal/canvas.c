#include "pkcov/render/canvas.h"

Area canvas_new(Pool *pool, int width, int height, Look look)
{
    Canvas *canvas = POOL_NEW(pool, Canvas, 1);
    *canvas = (Canvas){max_int(width, 0), max_int(height, 0), look, .pool = pool};
    size_t count = (size_t)canvas->width * canvas->height;
    canvas->spots = POOL_NEW(pool, Spot, count);
    for (size_t i = 0; i < count; i++)
        canvas->spots[i].glyph = L' ';
    return (Area){canvas, 0, 0, canvas->width, canvas->height};
}

void canvas_write(const Canvas *canvas, FILE *stream)
{
    for (int y = 0; y < canvas->height; y++) {
        const Spot *row = &canvas->spots[y * canvas->width];
        int end = canvas->width;
        while (end > 0 && row[end - 1].glyph == L' ')
            end--;
        for (int x = 0; x < end; x++) {
            if (row[x].glyph > 0 && row[x].glyph < 0x80 && !row[x].accent)
                putc_unlocked((char)row[x].glyph, stream);
            else
                fprintf(stream, "%ls", (const wchar_t[]){row[x].glyph, row[x].accent, 0});
        }
        putc_unlocked('\n', stream);
    }
}

Area area_part(Area area, int x, int y, int width, int height)
{
    int left = clamp_int(x, 0, area.width);
    int top = clamp_int(y, 0, area.height);
    return (Area){area.canvas, area.x + left, area.y + top,
                  clamp_int(x + width, left, area.width) - left,
                  clamp_int(y + height, top, area.height) - top};
}

Area area_take_top(Area *area, int rows)
{
    Area top = area_part(*area, 0, 0, area->width, rows);
    *area = area_part(*area, 0, top.height, area->width, area->height);
    return top;
}

Area area_take_bottom(Area *area, int rows)
{
    Area bottom = area_part(*area, 0, area->height - rows, area->width, rows);
    area->height -= bottom.height;
    return bottom;
}

bool area_holds(Area area, int canvas_x, int canvas_y)
{
    return canvas_x >= area.x && canvas_x < area.x + area.width && canvas_y >= area.y &&
           canvas_y < area.y + area.height;
}

static wchar_t nearest_ascii(wchar_t glyph)
{
    static const struct {
        const wchar_t *glyphs;
        char plain;
    } stand_ins[] = {
        {L"─┄−–—▄", '-'},   {L"│┊↕", '|'},  {L"┼┬┴├┤└┘┌┐╭╮╰╯▅", '+'},
        {L"█▉▊▋▌▐▇■", '#'}, {L"▍▎▏", '|'},  {L"━", '='},
        {L"▆✓", '*'},       {L"▃▂░▒", ':'}, {L"▁·", '.'},
        {L"●", '@'},        {L"•", 'o'},    {L"…±", '~'},
        {L"‹◂←≤", '<'},     {L"›▸→≥", '>'}, {L"▴↑", '^'},
        {L"▾↓", 'v'},       {L"×", 'x'},    {L"µμ", 'u'},
        {L"²", '2'},        {L"◆", '*'},
    };
    for (size_t i = 0; i < COUNT_OF(stand_ins); i++) {
        if (wcschr(stand_ins[i].glyphs, glyph))
            return (unsigned char)stand_ins[i].plain;
    }
    return L'?';
}

static Spot *spot_at(Area area, int x, int y)
{
    if (x < 0 || y < 0 || x >= area.width || y >= area.height)
        return NULL;
    return &area.canvas->spots[(area.y + y) * area.canvas->width + area.x + x];
}

Spot area_spot(Area area, int x, int y)
{
    const Spot *spot = spot_at(area, x, y);
    return spot ? *spot : (Spot){.glyph = L' '};
}

void area_put(Area area, int x, int y, wchar_t glyph, Style style)
{
    Spot *spot = spot_at(area, x, y);
    if (!spot)
        return;
    /* Half a wide character cannot stay. */
    if (spot->glyph == 0 && area.x + x > 0)
        spot[-1].glyph = L' ';
    if (area.x + x + 1 < area.canvas->width && spot[1].glyph == 0)
        spot[1].glyph = L' ';
    if (glyph > 0x7f && !area.canvas->look.unicode)
        glyph = nearest_ascii(glyph);
    *spot = (Spot){.glyph = glyph, .style = style};
}

void area_fill(Area area, wchar_t glyph, Style style)
{
    for (int y = 0; y < area.height; y++) {
        for (int x = 0; x < area.width; x++)
            area_put(area, x, y, glyph, style);
    }
}

static bool is_numeral(wchar_t glyph)
{
    return (glyph >= L'0' && glyph <= L'9') || glyph == L'.';
}

int area_text(Area area, int x, int y, const char *text, Style style)
{
    bool unicode = area.canvas->look.unicode;
    bool cut = x + text_width(text) > area.width;
    Spot *last = NULL;
    int start = x;
    while (*text) {
        wchar_t glyph = text_next(&text);
        int width = wcwidth(glyph);
        if (width == 0) {
            if (last && unicode)
                last->accent = glyph;
            continue;
        }
        if (cut && x + width >= area.width) {
            /* Part of a number would read as another. */
            while (is_numeral(glyph) && x > start && is_numeral(area_spot(area, x - 1, y).glyph))
                area_put(area, x--, y, L' ', style);
            area_put(area, x, y, L'…', style);
            return min_int(x + 1, area.width);
        }
        last = spot_at(area, x, y);
        for (int i = 0; i < width; i++)
            area_put(area, x + i, y, glyph, style);
        if (width == 2 && last && unicode)
            last[1].glyph = 0;
        x += width;
    }
    return x;
}

int area_text_right(Area area, int end, int y, const char *text, Style style)
{
    area = area_part(area, 0, 0, end, area.height);
    return area_text(area, max_int(0, area.width - text_width(text)), y, text, style);
}

int area_text_centred(Area area, int y, const char *text, Style style)
{
    return area_text(area, max_int(0, (area.width - text_width(text) + 1) / 2), y, text, style);
}

int area_paragraph(Area area, int y, const char *text, Style style)
{
    Texts lines = text_wrap(area.canvas->pool, text, area.width);
    for (int i = 0; i < (int)lines.count; i++) {
        bool cut = y + i == area.height - 1 && i + 1 < (int)lines.count;
        const char *line = lines.items[i];
        if (cut)
            line = pool_printf(area.canvas->pool, "%s %s", line, lines.items[i + 1]);
        area_text(area, 0, y + i, line, style);
    }
    return (int)lines.count;
}
