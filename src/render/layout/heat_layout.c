#include "render/layout/heat_layout.h"

#include "render/layout/heat_text.h"

#include <math.h>

enum {
    LONGEST_LABEL = 16,
    WIDEST_CELL = 11,
    LEAST_CELL = 2
};

static int label_width(Texts labels, const char *title)
{
    int width = title ? text_width(title) : 0;
    for (size_t i = 0; i < labels.count; i++)
        width = max_int(width, text_width(labels.items[i]));
    return min_int(width, LONGEST_LABEL) + 1;
}

HeatLayout heat_layout(Pool *pool, const Heat *heat, int width)
{
    int facets = (int)heat->facet_count;
    HeatLayout layout = {
        .label_width = max_int(label_width(heat->rows, heat->row_title),
                               label_width((Texts){0}, heat->column_title)),
        .column_label_width = label_width(heat->columns, NULL),
        .number_width = heat_number_width(pool, heat),
        .columns = max_int(1, (int)heat->columns.count),
        .rows = max_int(1, (int)heat->rows.count),
        .cell_height = 1,
    };
    layout.label_width = min_int(layout.label_width, max_int(width / 3, 7));
    for (int i = 0; i < facets; i++)
        layout.title_rows |= heat->facets[i].title != NULL;

    int room = width - layout.label_width + HEAT_FACET_GAP;
    int with_numbers = room / (layout.columns * (layout.number_width + 1) + HEAT_FACET_GAP);
    layout.grid_columns =
        clamp_int(heat->facet_columns ? (int)heat->facet_columns : with_numbers, 1, facets);
    layout.down = (facets + layout.grid_columns - 1) / layout.grid_columns;
    layout.across =
        clamp_int(room / (layout.columns * LEAST_CELL + HEAT_FACET_GAP), 1, layout.grid_columns);

    int ideal = max_int(max_int(WIDEST_CELL, layout.column_label_width), layout.number_width + 1);
    layout.cell_width =
        clamp_int((room / layout.across - HEAT_FACET_GAP) / layout.columns, LEAST_CELL, ideal);
    layout.numbers = layout.cell_width > layout.number_width;
    layout.columns = clamp_int((room - HEAT_FACET_GAP) / layout.cell_width, 1, layout.columns);
    layout.facet_width = layout.columns * layout.cell_width;
    return layout;
}

void heat_fit_height(HeatLayout *layout, int height)
{
    int each = height / max_int(1, layout->down) - layout->title_rows;
    if (each >= layout->rows) {
        layout->cell_height = clamp_int(each / layout->rows, 1, min_int(3, layout->cell_width / 2));
    } else if (layout->down > 1 && !layout->numbers && 3 * each >= layout->rows && each > 2) {
        layout->thinned = true;
        layout->rows = each;
    } else {
        layout->down = clamp_int(height / (layout->rows + layout->title_rows), 1, layout->down);
        layout->rows = clamp_int(height - layout->title_rows, 1, layout->rows);
    }
}

int heat_row_in_view(const Heat *heat, const HeatLayout *layout, const Cursor *cursor, int i)
{
    if (!layout->thinned)
        return cursor->top + i;
    double stride = (double)(heat->rows.count - 1) / (layout->rows - 1);
    if (cursor->shown && lround(cursor->row / stride) == i)
        return cursor->row;
    return (int)lround(i * stride);
}
