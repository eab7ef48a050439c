/* Heat maps in cells: numbers where they fit, else colour alone, or letters without colours. */
#include "pkcov/render/palette.h"
#include "render/kinds.h"
#include "render/layout/heat_layout.h"
#include "render/layout/heat_text.h"

#include <ctype.h>
#include <math.h>

enum {
    LEGEND_STEPS = 6
};

static const Style muted = {.ink = INK_MUTED};
static const Style greyed = {.ink = INK_MUTED, .shade = 0.8F};

typedef struct {
    const Heat *heat;
    HeatLayout layout;
    const Cursor *cursor;
    Pool *pool;
    bool graded; /* the terminal has the colours to show strength */
} Map;

/* Tells strength without colour: ".", "p", "P", "PP", or "." to "++" for a key without a letter. */
static const char *strength_text(const Map *map, Ink ink, double shade)
{
    const HeatKey *key = heat_key(map->heat, ink);
    char sign = ink == INK_NEGATIVE ? '-' : '+';
    char letter = key && map->heat->named ? (char)toupper((unsigned char)key->label[0]) : sign;
    if (shade < HEAT_FAINT)
        return ".";
    if (shade < 0.4)
        return pool_printf(map->pool, "%c", tolower((unsigned char)letter));
    return pool_printf(map->pool, "%c%.*s", letter, shade >= 0.7, &letter);
}

static const char *cell_label(const Map *map, const HeatCell *cell)
{
    if (!cell->filled)
        return "";
    if (cell->text ? *cell->text || map->graded : map->layout.numbers || isnan(cell->value))
        return heat_cell_text(map->pool, map->heat, cell);
    if (cell->greyed)
        return "#";
    if (map->graded)
        return "";
    return strength_text(map, cell->ink, heat_shade(map->heat, cell->value));
}

static Style cell_style(const Map *map, const HeatCell *cell)
{
    if (!cell->filled)
        return (Style){0};
    float shade = (float)fmax(heat_shade(map->heat, cell->value), 1e-3);
    return cell->greyed ? greyed : (Style){.ink = cell->ink, .shade = shade};
}

/* `marks` are two brackets, then a pointer for a narrow or blank cell; NULL for none. */
static void draw_cell(Area area, const char *label, Style style, const wchar_t *marks)
{
    int y = area.height / 2;
    int width = text_width(label);
    style.bold |= marks != NULL;
    area_fill(area, L' ', style);
    area_text_centred(area, y, label, style);
    if (marks && width > 0 && width + 2 <= area.width) {
        int start = (area.width - width + 1) / 2;
        area_put(area, start - 1, y, marks[0], style);
        area_put(area, start + width, y, marks[1], style);
    } else if (marks && width < area.width) {
        area_put(area, width ? 0 : (area.width - 1) / 2, y, marks[2], style);
    }
}

/* The longest blank part of a row on which text keeps one colour. */
static Area clear_stretch(Area row)
{
    Look look = row.canvas->look;
    Area best = {row.canvas};
    for (int start = 0, end; start < row.width; start = max_int(end, start + 1)) {
        int colour = palette_paint(area_spot(row, start, 0).style, look).foreground;
        for (end = start; end < row.width && area_spot(row, end, 0).glyph == L' ' &&
                          palette_paint(area_spot(row, end, 0).style, look).foreground == colour;)
            end++;
        best = end - start > best.width ? area_part(row, start, 0, end - start, 1) : best;
    }
    return best;
}

/* One name for each run of cells, or its initial, on their colours. */
static void draw_names(Area area, const Map *map, const HeatCell *cells)
{
    int width = map->layout.cell_width;
    for (int j = 0; j < map->layout.columns;) {
        HeatRun run = heat_run(map->heat, cells + j, map->layout.columns - j);
        Area place = clear_stretch(area_part(area, j * width, 0, run.length * width, 1));
        j += run.length;
        const char *name = run.key ? run.key->label : "";
        if (text_width(name) >= place.width)
            name = pool_printf(map->pool, "%c", toupper((unsigned char)*name));
        for (int x = (place.width - text_width(name)) / 2; *name; x++)
            area_put(place, x, 0, text_next(&name), area_spot(place, x, 0).style);
    }
}

static void draw_facet(Area area, const Map *map, int facet)
{
    const Heat *heat = map->heat;
    const HeatLayout *layout = &map->layout;
    const Cursor *cursor = map->cursor;
    const char *title = heat->facets[facet].title;
    area_text(area_take_top(&area, layout->title_rows), 0, 0, title ? title : "",
              (Style){heat->facets[facet].ink, .bold = true});
    for (int i = 0; i < layout->rows; i++) {
        int row = heat_row_in_view(heat, layout, cursor, i);
        for (int j = 0; j < layout->columns; j++) {
            int column = cursor->left + j;
            size_t index = row * heat->columns.count + column;
            const HeatCell *cell = &heat->facets[facet].cells[index];
            bool current = cursor->shown && facet == cursor->facet && row == cursor->row &&
                           column == cursor->column;
            Style style = cell_style(map, cell);
            if (current)
                style = map->graded ? (Style){.shade = 1, .bold = true} : (Style){.reverse = true};
            style.item = 1 + facet * heat->rows.count * heat->columns.count + index;
            Area place = area_part(area, j * layout->cell_width, i * layout->cell_height,
                                   layout->cell_width, layout->cell_height);
            const wchar_t *marks = cell->marked ? L"[]◆" : NULL;
            draw_cell(place, cell_label(map, cell), style, current ? L"‹›▸" : marks);
        }
        if (heat->named && (map->graded || layout->numbers))
            draw_names(area_part(area, 0,
                                 i * layout->cell_height + max_int(0, layout->cell_height / 2 - 1),
                                 area.width, 1),
                       map, &heat->facets[facet].cells[row * heat->columns.count + cursor->left]);
    }
}

static void draw_row_labels(Area area, const Map *map)
{
    const HeatLayout *layout = &map->layout;
    for (int i = 0; i < layout->rows; i++) {
        int row = heat_row_in_view(map->heat, layout, map->cursor, i);
        int y = layout->title_rows + i * layout->cell_height + layout->cell_height / 2;
        area_text_right(
            area, layout->label_width - 1, y,
            text_abridged(area.canvas->pool, map->heat->rows.items[row], layout->label_width - 1),
            (Style){.bold = map->cursor->shown && row == map->cursor->row});
    }
}

/* Labels are cut short while that leaves four letters; otherwise some are left out. */
static void draw_column_labels(Area area, const Map *map)
{
    int width = map->layout.cell_width;
    int stride = width > 3 ? 1 : (map->layout.column_label_width + width - 1) / width;
    for (int j = 0; j < map->layout.columns; j += stride) {
        int column = map->cursor->left + j;
        const char *label =
            text_abridged(area.canvas->pool, map->heat->columns.items[column], stride * width - 1);
        bool current = map->cursor->shown && column == map->cursor->column;
        Style style = {current ? INK_PLAIN : INK_MUTED, .bold = current};
        if (stride == 1)
            area_text_centred(area_part(area, j * width, 0, width, 1), 0, label, style);
        else if (j * width + text_width(label) <= area.width)
            area_text(area, j * width + (text_width(label) < width), 0, label, style);
    }
}

static int draw_ramp(Area area, const Map *map, const HeatKey *key, int x, int steps, bool falling)
{
    if (map->graded) {
        for (int i = 1; i <= steps; i++)
            area_put(area, x++, 0, L' ',
                     (Style){key->ink, (float)(falling ? steps + 1 - i : i) / (float)steps});
        return x + 1;
    }
    bool all = !map->layout.numbers && steps > 2;
    for (int step = map->heat->named && all ? 1 : 2; step <= (all ? 3 : 2); step++)
        x = area_text(area, x, 0, strength_text(map, key->ink, step / 3.3),
                      (Style){.ink = key->ink}) +
            1;
    return x;
}

/* These return the x after what they draw. */
static int draw_diverging_keys(Area area, const Map *map, int steps)
{
    const Heat *heat = map->heat;
    const char *limit = pool_printf(map->pool, "%s%s", number_text(map->pool, heat->limit, 2),
                                    heat->unit ? heat->unit : "");
    int x = area_text(area, 0, 0, pool_printf(map->pool, "-%s", limit), muted) + 1;
    x = draw_ramp(area, map, &heat->keys[0], x, steps, true);
    x = draw_ramp(area, map, &heat->keys[1], x, steps, false);
    return area_text(area, x, 0, pool_printf(map->pool, "+%s", limit), muted) + 2;
}

static int draw_keys(Area area, const Map *map, int steps)
{
    const Heat *heat = map->heat;
    int x = 0;
    for (size_t i = 0; i < COUNT_OF(heat->keys) && heat->keys[i].label; i++) {
        x = draw_ramp(area, map, &heat->keys[i], x, steps, false);
        x = area_text(area, x, 0, heat->keys[i].label, (Style){0}) + 2;
    }
    const char *limit = pool_printf(map->pool, "0 to %s%s", number_text(map->pool, heat->limit, 2),
                                    heat->unit ? heat->unit : "");
    if (steps > 3 || x + text_width(limit) <= area.width)
        x = area_text(area, x, 0, limit, muted) + 2;
    return x;
}

/* Returns whether it all fitted. */
static bool draw_legend(Area area, const Map *map, int steps)
{
    const Heat *heat = map->heat;
    area_fill(area, L' ', (Style){0});
    int x =
        (heat_diverges(heat) && map->graded ? draw_diverging_keys : draw_keys)(area, map, steps);
    if (heat->greyed_label) {
        area_put(area, x, 0, L'#', greyed);
        x = area_text(area, x + 2, 0, heat->greyed_label, (Style){0}) + 2;
    }
    return x - 2 < area.width;
}

static void place_cursor(const Heat *heat, const HeatLayout *layout, Cursor *cursor)
{
    cursor->facet = clamp_int(cursor->facet, 0, (int)heat->facet_count - 1);
    cursor->row = clamp_int(cursor->row, 0, (int)heat->rows.count - 1);
    cursor->column = clamp_int(cursor->column, 0, (int)heat->columns.count - 1);
    cursor->page = layout->rows;
    cursor->facets_across = layout->grid_columns;
    scroll_to(cursor->row, (int)heat->rows.count, layout->rows, &cursor->top);
    scroll_to(cursor->column, (int)heat->columns.count, layout->columns, &cursor->left);
}

static const char *hidden_parts(Area area, const Map *map)
{
    const Heat *heat = map->heat;
    const HeatLayout *layout = &map->layout;
    const Cursor *cursor = map->cursor;
    if (layout->across * layout->down < (int)heat->facet_count)
        return pool_printf(map->pool, "{ panel %d of %zu }", cursor->facet + 1, heat->facet_count);
    if (layout->thinned)
        return pool_printf(map->pool, "%d of %zu rows", layout->rows, heat->rows.count);
    if (layout->rows < (int)heat->rows.count)
        return window_label(area, "rows", cursor->top, layout->rows, (int)heat->rows.count);
    return window_label(area, "columns", cursor->left, layout->columns, (int)heat->columns.count);
}

/* Draws the page of facets that holds the cursor, and takes its rows off `area`. */
static void draw_facets(Area *area, const Map *map)
{
    const HeatLayout *layout = &map->layout;
    int count = (int)map->heat->facet_count;
    int grid = layout->grid_columns;
    int top = map->cursor->facet / grid / layout->down * layout->down;
    int left = map->cursor->facet % grid / layout->across * layout->across;
    int across = min_int(layout->across, grid - left);
    int span = layout->facet_width + HEAT_FACET_GAP;
    for (int i = top; i < top + layout->down && i * grid < count; i++) {
        Area band = area_take_top(area, layout->title_rows + layout->rows * layout->cell_height);
        draw_row_labels(band, map);
        for (int j = 0; j < across && i * grid + left + j < count; j++)
            draw_facet(area_part(band, layout->label_width + j * span, 0, span - 1, band.height),
                       map, i * grid + left + j);
    }
    Area labels = area_take_top(area, 1);
    if (map->heat->column_title)
        area_text_right(labels, layout->label_width - 1, 0, map->heat->column_title, muted);
    for (int j = 0; j < across; j++)
        draw_column_labels(area_part(labels, layout->label_width + j * span, 0, span - 1, 1), map);
}

static bool needs_title_row(const Heat *heat, const HeatLayout *layout)
{
    return heat->row_title && !layout->title_rows;
}

static void draw_heat(Area area, const Figure *figure, Cursor *cursor)
{
    const Heat *heat = &figure->heat;
    if (!heat->facet_count || !heat->rows.count || !heat->columns.count)
        return;
    Pool *pool = area.canvas->pool;
    Map map = {heat, heat_layout(pool, heat, area.width), cursor, pool,
               look_is_graded(area.canvas->look)};
    HeatLayout *layout = &map.layout;
    bool title_row = needs_title_row(heat, layout) && area.height > layout->down * layout->rows + 2;
    /* The labels and the legend give way if that lets every row of a grid of facets show. */
    int all_rows = layout->down * (layout->rows + layout->title_rows);
    int height = area.height - 2 - title_row;
    heat_fit_height(layout, layout->down > 1 && !layout->numbers && all_rows <= area.height
                                ? max_int(height, all_rows)
                                : height);
    layout->numbers &= !heat->named || layout->cell_height > 1;
    place_cursor(heat, layout, cursor);

    if (heat->row_title && (title_row || layout->title_rows))
        area_text_right(area, layout->label_width - 1, 0, heat->row_title, muted);
    area_take_top(&area, title_row);
    draw_facets(&area, &map);
    Area legend = area_part(area, 0, area.height > 1, area.width, 1);
    for (int steps = LEGEND_STEPS; steps > 0 && !draw_legend(legend, &map, steps);)
        steps--;
    cursor->more = hidden_parts(area, &map);
}

static int heat_width(Pool *scratch, const Figure *figure)
{
    const Heat *heat = &figure->heat;
    HeatLayout layout = heat_layout(scratch, heat, 1 << 20);
    int cell = !heat->named ? layout.number_width + 1 : heat->facet_columns > 1 ? 2 : 4;
    int across = heat->facet_columns ? layout.across : 1;
    return layout.label_width + across * (layout.columns * cell + HEAT_FACET_GAP) - HEAT_FACET_GAP;
}

static int heat_height(Pool *scratch, const Figure *figure, int width)
{
    HeatLayout layout = heat_layout(scratch, &figure->heat, width);
    return layout.down * (layout.rows + layout.title_rows) + 2 +
           needs_title_row(&figure->heat, &layout);
}

const CellDrawer heat_cells = {draw_heat, heat_width, heat_height};
